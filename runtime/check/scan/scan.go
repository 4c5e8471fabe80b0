// Package scan reads a workspace's source files, in parallel, and returns each
// one's findings and the facts that an import graph needs, from one parse.
//
// It reads only through [os.Root], runs no program of the project's, and keeps
// its cache outside the workspace. A file that was not fully checked says so.
package scan

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"snapback/runtime/check/detectors"
	"snapback/runtime/check/finding"
	"snapback/runtime/check/source"
	"snapback/runtime/workspace"
)

// Status says how much of a file was checked.
type Status uint8

// The statuses. A Skipped file may still have facts.
const (
	Checked Status = iota
	Partial
	Skipped
)

// File is the result for one file.
type File struct {
	// Path is slash-separated and relative to the workspace.
	Path     string
	Language source.Language
	Status   Status
	// Note says why the file is not Checked.
	Note     string
	Findings []finding.Finding
	source.Facts
	// HasFacts is false if the file could not be parsed, so that its imports are unknown.
	HasFacts bool
	// Parses is set if the parser read all that it was given, even in a Skipped file.
	Parses bool
	// IsCut is set if the facts are those of only the start of a huge file.
	IsCut bool
	// Silenced counts the findings that comments and the baseline hold back.
	Silenced int

	// keys holds the key of each finding.
	keys   []string
	trace  trace
	credit credit
	lines  int
}

// Options choose what is reported. The zero value gives warnings and errors of every category.
type Options struct {
	// FactsOnly runs no detector.
	FactsOnly bool

	isEdit, isNamed bool
	// MinSeverity overrides the project's setting, whose default is warning.
	MinSeverity finding.Severity
	// Category, if set, leaves out the others.
	Category detectors.Category
	// NoBaseline also reports what the baseline accepts.
	NoBaseline bool
}

// Report is the result for many files, which are sorted by path.
type Report struct {
	Files []File
}

// Findings returns the findings of all files, in order of place.
func (r *Report) Findings() []finding.Finding {
	var all []finding.Finding
	for _, file := range r.Files {
		all = append(all, file.Findings...)
	}
	return all
}

// Gaps returns what was skipped or partly checked. It is never nil.
func (r *Report) Gaps() []finding.Gap {
	gaps := []finding.Gap{}
	for _, file := range r.Files {
		if file.Status != Checked {
			gaps = append(gaps, finding.Gap{File: file.Path, Message: file.Note})
		}
	}
	return gaps
}

// Scanned counts the files that were checked, in whole or in part.
func (r *Report) Scanned() int {
	count := 0
	for _, file := range r.Files {
		if file.Status != Skipped {
			count++
		}
	}
	return count
}

// Scanner scans one workspace under the settings that it had when opened.
// Open one for each request. It is safe for concurrent use.
type Scanner struct {
	ws       workspace.Workspace
	root     *os.Root
	config   config
	baseline baseline
	project  *detectors.Project
}

// Open reads the workspace's settings and baseline.
func Open(ws workspace.Workspace) (*Scanner, error) {
	root, err := os.OpenRoot(ws.Root)
	if err != nil {
		return nil, err
	}
	s := &Scanner{ws: ws, root: root, project: detectors.NewProject(root.FS())}
	if s.config, err = loadConfig(root); err == nil {
		s.baseline, err = loadBaseline(root)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the workspace.
func (s *Scanner) Close() { _ = s.root.Close() }

// Paths scans files and folders, given as absolute or workspace-relative paths; none means the
// whole workspace. In a folder it takes the source files that neither git nor the settings ignore,
// and skips those that a compiler or a generator wrote.
// A path that is missing or outside the workspace is an error.
func (s *Scanner) Paths(ctx context.Context, paths []string, options Options) (*Report, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	chosen, err := s.choose(ctx, paths)
	if err != nil {
		return nil, err
	}
	cache := s.openCache(len(chosen.files))
	files := make([]File, len(chosen.files))
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	for i, name := range chosen.files {
		if ctx.Err() != nil {
			break
		}
		workers.Go(func() error {
			options := options
			options.isNamed = chosen.names(name)
			files[i] = s.present(name, s.load(name, cache, options.FactsOnly), options)
			return nil
		})
	}
	err = cmp.Or(workers.Wait(), ctx.Err())
	cache.save(chosen.isWhole && err == nil)
	if err != nil {
		return nil, err
	}
	if !options.FactsOnly {
		s.skipCompiled(chosen, files)
		s.skipGenerated(chosen, files)
		s.spareCopies(chosen, files)
		if !options.NoBaseline { // A baseline must accept each of them, or the next would take the first one's place.
			spareRepeats(chosen, files)
			s.mergeImports(chosen, files)
		}
		// Components were read only so that the cache keeps their imports.
		files = slices.DeleteFunc(files, func(file File) bool {
			_, named := slices.BinarySearch(chosen.named, file.Path)
			return !named && source.IsComponent(file.Path)
		})
	}
	files = append(files, chosen.skipped...)
	for _, name := range chosen.manifests {
		// A manifest that was not asked for by name is listed only for its findings.
		if _, named := slices.BinarySearch(chosen.files, name); !named && !options.FactsOnly {
			if file := s.present(name, s.load(name, nil, false), options); len(file.Findings) > 0 {
				files = append(files, file)
			}
		}
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return &Report{Files: files}, nil
}

// maxWorkers bounds memory, as each worker holds a whole tree.
const maxWorkers = 8

// Bytes scans content as if it were the file at a workspace-relative path, which need not exist.
func (s *Scanner) Bytes(path string, content []byte, options Options) File {
	options.isNamed = true
	return s.present(path, s.analyze(path, content, options.FactsOnly), options)
}

// present applies to an analysis everything that depends on more than the file's content.
func (s *Scanner) present(path string, a analysis, options Options) File {
	file := File{
		Path: path, Language: source.LanguageOf(path), Status: a.Status, Note: a.Note,
		Facts: a.Facts, HasFacts: a.HasFacts, Parses: a.Parses, IsCut: a.IsCut, trace: a.Trace, credit: a.Credit, lines: a.Lines,
	}
	if options.FactsOnly {
		return file
	}
	floor := cmp.Or(options.MinSeverity, s.config.minSeverity)
	accepted := s.baseline.accepted(path)
	for _, hit := range a.Hits {
		hit.IsEdited, hit.IsNamed = options.isEdit, options.isNamed
		if !hit.Severity.AtLeast(floor) || !inCategory(hit.DetectorID, options.Category) || !s.project.Confirm(&hit.Hit) ||
			!hit.Severity.AtLeast(floor) { // Confirm may have lowered it.
			continue
		}
		if hit.Suppressed || !options.NoBaseline && accepted.take(hit.Key) {
			file.Silenced++
			continue
		}
		file.Findings, file.keys = append(file.Findings, hit.Finding), append(file.keys, hit.Key)
	}
	return file
}

func inCategory(id string, category detectors.Category) bool {
	if category == "" {
		return true
	}
	detector, _ := detectors.Find(id)
	return detector.Category == category
}
