package scan

import (
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/layout"
)

func (s *Scanner) isGoogleClient(file string) bool {
	api, _, ok := strings.Cut(file, "/services/")
	if !ok {
		return false
	}
	_, err := s.root.Stat(api + "/gapic_metadata.json")
	return err == nil
}

const generatorsList = ".openapi-generator/FILES"

func (s *Scanner) listedAsGenerated() map[string]bool {
	text, _ := layout.New(s.root.FS(), nil).Text(generatorsList)
	listed := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		listed[strings.TrimSpace(line)] = true
	}
	return listed
}

// isGeneratedClient reports whether most files of a project are generated, as those of an API's client are.
func (s *Scanner) isGeneratedClient(files []File) bool {
	const least = 20
	generated, note := 0, notChecked(errGenerated)
	for i := range files {
		if files[i].Note == note {
			generated++
		}
	}
	_, err := s.root.Stat(".stats.yml") // Stainless's.
	return generated >= least && generated*2 > len(files) || err == nil
}

// isInGeneratedPackage reports whether a Python module lies below a generated __init__.py.
func isInGeneratedPackage(file string, chosen choice, files []File) bool {
	for dir := range layout.Parents(file) {
		if at, found := slices.BinarySearch(chosen.files, path.Join(dir, "__init__.py")); found && files[at].Note == notChecked(errGenerated) {
			return strings.HasPrefix(strings.TrimPrefix(file, dir+"/"), "_")
		}
	}
	return false
}

// isClientsRuntime knows where generators put the code that they ship with every client, which has no mark.
func isClientsRuntime(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool {
		return strings.HasPrefix(part, "_") || part == "core" || part == "internal"
	})
}
