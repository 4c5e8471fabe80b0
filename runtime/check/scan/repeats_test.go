//go:build cgo

package scan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// tangled returns a function that is both too long and too branched.
func tangled(steps int) string {
	var body strings.Builder
	for i := range steps {
		fmt.Fprintf(&body, "for (const x of a) {\nif (x > %d) {\nif (b) go(x)\nelse stop()\n}\n}\n\n", i)
	}
	return "export function route(a, b) {\n" + body.String() + "}\n"
}

func TestABuildsRepeatIsReportedInItsSource(t *testing.T) {
	files := []string{"all.js", tangled(12) + "go()\n", "src/deep/route.js", tangled(12), "other/route.js", tangled(13)}
	expectReported(t, []placeCase{
		{"a folder", files, nil, []string{"other/route.js", "src/deep/route.js"}},
		{"asked for", files, []string{".", "all.js"}, []string{"all.js", "other/route.js", "src/deep/route.js"}},
	})
}

func TestAMissingPackageIsReportedOnceForEachManifest(t *testing.T) {
	const missing = "import 'left-pad'\n"
	ws := project(t, "package.json", "{}", "a.js", missing, "b.js", missing+"import 'right-pad'", "x/package.json", "{}", "x/a.js", missing)
	report := scanAll(t, ws, Options{})
	expect(t, report, "a.js:1 undeclared-import error", "b.js:2 undeclared-import error", "x/a.js:1 undeclared-import error")
	if message := report.Findings()[0].Message; !strings.HasSuffix(message, "(2 files import it)") {
		t.Error(message)
	}
	expect(t, scanAll(t, ws, Options{}, "a.js", "b.js"), "a.js:1 undeclared-import error", "b.js:1 undeclared-import error", "b.js:2 undeclared-import error")
}

func TestABaselineAlsoAcceptsWhatWasReportedOnce(t *testing.T) {
	text := "import 'left-pad'\n" + tangled(12)
	ws := project(t, "package.json", "{}", "a.js", text, "b.js", text)
	if _, err := open(t, ws).WriteBaseline(t.Context(), Options{}); err != nil {
		t.Fatal(err)
	}
	expect(t, scanAll(t, ws, Options{}))
}

func TestAnEditToAnOptionalPartIsReported(t *testing.T) {
	const missing = "import 'left-pad'\n"
	ws := project(t, "package.json", `{"repository": "a/b", "exports": "./index.js"}`, "extra.js", missing)
	expect(t, scanAll(t, ws, Options{}))
	if edited := open(t, ws).Introduced("extra.js", nil, []byte(missing), Options{}); len(edited.Findings) != 1 {
		t.Errorf("got %v", edited.Findings)
	}
}

func TestLinksToFoldersAreNotFollowedForImports(t *testing.T) {
	ws := project(t, "package.json", `{"repository": "a/b", "exports": "./index.js"}`, "index.js", "import 'left-pad'", "requirements.txt", "", "p/__init__.py", "import scipy")
	for i := range 16 {
		if err := os.Symlink(".", filepath.Join(ws.Root, []string{".", "p"}[i%2], fmt.Sprint("loop", i))); err != nil {
			t.Skip(err)
		}
	}
	expect(t, scanAll(t, ws, Options{}), "index.js:1 undeclared-import error", "p/__init__.py:1 undeclared-import error")
}
