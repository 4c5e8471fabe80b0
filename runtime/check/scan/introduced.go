package scan

import (
	"bytes"
	"slices"

	"snapback/runtime/check/finding"
)

// Introduced scans the content after an edit, and reports only the findings that were not
// there before it. Code that was merely moved or reformatted is not reported. The path is
// workspace-relative; before is empty for a new file.
func (s *Scanner) Introduced(path string, before, after []byte, options Options) File {
	options.isEdit = true
	file := s.Bytes(path, after, options)
	if len(file.Findings) == 0 {
		return file
	}
	old := tallyOf(s.Bytes(path, before, options).keys)
	known := make([]bool, len(file.Findings))
	// Of several findings that look alike, those outside the edited lines are the old ones.
	first, last := editedLines(before, after)
	for _, edited := range []bool{false, true} {
		for i, f := range file.Findings {
			if edited == (f.EndLine >= first && f.Line <= last) {
				known[i] = old.take(file.keys[i])
			}
		}
	}
	var findings []finding.Finding
	var keys []string
	for i, f := range file.Findings {
		if !known[i] {
			findings, keys = append(findings, f), append(keys, file.keys[i])
		}
	}
	file.Findings, file.keys = findings, keys
	return file
}

// editedLines returns the range of lines in after that lies between what both versions start and end with.
func editedLines(before, after []byte) (first, last int) {
	was, now := slices.Collect(bytes.Lines(before)), slices.Collect(bytes.Lines(after))
	head, tail, shorter := 0, 0, min(len(was), len(now))
	for head < shorter && bytes.Equal(was[head], now[head]) {
		head++
	}
	for head+tail < shorter && bytes.Equal(was[len(was)-1-tail], now[len(now)-1-tail]) {
		tail++
	}
	return head + 1, len(now) - tail
}

// tally counts keys, so that one known finding excuses one finding and not its copies.
type tally map[string]int

func tallyOf(keys []string) tally {
	t := tally{}
	for _, key := range keys {
		t[key]++
	}
	return t
}

func (t tally) take(key string) bool {
	if t[key] == 0 {
		return false
	}
	t[key]--
	return true
}
