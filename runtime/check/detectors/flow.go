package detectors

import (
	"slices"
	"strings"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

func flowDetectors() []Detector {
	return []Detector{{
		ID: "dead-code-path", Name: "Dead code", Severity: finding.Warning, Category: Quality, Languages: allLanguages(),
		Description: "A statement follows a return, throw, break or continue on every path, or both branches of a condition are the same.",
		Suggestion:  "Remove what cannot matter, or correct the branch that was meant to differ.",
		alsoInTests: true,
		run: func(p *pass) {
			if layout.IsDeclaration(p.Path) {
				return
			}
			unreachableCode(p)
			deadAfterBranches(p)
			sameBranches(p)
		},
	}, {
		ID: "empty-error-handler", Name: "Swallowed error", Severity: finding.Warning, Category: Quality, Languages: allLanguages(),
		Description: "A handler catches every error and does nothing, with no comment to say why. It is a warning if the try stores, sends or takes in data, " +
			"or is the job of a short function. It is info if it only logs, names a particular exception, guards a clean-up, a probe, " +
			"telemetry or a cache, returns a value or nothing, or falls through to another attempt. A promise's empty catch is a warning only on a write.",
		Suggestion: "Handle the error, pass it on, or say in a comment why it does not matter.",
		run:        emptyHandlers,
	}, {
		ID: "over-defensive-coding", Name: "Needless check", Severity: finding.Info, Category: Quality, Languages: scripts(),
		Description: "A value is compared with both null and undefined, or a try guards JSON.parse of a constant.",
		Suggestion:  "Use == null or ?., and drop guards against what cannot happen.",
		run:         needlessChecks,
	}}
}

func unreachableCode(p *pass) {
	for _, kind := range []source.Kind{source.Return, source.Throw, source.Break, source.Continue} {
		for _, exit := range p.All(kind) {
			if !exit.Parent().Is(source.Block, source.Case) || exit.Next() == nil || p.isDamaged(exit.Parent()) {
				continue
			}
			next := exit.Next()
			for next != nil && p.isInert(next) {
				next = next.Next()
			}
			// A goto reaches a label.
			if next != nil && (p.Language != source.Go || !next.Is(source.Other)) {
				p.reportOrNote(!p.isSwitchedOff(exit, next) && !p.isTripwire(exit, next), next, "This never runs: it follows the %s on line %d", p.Slice(keyword(exit)), exit.Line())
			}
		}
	}
}

// isSwitchedOff reports whether an exit, or a comment near it, shows that the next statement is cut off on purpose.
func (p *pass) isSwitchedOff(exit, next *source.Node) bool {
	between := source.Span{Start: p.withCommentsAbove(exit.Span()).Start, End: p.Lines(keyword(next)).End}
	if saysGivenUp(exit) || exit.Is(source.Throw) && next.Is(source.Throw) || p.isArgued(next, reasonWords) || p.hasComment(between, admitsDeadCode) {
		return true
	}
	isBare := exit.First() == nil || exit.Is(source.Throw)
	return p.isSaidToBeMeant(exit) || isBare && (isStub(exit) || p.isArgued(exit, reasonWords) || p.isRemarked(exit.Span(), workMark().MatchString))
}

// isTripwire reports whether a test of control flow, or a guard against a later change, puts code there to show that it does not run.
func (p *pass) isTripwire(exit, next *source.Node) bool {
	if next.Word() == "fail" || next.Is(source.Assert) && next.First().Is(source.False) {
		return true
	}
	isCaught := exit.Enclosing(source.Try, source.With, source.Func).Is(source.Try, source.With) && !exit.Is(source.Return)
	// Test code is often input or a stand-in. What matters there is a check that is cut off.
	return p.inTests && (isCaught || len(p.assertionsBetween(next.Span().Start, exit.Parent().Span().End)) == 0 || hasWord(opening(exit), "skip"))
}

// saysGivenUp reports whether a return, or the statement before it, tells the user that what follows is not available.
func saysGivenUp(exit *source.Node) bool {
	says := func(n *source.Node) bool {
		return n.Is(source.String) && (hasWord(n.Text(), "implemented deprecated deprecating untested") || strings.Contains(n.Text(), "DISABLED") || strings.Contains(n.Text(), "no longer"))
	}
	for statement := range exit.Parent().Children() {
		if statement.Span().Start > exit.Parent().Span().Start+len(opening(exit.Parent())) {
			break
		}
		if statement.Next() == exit && statement.Is(source.Call) && statement.Has(says) {
			return true
		}
	}
	return exit.Has(says)
}

func admitsDeadCode(comment string) bool {
	return strings.Contains(comment, "for now") || strings.Contains(comment, "not used") || hasWord(comment, "obsolete unreachable unused temporary temporarily broken disabled reactivate workaround unfinished noop")
}

// isStub reports whether an exit says that what follows is not ready, or is the first thing that its function does.
func isStub(exit *source.Node) bool {
	first := exit.Parent().First()
	if first.Is(source.String) {
		first = first.Next()
	}
	isFirst := first == exit && exit.Parent().Parent().Is(source.Func)
	if exit.Is(source.Return) {
		return isFirst
	}
	hasMessage := exit.Has(func(n *source.Node) bool { return n.Is(source.String) })
	// No slip leaves so much behind a throw.
	isFence := hasMessage && exit.Next().Next().Next() != nil
	return isFirst && (hasMessage || exit.Next().Is(source.Return)) || isFence || (isFirst || hasMessage || isConditional(exit)) && hasWord(opening(exit), "implemented unimplemented supported unsupported deprecated deprecation obsolete disabled todo")
}

// deadAfterBranches finds code after an if whose every branch leaves, and branches that are switched off.
func deadAfterBranches(p *pass) {
	for _, n := range p.All(source.If) {
		if n.Child(source.Cond).Is(source.False) && !p.inTests {
			p.note(n.Child(source.Cond), "This branch never runs")
		}
		if n.Role() == source.Else || !n.Parent().Is(source.Block) || n.Next() == nil || !alwaysLeaves(n) || p.isDamaged(n.Parent()) {
			continue
		}
		// A throw or an assertion there guards against a later change.
		if next := n.Next(); !p.isInert(next) && !next.Is(source.Throw, source.Assert, source.Other) {
			isDraft := n.Has(func(inner *source.Node) bool {
				return inner.Is(source.Throw) && hasWord(inner.First().Word(), "implemented")
			}) && !n.Has(returnsValue)
			p.reportOrNote(!isDraft, next, "This never runs: every branch of the if on line %d leaves before it", n.Line())
		}
	}
}

func alwaysLeaves(n *source.Node) bool {
	if n.Is(source.If) {
		branches := n.List(source.Else)
		if len(branches) == 0 {
			return false
		}
		// Python lists its elifs side by side, and the other languages nest them.
		last := branches[len(branches)-1]
		return alwaysLeaves(n.Child(source.Body)) && alwaysLeaves(last) &&
			!slices.ContainsFunc(branches[:len(branches)-1], func(elif *source.Node) bool { return !alwaysLeaves(elif.Child(source.Body)) })
	}
	if body := statements(n); n.Is(source.Block) && len(body) > 0 {
		return alwaysLeaves(body[len(body)-1])
	}
	return n.Is(source.Return, source.Throw, source.Break, source.Continue)
}

// isInert reports whether a statement has a reason to stand where it cannot run: it is hoisted, or it satisfies a compiler or linter.
func (p *pass) isInert(n *source.Node) bool {
	switch n.Kind() {
	case source.Func:
		return p.Language.IsJS()
	case source.Declare:
		return n.Child(source.Value) == nil
	case source.Break, source.Pass, source.String:
		return true
	case source.Return:
		return n.First() == nil
	}
	return oneOf(n.Syntax(), "yield type_alias_declaration interface_declaration function_signature") || n.Word() == "panic"
}

func sameBranches(p *pass) {
	lines := func(n *source.Node) []string {
		var lines []string
		for _, statement := range statements(n) {
			for line := range strings.Lines(statement.Text()) {
				lines = append(lines, strings.TrimSpace(line))
			}
		}
		return lines
	}
	for _, n := range slices.Concat(p.All(source.If), p.All(source.Ternary)) {
		then, otherwise := n.Child(source.Body), n.Child(source.Else)
		if otherwise == nil || otherwise.Is(source.If) || then.First().Kind() != otherwise.First().Kind() || p.isDamaged(n) {
			continue
		}
		if body := lines(then); len(body) > 0 && slices.Equal(body, lines(otherwise)) {
			// The last case of a chain is often spelled out, and a comment may explain the rest.
			isMeant := n.Role() == source.Else || inFolder(p.Path, "i18n locale locales lang") || p.isArgued(statementOf(n), reasonWords) ||
				p.isRemarked(statementOf(n).Span(), admitsDeadCode) || then.First().Is(source.Pass) || len(p.CommentsIn(n.Span())) > 0 || mentions(n.Child(source.Cond).Text(), "type_checking typeof isinstance( isarray(") ||
				p.Language.IsJS() && narrowsType(n.Child(source.Cond), then)
			p.reportOrNote(!isMeant, n.Child(source.Cond), "Both branches are the same, so the condition decides nothing")
		}
	}
}

// narrowsType reports whether a condition is isKind(x) and the branch reads x's fields, which a type checker may need twice.
func narrowsType(cond, branch *source.Node) bool {
	return cond.Is(source.Call) && strings.HasPrefix(cond.Word(), "is") && cond.Child(source.Arg).Is(source.Ident) &&
		strings.Contains(opening(branch), cond.Child(source.Arg).Text()+".")
}

func needlessChecks(p *pass) {
	for _, n := range p.All(source.Binary) {
		a, b := n.Child(source.Left), n.Child(source.Right)
		x, y := a.Child(source.Right), b.Child(source.Right)
		if x.Is(source.Null) && y.Is(source.Null) && x.Text() != y.Text() && a.Op() == b.Op() && a.First().Text() == b.First().Text() {
			p.note(n, "One comparison with null, by == or !=, covers undefined too")
		}
	}
	for _, try := range p.All(source.Try) {
		body := statements(try.Child(source.Body))
		if len(body) == 1 && body[0].Has(func(n *source.Node) bool {
			_, isConstant := n.Child(source.Arg).Literal()
			return isConstant && n.Called() == "JSON.parse"
		}) {
			p.note(try, "JSON.parse of a constant either always fails or never does")
		}
	}
}
