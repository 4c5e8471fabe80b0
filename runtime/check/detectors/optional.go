package detectors

import (
	"cmp"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// isOptionalPart reports whether a file is a library's adapter for a package, or a Python library loads without it.
// Those who use such a part install what it needs.
func (p *Project) isOptionalPart(file, needed string) bool {
	if isNamed := len(needed) > 2 && mentions(path.Base(file), strings.ToLower(needed)) || inFolder(file, needed); isNamed && p.isPublished(file) {
		return true
	}
	if source.LanguageOf(file).IsJS() {
		return p.isOptIn(file) || p.servesTool(file) || p.isBesideCore(file, needed) || p.namesOwnFile(file, needed)
	}
	top := p.topPackage(file)
	if top == "" {
		return false
	}
	guarded := p.folder(top).guarded()
	if guarded[needed] || guarded[layout.Stem(path.Base(file))] || path.Dir(file) != top && guarded[path.Base(path.Dir(file))] ||
		hasWord(path.Base(top), strings.ToLower(needed)+" "+plugInWords) && (p.isReleased(top) || p.isLicensed(path.Dir(top))) {
		return true
	}
	if strings.HasPrefix(path.Base(top), "jupyter") && oneOf(needed, "traitlets tornado jupyter_core jupyter_server notebook IPython") {
		return true
	}
	core := p.folder(top).core()
	return core != nil && !core[file]
}

// guardedImport matches the imports of a try that allows for their failure.
var guardedImport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`try:.*\n((?:.*\n){1,6}?)[ \t]*except(?: *:|\b[^:\n]*(?:ImportError|ModuleNotFoundError|\bException))`)
})

// readGuarded returns the names that a package imports somewhere with the means to do without them.
func (p *Project) readGuarded(top string) map[string]bool {
	names := map[string]bool{}
	for file := range p.modulesOf(top) {
		content, _ := p.tree.Text(file)
		for _, try := range guardedImport().FindAllSubmatch(content, -1) {
			for line := range strings.Lines(string(try[1])) {
				if parts := plainImport().FindStringSubmatch(strings.TrimSpace(line)); parts != nil {
					module, _, _ := strings.Cut(cmp.Or(parts[2], parts[3]), " ")
					if first, _, _ := strings.Cut(module, "."); parts[1] == "" && first != path.Base(top) {
						module = first
					}
					names[module[strings.LastIndexByte(module, '.')+1:]] = true
				}
			}
		}
	}
	return names
}

// readCore returns the files that are loaded with a library or its command. It is nil for a package that is no library.
func (p *Project) readCore(top string) map[string]bool {
	const leastModules = 12
	// A package that offers its modules from __init__ shows what it loads, however small it is.
	if !p.isReleased(top) || !p.gathers(top) && len(slices.Collect(p.modulesOf(top))) < leastModules {
		return nil
	}
	core := map[string]bool{}
	for entry := range strings.FieldsSeq("__init__ __main__ main cli app server wsgi asgi") {
		p.load(core, top, path.Join(top, entry))
	}
	for dir := range layout.Parents(top) {
		for _, command := range commandEntry().FindAllStringSubmatch(p.text(dir, "pyproject.toml")+p.text(dir, "setup.py")+p.text(dir, "setup.cfg"), -1) {
			p.load(core, top, path.Join(path.Dir(top), strings.ReplaceAll(command[1], ".", "/")))
		}
	}
	return core
}

// commandEntry matches the module in name = "package.module:function".
var commandEntry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`= *["']?([\w.]+):\w`) })

// modulesOf yields the files of a package and of those within it.
func (p *Project) modulesOf(top string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dirs := []string{top}; len(dirs) > 0; dirs = dirs[1:] {
			for name := range p.folder(dirs[0]).names {
				if path.Ext(name) == ".py" && !yield(path.Join(dirs[0], name)) {
					return
				}
			}
			for _, inner := range p.folder(dirs[0]).dirs {
				if p.folder(inner).names["__init__.py"] {
					dirs = append(dirs, inner)
				}
			}
		}
	}
}

// plainImport matches an import that is not indented, and so always runs. Its groups are the dots, the module and the names.
var plainImport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:from +(\.*)([\w.]*) +)?import +(\([^)]*|.*)`)
})

// load adds to core the module at a path without an extension, its packages, and all that they always import from below top.
func (p *Project) load(core map[string]bool, top, module string) {
	file := module + ".py"
	if p.folder(path.Dir(module)).names[path.Base(module)] {
		file = path.Join(module, "__init__.py")
	}
	dir := path.Dir(file)
	if core[file] || !layout.Within(file, top) || !p.folder(dir).names[path.Base(file)] {
		return
	}
	core[file] = true
	p.load(core, top, path.Dir(module))
	content, _ := p.tree.Text(file)
	rest := string(content)
	for line := range strings.Lines(rest) {
		if strings.HasPrefix(line, "from ") || strings.HasPrefix(line, "import ") {
			const longest = 2000
			for _, imported := range modulesIn(rest[:min(len(rest), longest)], dir, top) {
				p.load(core, top, imported)
			}
		}
		rest = rest[len(line):]
	}
}

// modulesIn returns the paths that the import at the start of text may mean, in a file in dir.
func modulesIn(text, dir, top string) (modules []string) {
	parts := plainImport().FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	base := path.Dir(top)
	if dots := len(parts[1]); dots > 0 {
		base = path.Join(dir, strings.Repeat("../", dots-1))
	}
	for name := range strings.FieldsSeq(strings.NewReplacer(",", " ", "(", " ").Replace(parts[3])) {
		module := path.Join(base, strings.ReplaceAll(parts[2]+"."+name, ".", "/"))
		modules = append(modules, module, path.Dir(module))
	}
	return modules
}
