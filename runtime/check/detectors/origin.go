package detectors

import (
	"slices"
	"strings"

	"snapback/runtime/check/source"
)

// origin says who can choose a value. A later one is less to be trusted.
type origin int

const (
	// fixed is a constant, a number, or text that was escaped.
	fixed origin = iota
	// program is state or a result whose source is not in the file.
	program
	// caller is a parameter, or a name that the file does not declare.
	caller
	// outside is a request, an argument of the process, or typed input.
	outside
)

// maxTraced bounds the nodes that are visited for one value.
const maxTraced = 300

// tracer follows a value back through assignments and calls within a file.
type tracer struct {
	*pass
	steps int
	seen  []*source.Binding
	// asHTML is set if the value goes into a page, where more sanitisers count.
	asHTML bool
	// inBrowser makes outside input of what a page fetches, and of what is typed into it.
	inBrowser bool
}

func (p *pass) originOf(n *source.Node) origin { return (&tracer{pass: p}).trace(n) }

func (p *pass) originOfHTML(n *source.Node) origin { return (&tracer{pass: p, asHTML: true}).trace(n) }

// worst returns the least trusted value in a text.
func (p *pass) worst(t *text) (value *source.Node, from origin) {
	for _, h := range t.holes {
		if o := p.originOf(h.value); o > from {
			value, from = h.value, o
		}
	}
	return value, from
}

func (t *tracer) trace(n *source.Node) origin {
	if t.steps++; t.steps > maxTraced {
		return program
	}
	switch n.Kind() {
	case source.None, source.Number, source.True, source.False, source.Null, source.Regex, source.Token, source.Property, source.Unary, source.Class:
		return fixed
	case source.Self:
		return program
	case source.Ident:
		return t.name(n)
	case source.Member, source.Index:
		return t.member(n)
	case source.Call:
		return t.call(call{n, n.Word(), n.Called()})
	case source.Ternary:
		return max(t.trace(n.Child(source.Body)), t.trace(n.Child(source.Else)))
	case source.Cast, source.Hole:
		return t.trace(n.First())
	case source.Pair:
		return t.trace(n.Child(source.Value))
	case source.Comprehension, source.Func:
		return t.trace(n.Child(source.Body))
	case source.Binary:
		if op := n.Op(); op == "&&" || op == "and" {
			return t.trace(n.Child(source.Right))
		} else if op == "*" && n.First().Is(source.String, source.Array) {
			return t.trace(n.First())
		} else if !oneOf(op, "+ % || ?? or /") {
			return fixed
		}
	}
	if n.Is(source.Array, source.Object) {
		return t.all(items(n))
	}
	return t.all(slices.Collect(n.Children()))
}

func (t *tracer) all(list []*source.Node) origin {
	from := fixed
	for _, n := range list {
		from = max(from, t.trace(n))
	}
	return from
}

func (t *tracer) name(n *source.Node) origin {
	b := n.Binding()
	switch {
	case isEscapedName(n.Text()) || oneOf(n.Text(), "pid sig now __dirname __filename __file__ __name__"):
		return fixed
	case (b == nil || b.Import != "") && isConstantName(n.Text()):
		return fixed
	case b == nil && t.Language == source.Go, b != nil && b.Import != "", oneOf(n.Text(), "self cls"):
		return program
	case b == nil && (startsUpper(n.Text()) || oneOf(n.Text(), "process window document require")):
		return program
	case b == nil:
		return caller
	case b.IsParam && t.Language.IsJS() && b.Type.Is(source.Ident) && n.Parent().Is(source.Hole) && !endsIn(b.Type.Text(), "id name path url string"):
		return program // Used whole as text, a named type is most likely an enumeration.
	case t.isVetted(n):
		return fixed
	}
	return t.binding(b)
}

func (t *tracer) binding(b *source.Binding) origin {
	if slices.Contains(t.seen, b) || isClosedType(b.Type) {
		return fixed
	}
	t.seen = append(t.seen, b)
	from := max(t.trace(b.Over), t.trace(b.From), t.all(b.Values), t.all(b.Pushed))
	switch {
	case b.IsParam:
		from = max(from, t.parameter(b))
	case b.Over == nil && b.From == nil && len(b.Values) == 0:
		from = max(program, t.decodedInto(b))
	case len(b.Values) > 0 && b.Values[0].Is(source.Array, source.Object) && len(items(b.Values[0]))+len(b.Pushed) == 0:
		from = max(from, program) // It is filled later.
	}
	return from
}

// decodedInto returns the origin of what Go code decodes into a variable through its address.
func (t *tracer) decodedInto(b *source.Binding) (from origin) {
	if t.Language != source.Go {
		return fixed
	}
	for _, use := range t.usesOf(b.Decl.Text()) {
		fill := use.Parent()
		if use.Binding() != b || use.Role() != source.Arg {
			continue
		}
		switch word := fill.Word(); {
		case oneOf(word, "Bind BindJSON ShouldBind ShouldBindJSON ShouldBindQuery BodyParser"),
			word == "Decode" && mentions(fill.Child(source.Callee).Text(), "(r.body) (req.body) request.body)"):
			return outside
		case word == "Unmarshal":
			from = max(from, t.trace(fill.Child(source.Arg)))
		}
	}
	return from
}

// isClosedType reports whether a type allows no free text.
func isClosedType(declared *source.Node) bool {
	name := declared.Text()
	if strings.HasPrefix(name, "Literal[") || declared.Syntax() == "literal_type" || declared.First().Syntax() == "literal_type" {
		return true
	}
	words := wordsOf(name)
	const closed = "number bigint boolean int uint float bool uuid"
	return anyOf(words, closed) && !slices.ContainsFunc(words, func(word string) bool {
		return !oneOf(word, closed) && !oneOf(word, "optional list sequence array none null undefined")
	})
}

func isEscapedName(name string) bool {
	return hasWord(name, "escaped quoted sanitized sanitised safe placeholder placeholders purified")
}

// parameter looks at the arguments that a private function is given in its file.
func (t *tracer) parameter(b *source.Binding) origin {
	fn := b.Decl.Enclosing(source.Func)
	if outer := fn.Parent(); fn.Role() == source.Arg && oneOf(outer.Word(), "map forEach flatMap filter then") {
		return t.trace(outer.Child(source.Callee).Child(source.Receiver))
	}
	if b.Decl.Parent().Role() == source.Receiver {
		return program
	}
	if slices.ContainsFunc(fn.Decorators(), func(d *source.Node) bool { return oneOf(d.Word(), "route get post put patch delete") }) {
		return outside
	}
	if oneOf(b.Decl.Text(), "body query params") && oneOf(fn.Nth(source.Param, 1).Text(), "res reply") { // ({ body }, res) => …
		return outside
	}
	uses := t.privateCalls(fn)
	if len(uses) == 0 {
		return caller
	}
	params := slices.DeleteFunc(fn.List(source.Param), func(n *source.Node) bool { return oneOf(n.Text(), "self cls") })
	position := slices.IndexFunc(params, func(n *source.Node) bool { return n.Contains(b.Decl) })
	from := fixed
	for _, use := range uses {
		if t.Language == source.Go || position < 0 { // One Go parameter may declare several names.
			from = max(from, t.all(use.List(source.Arg)))
		} else {
			from = max(from, t.trace(use.Nth(source.Arg, position)))
		}
	}
	return from
}

// privateCalls returns the calls of a function that other modules are not meant to call.
func (t *tracer) privateCalls(fn *source.Node) []*source.Node {
	name := nameOf(fn)
	word := name.Word()
	if word == "" {
		return nil
	}
	uses := t.usesOf(word)
	var calls []*source.Node
	for _, use := range uses {
		if use.Role() == source.Name && use.Parent().Is(source.Member) {
			use = use.Parent()
		}
		if use.Role() == source.Callee {
			calls = append(calls, use.Parent())
		} else if !use.Contains(name) {
			return nil // It is passed on, or exported.
		}
	}
	isPrivate := word[0] == '_' || word[0] == '#' || fn.Enclosing(source.Func) != nil && name.Is(source.Ident)
	switch {
	case t.Language == source.Go:
		isPrivate = !startsUpper(word)
	case t.Language.IsJS():
		isPrivate = isPrivate || fn.First().Text() == "private" || name.Is(source.Ident) && fn.Enclosing(source.Export) == nil
	}
	if !isPrivate {
		return nil
	}
	return calls
}

// usesOf returns the names in the file that are spelled so.
func (p *pass) usesOf(word string) []*source.Node {
	if p.uses == nil {
		p.uses = map[string][]*source.Node{}
		for _, n := range slices.Concat(p.All(source.Ident), p.All(source.Property)) {
			p.uses[n.Text()] = append(p.uses[n.Text()], n)
		}
	}
	uses := p.uses[word]
	return uses[:min(len(uses), maxTraced)]
}

// isVetted reports whether, earlier in its function, a variable was held against a list or a pattern, or validated.
func (t *tracer) isVetted(n *source.Node) bool {
	fn := n.Enclosing(source.Func)
	return slices.ContainsFunc(t.usesOf(n.Text()), func(use *source.Node) bool {
		if use.Span().Start >= n.Span().Start || !fn.Contains(use) {
			return false
		}
		test := use.Parent()
		if test.Is(source.Binary) {
			return use.Role() == source.Left && (test.Op() == "in" || test.Op() == "not in")
		}
		return use.Role() == source.Arg && (oneOf(test.Word(), "includes has test fullmatch MatchString isInteger") ||
			hasWord(test.Word(), "validate valid safe allowed") && !makesSafeHTML(test.Word()))
	})
}

func (t *tracer) member(n *source.Node) origin {
	owner, word := n.Child(source.Receiver), n.Word()
	switch {
	case isInput(n), t.inBrowser && isFieldValue(n):
		return outside
	case oneOf(word, "length size pid") || isEscapedName(word):
		return fixed
	case n.Is(source.Member) && isConstantName(word) && owner.Word() != "env":
		return fixed
	case n.Binding() != nil:
		return min(t.binding(n.Binding()), program)
	}
	return t.trace(owner)
}

// isInput recognises what arrives from outside the program.
func isInput(member *source.Node) bool {
	word := member.Word()
	switch member.Child(source.Receiver).Word() {
	case "req", "request", "ctx":
		return oneOf(word, "query params body headers cookies url args form json values data GET POST query_params path_params get_json")
	case "process", "sys", "os":
		return oneOf(word, "argv Args")
	case "location":
		return oneOf(word, "hash search href")
	case "URL":
		return oneOf(word, "Query Path RawQuery")
	case "searchParams":
		return true
	}
	return oneOf(word, "FormValue PostFormValue PathValue PostForm QueryParam queryStringParameters")
}

// escapesByHand recognises the replacement of every quote in the way of SQL or the shell, or of every < in HTML.
func (t *tracer) escapesByHand(c call) bool {
	isEvery := c.word == "replaceAll" || c.word == "replace" && (!t.Language.IsJS() || strings.HasSuffix(c.arg(0).Text(), "/g"))
	with := strings.ReplaceAll(c.arg(1).Word(), `\`, "")
	return isEvery && (t.asHTML && with == "&lt;" || !t.asHTML && oneOf(with, `'' "" '"'"' '''`))
}

func (t *tracer) call(c call) origin {
	switch {
	case oneOf(c.name, "input raw_input prompt"), t.inBrowser && (c.word == "json" && c.arg(0) == nil || within(c.name, "axios")):
		return outside
	case oneOf(c.name, "Number parseInt parseFloat BigInt Boolean int float len bool round") || within(c.name, "Math strconv Date uuid tempfile time"),
		t.asHTML && makesSafeHTML(c.word), t.escapesByHand(c),
		hasWord(c.word, "escape esc quote sanitize sanitise purify xss identifier encode shellescape") && c.word != "encode",
		oneOf(c.word, "toFixed getTime toISOString isoformat strftime now utcnow randomUUID tmpdir indexOf getpid"):
		return fixed
	case oneOf(c.word, "map fill Repeat"):
		return t.trace(c.arg(0))
	case oneOf(c.name, "String str path.join path.resolve os.path.join strings.Join fmt.Sprintf Object.keys Object.entries"):
		return t.all(c.List(source.Arg))
	case c.word == "get" && c.receiver().Resolve().Is(source.Object):
		return t.trace(c.receiver())
	}
	from := t.all(c.List(source.Arg))
	if callee := c.Child(source.Callee); callee.Is(source.Member) {
		from = max(from, t.trace(callee))
	}
	if oneOf(c.word, "join trim strip toString toLowerCase toUpperCase lower upper replace slice split repeat format keys values items") {
		return from
	}
	return max(program, from)
}
