//go:build cgo

package detectors

import (
	"strings"
	"testing"
	"testing/fstest"

	"snapback/runtime/check/finding"
)

// levelOf returns the level of the one god-function finding in a file.
func levelOf(t *testing.T, name, text string) finding.Severity {
	t.Helper()
	for _, hit := range confirmed(t, fstest.MapFS{name: {Data: []byte(text)}}, "\n") {
		if hit.DetectorID == "god-function" {
			return hit.Severity
		}
	}
	t.Fatalf("nothing found in\n%s", text)
	return ""
}

const (
	guards = "if (a.x && a.y) fail()\n"
	knots  = "for (x of a) if (x) for (y of x) if (y) if (y.z) go()\n"
)

func TestOnlyNestedBranchesWarn(t *testing.T) {
	many := func(line string) string { return strings.Repeat(line, 20) }
	steps := many(guards + strings.Repeat("go()\n", 10))
	const small = "for (x of a) { if (x.a) for (y of x) if (y) go()\n if (x.b) while (x) go() }\n"
	for _, c := range []struct {
		name, file, text string
		want             finding.Severity
	}{
		{"guards", "a.js", "function f(a) {" + many(guards) + "}", finding.Info},
		{"guards in a loop", "a.js", "function f(all) { for (a of all) {" + many(guards) + "} }", finding.Info},
		{"fields of one shape", "a.js", "function f(a) {" + many("if (a.x) for (x of a.x) if (x) put(x)\n") + "}", finding.Info},
		{"a chain", "a.js", "function f(a) {" + many("if (a.x && a.y) go()\nelse ") + "stop() }", finding.Info},
		{"a chain of values", "a.py", "def f(a):\n return " + many("1 if a.x and a.y else ") + "0", finding.Info},
		{"guards and a knot", "a.js", "function f(a) {" + many(guards) + knots + "}", finding.Warning},
		{"a knot in a copied section", "a.js", "// The code below was copied from mgo.\n\ngo()\nfunction f(a) {" + many(guards) + knots + "}", finding.Info},
		{"a knot above one", "a.js", "function f(a) {" + many(guards) + knots + "}\n// The code below was copied from mgo.\n", finding.Warning},
		{"a knot that opens with its origin", "a.js", "function f(a) {\n// Adapted from HarfBuzz.\n" + many(guards) + knots + "}", finding.Info},
		{"a small knot among steps", "a.js", "function f(a) {" + steps + small + "}", finding.Warning},
		{"fewer guards and a knot", "a.js", "function f(a) {" + strings.Repeat(guards, 9) + knots + "}", finding.Warning},
		{"fewer guards and a small knot", "a.js", "function f(a) {" + strings.Repeat(guards, 9) + small + "}", finding.Info},
		{"few guards and a knot", "a.js", "function f(a) {" + strings.Repeat(guards, 6) + knots + "}", finding.Info},
		{"a long chain of short cases", "a.js", "function f(a) {" + many("if (is(a)) { for (x of a) if (x) go() }\nelse ") + "stop() }", finding.Info},
		{"a long chain of tangled cases", "a.js", "function f(a) {" + many("if (is(a)) {"+knots+"} else ") + "stop() }", finding.Warning},
		{"a small knot in a validator", "a.js", "function validateUser(a) {" + steps + small + "}", finding.Info},
		{"a knot in a validator", "a.js", "function validateUser(a) {" + many(guards) + knots + "}", finding.Warning},
		{"errors passed up", "a.go", "package a\nfunc f() {" + many("if a && b { g() }\n") + "for a { for b { for c { if err != nil { return }\nif e := g(); e != nil { return } } } } }", finding.Info},
		{"other tests as deep", "a.go", "package a\nfunc f() {" + many("if a && b { g() }\n") + "for a { for b { for c { if x != nil { return }\nif y := g(); y != nil { return } } } } }", finding.Warning},
	} {
		if got := levelOf(t, c.file, c.text); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestVariedBranchesWarn(t *testing.T) {
	const (
		rules = "if (a.x && a.y) go()\nif (a.x) go()\nelse if (a.y || a.z) stop()\nif (a.z) { if (a.w) go() }\n"
		step  = "for (x of a) if (x) go()\ngo()\n"
	)
	for _, c := range []struct {
		name, body string
		want       finding.Severity
	}{
		{"rules", strings.Repeat(rules, 4), finding.Warning},
		{"fewer rules", strings.Repeat(rules, 3), finding.Info},
		{"fewer rules and a list", strings.Repeat(rules, 3) + strings.Repeat(guards, 5), finding.Info},
		{"rules in a far longer list", strings.Repeat(rules, 4) + strings.Repeat("if (a.v) go()\n", 20), finding.Info},
		{"loops of one shape", strings.Repeat(step, 12), finding.Warning},
		{"fewer rules and unlike guards", strings.Repeat(rules, 3) + "if (a) return\nif (a && b) throw c\nif (a || b || c) return\nif (d) return\nif (a && b && c && d) return", finding.Info},
		{"fewer rules and a few guards", strings.Repeat(rules, 3) + "if (a) return\nif (a && b) throw c\nif (a || b || c) return", finding.Warning},
		{"plain loops", rules + strings.Repeat("for (x of a) go()\n", 24), finding.Info},
		{"nothing within anything", strings.Repeat("if (a.x && a.y) go()\nelse stop()\n", 12), finding.Info},
	} {
		if got := levelOf(t, "a.js", "function f(a) {"+c.body+"}"); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestCommentsExplainASize(t *testing.T) {
	body := strings.Repeat(guards, 20) + knots + "}"
	for comment, want := range map[string]finding.Severity{
		"// skipcq: JS-R1005":                                        finding.Info,
		"//revive:disable-next-line:cyclomatic":                      finding.Info,
		"//revive:disable:cognitive-complexity\n":                    finding.Info,
		"/**\n * Adapted\n * from left-pad.\n */":                    finding.Info,
		"// Copied from the standard library.":                       finding.Info,
		"// Based on https://github.com/some/one":                    finding.Info,
		"// This is the hot path of the decoder.":                    finding.Info,
		"// The helpers are inlined for speed.":                      finding.Info,
		"// https://url.spec.whatwg.org/#parsing":                    finding.Info,
		"// Implements the matching algorithm of RFC 4647.":          finding.Info,
		"// Intentionally kept as one function.":                     finding.Info,
		"/* eslint complexity: off */\n":                             finding.Info,
		`/*eslint no-var: 2, "complexity": [0, 9]*/`:                 finding.Info,
		`/* eslint no-var: 0, complexity: ["error", 90] */`:          finding.Warning,
		"// eslint complexity: off":                                  finding.Warning,
		"// skipcq: JS-0002":                                         finding.Warning,
		"//revive:disable:cyclomatic\n//revive:enable:cyclomatic\n":  finding.Warning,
		"// The name is copied from the request.":                    finding.Warning,
		"// Returns a copy of the list, based on the port of a URL.": finding.Warning,
		"// Handles rows imported from a file. Step 1: validate.":    finding.Warning,
		"// Results are cached for performance.":                     finding.Warning,
	} {
		if got := levelOf(t, "a.js", comment+"\nfunction f(a) {\n"+body); got != want {
			t.Errorf("%q: got %s, want %s", comment, got, want)
		}
	}
	for comment, want := range map[string]finding.Severity{
		"// This function is long because calls cost too much here.": finding.Info,
		"// Copied from the other branch.":                           finding.Warning,
	} {
		if got := levelOf(t, "a.js", "function f(a) {\ngo()\n"+comment+"\n"+body); got != want {
			t.Errorf("%q within: got %s, want %s", comment, got, want)
		}
	}
}

func TestFieldsAreRows(t *testing.T) {
	const rules = "if (a.x && a.y) go()\nif (a.x) go()\nelse if (a.y || a.z) stop()\nif (a.z) { if (a.w) go() }\n"
	for _, c := range []struct {
		row   string
		times int
		want  finding.Severity
	}{
		{"if ('x' in a) { b.x = a.x } else { b.x ??= null }\n", 20, finding.Info},
		{"if ('x' in a) { b.x = a.x } else { b.y = null }\n", 20, finding.Warning},
		{"b.x = read(a, 4)\n", 100, finding.Info},
		{"b.x = a\n", 100, finding.Warning},
		{"send(a, 4)\n", 100, finding.Warning},
	} {
		if got := levelOf(t, "a.js", "function f(a) {"+strings.Repeat(rules, 3)+strings.Repeat(c.row, c.times)+"}"); got != c.want {
			t.Errorf("%q: got %s, want %s", c.row, got, c.want)
		}
	}
}
