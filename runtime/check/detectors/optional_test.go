//go:build cgo

package detectors

import (
	"testing"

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
	hits := Run(parsed, map[string]Rule{undeclaredID: {Severity: finding.Error}})
	if len(hits) != 1 || !NewProject(files).Confirm(&hits[0]) || hits[0].Severity != finding.Error {
		t.Errorf("got %+v", hits)
	}
}
