//go:build cgo

package detectors

import (
	"fmt"
	"testing"
	"testing/fstest"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/source"
)

func TestSetSeverityHoldsInAnOptionalPart(t *testing.T) {
	const name = "library/plots/window.py"
	files, _ := readCases(t, "testdata/undeclared-import.txtar")
	parsed, err := source.Parse(name, source.Python, string(files[name].Data))
	if err != nil {
		t.Fatal(err)
	}
	hits := Run(parsed, map[string]Rule{UndeclaredID: {Severity: finding.Error}})
	if len(hits) != 1 || !NewProject(files).Confirm(&hits[0]) || hits[0].Severity != finding.Error {
		t.Errorf("got %+v", hits)
	}
}

func TestAnApplicationHasNoOptionalPart(t *testing.T) {
	for top, want := range map[string]bool{"library": true, "app": false, "site/shop": false} {
		files := fstest.MapFS{"site/manage.py": {}, top + "/__init__.py": {Data: []byte("__version__ = '1'")}}
		for i := range 12 {
			files[fmt.Sprintf("%s/m%d.py", top, i)] = &fstest.MapFile{}
		}
		if got := NewProject(files).isOptionalPart(top+"/m0.py", ""); got != want {
			t.Errorf("%s: got %t", top, got)
		}
	}
}
