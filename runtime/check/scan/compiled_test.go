//go:build cgo

package scan

import (
	"slices"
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

func TestCompiledCopyNamesItsSource(t *testing.T) {
	gaps := scanAll(t, project(t, "lib/a.js", withMap, "src/a.ts", fault), Options{}).Gaps()
	if len(gaps) != 1 || gaps[0].File != "lib/a.js" || gaps[0].Message != "not checked: it is compiled from src/a.ts" {
		t.Errorf("got %v", gaps)
	}
}
