package detectors

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/source"
)

func injectionDetectors() []Detector {
	return []Detector{{
		ID: "sql-injection", Name: "SQL injection", Severity: finding.Error, Category: Security, Languages: allLanguages(),
		Description: "A value is written into the text of a query by a template, +, %, format or Sprintf. " +
			"Constants, numbers and escaped values pass; a table or column name is info unless a request supplies it.",
		Suggestion: "Pass the value as a query parameter. Check a table or column name against a fixed list.",
		run:        sqlInjection,
	}, {
		ID: "unsafe-shell-exec", Name: "Unsafe shell command", Severity: finding.Error, Category: Security, Languages: allLanguages(),
		Description: "A shell runs a command that holds an unescaped value from a parameter, a request or input. " +
			"A value that the program itself chose is info, and so is a general runner of commands.",
		Suggestion: "Start the program with a list of arguments and no shell.",
		run:        unsafeShell,
	}, {
		ID: "dynamic-code-exec", Name: "Text run as code", Severity: finding.Error, Category: Security, Languages: scriptsAndPython(),
		Description: "eval, new Function, a timer, Node's vm or Python's exec runs text that is not a constant. " +
			"It is an error if a request, input or a parameter supplies the text, or a short function evaluates it whole; " +
			"what a published library, a hook, a generator or a template engine runs for its caller is info.",
		Suggestion: "Parse the text as data (JSON.parse, ast.literal_eval), or look the action up in a table.",
		run:        dynamicCode,
	}}
}

var sqlStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^(?:[\s(]|\\n|--[^\n]*\n)*(?:select\s.*\sfrom\s|(?:insert|replace)\s+(?:\w+\s+){0,2}into\s|update\s+\S+\s+set\s|delete\s+from\s|` +
		`(?:create|drop|alter|truncate)\s+(?:\w+\s+){0,2}(?:table|index|database|schema|view|user)\s|with\s+\S+.*\sas\s*\()`)
})

// sqlValuePlace matches the text before a value, as opposed to a name or a clause.
var sqlValuePlace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)(?:[=<>]|\s(?:i?like|between|limit|offset)|\sin\s*\(|\svalues\s*\((?:[^()]*,)?)\s*(?:\\?"%?)?$`)
})

var sqlComparison = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\w\s*(?:[=<>]|\slike)\s*(?:'%?)?\x00`)
})

// sqlOf returns the statement that a call sends to a database, or nil.
func sqlOf(c call) *text {
	isFragment := oneOf(c.word, "whereRaw orWhereRaw havingRaw orderByRaw joinRaw $queryRawUnsafe $executeRawUnsafe RawSQL")
	if oneOf(c.word, "where andWhere orWhere having Where Or Having") {
		if t := textOf(c.arg(0)); len(t.holes) > 0 && sqlComparison().MatchString(t.fixed) && !c.arg(0).IsTagged() {
			return t
		}
	}
	if !isFragment && !oneOf(strings.TrimSuffix(c.word, "Context"),
		"query execute exec raw prepare run all get each unsafe any one many none oneOrNone executeSql executeQuery runQuery "+
			"executemany executescript execute_sql exec_driver_sql read_sql read_sql_query fetch fetchrow fetchval fetch_all fetch_one sql "+
			"Query QueryRow Queryx QueryRowx Exec MustExec Prepare Raw Get Select") {
		return nil
	}
	if endsIn(c.receiver().Word(), "cache map") {
		return nil // The text is a key.
	}
	for i, arg := range c.List(source.Arg) {
		if i > 2 || arg.IsTagged() {
			break
		}
		if object := arg.Resolve(); object.Is(source.Object) {
			arg = entry(object, "text sql query")
		}
		if t := textOf(arg); t.isBuilt() && (isFragment || sqlStatement().MatchString(t.fixed)) {
			return t
		}
		if isFragment {
			break
		}
	}
	return nil
}

func sqlInjection(p *pass) {
	for _, q := range p.queries() {
		if q.sql == nil {
			continue
		}
		var value *source.Node
		strong := false
		for _, h := range q.sql.holes {
			from := p.originOf(h.value)
			if from == fixed || strong || strings.HasSuffix(h.before, "$") { // $1 is a placeholder.
				continue
			}
			// A list that comes with values is likely to hold their placeholders.
			isList := h.value.Word() == "join" && q.arg(1) != nil && !q.arg(1).Is(source.Func)
			value, strong = h.value, !isList && (from == outside || isInjectable(q, h, from) && !inFolder(p.Path, "migrations alembic"))
		}
		if value != nil {
			p.reportOrNote(strong, q.Node, "%s is written into the text of an SQL query", brief(value))
		}
	}
}

func (h hole) isQuoted() bool { return strings.Count(h.before, "'")%2 == 1 }

// isValue reports whether a hole in SQL stands where a parameter could.
func (h hole) isValue() bool {
	return h.isQuoted() || sqlValuePlace().MatchString(h.before[max(0, len(h.before)-200):])
}

// isInjectable judges a value that does not plainly come from outside by its place in the query.
func isInjectable(q query, h hole, from origin) bool {
	switch {
	case q.effect == defines || readsCatalogue(q.sql.fixed):
		return false // A definition takes no parameters, and a catalogue is asked about the program's own tables.
	case endsIn(h.value.Word(), "sql clause expr expression subquery"):
		return false
	case from == caller:
		return h.isValue() || strings.HasSuffix(strings.ToLower(h.before), "order by ") && !isComputed(h.value)
	}
	names, root := chain(h.value)
	isOwn := root.Is(source.Self) || anyOf(names, "self config settings") || hasWord(h.value.Text(), "table schema database collection index column")
	isPersonal := h.isValue() && h.value.Is(source.Ident) && hasWord(h.value.Text(), "user username email input search term keyword")
	return (h.isQuoted() || isPersonal) && !isOwn
}

// isComputed reports whether a value is a function's result, which may have been looked up in a fixed list.
func isComputed(value *source.Node) bool {
	b := value.Binding()
	return value.Resolve().Is(source.Call) || b != nil && b.From.Is(source.Call)
}

func readsCatalogue(sql string) bool {
	return mentions(sql, "information_schema sqlite_master sqlite_sequence system_schema _catalog. pg_class pg_database pg_stat_ pg_indexes pg_tables sys.")
}

// shellCommand returns the command line that a call hands to a shell, or nil.
func (p *pass) shellCommand(c call) *text {
	name := strings.Replace(c.name, "child_process.promises.", "child_process.", 1)
	switch {
	case oneOf(name, "child_process.exec child_process.execSync shelljs.exec os.system os.popen subprocess.getoutput "+
		"subprocess.getstatusoutput asyncio.create_subprocess_shell"), p.Language.IsJS() && oneOf(name, "exec execSync"):
		return textOf(c.arg(0))
	case !within(name, "child_process subprocess execa os/exec") || strings.Contains(name, "()"):
		return nil
	}
	var words []*source.Node
	for _, arg := range c.List(source.Arg) {
		if list := arg.Resolve(); list.Is(source.Array) {
			words = append(words, items(list)...)
		} else if !list.Is(source.Pair, source.Object, source.Func) {
			words = append(words, arg)
		}
	}
	if shell, _ := c.option("shell"); shell.Is(source.True, source.String) && len(words) > 0 {
		if p.Language == source.Python {
			words = words[:1] // The rest of a list goes to the shell itself.
		}
		t := &text{}
		t.addAll(words)
		return t
	}
	for i := 2; i < len(words); i++ {
		program, _ := words[i-2].Literal()
		flag, _ := words[i-1].Literal()
		if oneOf(path.Base(program), "sh bash zsh cmd cmd.exe powershell") && oneOf(flag, "-c -lc /c /C -Command") {
			return textOf(words[i])
		}
	}
	return nil
}

func unsafeShell(p *pass) {
	for _, c := range p.calls() {
		command := p.shellCommand(c)
		if command == nil {
			continue
		}
		switch value, from := p.worst(command); {
		case from == fixed:
		case from == caller && p.runsAnyCommand(c, command), setsUpProcess(c) && hasWord(value.Resolve().Word()+" "+value.Word(), "cmd command") && isListed(c):
			p.note(c.Node, "A shell runs whatever is in %s", brief(value))
		case command.isBuilt():
			p.reportOrNote(from >= caller, c.Node, "%s is written into a shell command", brief(value))
			p.suitsLibrary(p.addsOnlyShellText(command))
		case from == caller && !setsUpProcess(c) && !isForWindows(c) && p.isHandedIn(value, c.Node):
			p.add(finding.Warning, c.Span(), "A shell runs whatever the caller puts in "+brief(value))
			p.suitsLibrary(true)
		default:
			isHandedOn := value.Binding() != nil && value.Binding().IsParam && setsUpProcess(c)
			p.reportOrNote(from == outside && !isHandedOn, c.Node, "A shell runs whatever is in %s", brief(value))
		}
	}
}

// addsOnlyShellText reports whether all that a caller adds to a command is named as a part of one, which quoting would spoil.
func (p *pass) addsOnlyShellText(command *text) bool {
	return !slices.ContainsFunc(command.holes, func(h hole) bool {
		from := p.originOf(h.value)
		return from == outside || from == caller && !endsIn(h.value.Word(), "cmd command compiler editor viewer pager args flags options")
	})
}

// setsUpProcess recognises a general runner of commands, whose job it is to pass any command on.
func setsUpProcess(c call) bool {
	setting, _ := c.option("cwd env stdio stdin executable")
	return setting != nil || c.Has(func(n *source.Node) bool { return n.Is(source.Ident) && endsIn(n.Text(), "options opts kwargs") })
}

// isForWindows reports whether a call depends on the platform, as Windows needs a shell to start a batch file.
func isForWindows(c call) bool {
	return hasWord(c.Enclosing(source.If).Child(source.Cond).Text(), "nt win windows")
}

// isListed reports whether a call starts a program with a list of arguments, and takes a shell only as an option.
func isListed(c call) bool { return oneOf(c.word, "spawn spawnSync") }

// runsAnyCommand reports whether all that the caller gives is the command itself, which cannot be quoted,
// and the function adds only its own words, does more than wrap the call, or is named as a way to reach the shell.
func (p *pass) runsAnyCommand(c call, command *text) bool {
	first := command.holes[0]
	if _, rest := p.worst(&text{holes: command.holes[1:]}); first.before != "" || rest >= caller || !mentions(first.value.Word(), "cmd command") {
		return false
	}
	const bareWrapper = 8
	fn := c.Enclosing(source.Func)
	return command.isBuilt() || !p.isShort(fn, bareWrapper+strings.Count(c.Text(), "\n")) || hasWord(nameOf(fn).Word(), "popen runner system shell commandline")
}

// codeOf returns the argument that a call runs as code, or nil.
func (p *pass) codeOf(c call) *source.Node {
	args := c.List(source.Arg)
	switch {
	case len(args) == 0:
		return nil
	case c.name == "eval", p.Language == source.Python && c.name == "exec",
		oneOf(c.name, "vm.runInThisContext vm.runInNewContext vm.runInContext"):
		return args[0]
	case p.Language.IsJS() && c.name == "Function":
		return args[len(args)-1]
	case p.Language.IsJS() && oneOf(c.name, "setTimeout setInterval") && textOf(args[0]).isBuilt():
		return args[0]
	}
	return nil
}

func dynamicCode(p *pass) {
	// Whoever gives a command its arguments can run code already.
	isCommand := sync.OnceValue(func() bool { return len(p.usesOf("argv")) > 0 && len(p.usesOf("req"))+len(p.usesOf("request")) == 0 })
	for _, c := range p.calls() {
		code := p.codeOf(c)
		if code == nil {
			continue
		}
		t := textOf(code)
		value, from := p.worst(t)
		if from == fixed {
			continue
		}
		// Interpreters, loaders and template engines give the code a namespace of its own. An empty one is meant as a sandbox, and is none.
		isSandbox := c.arg(1).Is(source.Object) && (c.arg(1).First() == nil || entry(c.arg(1), "__builtins__") != nil) && c.arg(2) == nil
		isScoped := !oneOf(c.name, "Function setTimeout setInterval") && c.arg(1) != nil && !isSandbox
		strong := false
		if slices.ContainsFunc(t.holes, func(h hole) bool { return p.isTypedState(h.value) }) {
			from = outside
		}
		if from == outside { // A loader is told which file to run, and a console prompts for code.
			strong = !isScoped || !hasWord(value.Resolve().Word(), "read compile") && (c.arg(2) == nil || value.Text() != "code")
			if !isCommand() {
				p.reportOrNote(strong, c.Node, "%s runs %s, which depends on outside input, as code", c.word, brief(value))
				continue
			}
		} else if !isScoped && !p.runsByDesign(c, code, t) {
			isWhole := strings.Trim(t.fixed, gap+"() ") == ""
			strong = p.isHandedIn(value, c.Node) || c.name == "eval" && isWhole && p.isShort(c.Enclosing(source.Func), shortFunction)
		}
		p.reportOrNote(strong, c.Node, "%s runs %s as code", c.word, brief(value))
		p.suitsLibrary(!isReply(value))
	}
}

// isReply reports whether a value is part of what a model or a server answered, which no caller chose.
func isReply(value *source.Node) bool {
	_, root := chain(value.Resolve())
	request := root.Resolve()
	if request.Is(source.Await) {
		request = request.First()
	}
	return request.Is(source.Call) && (isModelRequest(call{request, request.Word(), request.Called()}) || within(request.Called(), "requests httpx axios fetch"))
}

// runsByDesign recognises a compiler, a hook, a generator of several lines, a fallback, a helper that is evaluated and then called,
// eval under another name, and a function that is named for making code of text. One that claims to be safe is not.
func (p *pass) runsByDesign(c call, code *source.Node, t *text) bool {
	name := nameOf(c.Enclosing(source.Func)).Word()
	if hasWord(name, "eval function script") && !hasWord(name, "safe") || c.name == "eval" && c.word != "eval" || isSample(p.Path) || strings.HasPrefix(p.Path, "scripts/") ||
		p.isWaivedWithin(c.Enclosing(source.Func), c.Node) {
		return true
	}
	return code.Resolve().Word() == "compile" || hasWord(p.Path, "compile compiler codegen repl interpreter debugger parsers") ||
		hasWord(opening(code)+" "+name, "hook macro compile") || strings.Count(t.fixed, "\n") > 1 ||
		c.Enclosing(source.Catch, source.Func).Is(source.Catch) || c.IsStatement() && strings.Contains(opening(c.Next()), code.Text()+"(")
}

// isHandedIn reports whether a value is a parameter, or a field of one, that a short function passes to a call as it came.
// Text that a function has worked on, or that only its own file supplies, is what a generator or a parser runs by design.
func (p *pass) isHandedIn(value, use *source.Node) bool {
	value = value.Resolve()
	for value.Is(source.Member) || value.Is(source.Index) && value.Word() != "" || value.Is(source.Call) && oneOf(value.Word(), "strip trim lower replace get") {
		value = value.First().Resolve()
	}
	b := value.Binding()
	if b == nil {
		return value.Is(source.Ident) && p.originOf(value) >= caller
	}
	if b.Over != nil {
		b = b.Over.Binding()
	} else if b.From != nil {
		b = b.From.Binding()
	}
	return b != nil && b.IsParam && p.originOf(value) >= caller && use.Line()-b.Decl.Line() <= shortFunction
}
