package scan

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"snapback/runtime/check/layout"
)

// papers reads what folders say of themselves: their licences, read-me files and manifests.
type papers struct {
	fsys    fs.FS
	entries map[string][]fs.DirEntry
	starts  map[string]string
}

func newPapers(fsys fs.FS) papers {
	return papers{fsys, map[string][]fs.DirEntry{}, map[string]string{}}
}

// find returns the path of a folder's first entry whose name matches, or "".
func (p papers) find(dir string, matches func(name string) bool) string {
	if _, known := p.entries[dir]; !known {
		p.entries[dir], _ = fs.ReadDir(p.fsys, dir)
	}
	for _, entry := range p.entries[dir] {
		if matches(entry.Name()) {
			return path.Join(dir, entry.Name())
		}
	}
	return ""
}

func (p papers) has(dir string, names ...string) bool {
	return p.find(dir, func(name string) bool { return slices.Contains(names, name) }) != ""
}

// startOf returns the start of a file in lower case, or "".
func (p papers) startOf(file string) string {
	const mostBytes = 2000
	if _, known := p.starts[file]; !known && file != "" {
		content, _ := layout.New(p.fsys, nil).Text(file)
		p.starts[file] = strings.ToLower(string(content[:min(len(content), mostBytes)]))
	}
	return p.starts[file]
}

// isPackage reports whether a folder has a manifest, as the members of a monorepo do beside their licences.
func (p papers) isPackage(dir string) bool {
	return p.has(dir, "package.json", "go.mod", "pyproject.toml", "setup.py", "requirements.txt", "Pipfile")
}

// packageOf returns the nearest folder above a file that has a manifest.
func (p papers) packageOf(file string) string {
	for dir := range layout.Parents(file) {
		if p.isPackage(dir) {
			return dir
		}
	}
	return "."
}

func (p papers) licenceIn(dir string) string {
	return p.startOf(p.find(dir, licenceName().MatchString))
}

var licenceName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:LICEN[CS]E|COPYING|[Ll]icen[cs]e)(?:[-_.][A-Z][A-Z\d]*)?(?:\.(?:txt|md|rst))?$`)
})

// holderOf returns the holder that a folder's licence names. GNU's and Apache's texts name nobody of the project.
func (p papers) holderOf(dir string) []string {
	text, _, _ := strings.Cut(p.licenceIn(dir), "terms and conditions for use")
	return holderIn(gnuNotice().ReplaceAllString(text, ""))
}

var gnuNotice = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`copyright.*free software foundation.*`) })

// hasOwnLicence allows that, with no licence at the top, one in a folder just below may be the project's.
func (p papers) hasOwnLicence(dir string) bool {
	return dir != "." && (path.Dir(dir) != "." || p.licenceIn(".") != "") && p.licenceIn(dir) != "" && !p.isPackage(dir)
}

// readMeIn returns the opening of a folder's read-me file.
func (p papers) readMeIn(dir string) string {
	const mostBytes = 600
	text := p.startOf(p.find(dir, func(name string) bool { return strings.EqualFold(layout.Stem(name), "readme") }))
	return text[:min(len(text), mostBytes)]
}

// isEmbedded reports whether a folder is a whole project that lies among the modules of another.
func (p papers) isEmbedded(dir string) bool {
	parent := path.Dir(dir)
	if parent != "." && p.has(parent, "__init__.py") {
		init := p.startOf(path.Join(dir, "__init__.py"))
		return strings.Contains(init, "__version__") && strings.Contains(init, "author") && !strings.Contains(init, "import __") ||
			p.has(dir, "setup.py", "pyproject.toml") || p.has(dir, "src") && (p.has(dir, "tests") || p.licenceIn(dir) != "")
	}
	// A monorepo keeps its members in libs too, but has no main of its own.
	top, _, isNested := strings.Cut(dir, "/")
	return isNested && (top == "lib" || strings.HasSuffix(top, "libs")) && p.has(dir, "package.json") && p.readMeIn(dir) != "" &&
		(top == "lib" || strings.Contains(p.startOf("package.json"), `"main"`)) && !strings.Contains(p.startOf("package.json"), `"workspaces"`)
}
