package detectors

import (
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
		return p.isOptIn(file)
	}
	top := p.topPackage(file)
	if top == "" {
		return false
	}
	core := p.folder(top).core()
	return core != nil && !core[file]
}

// isOptIn reports whether a script is among a library's plug-ins, and the scripts next to their folder do not load them.
func (p *Project) isOptIn(file string) bool {
	plugins := ""
	for dir := range layout.Parents(file) {
		if m := p.folder(dir).npm(); m != nil {
			return plugins != "" && (m.isLibrary() || m.isAdvertised()) &&
				!slices.ContainsFunc([]string{path.Dir(plugins), path.Join(dir, "lib"), path.Join(dir, "src")}, func(near string) bool { return p.refersTo(near, "./"+path.Base(plugins)) })
		}
		if oneOf(path.Base(dir), "plugins extensions adapters integrations") {
			plugins = dir
		}
	}
	return false
}

// refersTo reports whether a script in a folder holds some text.
func (p *Project) refersTo(dir, text string) bool {
	for name := range p.folder(dir).names {
		if source.LanguageOf(name).IsJS() && !strings.Contains(name, ".config.") && strings.Contains(p.text(dir, name), text) {
			return true
		}
	}
	return false
}

// isPublished reports whether a file is part of a library, which is written for other programs to call.
func (p *Project) isPublished(file string) bool {
	if source.LanguageOf(file) == source.Python {
		top := p.topPackage(file)
		return top != "" && p.isReleased(top)
	}
	for dir := range layout.Parents(file) {
		if m := p.folder(dir).npm(); m != nil {
			return m.isLibrary()
		}
	}
	return false
}

// topPackage returns the outermost Python package that holds a Python file, or "".
func (p *Project) topPackage(file string) (top string) {
	for dir := range layout.Parents(file) {
		if p.folder(dir).names["__init__.py"] && source.LanguageOf(file) == source.Python {
			top = dir
		}
	}
	return top
}

func (p *Project) isReleased(top string) bool {
	f := p.folder(top)
	hasVersion := f.names["py.typed"] || f.stems["version"] || f.stems["_version"] || mentions(p.text(top, "__init__.py"), "__version__")
	// An application has a version too, and its framework loads its modules by name or from a factory.
	return hasVersion && !oneOf(path.Base(top), "app backend server") && !p.folder(path.Dir(top)).names["manage.py"]
}

// readCore returns the files that are loaded with a library or its command. It is nil for a package that is no library.
func (p *Project) readCore(top string) map[string]bool {
	const leastModules = 12
	if !p.isReleased(top) || !p.hasModules(top, leastModules) {
		return nil
	}
	core := map[string]bool{}
	for entry := range strings.FieldsSeq("__init__ __main__ main cli app") {
		p.load(core, top, path.Join(top, entry))
	}
	return core
}

// hasModules reports whether a package and those within it hold at least so many files.
func (p *Project) hasModules(top string, least int) bool {
	for dirs := []string{top}; len(dirs) > 0 && least > 0; dirs = dirs[1:] {
		for name := range p.folder(dirs[0]).names {
			if inner := path.Join(dirs[0], name); path.Ext(name) == ".py" {
				least--
			} else if p.folder(inner).names["__init__.py"] {
				dirs = append(dirs, inner)
			}
		}
	}
	return least <= 0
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
