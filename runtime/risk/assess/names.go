package assess

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
	"snapback/runtime/terms"
)

// testedName returns the name of what a test is named after, or "" for a file that is not so named.
func testedName(file string) string {
	stem := layout.Stem(path.Base(file))
	for _, suffix := range []string{".test", ".spec", "_test", "_spec", "Test", "Tests", "Spec"} {
		// In the languages that we parse, a capital is no mark of a test.
		if name, ok := strings.CutSuffix(stem, suffix); ok && (suffix[0] == '.' || suffix[0] == '_' || !isParsed(file)) {
			return name
		}
	}
	if name, ok := strings.CutPrefix(stem, "test_"); ok {
		return name
	}
	if layout.InFolder(file, "test", "tests", "__tests__") {
		return stem
	}
	return ""
}

func isTest(file string) bool { return source.IsTestCode(file) || testedName(file) != "" }

// subjectOf returns the key that a source file shares with the tests that are named after it.
// It is "" for other files, and for names such as "index" that many files have.
func subjectOf(file string) string {
	name := cmp.Or(testedName(file), layout.Stem(path.Base(file)))
	switch language := layout.LanguageOf(file); {
	case !IsCode(file) || slices.Contains([]string{"index", "main", "mod", "__init__", "utils", "types"}, name):
		return ""
	case language == layout.Go:
		return path.Join(path.Dir(file), name)
	case source.IsComponent(file):
		return name + " " + string(layout.JavaScript)
	default:
		return name + " " + string(language)
	}
}

func (o *outline) findNamedTests() map[string][]string {
	tests := map[string][]string{}
	for _, file := range o.All {
		if testedName(file) == "" || layout.IsFixture(file) {
			continue
		}
		if subject := subjectOf(file); subject != "" {
			tests[subject] = append(tests[subject], file)
		}
	}
	return tests
}

// indexWords gives, for each term, the files that have it in their paths: twice if it is in the name itself.
func (o *outline) indexWords() map[string][]int32 {
	index, cutter := map[string][]int32{}, terms.Cutter{}
	for at, file := range o.All {
		if isForeign(file) {
			continue
		}
		name := cutter.Specific(layout.Stem(path.Base(file)))
		for _, term := range slices.Concat(name, terms.Distinct(slices.Concat(name, cutter.Specific(path.Dir(file))))) {
			index[term] = append(index[term], int32(at))
		}
	}
	return index
}

// related returns the files whose paths share words with a task, the likeliest first. Rare
// words count for more, as do those in a file's own name; tests and what is not code count for half.
func (o *outline) related(task string) []string {
	scores := map[int32]float64{}
	for _, term := range (terms.Cutter{}).Specific(task) {
		list := o.words()[term]
		for _, at := range list {
			scores[at] += math.Log(1 + float64(2*len(o.All))/float64(len(list)))
		}
	}
	var ranked []int32
	best := 0.0
	for at := range scores {
		if file := o.All[at]; isTest(file) || !IsCode(file) {
			scores[at] /= 2
		}
		ranked, best = append(ranked, at), max(best, scores[at])
	}
	ranked = slices.DeleteFunc(ranked, func(at int32) bool { return scores[at] <= best/2 })
	slices.SortFunc(ranked, func(a, b int32) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	var files []string
	for _, at := range ranked {
		files = append(files, o.All[at])
	}
	return files
}
