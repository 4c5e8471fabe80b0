package detectors

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// oneOf reports whether word is in a list that is separated by spaces.
func oneOf(word, list string) bool {
	for from := 0; word != ""; {
		at := strings.Index(list[from:], word)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
		from = start + 1
	}
	return false
}

// wordsOf splits snake_case, kebab-case and camelCase into lower-case words, without digits.
func wordsOf(name string) []string {
	var words []string
	for _, run := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		isUpper := func(i int) bool { return 'A' <= run[i] && run[i] <= 'Z' }
		start := 0
		for i := 1; i < len(run); i++ {
			if isUpper(i) && (!isUpper(i-1) || i+2 < len(run) && !isUpper(i+1)) {
				words, start = append(words, strings.ToLower(run[start:i])), i
			}
		}
		words = append(words, strings.ToLower(run[start:]))
	}
	return words
}

// hasWord reports whether any word of a name is in a list.
func hasWord(name, list string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return oneOf(word, list) })
}

// endsIn reports whether the last word of a name is in a list.
func endsIn(name, list string) bool {
	words := wordsOf(name)
	return len(words) > 0 && oneOf(words[len(words)-1], list)
}

// mentions reports whether text holds any entry of a list, in any case.
func mentions(text, list string) bool {
	text = strings.ToLower(text)
	for part := range strings.FieldsSeq(list) {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// within reports whether a qualified name is one of the listed modules, or comes from one.
func within(name, modules string) bool {
	for module := range strings.FieldsSeq(modules) {
		if rest, ok := strings.CutPrefix(name, module); ok && (rest == "" || strings.IndexByte("./(", rest[0]) >= 0) {
			return true
		}
	}
	return false
}

func isConstantName(name string) bool {
	return len(name) > 2 && name == strings.ToUpper(name) && name != strings.ToLower(name)
}

func startsUpper(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

// inFolder reports whether any folder above a file is in a list.
func inFolder(file, list string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return oneOf(folder, list) })
}

// isSample reports whether a file shows how to use something or serves tests, and is not itself put to use.
func isSample(file string) bool {
	return inFolder(file, "doc docs bench benchmark benchmarks perf") ||
		hasWord(path.Dir(file), "example examples demo demos sample samples mock mocks stories template templates blueprint blueprints") ||
		hasWord(path.Base(file), "example examples demo sample mock mocks mockdata stories story fixture fixtures test testutil testutils") ||
		oneOf(path.Ext(layout.Stem(file)), ".tst .bench") || path.Base(file) == "testing.py" || strings.HasPrefix(path.Base(file), "tests-") || isInSideFolder(file)
}

// isDemonstration reports whether a test is there to show a tool at work.
func isDemonstration(file string) bool { return inFolder(file, "example examples demo demos") }

// isInSideFolder knows folders whose names mean samples or tests, unless they name a page or a feature of an application.
func isInSideFolder(file string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		folder = strings.ToLower(strings.Trim(folder, "_"))
		kind, isOfTests := strings.CutPrefix(strings.NewReplacer("-", "", "_", "").Replace(folder), "test")
		switch {
		case isOfTests && oneOf(kind, "only api helper helpers fixtures server support extras lab files"),
			oneOf(folder, "tutorial tutorials howtos playground interop acceptance tmpl ai-docs docs"):
			return true
		case oneOf(folder, "src app pages routes"):
			return false
		}
	}
	return false
}

// brief returns code short enough for a message. Strings may hold secrets, so it stops before one.
func brief(n *source.Node) string {
	const most = 40
	text := n.Text()
	end := strings.IndexAny(text, "'\"`\r\n")
	if end == 0 {
		return `"…".` + n.Word() + "(…)" // Nothing else that starts with a string is left whole.
	}
	if end < 0 && len(text) <= most {
		return text
	}
	if end < 0 || end > most {
		end = most
	}
	return strings.ToValidUTF8(text[:end], "") + "…"
}

// isExtractor reports whether a file reads someone else's site, and so repeats the keys and hashes of that site's pages.
func isExtractor(file string) bool { return inFolder(file, "extractor extractors") }
