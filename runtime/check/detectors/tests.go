package detectors

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/source"
)

const trivialID = "trivial-assertion"

func testDetectors() []Detector {
	return []Detector{{
		ID: trivialID, Name: "Assertion that cannot fail", Severity: finding.Warning, Category: Testing, Languages: allLanguages(),
		Description: "An assertion compares something with itself, or tests a constant that is true.",
		Suggestion:  "Assert on what the code under test returned or did.",
		run:         trivialAssertions,
	}, {
		ID: "over-mocking", Name: "More mocks than assertions", Severity: finding.Info, Category: Testing, Languages: scriptsAndPython(),
		Description: "A file replaces three or more things with mocks, and more than its assertions times the ratio.",
		Suggestion:  "Mock only what is slow or outside the program, and assert on results.",
		Thresholds:  map[string]float64{"ratio": 1},
		run:         overMocking,
	}, {
		ID: "assertion-roulette", Name: "Too many assertions", Severity: finding.Info, Category: Testing, Languages: scriptsAndPython(),
		Description: "One test has more assertions than the limit.",
		Suggestion:  "Split it into tests whose names say what failed.",
		Thresholds:  map[string]float64{"maxAssertions": 8},
		run:         assertionRoulette,
	}, {
		ID: "sleepy-test", Name: "Test that sleeps", Severity: finding.Warning, Category: Testing, Languages: allLanguages(),
		Description: "A test waits a fixed time and then checks that something has happened. Polling, fake timers and delays within stand-ins pass; " +
			"a wait under 50 ms, in a test about time itself, between the steps of a long test, or that no event could end, is info.",
		Suggestion: "Wait for the event or poll for the condition, or use fake timers.",
		run:        sleepyTests,
	}, {
		ID: "empty-test", Name: "Test without an assertion", Severity: finding.Info, Category: Testing, Languages: allLanguages(),
		Description: "A test asserts nothing, itself or through a helper. One with no code at all is a warning.",
		Suggestion:  "Assert on the result, or mark the test as to do.",
		run:         emptyTests,
	}, {
		ID: "conditional-test-logic", Name: "Assertion that may not run", Severity: finding.Info, Category: Testing, Languages: scriptsAndPython(),
		Description: "An assertion stands under a condition, or in a loop that may be empty. Loops over fixed tables, " +
			"and conditions that narrow a type or were just asserted, pass.",
		Suggestion: "Assert the condition too, or write one test for each case.",
		run:        conditionalAssertions,
	}, {
		ID: "snapshot-only-test", Name: "Only snapshots", Severity: finding.Info, Category: Testing, Languages: scripts(),
		Description: "Every assertion in a file is a snapshot.",
		Suggestion:  "Also assert on the behaviour that matters.",
		run:         onlySnapshots,
	}, {
		ID: "no-error-path-test", Name: "No test of failure", Severity: finding.Info, Category: Testing, Languages: scriptsAndPython(),
		Description: "A file has three or more tests, and none expects an error or is named for one.",
		Suggestion:  "Add a test with bad input or a failing dependency.",
		run:         noErrorPath,
	}}
}

func trivialAssertions(p *pass) {
	for _, assertion := range p.assertions() {
		if !p.cannotFail(assertion) {
			continue
		}
		// With a plan, in a branch or a try, or in a test that only must not crash, it marks that this place was reached.
		fn := assertion.Enclosing(source.Func)
		title := fn.Parent().Child(source.Arg).Word() + " " + fn.Word()
		isMark := isConditional(assertion) || p.marksProgress(assertion, fn) || assertion.Enclosing(source.Try, source.Func).Is(source.Try) ||
			hasWord(title, "not without") && hasWord(title, "crash crashing throw throwing raise panic break hang") || p.isKnowingFiller(assertion, fn, title) ||
			p.isArgued(assertion, "because cannot without due") || p.isRemarked(assertion.Span(), func(comment string) bool { return mentions(comment, "throw crash panic raise") }) ||
			len(p.usesOf("plan"))+len(p.usesOf("assertions")) > 0 && fn != nil
		p.reportOrNote(!isMark && !mentions(path.Base(p.Path), ".test-d. .tst. example_test.go"), outermost(assertion), "This assertion cannot fail")
	}
}

// isKnowingFiller reports whether a test's name, or the words round an assertion, say that running is all that is checked.
func (p *pass) isKnowingFiller(assertion, fn *source.Node, title string) bool {
	says := func(text string) bool {
		return hasWord(text, "nothing without race") && hasWord(text, "test break breaks error errors exception panicking conditions")
	}
	return hasWord(path.Base(p.Path)+" "+title+groupsOf(fn), "smoke dummy fake sanity canary runner compile compiles infer infers workaround") || mentions(opening(fn), "@ts-expect-error expect< expecttype") ||
		inFolder(p.Path, "data") || strings.HasPrefix(fn.Word(), "Example") || says(p.docOf(fn)) || says(opening(outermost(assertion))) ||
		p.isRemarked(assertion.Span(), func(comment string) bool {
			return says(comment) || hasWord(comment, "sure reach reached got informational types")
		}) ||
		hasWord(path.Base(p.Path), "assert assertions expect matchers")
}

// marksProgress recognises ok(true) under a plan, or in a function other than the test itself.
func (p *pass) marksProgress(assertion, fn *source.Node) bool {
	if !p.Language.IsJS() || !oneOf(assertion.Word(), "ok assert expect") || !isAlwaysTrue(assertion.Child(source.Arg)) || fn == nil {
		return false
	}
	if assertion.Word() == "expect" { // It stands in a listener, which then ends the test.
		return fn.Role() == source.Arg && oneOf(fn.Parent().Word(), "on once one addEventListener")
	}
	return strings.Contains(p.Text, "assert.expect(") ||
		fn.Child(source.Param).Text() != "t" && !slices.ContainsFunc(p.Tests(), func(t source.Test) bool { return t.Func == fn })
}

func overMocking(p *pass) {
	const leastMocks = 3
	var mocks []call
	for _, c := range p.calls() {
		if oneOf(c.receiver().Text(), "jest vi sinon mocker monkeypatch") && oneOf(c.word, "mock doMock spyOn stub patch setattr") ||
			within(c.name, "unittest.mock.patch mock.patch") {
			mocks = append(mocks, c)
		}
	}
	if count := len(p.assertions()); len(mocks) >= leastMocks && float64(len(mocks)) > float64(count)*p.threshold("ratio") {
		p.reportOrNote(p.isConfigured("ratio"), mocks[0].Node, "The file has more mocks (%d) than its assertions (%d) justify", len(mocks), count)
	}
}

func assertionRoulette(p *pass) {
	for _, test := range p.cases() {
		if count := len(p.assertionsIn(test.Func)); float64(count) > p.threshold("maxAssertions") {
			p.reportOrNote(p.isConfigured("maxAssertions"), test.At, "The test has %d assertions (limit %g)", count, p.threshold("maxAssertions"))
		}
	}
}

func emptyTests(p *pass) {
	if hasWord(p.Path, "types type d bench template setup") {
		return
	}
	for _, test := range p.cases() {
		body := test.Func.Child(source.Body)
		hasCode := slices.ContainsFunc(statements(body), func(n *source.Node) bool {
			return !n.Is(source.Pass, source.String) && n.Syntax() != "ellipsis"
		})
		switch {
		case p.isDamaged(test.Func):
		case !hasCode:
			// Fixtures, decorators and doctests may do the work, or an override may switch it off.
			isBare := len(test.Func.Decorators()) == 0 && !p.isExplained(test.Func) && !p.isArgued(test.At, "because prevents only so nothing compiles") && !body.First().Is(source.String) &&
				(p.Language != source.Python || test.Func.Child(source.Param) == nil && len(p.usesOf(test.Name)) == 1)
			isKept := p.isRemarked(test.At.Span(), func(comment string) bool { return laterRemark().MatchString(prose(comment)) })
			isFiller := oneOf(strings.TrimPrefix(strings.Join(wordsOf(test.Name), ""), "test"), "noop ok okay pass passed passes compiles")
			p.reportOrNote(isBare && !isKept && !isFiller, test.At, "The test has no code, and so always passes")
		case len(p.assertionsIn(body)) == 0 && !body.Has(p.mayAssert):
			p.note(test.At, "The test asserts nothing")
		}
	}
}

// mayAssert reports whether n can fail a test in some way other than an assertion of its own.
func (p *pass) mayAssert(n *source.Node) bool {
	if !n.Is(source.Call) {
		return n.Is(source.Throw) || n.Is(source.Ident) && (n.Text() == "done" || n.Text() == "t" && n.Role() == source.Arg)
	}
	helper := n.Child(source.Callee).Resolve()
	return hasWord(n.Word(), "check verify validate test assert expect ensure compare must") || strings.Contains(n.Word(), "By") ||
		helper.Is(source.Func) && len(p.assertionsIn(helper)) > 0
}

func conditionalAssertions(p *pass) {
	for _, test := range p.cases() {
		for n := range test.Func.Own() {
			if !n.Is(source.If, source.Loop, source.Switch) || n.Role() == source.Else || len(p.assertionsIn(n)) == 0 {
				continue
			}
			over := n.Child(source.Right)
			switch {
			case n.Is(source.Loop) && (over == nil || isTable(over)):
			case n.Is(source.If) && p.narrows(n, test.Func):
			default:
				p.add(finding.Info, keyword(n), "The assertions in here may never run")
			}
		}
	}
}

// isTable reports whether a loop goes over a collection that the test wrote out.
func isTable(over *source.Node) bool {
	if over.Is(source.Call) && oneOf(over.Word(), "enumerate zip sorted reversed product entries keys values items") {
		over = cmp.Or(over.Child(source.Arg), over.Child(source.Callee).Child(source.Receiver))
	}
	return over.Word() == "range" || isConstantName(over.Word()) || over.Resolve().Is(source.Array, source.Object, source.String)
}

// narrows reports whether an If only tells the compiler a type, or repeats what was asserted before it.
func (p *pass) narrows(n, test *source.Node) bool {
	cond := n.Child(source.Cond)
	if mentions(cond.Text(), "instanceof typeof isinstance type_checking") || cond.Is(source.False) {
		return true
	}
	if hasWord(p.assertionsIn(n)[0].Word(), "type") {
		return true
	}
	if cond.Is(source.Unary) {
		cond = cond.Child(source.Value)
	} else if cond.Is(source.Binary) {
		cond = cond.Child(source.Left)
	}
	const recent = 20
	before := p.assertionsBetween(test.Span().Start, n.Span().Start)
	return slices.ContainsFunc(before[max(len(before)-recent, 0):], func(a *source.Node) bool { return strings.Contains(a.Text(), cond.Text()) })
}

func onlySnapshots(p *pass) {
	all := p.assertions()
	if len(all) > 0 && !slices.ContainsFunc(all, func(a *source.Node) bool { return !hasWord(outermost(a).Word(), "snapshot") }) {
		p.note(all[0], "Every assertion in the file is a snapshot")
	}
}

func noErrorPath(p *pass) {
	const leastTests = 3
	tests := p.cases()
	if len(tests) >= leastTests && !mentions(p.Text, "throw reject raises error fail invalid exception catch") {
		p.note(tests[0].At, "None of the %d tests expects an error", len(tests))
	}
}
