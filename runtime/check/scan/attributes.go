package scan

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/layout"
)

// attributes reads what .gitattributes files tell GitHub's Linguist.
type attributes struct {
	fsys  fs.FS
	byDir map[string][]attribute
}

type attribute struct {
	pattern layout.Globs
	isSet   bool
}

// of reports whether a file is generated or vendored, and whether any line says either way. The nearest and last line wins.
func (a attributes) of(file string) (isSet, isDeclared bool) {
	for dir := range layout.Parents(file) {
		for _, line := range slices.Backward(a.in(dir)) {
			if line.pattern.Cover(strings.TrimPrefix(file, dir+"/")) {
				return line.isSet, true
			}
		}
	}
	return false, false
}

func (a attributes) in(dir string) []attribute {
	lines, known := a.byDir[dir]
	if known {
		return lines
	}
	text, _ := layout.New(a.fsys, nil).Text(path.Join(dir, ".gitattributes"))
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		for _, field := range fields {
			name, value, _ := strings.Cut(strings.TrimLeft(field, "-!"), "=")
			// A whole language is marked only to correct the statistics of a repository.
			isBlanket := dir == "." && strings.Trim(layout.Stem(fields[0]), "*/") == ""
			if (name == "linguist-generated" || name == "linguist-vendored") && line[0] != '#' && !isBlanket {
				lines = append(lines, attribute{fields[:1], field[0] == 'l' && value != "false"})
			}
		}
	}
	a.byDir[dir] = lines
	return lines
}
