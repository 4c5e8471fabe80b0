package detectors

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"snapback/runtime/check/source"
)

// rulesOfOthers returns the names by which other checkers know what a detector reports.
func rulesOfOthers(id string) string {
	const anyRisk = "nosec nosemgrep NOSONAR gosec security "
	switch id {
	case OversizedID, "god-component":
		return "too-many-branches too-many-statements too-many-nested-blocks too-many-return-statements too-complex R0911 R0912 R0915 R1260 " +
			"C901 PLR0911 PLR0912 PLR0915 complexity cognitive-complexity max-statements max-lines-per-function " +
			"noExcessiveCognitiveComplexity gocyclo cyclop gocognit funlen maintidx nestif NOSONAR max-depth maxcomplexity cyclomatic function-length " +
			"noExcessiveLinesPerFunction too-many-locals R0914 R1702 PLR1702 CCR001 WPS231 PY-R1000 GO-R1005 JS-R1005 JS-0044 low-code-quality complex-structure no-metrics MC0001"
	case "sql-injection":
		return anyRisk + "S608 S610 S611 BAN-B608 GSC-G201 GSC-G202"
	case "unsafe-shell-exec":
		return anyRisk + "S602 S603 S604 S605 S606 S607 BAN-B602 BAN-B604 BAN-B605 GSC-G204"
	case "dynamic-code-exec":
		return anyRisk + "S102 S307 PGH001 exec-used eval-used W0122 W0123 no-eval no-implied-eval no-new-func noGlobalEval PYL-W0122 PYL-W0123 JS-0060 evil"
	case "insecure-defaults", "placeholder-in-production", "token-in-localstorage":
		return anyRisk + "S105 S106 S107 S303 S304 S305 S323 S324 S501 no-secrets allowlist gitleaks " +
			"BAN-B303 BAN-B304 BAN-B501 GSC-G401 GSC-G402 SCT-1000 SCT-A000"
	case "dangerous-inner-html":
		return anyRisk + "no-danger no-unsanitized noDangerouslySetInnerHtml JS-0440"
	case DebugOutputID:
		return "NOSONAR T100 T201 T203 forgotten-debug-statement no-console no-debugger noConsole noConsoleLog noDebugger forbidigo JS-0002"
	case UndeclaredID:
		return "import-error E0401 import-not-found reportMissingImports no-unresolved no-extraneous-dependencies " +
			"no-implicit-dependencies no-extraneous-import no-extraneous-require no-missing-import no-missing-require noUndeclaredDependencies"
	case "empty-error-handler":
		return "no-empty PyBroadException S110 SIM105 noEmptyBlockStatements SA9003 BAN-B110 JS-0009 empty-block"
	case "dead-code-path":
		return "no-unreachable unreachable -W027 W0101 noUnreachable no-all-duplicated-branches RUF034 PYL-W0101 JS-0025 unreachable-code identical-branches"
	case "sleepy-test":
		return "no-wait-for-timeout no-unnecessary-waiting ASYNC251"
	case "trivial-assertion":
		return "no-self-compare comparison-with-itself R0124 PLR0124 SA4000 testifylint"
	case "empty-test":
		return "expect-expect"
	}
	return ""
}

var (
	directive = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:nosec|nosemgrep|NOSONAR|noqa|nolint|(?:es|ox)lint-disable|biome-ignore|pylint: *disable|pragma: *allowlist|` +
			`skipcq|revive:disable|deno-lint-ignore|tslint:disable|js[hl]int|noinspection|sourcery (?:skip|no-metrics)|gitleaks:allow|(?:type|pyright|ruff|lint|gocyclo|gocognit): *ignore)\b.*`)
	})
	// ruleOff matches a rule that ESLint's inline configuration switches off, as in /* eslint complexity: off */.
	ruleOff = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\w-]+)["']?\s*:[\s\["']*(?:off|0)\b`) })
	// wideDirective matches one that holds from there on, or with "enable" ends such a stretch.
	wideDirective = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:/\*\s*(?:es|ox)lint-(?:disable|enable)[\s*]|# *pylint: *(?:disable|enable) *=|# *(?:ruff|flake8): *noqa|` +
			`// *(?:biome-ignore-all|lint:file-ignore|revive:(?:disable|enable):))`)
	})
)

// namesMatter reports whether a directive lists a rule for what the present detector reports.
func (p *pass) namesMatter(text string) bool {
	text, _, _ = strings.Cut(text, " -- ") // The reason follows.
	return anyOf(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n,:=/*#[]()", r) }), rulesOfOthers(p.detector.ID))
}

func (p *pass) waives(comment string) bool { return p.namesMatter(directive().FindString(comment)) }

// isAcknowledged reports whether a comment tells another checker that what is found at a place is meant.
func (p *pass) isAcknowledged(at source.Span) bool {
	// A formatter moves the comment to the last line of a long call.
	last := source.Span{Start: at.End, End: p.Lines(at).End}
	return p.isRemarked(at, p.waives) || p.hasComment(last, p.waives) || p.isInWaivedStretch(at.Start)
}

func (p *pass) isWaivedFunction(fn *source.Node) bool {
	return p.hasComment(p.headOf(fn), p.waives) || p.isWaivedWithin(fn, fn.Child(source.Body).First())
}

// isWaivedWithin knows the options of JSHint and ESLint, which hold to the end of their function.
func (p *pass) isWaivedWithin(fn, n *source.Node) bool {
	return p.hasComment(source.Span{Start: fn.Span().Start, End: n.Span().Start}, func(comment string) bool {
		return mentions(comment, "jshint jslint") && p.waives(comment) || strings.HasPrefix(comment, "/* eslint ") && p.namesMatter(comment)
	})
}

// headOf returns the stretch from the comments above a function and its decorators down to its first statement.
func (p *pass) headOf(fn *source.Node) source.Span {
	head := fn.Span()
	if len(fn.Decorators()) > 0 {
		head = fn.Parent().Span()
	}
	first := fn.Child(source.Body).First()
	if first.Is(source.String) && first.Next() != nil {
		first = first.Next()
	}
	head.End = max(first.Span().Start, head.Start)
	if p.Language != source.Python { // There a comment in the body is about the statement after it.
		head.End = max(p.Lines(source.Span{Start: head.Start, End: fn.Child(source.Body).Span().Start}).End, head.Start)
	}
	return p.withCommentsAbove(head)
}

func (p *pass) isInWaivedStretch(offset int) bool {
	switches, known := p.waiverSwitches[p.detector.ID]
	if !known {
		for _, comment := range p.Comments {
			text := p.Slice(comment)
			if p.switchesOff(text) { // It holds for the whole file.
				switches = []int{-1}
				break
			}
			// An indented one is about its own block.
			if (comment.Start == 0 || p.Text[comment.Start-1] == '\n') && wideDirective().MatchString(text) {
				isOn := len(switches)%2 == 1
				ends := strings.Contains(wideDirective().FindString(text), "enable")
				if ends == isOn && (p.namesMatter(text) || ends && strings.Trim(text, "/* ") == "eslint-enable") {
					switches = append(switches, comment.Start)
				}
			}
		}
		p.waiverSwitches[p.detector.ID] = switches
	}
	return sort.SearchInts(switches, offset)%2 == 1
}

func (p *pass) switchesOff(comment string) bool {
	rules, ok := strings.CutPrefix(comment, "/*")
	if rules = strings.TrimSpace(rules); !ok || !strings.HasPrefix(rules, "eslint ") && !strings.HasPrefix(rules, "eslint\n") {
		return false
	}
	return slices.ContainsFunc(ruleOff().FindAllStringSubmatch(rules, -1), func(rule []string) bool { return p.namesMatter(rule[1]) })
}

// isSaidToBeMeant reports whether a comment at a statement says that it is there on purpose.
func (p *pass) isSaidToBeMeant(n *source.Node) bool {
	return p.isRemarked(n.Span(), func(comment string) bool {
		return hasWord(comment, "intentional intentionally deliberate deliberately disabled")
	})
}

// isRemarked reports whether a matching comment is on the first line of a place, or among those alone above it.
func (p *pass) isRemarked(at source.Span, matches func(comment string) bool) bool {
	return p.hasComment(p.withCommentsAbove(p.Lines(source.Span{Start: at.Start, End: at.Start})), matches)
}

func (p *pass) hasComment(in source.Span, matches func(comment string) bool) bool {
	return slices.ContainsFunc(p.CommentsIn(in), func(comment source.Span) bool { return matches(p.Slice(comment)) })
}

// withCommentsAbove widens a span over the comments that stand alone on the lines just above it.
func (p *pass) withCommentsAbove(at source.Span) source.Span {
	const most = 30
	before := p.CommentsIn(source.Span{End: p.Lines(at).Start})
	for _, comment := range slices.Backward(before[max(len(before)-most, 0):]) {
		if p.Line(comment.End)+1 < p.Line(at.Start) || strings.Trim(p.Text[p.Lines(comment).Start:comment.Start], " \t{") != "" {
			break
		}
		at.Start = comment.Start
	}
	return at
}
