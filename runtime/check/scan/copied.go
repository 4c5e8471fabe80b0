package scan

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"snapback/runtime/check/detectors"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// copies tells code that was taken from other projects, among the files of one request.
type copies struct {
	papers
	// own holds the words that name the project and its copyright holders, of whom none may be known.
	own         map[string]bool
	knowsHolder bool
	// authorsSign is set if files name so many other holders that they must be contributors.
	authorsSign bool
	// isRepackaged is set if the whole project is a copy.
	isRepackaged bool
	// inits holds the __init__.py of each folder.
	inits map[string]*File
}

// likeness says how surely a file is others' code, and so which findings it is spared.
type likeness uint8

const (
	original likeness = iota
	// adapted code is spared remarks on style.
	adapted
	// likelyCopy may be a contributor's own, so its risks are still reported.
	likelyCopy
	sureCopy
)

// spareCopies drops findings from others' code, unless it was asked for by name.
func (s *Scanner) spareCopies(chosen choice, files []File) {
	var c *copies
	for i := range files {
		file := &files[i]
		if len(file.Findings) == 0 || chosen.names(file.Path) {
			continue
		}
		if c == nil {
			c = newCopies(s.root.FS(), filepath.Base(s.ws.Root), files)
		}
		switch sign, like := c.signOf(file, chosen.folders); like {
		case original:
		case adapted:
			file.keepOnly(sign+", so it is taken for a copy and its style is not reported", detectors.Security, detectors.Correctness)
		case likelyCopy:
			file.keepOnly(sign+", so it is taken for a copy and only its security is reported", detectors.Security)
		case sureCopy:
			file.skip(errors.New(sign + ", so it is taken for a copy"))
		}
	}
}

func (f *File) keepOnly(cause string, categories ...detectors.Category) {
	kept := File{}
	for at, found := range f.Findings {
		if slices.ContainsFunc(categories, func(category detectors.Category) bool { return inCategory(found.DetectorID, category) }) {
			kept.Findings, kept.keys = append(kept.Findings, found), append(kept.keys, f.keys[at])
		}
	}
	if len(kept.Findings) < len(f.Findings) {
		f.Findings, f.keys = kept.Findings, kept.keys
		f.Status, f.Note = Partial, "partly checked: "+cause
	}
}

func newCopies(fsys fs.FS, project string, files []File) *copies {
	c := &copies{papers: newPapers(fsys), own: map[string]bool{}, inits: map[string]*File{}}
	_, description, _ := strings.Cut(c.startOf("package.json"), `"description"`)
	description, _, _ = strings.Cut(description, "\n")
	c.isRepackaged = detectors.SaysRepackaged(description + " " + c.readMeIn("."))
	// Whoever signs one file in so many is the project's own. It takes more to contradict its licence.
	share := 6
	for _, word := range c.holderOf(".") {
		c.own[word], share = true, 2
	}
	signed := map[string]int{}
	for _, file := range files {
		if len(file.credit.Holder) == 0 || slices.ContainsFunc(slices.Collect(layout.Parents(file.Path)), c.hasOwnLicence) {
			continue
		}
		for _, word := range file.credit.Holder {
			if signed[word]++; signed[word]*share >= len(files) && signed[word] >= min(len(files), 2) {
				c.own[word] = true
			}
		}
	}
	c.knowsHolder = len(c.own) > 0
	// However much of Go's own code a module holds, it has not written it.
	if module, _, _ := strings.Cut(c.startOf("go.mod"), "\n"); module != "" && !strings.Contains(module, "golang") && !strings.Contains(module, "google") {
		delete(c.own, "go")
	}
	for _, word := range nameWords(project) {
		// A project named go-something is not by "The Go Authors".
		c.own[word] = c.own[word] || !slices.Contains([]string{"go", "python", "node", "js"}, word)
	}
	const mostOthers = 10
	others := map[string]bool{}
	for i := range files {
		if path.Base(files[i].Path) == "__init__.py" {
			c.inits[path.Dir(files[i].Path)] = &files[i]
		}
		if c.namesOthers(&files[i]) {
			others[strings.Join(files[i].credit.Holder, " ")] = true
		}
	}
	c.authorsSign = len(others) > mostOthers
	return c
}

func (c *copies) namesOthers(file *File) bool {
	if len(file.credit.Holder) == 0 {
		return false
	}
	top, _, _ := strings.Cut(strings.TrimPrefix(file.Path, "src/"), "/")
	name := nameWords(layout.Stem(top))
	return !slices.ContainsFunc(file.credit.Holder, func(word string) bool { return c.own[word] || slices.Contains(name, word) })
}

// signOf says what shows a file to be a copy. The folders that were asked for show nothing.
func (c *copies) signOf(file *File, asked []string) (sign string, like likeness) {
	if file.credit.IsRelease {
		return "its head is the banner of a release", c.likenessOfRelease(file)
	}
	sign, like = c.signOfAdapting(file.credit)
	signer := file
	for dir := range layout.Parents(file.Path) {
		if !slices.Contains(asked, dir) && c.isEmbedded(dir) {
			return dir + " is a project of its own", likelyCopy
		}
		if dir == "." || slices.Contains(asked, dir) || c.isPackage(dir) {
			if dir != "." && slices.ContainsFunc(c.holderOf(dir), func(word string) bool { return slices.Contains(signer.credit.Holder, word) }) {
				return sign, like
			}
			break
		}
		if c.hasOwnLicence(dir) && !slices.ContainsFunc(c.holderOf(dir), func(word string) bool { return c.own[word] }) {
			return dir + " has its own licence", likelyCopy
		}
		if held := librariesIn(dir, file.Language); held != original {
			return "it is in " + dir, held
		}
		if file.Language == source.Go && layout.InFolder(dir, "internal") && isGoLibrary(path.Base(dir)) {
			sign, like = "it is in "+dir, adapted
		}
		if detectors.SaysCopied(c.readMeIn(dir)) {
			sign, like = "the read-me of "+dir+" names an original", adapted
		}
		// A Python package may be signed once, for all of its modules.
		if init := c.inits[dir]; init != nil && c.knowsHolder && len(signer.credit.Holder) == 0 && dir == path.Dir(file.Path) && path.Dir(dir) != "." {
			signer = init
		}
	}
	if (!c.authorsSign || signer.credit.HasVersion) && c.namesOthers(signer) && (c.knowsHolder || signer.credit.IsLicensed) {
		return "it has another copyright holder", likelyCopy
	}
	return sign, like
}

// likenessOfRelease allows that a library may keep its banner in its own source.
func (c *copies) likenessOfRelease(file *File) likeness {
	names := slices.Concat(file.credit.Holder, nameWords(layout.Stem(path.Base(file.Path))))
	if dir := path.Dir(file.Path); dir == "." || c.isPackage(dir) || layout.InFolder(file.Path, sourceTrees()...) ||
		slices.ContainsFunc(names, func(word string) bool { return c.own[word] }) {
		return adapted
	}
	return sureCopy
}

func (c *copies) signOfAdapting(credit credit) (sign string, like likeness) {
	switch {
	case credit.IsCopy:
		return "its head names an original", adapted
	case len(credit.Repository) > 0 && !slices.ContainsFunc(credit.Repository, func(word string) bool { return c.own[word] }):
		return "its head links to another project's code", adapted
	case credit.HoldsRelease:
		return "it holds the banner of another's release", adapted
	case c.isRepackaged:
		return "the project says that it repackages other code", adapted
	}
	return "", original
}

var releaseFolder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][\w.]*-\d+\.\d+(?:\.\d+)?$`) })

// librariesIn knows the folders that usually hold others' code. A lib among a site's assets may be the project's own.
func librariesIn(dir string, language source.Language) likeness {
	name, parent := path.Base(dir), path.Base(path.Dir(dir))
	isLib := func(name string) bool { return name == "lib" || name == "libs" }
	switch {
	case language == source.Python && slices.Contains([]string{"extern", "_extern", "externals", "_externals", "_external", "exlibs", "extlib", "extlibs"}, name):
		return likelyCopy
	case language == source.JavaScript && (isLib(name) && (layout.InFolder(dir, "static") || slices.Contains([]string{"public", "assets", "www", "example", "examples", "demo", "docs", "test", "tests"}, parent)) || isLib(parent) && name == "js"):
		return likelyCopy
	case slices.Contains([]string{"3rdparty", "3rd_party", "3rd-party", "_thirdparty", "_third_party", "forked"}, name),
		// A project that is laid out for GOPATH has its own code in there.
		slices.Contains([]string{"github.com", "golang.org", "google.golang.org", "gopkg.in"}, name) && path.Dir(dir) != "src":
		return sureCopy
	case name == "thirdparty", language.IsJS() && (dir == "compiled" || name == "js-libs"), language == source.JavaScript && (dir == "external" || name == "jquery" && parent != "." || parent == "static" && path.Ext(name) == ".js"),
		parent == "deps", releaseFolder().MatchString(name):
		return likelyCopy
	case slices.Contains([]string{"backport", "backports", "polyfill", "polyfills"}, strings.Trim(name, "_")):
		return adapted
	}
	return original
}

// isGoLibrary knows libraries that are often copied, and whose names are no common words.
func isGoLibrary(name string) bool {
	const known = "testify difflib spew gomega logrus pflag mapstructure xxhash singleflight errgroup isatty runewidth shlex"
	return slices.Contains(strings.Fields(known), strings.TrimPrefix(name, "go-"))
}
