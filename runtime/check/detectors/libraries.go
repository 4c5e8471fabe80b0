package detectors

import (
	"path"
	"strings"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// isPublished reports whether a file is part of a library, which is written for other programs to call.
func (p *Project) isPublished(file string) bool {
	if source.LanguageOf(file) == source.Python {
		top := p.topPackage(file)
		return top != "" && p.isReleased(top)
	}
	_, m := p.manifestOf(file)
	return m != nil && m.isLibrary()
}

// isLibraryCode is wider than isPublished: it also takes a licence or releases as the sign, where nothing starts a service.
func (p *Project) isLibraryCode(file string) bool {
	switch source.LanguageOf(file) {
	case source.Python:
		top := p.topPackage(file)
		return top != "" && (p.isPublished(file) || p.isLicensed(path.Dir(top)) && !p.isApplication(top) && !p.isDeployed(path.Dir(top)))
	case source.Go:
		for dir := range layout.Parents(file) {
			if names := p.folder(dir).names; names["go.mod"] {
				return p.isLicensed(dir) && !names["main.go"] && !names["cmd"] && !p.isDeployed(dir)
			}
		}
		return false
	}
	_, m := p.manifestOf(file)
	return m != nil && (m.isLibrary() || m.hasReleases())
}

// isDeployed reports whether a project has the files by which a service is started.
func (p *Project) isDeployed(dir string) bool {
	stems := p.papersOf(dir)
	return stems["Dockerfile"] || stems["Procfile"] || stems["docker-compose"] || stems["compose"] || stems["wsgi"] || stems["asgi"]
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
	hasVersion = hasVersion || p.isLicensed(path.Dir(top)) && p.gathers(top)
	return hasVersion && !p.isApplication(top)
}

// isApplication recognises a package whose framework loads its modules by name or from a factory.
func (p *Project) isApplication(top string) bool {
	return oneOf(path.Base(top), "app backend server") || p.folder(path.Dir(top)).names["manage.py"]
}

// papersOf returns the stems in a project's folder, given that folder or its src.
func (p *Project) papersOf(dir string) map[string]bool {
	return p.folder(path.Clean(strings.TrimSuffix(dir, "src"))).stems
}

func (p *Project) isLicensed(dir string) bool {
	stems := p.papersOf(dir)
	return stems["LICENSE"] || stems["LICENCE"] || stems["COPYING"]
}

// gathers reports whether a package's __init__ imports from the package.
func (p *Project) gathers(top string) bool {
	text := "\n" + p.text(top, "__init__.py")
	return strings.Contains(text, "\nfrom .") || strings.Contains(text, "\nfrom "+path.Base(top)+".")
}
