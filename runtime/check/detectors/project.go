package detectors

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// Project answers what one file cannot: which packages the workspace declares.
// It is safe for concurrent use.
type Project struct {
	mu      sync.Mutex
	files   fs.FS
	tree    *layout.Tree
	folders map[string]*folder
}

// NewProject reads the manifests in files as they are needed.
func NewProject(files fs.FS) *Project {
	return &Project{files: files, tree: layout.New(files, nil), folders: map[string]*folder{}}
}

// Confirm reports whether a hit stands. It lowers to info one that the rest of the project shows to be meant.
func (p *Project) Confirm(hit *Hit) bool {
	if hit.Module == "" && !hit.SuitsLibrary && hit.DetectorID != DebugOutputID && hit.DetectorID != trivialID {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch language := source.LanguageOf(hit.File); {
	case hit.DetectorID == DebugOutputID:
		if !language.IsJS() || strings.HasSuffix(hit.Message, printsDebugLine) {
			return true
		}
		hit.lowerIf(func() bool {
			return !hit.IsEdited && (p.isNeverLoaded(hit.File) || p.isRunAsTool(hit.File) || p.isOutsideCore(hit.File))
		})
		return !p.isProgram(hit.File)
	case hit.SuitsLibrary:
		hit.lowerIf(func() bool { return !hit.IsEdited && !hit.IsNamed && p.isLibraryCode(hit.File) })
		return true
	case hit.DetectorID == trivialID:
		hit.lowerIf(func() bool { return !hit.IsEdited && p.isTestTool(hit.File) })
		return true
	case hit.DetectorID == hallucinatedID:
		return p.isUnproven(hit.File, hit.Module)
	case language == source.Go:
		return p.goLacks(hit.File, hit.Module)
	case language == source.Python && p.pythonLacks(hit.File, PackageOf(language, hit.Module)), language.IsJS() && p.npmLacks(hit.File, hit.Module):
		hit.lowerIf(func() bool {
			return !hit.IsEdited && (p.isOptionalPart(hit.File, PackageOf(language, hit.Module)) || p.isBundledIn(hit.File, hit.Module))
		})
		return true
	}
	return false
}

func (h *Hit) lowerIf(isMeant func() bool) {
	if h.Severity != finding.Info && !h.HasSetSeverity && isMeant() {
		h.Severity = finding.Info
	}
}

// folder is what is known of one folder. Its manifests are read on first use.
type folder struct {
	// names holds its entries, and stems the same without their extensions.
	names, stems map[string]bool
	// dirs holds the folders in it, without links to folders.
	dirs          []string
	npm           func() *npmManifest
	python        func() *pythonManifest
	core, guarded func() map[string]bool
	scripts       func() scriptNames
	texts         map[string]string
}

func (p *Project) folder(dir string) *folder {
	if known := p.folders[dir]; known != nil {
		return known
	}
	f := &folder{names: map[string]bool{}, stems: map[string]bool{}, texts: map[string]string{}}
	entries, _ := fs.ReadDir(p.files, dir)
	for _, e := range entries {
		stem, _, _ := strings.Cut(e.Name(), ".")
		f.names[e.Name()], f.stems[stem] = true, true
		if e.IsDir() {
			f.dirs = append(f.dirs, path.Join(dir, e.Name()))
		}
	}
	f.npm = sync.OnceValue(func() *npmManifest { return p.readNPM(dir) })
	f.python = sync.OnceValue(func() *pythonManifest { return p.readPython(dir) })
	f.core = sync.OnceValue(func() map[string]bool { return p.readCore(dir) })
	f.guarded = sync.OnceValue(func() map[string]bool { return p.readGuarded(dir) })
	f.scripts = sync.OnceValue(func() scriptNames { return p.readScripts(dir) })
	p.folders[dir] = f
	return f
}

// text returns a file in a folder, or "" if it cannot be read.
func (p *Project) text(dir, name string) string {
	f := p.folder(dir)
	if _, known := f.texts[name]; !known && f.names[name] {
		content, _ := p.tree.Text(path.Join(dir, name))
		f.texts[name] = string(content)
	}
	return f.texts[name]
}

// isLocal reports whether a folder, or the usual source folder in it, holds a module of that name.
func (p *Project) isLocal(dir, name string) bool {
	f := p.folder(dir)
	for _, sub := range []string{"src", "lib", "app"} {
		if f.names[sub] && p.folder(path.Join(dir, sub)).stems[name] {
			return true
		}
	}
	return f.stems[name]
}

func (p *Project) goLacks(file, importPath string) bool {
	found := false
	for dir := range layout.Parents(file) {
		if p.folder(dir).names["go.work"] {
			return false
		}
		for word := range strings.FieldsSeq(p.text(dir, "go.mod")) {
			if found = true; strings.Contains(word, ".") && layout.Within(importPath, strings.Trim(word, `"`)) && word != "." {
				return false
			}
		}
	}
	return found
}
