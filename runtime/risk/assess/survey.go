package assess

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"snapback/runtime/check/graph"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/scan"
	"snapback/runtime/check/source"
	"snapback/runtime/risk"
	"snapback/runtime/walk"
)

// settled is how long after a change a file's times are sure to show the next one.
const settled = 50 * time.Millisecond

// Survey is a workspace at one moment. It never changes.
type Survey struct {
	*outline
	listed  []walk.File
	history risk.History
	taken   time.Time
}

// outline is the part of a survey that holds for as long as the list of files, the imports and the manifests stay the same.
type outline struct {
	// All holds every file, sorted.
	All []string
	// imports is nil if they could not be read, and trouble then says why.
	imports *graph.Graph
	trouble error
	// namedTests gives the tests that are named after each subject.
	namedTests func() map[string][]string
	words      func() map[string][]int32
}

// Survey lists the workspace, and reads its history and imports if they may have changed.
func (e *Engine) Survey(ctx context.Context) (*Survey, error) {
	s := &Survey{taken: time.Now()}
	var reading sync.WaitGroup
	reading.Go(func() { s.history = e.History(ctx) })
	defer reading.Wait()
	var err error
	if s.listed, err = walk.Files(ctx, e.ws); err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.last != nil && e.holds(ctx, e.last, s.listed) {
		s.outline, e.last = e.last.outline, s
		return s, nil
	}
	s.outline = &outline{All: make([]string, len(s.listed))}
	for i, file := range s.listed {
		s.All[i] = file.Path
	}
	slices.Sort(s.All)
	s.namedTests, s.words = sync.OnceValue(s.findNamedTests), sync.OnceValue(s.indexWords)
	if s.imports, s.trouble = e.readImports(ctx, s); s.trouble == nil {
		e.last = s
	}
	return s, ctx.Err()
}

// holds reports whether a survey's outline is still true. Most edits change no import, and cost only their own parse.
func (e *Engine) holds(ctx context.Context, s *Survey, now []walk.File) bool {
	unsure := s.taken.Add(-settled).UnixNano()
	var edited []string
	if !slices.EqualFunc(s.listed, now, func(was, is walk.File) bool {
		same := was.Stat == is.Stat && was.Changed < unsure
		if !same && source.MayImport(is.Path) {
			edited = append(edited, is.Path)
		}
		return was.Path == is.Path && (same || !mayBeManifest(is.Path))
	}) {
		return false
	}
	if len(edited) == 0 {
		return true
	}
	scanned, err := e.scan(ctx, edited, scan.Options{FactsOnly: true})
	return err == nil && !slices.ContainsFunc(scanned, func(is scan.File) bool {
		was, known := s.imports.Facts(is.Path)
		return known != is.HasFacts || was.Package != is.Package || !slices.EqualFunc(was.Imports, is.Imports, func(a, b source.Dependency) bool {
			return a.Specifier == b.Specifier && a.Kind == b.Kind && a.TypeOnly == b.TypeOnly && slices.Equal(a.Names, b.Names)
		})
	})
}

func isParsed(file string) bool { return source.LanguageOf(file) != "" }

func mayBeManifest(file string) bool {
	return slices.Contains([]string{".json", ".mod", ".work", ".toml", ".cfg", ".yaml", ".yml", ".snapbackrc"}, path.Ext(file))
}

// Has reports whether a file exists and is not ignored.
func (o *outline) Has(file string) bool {
	_, found := slices.BinarySearch(o.All, file)
	return found
}

// expand puts the files in a folder, or those that a pattern with a * matches, in its place.
func (o *outline) expand(paths []string) (files []string) {
	seen := map[string]bool{}
	for _, given := range paths {
		inside := o.All
		if given != "." {
			// "0" is the character after the slash.
			from, _ := slices.BinarySearch(o.All, given+"/")
			to, _ := slices.BinarySearch(o.All, given+"0")
			if inside = o.All[from:to]; strings.Contains(given, "*") && !o.Has(given) {
				inside = slices.DeleteFunc(slices.Clone(o.All), func(file string) bool { return !layout.Globs{given}.Cover(file) })
			}
			if len(inside) == 0 {
				inside = []string{given}
			}
		}
		for _, file := range inside {
			if !seen[file] {
				seen[file], files = true, append(files, file)
			}
		}
	}
	return files
}

// evidence returns what the imports, or failing those the names, say about files.
func (o *outline) evidence(paths []string) []risk.File {
	files := make([]risk.File, len(paths))
	if o.imports != nil {
		files = o.imports.Evidence(paths...)
	}
	for i, name := range paths {
		file := &files[i]
		if file.Path = name; !file.Traced && IsCode(name) && !isTest(name) {
			file.Testable = true
		}
		// A test is no reason for care.
		if file.Importers > 0 {
			file.Importers = len(o.Importers(name))
		}
		if file.Testable && file.Tests == 0 {
			file.Tests = len(o.namedTests()[subjectOf(name)])
		}
	}
	return files
}

// Importers returns the files that import one, other than tests.
func (o *outline) Importers(file string) []string {
	if o.imports == nil {
		return nil
	}
	return slices.DeleteFunc(o.imports.Importers(file), isTest)
}

// Tests returns the tests of some files, the closest first.
func (o *outline) Tests(files ...string) []string { return slices.Concat(o.TestsByDistance(files...)) }

// TestsByDistance returns the tests that are named after one of the files or import it from its folder, and the others that reach one.
func (o *outline) TestsByDistance(files ...string) (near, far []string) {
	var reaching []string
	if o.imports != nil {
		reaching = o.imports.AffectedTests(files...)
	}
	seen, folders := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		folders[path.Dir(file)] = true
		named := o.namedTests()[subjectOf(file)]
		reaches := func(test string) bool { _, found := slices.BinarySearch(reaching, test); return found }
		// Of several namesakes, the imports tell which are meant.
		sure := slices.ContainsFunc(named, reaches)
		for _, test := range named {
			if !seen[test] && (!sure || reaches(test)) {
				seen[test], near = true, append(near, test)
			}
		}
	}
	for _, test := range reaching {
		switch {
		case seen[test]:
		case folders[path.Dir(test)]:
			near = append(near, test)
		default:
			far = append(far, test)
		}
	}
	return near, far
}

// ImportsOf returns the project's own files that one imports. A Go package is its folder and a slash.
func (o *outline) ImportsOf(file string) (links []graph.Link) {
	if o.imports == nil {
		return nil
	}
	return o.imports.Imports(file)
}

// ImportsInto returns the imports that lead to a file.
func (o *outline) ImportsInto(file string) (links []graph.Link) {
	if o.imports == nil {
		return nil
	}
	for _, importer := range o.imports.Importers(file) {
		links = append(links, slices.DeleteFunc(o.imports.Imports(importer), func(link graph.Link) bool { return link.To != file })...)
	}
	return links
}

// IsCode reports whether a file is source code, in any language.
func IsCode(file string) bool {
	return isParsed(file) || slices.Contains([]string{
		".vue", ".svelte", ".rs", ".java", ".kt", ".scala", ".cs", ".rb", ".php", ".c", ".cc", ".cpp", ".h", ".swift", ".ex", ".exs", ".dart",
	}, strings.ToLower(path.Ext(file)))
}
