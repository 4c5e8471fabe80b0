package detectors

import (
	"slices"
	"sort"
	"strings"

	"snapback/runtime/check/source"
)

// assertions returns the file's assertions in order. Of expect(a).toBe(b) it returns expect(a).
func (p *pass) assertions() []*source.Node {
	if p.allAssertions != nil {
		return p.allAssertions
	}
	p.allAssertions = append([]*source.Node{}, p.All(source.Assert)...)
	for _, c := range p.calls() {
		if p.isAssertion(c) {
			p.allAssertions = append(p.allAssertions, c.Node)
		}
	}
	for _, n := range p.All(source.Member) {
		if n.Word() == "should" && n.Role() == source.Receiver {
			p.allAssertions = append(p.allAssertions, n)
		}
	}
	slices.SortFunc(p.allAssertions, func(a, b *source.Node) int { return a.Span().Start - b.Span().Start })
	return p.allAssertions
}

func (p *pass) isAssertion(c call) bool {
	owner := c.receiver()
	switch {
	case owner.Text() == "console":
		return false
	case owner.Text() == "expect":
		return oneOf(c.word, "soft poll assertions hasAssertions fail")
	case strings.HasPrefix(c.word, "assert") || strings.HasPrefix(c.word, "expect") || oneOf(c.word, "should fail raises warns"):
		return true
	case owner.Is(source.Call):
		return false
	case within(c.name, "assert chai.assert github.com/stretchr/testify gotest.tools") || owner.Word() == "assert":
		return c.word != "New"
	case p.Language == source.Go:
		return within(c.name, "testing") && oneOf(c.word, "Error Errorf Fatal Fatalf Fail FailNow")
	}
	return owner.Text() == "t" && oneOf(c.word, "ok notOk is not true false truthy falsy equal notEqual same strictSame deepEqual "+
		"strictEqual like match regex error throws throwsAsync notThrows rejects snapshot pass plan")
}

// assertionsIn returns the assertions within n.
func (p *pass) assertionsIn(n *source.Node) []*source.Node {
	return p.assertionsBetween(n.Span().Start, n.Span().End)
}

func (p *pass) assertionsBetween(start, end int) []*source.Node {
	all := p.assertions()
	from := func(offset int) int {
		return sort.Search(len(all), func(i int) bool { return all[i].Span().Start >= offset })
	}
	return all[from(start):max(from(start), from(end))]
}

// cases returns the tests that run, without their groups.
func (p *pass) cases() []source.Test {
	var closed *source.Node
	return slices.DeleteFunc(slices.Clone(p.Tests()), func(t source.Test) bool {
		// No runner lets test() stand within a test, so there it is a function of the code under test.
		isIdle := closed.Contains(t.At)
		if !isIdle && (t.Skipped || !t.IsGroup && p.Language.IsJS() && t.At.Word() == "it") {
			closed = t.Func
		}
		return t.IsGroup || t.Skipped || t.Func == nil || isIdle
	})
}

func isConstant(n *source.Node) bool {
	_, isText := n.Literal()
	return isText || n.Is(source.Number, source.True, source.False, source.Null)
}

// isAlwaysTrue reports whether a condition holds whatever the code under test does.
func isAlwaysTrue(n *source.Node) bool {
	if n.Is(source.Binary) && oneOf(n.Op(), "== === is") {
		left, right := n.Child(source.Left), n.Child(source.Right)
		return isSameConstant(left, right) || isSum(left) && right.Is(source.Number)
	}
	if left := n.Child(source.Left); n.Op() == ">=" && n.Child(source.Right).Text() == "0" {
		return left.Is(source.Call) && left.Child(source.Callee).Text() == "len"
	}
	if n.Is(source.Binary) && oneOf(n.Op(), "|| or") {
		return n.Child(source.Right).Is(source.True)
	}
	return n.Is(source.True) || n.Text() == "1" || n.Syntax() == "tuple" && n.First() != nil
}

func isSameConstant(a, b *source.Node) bool { return isConstant(a) && a.Text() == b.Text() }

// cannotFail reports whether an assertion passes whatever the code under test does.
func (p *pass) cannotFail(assertion *source.Node) bool {
	if assertion.Is(source.Assert) {
		test := assertion.First()
		return isAlwaysTrue(test) || test.Op() == "==" && p.isSameName(test.Child(source.Left), test.Child(source.Right))
	}
	if assertion.Child(source.Callee).Resolve().Is(source.Func) {
		return false // The file's own helper may call the code under test.
	}
	word, args := assertion.Word(), assertion.List(source.Arg)
	if p.Language == source.Go && len(args) > 0 && args[0].Text() == "t" {
		args = args[1:]
	}
	if word == "expect" && len(args) > 0 {
		matcher := outermost(assertion)
		if names, _ := chain(matcher); anyOf(names, "not") {
			return false
		}
		word, args = matcher.Word(), append(args[:1], matcher.List(source.Arg)...)
	}
	// A constant in a variable of its own is no less constant. One that is shared may be what is tested.
	if len(args) > 0 && p.isLocalConstant(args[0]) {
		args[0] = args[0].Resolve()
	}
	switch {
	case len(args) == 0:
		return false
	case oneOf(word, "assert ok true True truthy isTrue assertTrue toBeTruthy"):
		// A helper of that name may take what is wanted, then what was got.
		return isAlwaysTrue(args[0]) && (p.Language != source.Go || word != "assert" || len(args) == 1)
	case oneOf(word, "toBeDefined assertIsNotNone"):
		return isConstant(args[0]) && !args[0].Is(source.Null)
	case oneOf(word, "false False falsy isFalse assertFalse toBeFalsy"):
		return args[0].Is(source.False)
	case len(args) > 1 && oneOf(word, "toBe toEqual toStrictEqual equal Equal eql is strictEqual deepEqual deepStrictEqual assertEqual assertEquals assertIs"):
		return p.isSameName(args[0], args[1]) || isSum(args[0]) && args[1].Is(source.Number) ||
			isSameConstant(args[0], args[1]) || args[1].Is(source.True) && isAlwaysTrue(args[0])
	}
	return false
}

// isSameName reports whether a variable is compared with itself. Python can give == any
// meaning, so there that is a real test if it is one of several, or is named for equality.
func (p *pass) isSameName(a, b *source.Node) bool {
	// Any other member may be a getter, tested for giving the same object twice.
	isPlain := a.Is(source.Ident) || a.Is(source.Member) && a.First().Is(source.Ident) && endsIn(a.Word(), "status code length size count total id name")
	if !isPlain || a.Text() != b.Text() {
		return false
	}
	fn := a.Enclosing(source.Func)
	return p.Language != source.Python ||
		len(p.assertionsIn(fn)) == 1 && !hasWord(fn.Word(), "eq equal equals equality compare comparison reflexive identity") &&
			!p.hasComment(fn.Span(), func(comment string) bool { return hasWord(comment, "eq equality") })
}

// isSum recognises 1 + 1, which tests the language instead of the program.
func isSum(n *source.Node) bool {
	return n.Op() == "+" && n.Child(source.Left).Is(source.Number) && n.Child(source.Right).Is(source.Number)
}

// isLocalConstant reports whether a name is a const with a literal value, declared in the function that uses it, with no type to test.
func (p *pass) isLocalConstant(name *source.Node) bool {
	b := name.Binding()
	return b != nil && b.Type == nil && len(b.Values) == 1 && isConstant(b.Values[0]) && name.Enclosing(source.Func).Contains(b.Decl) &&
		strings.HasSuffix(p.Text[:b.Decl.Span().Start], "const ")
}
