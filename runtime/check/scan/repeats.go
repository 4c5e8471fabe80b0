package scan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/detectors"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// spareRepeats reports once what a build has copied or joined into other files, in the file that is likeliest to be the source.
func spareRepeats(chosen choice, files []File) {
	var found []*File
	for i := range files {
		if len(files[i].Findings) > 0 {
			found = append(found, &files[i])
		}
	}
	slices.SortStableFunc(found, func(a, b *File) int {
		return cmp.Or(cmp.Compare(distanceFromSource(a), distanceFromSource(b)), cmp.Compare(a.lines, b.lines), cmp.Compare(len(a.Path), len(b.Path)))
	})
	first := map[string]*File{}
	for _, file := range found {
		marks := marksOf(file)
		for _, mark := range marks {
			if original := first[mark]; original != nil && original != file && !chosen.names(file.Path) {
				file.keepOnly("it repeats "+original.Path+", so it is taken for a build and its style is not reported", detectors.Security, detectors.Correctness)
				break
			}
		}
		for _, mark := range marks {
			first[mark] = cmp.Or(first[mark], file)
		}
	}
}

// marksOf returns what two files share only if one was made from the other.
func marksOf(file *File) (marks []string) {
	// A script may be joined into one of any name. In other languages a build keeps the name.
	name := ""
	if file.Language != source.JavaScript {
		name = path.Base(file.Path)
	}
	for _, found := range file.Findings {
		if found.DetectorID == detectors.OversizedID && file.Language != source.Go && strings.Contains(found.Message, " lines ") && strings.Contains(found.Message, " paths") {
			marks = append(marks, name+" "+found.Message) // It has the function's name and both of its measures.
		}
	}
	return marks
}

func distanceFromSource(file *File) int {
	switch {
	case layout.InFolder(file.Path, sourceTrees()...):
		return 0
	case path.Ext(file.Path) == ".cjs" || strings.Count(path.Base(file.Path), ".") > 1 || !strings.Contains(file.Path, "/"):
		return 2
	}
	return 1
}

// mergeImports reports a package that one manifest lacks at its first import alone, as one line mends them all.
func (s *Scanner) mergeImports(chosen choice, files []File) {
	type lack struct{ manifest, message string }
	type first struct {
		file       *File
		at, others int
	}
	folders, firsts := newPapers(s.root.FS()), map[lack]*first{}
	for i := range files {
		file := &files[i]
		for at := 0; at < len(file.Findings) && !chosen.names(file.Path); at++ {
			found := file.Findings[at]
			if found.DetectorID != detectors.UndeclaredID {
				continue
			}
			key := lack{folders.packageOf(file.Path), string(found.Severity) + found.Message}
			if firsts[key] == nil {
				firsts[key] = &first{file: file, at: at}
				continue
			}
			firsts[key].others++
			file.Findings, file.keys = slices.Delete(file.Findings, at, at+1), slices.Delete(file.keys, at, at+1)
			at--
		}
	}
	for _, f := range firsts {
		if f.others > 0 {
			f.file.Findings[f.at].Message += fmt.Sprintf(" (%d files import it)", f.others+1)
		}
	}
}
