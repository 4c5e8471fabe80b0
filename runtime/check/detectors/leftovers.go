package detectors

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// DebugOutputID names the detector that reads [Rule.Methods].
const DebugOutputID = "debug-console-in-prod"

// printsDebugLine ends the message of the one finding that holds in a program too.
const printsDebugLine = " prints a line for debugging on every run"

func leftoverDetectors() []Detector {
	return []Detector{{
		ID: DebugOutputID, Name: "Debugging left in", Severity: finding.Warning, Category: Quality, Languages: allLanguages(),
		Description: "A breakpoint, a console.log that dumps a value, or a print that says \"debug\" is left in library code. Other console.log " +
			"and print calls are info. Scripts and loggers pass, and so does a program or a package with a bin unless it prints \"DEBUG\". The setting \"methods\" lists the console methods.",
		Suggestion: "Remove it, or use the project's logger.",
		run:        debugOutput,
	}, {
		ID: "todo-in-production", Name: "Unfinished work", Severity: finding.Info, Category: Quality, Languages: allLanguages(),
		Description: "A comment starts with TODO, FIXME, HACK, XXX or TEMP. It is a warning if it says that a security measure is missing.",
		Suggestion:  "Do the work, or track it where the team will see it.",
		run:         unfinishedWork,
	}}
}

func debugOutput(p *pass) {
	if isSample(p.Path) || inFolder(p.Path, "scripts script tools") || strings.Contains(p.Path, ".config.") ||
		hasWord(path.Base(p.Path), "log logger logging console reporter bench benchmark repl shell") || mentions(path.Base(p.Path), "debug") {
		return
	}
	if p.HasMain() || p.Root().Child(source.Name).Text() == "main" || inFolder(p.Path, "bin cli cmd commands") || hasWord(path.Base(p.Path), "cli") {
		debugOutputOfProgram(p)
		return
	}
	for _, n := range p.All(source.Other) {
		if n.Syntax() == "debugger_statement" {
			p.reportOrNote(!isConditional(n) && !p.isSaidToBeMeant(n), n, "A breakpoint is left in the code")
		}
	}
	var prints []call
	for _, c := range p.calls() {
		method, isConsole := strings.CutPrefix(c.name, "console.")
		switch {
		case p.Language == source.Python && oneOf(c.name, "breakpoint pdb.set_trace ipdb.set_trace"):
			p.reportOrNote(!isConditional(c.Node) && !p.isSaidToBeMeant(c.Node) && !isRequestedOutput(c.Node), c.Node, "A breakpoint is left in the code")
		case isConsole && p.Language.IsJS() && (slices.Contains(p.rule.Methods, method) || p.rule.Methods == nil && oneOf(method, "log debug")),
			!p.Language.IsJS() && oneOf(c.name, "print println fmt.Println fmt.Printf"):
			prints = append(prints, c)
		}
	}
	// A file that prints this much does so on purpose.
	const mostStray = 5
	for _, c := range prints {
		if file, _ := c.option("file"); p.Language == source.Python && file != nil || isRequestedOutput(c.Node) {
			continue
		}
		isStray := len(prints) <= mostStray && (saysDebug(c) && !isConditional(c.Node) || p.Language.IsJS() && looksLikeDebugging(c) && !isPrinter(c) && !p.isScriptOutput(c))
		p.reportOrNote(isStray || p.rule.Methods != nil, c.Node, "%s writes to the console from library code", brief(c.Child(source.Callee)))
	}
}

// debugOutputOfProgram reports only what is labelled DEBUG, since a program prints by design.
func debugOutputOfProgram(p *pass) {
	for _, c := range p.calls() {
		if oneOf(c.name, "console.log print fmt.Println fmt.Printf") && saysDebug(c) && strings.Contains(c.arg(0).Text(), "DEBUG") &&
			!isConditional(c.Node) && !isRequestedOutput(c.Node) {
			p.report(c.Node, "%s"+printsDebugLine, brief(c.Child(source.Callee)))
		}
	}
}

// isRequestedOutput reports whether a switch, or the name of its function, asks for what a call prints.
func isRequestedOutput(n *source.Node) bool {
	isRow := false
	for up := range n.Ancestors() {
		isRow = isRow || up.Is(source.Loop) || up.Is(source.Call) && up.Word() == "forEach"
		if isRow && up.Is(source.Func) && hasWord(nameOf(up).Word(), "list") && !up.Child(source.Body).Has(returnsValue) {
			return true
		}
		if up.Is(source.Class) && hasWord(up.Word(), "debug") || up.Is(source.Func) && hasWord(nameOf(up).Word(), "log logger print debug trace dump show display report help usage warn info output verbose settrace") ||
			up.Is(source.If) && hasWord(up.Child(source.Cond).Text(), "debug verbose dev development production log logging trace quiet silent") {
			return true
		}
	}
	return false
}

// isPrinter reports whether a named function is there to print its parameter: it does next to nothing else.
func isPrinter(c call) bool {
	fn := c.Enclosing(source.Func)
	body := statements(fn.Child(source.Body))
	return nameOf(fn) != nil && c.arg(1) == nil && c.arg(0).Is(source.Ident) && isGiven(c.arg(0)) &&
		hasWord(nameOf(fn).Word(), "log print println write writeline") && len(body) <= 3
}

// isScriptOutput reports whether a call is in a file that exports nothing and is run for what it prints: at its top level, or given arguments.
func (p *pass) isScriptOutput(c call) bool {
	takesArguments := len(p.usesOf("argv")) > 0 && len(p.usesOf("req")) == 0
	return (c.Enclosing(source.Func) == nil || takesArguments) && len(p.All(source.Export))+len(p.usesOf("exports")) == 0
}

func returnsValue(n *source.Node) bool { return n.Is(source.Return) && n.First() != nil }

// saysDebug reports whether what is printed starts with that word.
func saysDebug(c call) bool {
	pieces := c.arg(0).Pieces()
	return len(pieces) > 0 && strings.HasPrefix(strings.ToLower(strings.TrimLeft(pieces[0], "[ ")), "debug") && hasWord(pieces[0], "debug")
}

func looksLikeDebugging(c call) bool {
	args := c.List(source.Arg)
	if len(args) == 0 || !c.IsStatement() || c.Enclosing(source.Catch) != nil || endsIn(args[len(args)-1].Word(), "e err error message msg stack warning") {
		return false
	}
	if args[0].Called() == "JSON.stringify" {
		args[0] = args[0].Child(source.Arg)
	}
	label, isText := args[0].Literal()
	if !isText {
		value := args[0].Resolve()
		return !isConditional(c.Node) && args[0].Is(source.Ident, source.Member, source.Object) && !value.Is(source.String, source.Binary) && !hasWord(args[0].Text(), "ansi escapes") &&
			args[0].Text() != "arguments" && !endsIn(args[0].Word(), "banner output stdout str line marker")
	}
	words := wordsOf(label)
	if saysDebug(c) || len(words) <= 2 && anyOf(words, "here test xxx asdf foo") {
		return true
	}
	// A short tag before a value is a dump. "Listening on" is the start of a sentence.
	return len(args) > 1 && len(words) <= 2 && !isConditional(c.Node) && args[1].Is(source.Ident, source.Member, source.Object) &&
		!strings.Contains(label, "%") && !anyOf(words, "on at to in from for error failed warning usage version")
}

var (
	workMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[\s/*#]*@?(TODO|FIXME|HACK|XXX|TEMP|TEMPORARY)\b(.*)`)
	})
	// extraMeasure matches a wish for more of a measure that is there.
	extraMeasure = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:more|other) auth|\bauth\w* (?:caching|metadata|types?)\b|\bnot need\b`)
	})
	missingMeasure = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:\([^)]*\))?\W*(?:no|(?:\w+\W+){0,4}(?:add|implement|enable|enforce|missing|needs?|fix|check|verify|validate))\s+(?:\w+\s+)?` +
			`(?:auth|authentication|authori[sz]ation|csrf|xss|sql injection|encryption|permissions?|security)\b|\b(?:saniti[sz]e|encrypt|hash the password|insecure)\b`)
	})
)

func unfinishedWork(p *pass) {
	for _, comment := range p.Comments {
		text := p.Slice(comment)
		if !slices.ContainsFunc([]string{"TODO", "FIXME", "HACK", "XXX", "TEMP"}, func(mark string) bool { return strings.Contains(text, mark) }) {
			continue
		}
		for _, at := range workMark().FindAllStringSubmatchIndex(text, -1) {
			isRisk := missingMeasure().MatchString(text[at[4]:at[5]]) && !extraMeasure().MatchString(text[at[4]:at[5]])
			what := "unfinished work"
			if isRisk {
				what = "a missing security measure"
			}
			span := source.Span{Start: comment.Start + at[2], End: comment.Start + len(strings.TrimRight(text[:at[5]], "\r"))}
			p.add(p.severityIf(isRisk && !isSample(p.Path) && !layout.IsDeclaration(p.Path)), span, text[at[2]:at[3]]+" marks "+what)
		}
	}
}
