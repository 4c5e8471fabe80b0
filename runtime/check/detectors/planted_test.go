//go:build cgo

package detectors

import (
	"fmt"
	"testing"

	"snapback/runtime/check/finding"
)

// A fault counts as found only at the level where its detector usually reports: info does not do for a warning.
func TestPlantedFaultsAreFound(t *testing.T) {
	for _, name := range []string{"planted", "planted-apps", "planted-services", "planted-untuned"} {
		t.Run(name, func(t *testing.T) { checkRecall(t, "testdata/"+name+".txtar", 90) })
	}
}

// Libraries fall short of the aim, as docs/detectors.md says. This keeps them from falling further.
func TestPlantedFaultsInLibraries(t *testing.T) {
	checkRecall(t, "testdata/planted-libraries.txtar", 85)
}

func checkRecall(t *testing.T, archive string, percent int) {
	files, planted := readCases(t, archive)
	isFound := map[string]bool{}
	for _, hit := range confirmed(t, files, "\n") {
		if d, _ := Find(hit.DetectorID); hit.Severity != finding.Info || d.Severity == finding.Info {
			isFound[fmt.Sprintf("%s:%d %s", hit.File, hit.Line, hit.DetectorID)] = true
		}
	}
	found := 0
	for _, fault := range planted {
		if isFound[fault] {
			found++
		} else {
			t.Log("missed", fault)
		}
	}
	t.Logf("found %d of %d", found, len(planted))
	if found*100 < len(planted)*percent {
		t.Errorf("that is under %d%%", percent)
	}
}
