//go:build cgo

package scan

import (
	"slices"
	"strings"
	"testing"
)

const (
	fault      = "export const f = (req) => eval(req.body)\n"
	withMap    = fault + "//# sourceMappingURL=a.js.map\r\n"
	withHelper = fault + `Object.defineProperty(exports, "__esModule", { value: true })` + "\n"
)

func TestCompiledCopiesAreSkipped(t *testing.T) {
	const published = `{"name": "p", "exports": {".": {"import": "./out/esm/a.js"}}}`
	for _, c := range []struct {
		name                  string
		files, paths, checked []string
	}{
		{"a source map", []string{"any/a.mjs", withMap, "b.js", fault}, nil, []string{"b.js"}},
		{"a source map in a string", []string{"a.js", fault + "f('//# sourceMappingURL=' + name)"}, nil, []string{"a.js"}},
		{"helpers and a source", []string{"x/a.js", withHelper, "src/a.jsx", fault}, nil, []string{"src/a.jsx"}},
		{"helpers and TypeScript beside", []string{"src/a.js", withHelper, "src/a.ts", fault}, nil, []string{"src/a.ts"}},
		{"helpers and an entry point", []string{"package.json", published, "out/b.js", withHelper}, nil, nil},
		{"helpers alone", []string{"package.json", published, "tools/a.js", withHelper}, nil, []string{"tools/a.js"}},
		{"a published mirror of the sources", []string{
			"p/package.json", published, "p/out/esm/package.json", `{"type": "module"}`,
			"p/out/esm/a.js", fault, "p/out/esm/in/b.js", fault, "p/src/a.ts", fault, "p/src/in/b.js", fault,
		}, nil, []string{"p/src/a.ts", "p/src/in/b.js"}},
		{"a mirror that is not published", []string{"web/a.js", fault, "web/b.js", fault, "src/a.js", "", "src/b.js", ""}, nil, []string{"web/a.js", "web/b.js"}},
		{"one name in common", []string{"package.json", published, "out/a.js", fault, "out/b.js", fault, "src/a.js", ""}, nil, []string{"out/a.js", "out/b.js"}},
		{"a named file", []string{"x/a.js", withMap, "x/b.js", withMap}, []string{".", "x/a.js"}, []string{"x/a.js"}},
		{"a named build", []string{"x/a.js", withMap}, []string{"x"}, []string{"x/a.js"}},
		{"a named package", []string{"p/package.json", published, "p/out/a.js", withMap}, []string{"p"}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			var checked []string
			for _, f := range scanAll(t, project(t, c.files...), Options{}, c.paths...).Findings() {
				checked = append(checked, f.File)
			}
			if !slices.Equal(checked, c.checked) {
				t.Errorf("got findings in %q, want %q", checked, c.checked)
			}
		})
	}
}

func TestCompilersAreKnownWithoutTheirSources(t *testing.T) {
	const (
		published = `{"name": "p", "main": "lib/a.js"}`
		optional  = "var _a; go((_a = a) === null || _a === void 0 ? void 0 : _a.b)\n"
		helper    = "import _extends from '@babel/runtime-corejs3/helpers/extends'\n"
		umd       = fault + "if (define.amd) define(factory)"
		twoHabits = withHelper + optional
	)
	dense, spaced := strings.Repeat("go();\n", 80), strings.Repeat("go()\n\n", 120)
	tight := fault + strings.Repeat("go()\n\n// Next.\n", 30)
	const tsc = "function g() {\n    if (a) {\n    }\n    else {\n    }\n    return 1;\n}\n"
	declaring := func(script string) string {
		return `{"name": "p", "devDependencies": {"@babel/runtime-corejs3": "1"}, "scripts": {"build": "` + script + `"}}`
	}
	expectReported(t, []placeCase{
		{"two habits", []string{
			"package.json", declaring(""), "a.js", twoHabits, "b.js", helper + fault + "var A = /*#__PURE__*/function () {}()",
			"c.js", withHelper + ";(0, _b.go)(1)", "d.js", fault + optional + dense, "e.umd.js", withHelper,
			"f.js", withHelper + "import { a as one, b as two } from './b.js'",
		}, nil, nil},
		{"one habit", []string{"a.js", fault + optional, "b.js", withHelper + ";(0, eval)('1'); const _v = /*#__PURE__*/ new V()"}, nil, []string{"a.js", "b.js"}},
		{"habits that are only spoken of", []string{"package.json", published, "lib/a.js", fault + "emit(`" + twoHabits + "`)\n// var __defProp = Object.x"}, nil, []string{"lib/a.js"}},
		{"a helper of one's own", []string{"package.json", published, "lib/a.js", fault + "function _interopDefault(m) {}"}, nil, []string{"lib/a.js"}},
		{"asked for", []string{"a.js", twoHabits}, []string{"a.js"}, []string{"a.js"}},
		{"wrappers", []string{
			"a.js", fault + "var __defProp = Object.defineProperty", "b.js", fault + "load({1: [function (require, module, exports) {}]})",
			"c.js", fault + "(global = typeof globalThis !== 'undefined' ? globalThis : global || self, global.c = factory())",
			"d.js", fault + "if (typeof define === 'function' && define.amd) define(factory)",
		}, nil, []string{"d.js"}},
		{"chunks", []string{
			"a-BObN4qe9.js", fault + "import './b-B0zdmtA4.js'", "c-settings.js", fault + "import './d-20240101.js'", "e-userList.js", fault + "import './f-oauth2Id.js'",
		}, nil, []string{"c-settings.js", "e-userList.js"}},
		{"TypeScript's layout", []string{"package.json", published, "lib/a.js", fault + dense + tsc, "lib/b.js", fault + dense, "tools/a.js", fault + dense + tsc}, nil, []string{"lib/b.js", "tools/a.js"}},
		{"among compiled scripts", []string{"web/a.js", twoHabits, "web/b.js", twoHabits, "web/c.js", twoHabits, "web/d.js", tight, "web/e.js", fault + spaced, "own/d.js", tight}, nil, []string{"own/d.js", "web/e.js"}},
		{"among published ones", []string{"package.json", published, "lib/a.js", twoHabits, "lib/b.js", twoHabits, "lib/c.js", twoHabits, "lib/e.js", fault}, nil, nil},
		{"a build without its input", []string{"package.json", declaring("X=1 babel src --out-dir es && lint -d own"), "es/a.js", fault, "own/a.js", fault}, nil, []string{"own/a.js"}},
		{"a build among own scripts", []string{
			"package.json", declaring("babel src -d web; esbuild src/a.js --outfile=all.js; babel in -d ."), "src/a.js", "", "web/a.js", fault, "web/own.js", fault, "all.js", fault, "top.js", fault,
		}, nil, []string{"top.js", "web/own.js"}},
		{"twins", []string{
			"package.json", `{"name": "p", "main": "a.cjs", "module": "a.mjs"}`, "a.cjs", fault + spaced, "a.mjs", fault + spaced, "b.cjs", fault + spaced, "b.mjs", fault + spaced,
		}, nil, []string{"a.mjs", "b.cjs", "b.mjs"}},
		{"huge twins", []string{"package.json", published, "lib/a.js", fault + strings.Repeat(spaced, 50), "lib/a.mjs", fault + strings.Repeat(spaced, 50)}, nil, nil},
		{"other layouts", []string{
			"package.json", published, "lib/a.js", tight + "const {\n  a\n} = b", "lib/b.js", fault + dense + "go(`\n\n\n\n`)\nexport { f as g };\n",
			"lib/c.js", "//#region src/c.ts\n" + fault, "lib/d.js", "//#region Routes\n" + fault, "lib/e.js", tight + "const {\n  a,\n} = b\nconst {\n  c\n} = " + strings.Repeat("long", 20),
			"lib/f.js", fault + spaced + "export { f as g };", "lib/g.js", "", "lib/h.js", "", "lib/i.js", "", "lib/j.js", "",
		}, nil, []string{"lib/d.js", "lib/e.js", "lib/f.js"}},
		{"one renamed name", []string{
			"a.js", fault + "function go$1() {}\nexport { go$1 };", "a.d.ts", "", "b.js", fault + "function go$1() {}", "b.d.ts", "",
			"c.js", fault + "function go() { const group$1 = 1 }\nexport { go };", "c.d.ts", "",
		}, nil, []string{"b.js", "c.js"}},
		{"a module beside a build", []string{
			"p/package.json", `{"name": "p", "module": "a.mjs"}`, "p/a.mjs", fault, "p/a.js", twoHabits, "p/a.d.ts", "", "p/b.mjs", fault, "p/b.js", "", "p/b.d.ts", "",
			"q/package.json", `{"name": "q", "module": "a.mjs", "scripts": {"build": "make"}}`, "q/a.mjs", fault, "q/a.js", twoHabits, "q/a.d.ts", "",
		}, nil, []string{"p/b.mjs", "q/a.mjs"}},
		{"wrapped sources", []string{
			"x/a.js", umd, "src/x/a.js", "", "x/b.js", fault, "src/x/b.js", "", "x/c.js", umd, "src/c.js", "", "y/d.js", umd,
		}, nil, []string{"x/b.js", "x/c.js", "y/d.js"}},
		{"a parser", []string{"a.js", "/* Jison generated parser */\n" + fault, "b.js", "// Wraps the generated parser.\n" + fault}, nil, []string{"b.js"}},
	})
}

func TestCompiledCopyNamesItsSource(t *testing.T) {
	gaps := scanAll(t, project(t, "lib/a.js", withMap, "src/a.ts", fault), Options{}).Gaps()
	if len(gaps) != 1 || gaps[0].File != "lib/a.js" || gaps[0].Message != "not checked: it is compiled from src/a.ts" {
		t.Errorf("got %v", gaps)
	}
}
