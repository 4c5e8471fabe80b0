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
	"unicode"

	"snapback/runtime/check/detectors"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// credit is what the head of a file says of where it came from.
type credit struct {
	// Holder has the words that name its copyright holders.
	Holder []string
	// IsLicensed is set if it gives the terms on which others may use it.
	IsLicensed bool
	// IsCopy is set if it names an original, and IsRelease if it is a library as that was published.
	IsCopy, IsRelease bool
	// HasVersion is set if the holder follows a version, as no contributor signs.
	HasVersion bool
}

func creditIn(file *source.File, hasHits bool) credit {
	head := preambleOf(file)
	has := func(mark string) bool { return strings.Contains(head, mark) }
	c := credit{
		IsLicensed: has("licen") || has("redistribution") || has("permission is"),
		IsCopy:     hasHits && detectors.SaysCopied(head),
		IsRelease:  hasHits && file.Language == source.JavaScript && isBanner(head, file.Path),
	}
	// Nobody else may use a file that reserves all rights and grants none, so it is the project's own.
	if isPrivate := has("proprietary") || has("confidential") || has("all rights reserved") && !c.IsLicensed; !isPrivate {
		c.Holder = holderIn(head)
		c.HasVersion = len(c.Holder) > 0 && signedVersion().MatchString(head)
	}
	return c
}

// isBanner reports whether a script's head has a version and, as only a release would, a mark for minifiers or a licence with its home or its name.
func isBanner(head, file string) bool {
	at := release().FindStringIndex(head)
	if at == nil {
		return false
	}
	line := head[strings.LastIndexByte(head[:at[0]], '\n')+1 : at[0]]
	isNamed := strings.Contains(line, strings.ToLower(layout.Stem(path.Base(file))))
	return strings.HasPrefix(head, "/*!") || strings.Contains(head, "licen") && (isNamed || strings.Contains(head, "://github.com/"))
}

// preambleOf returns the head of a file, and the comments among its imports that belong to no declaration.
func preambleOf(file *source.File) string {
	const mostBytes = 6000
	code := file.Root().First()
	between := source.Span{Start: code.Span().End}
	for code.Is(source.Import, source.String) || code.Role() == source.Name {
		code = code.Next()
	}
	before := file.Text[:min(code.Span().Start, mostBytes)]
	between.End = max(between.Start, strings.LastIndex(before, "\n\n"), strings.LastIndex(before, "\n\r\n"))
	head := headOf(file)
	parts := []string{head[:min(len(head), mostBytes)], ""}
	// A script may be wrapped whole in a function that is called at once.
	wrapper := code.Child(source.Callee)
	if wrapper.Is(source.Func) {
		between = source.Span{Start: wrapper.Span().Start, End: max(wrapper.Span().Start, min(wrapper.Child(source.Body).First().Span().Start, mostBytes))}
	}
	for _, comment := range file.CommentsIn(between) {
		if wrapper.Is(source.Func) || file.Text[comment.Start-1] == '\n' {
			parts = append(parts, strings.ToLower(file.Slice(comment)))
		}
	}
	return strings.Join(parts, "\n")
}

const versionMark = `\bv\d+\.\d+ +(?:\(c\)|©)`

var signedVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(versionMark) })

// The name may follow the years on a line of its own.
var copyrightLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:copyright:? *(?:\(c\)|©|\d{4})|` + versionMark + `|^[\s/*#!:@]*(?:copyright:? |\(c\) *\d|©))(?:\(c\)|[^a-z])*(.*)`)
})

// holderIn returns the words of the names in the copyright lines of lower-case text.
func holderIn(text string) (words []string) {
	if !strings.Contains(text, "copyright") && !strings.Contains(text, "(c)") && !strings.Contains(text, "©") {
		return nil
	}
	for _, line := range copyrightLine().FindAllStringSubmatch(text, 10) {
		words = append(words, nameWords(line[1])...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// nameWords leaves out the words that the names of different holders share.
func nameWords(name string) []string {
	const common = " the and by of or its all rights reserved copyright present inc llc ltd gmbh corp corporation co authors contributors others other " +
		"team project developers development software foundation com org net io gmail www http https github license licensed under mit notice this "
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 1 && !strings.Contains(common, " "+word+" ") {
			words = append(words, strings.Clone(word)) // It outlives the file's text.
		}
	}
	return words
}

// copies tells code that was taken from other projects, among the files of one request.
type copies struct {
	fsys fs.FS
	// own holds the words that name the project and its copyright holders, of whom none may be known.
	own         map[string]bool
	knowsHolder bool
	// authorsSign is set if files name so many other holders that they must be contributors.
	authorsSign bool
	licences    map[string]string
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
	c := &copies{fsys: fsys, own: map[string]bool{}, licences: map[string]string{}, inits: map[string]*File{}}
	// Whoever signs one file in so many is the project's own. It takes more to contradict its licence.
	share := 6
	for _, word := range c.holderOf(".") {
		c.own[word], share = true, 2
	}
	signed := map[string]int{}
	for _, file := range files {
		for _, word := range file.credit.Holder {
			if signed[word]++; signed[word]*share >= len(files) {
				c.own[word] = true
			}
		}
	}
	c.knowsHolder = len(c.own) > 0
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
	name := nameWords(top)
	return !slices.ContainsFunc(file.credit.Holder, func(word string) bool { return c.own[word] || slices.Contains(name, word) })
}

// signOf says what shows a file to be a copy. The folders that were asked for show nothing.
func (c *copies) signOf(file *File, asked []string) (sign string, like likeness) {
	if file.credit.IsRelease {
		const banner = "its head is the banner of a release"
		// A library may keep its banner in its own source.
		names := slices.Concat(file.credit.Holder, nameWords(layout.Stem(path.Base(file.Path))))
		if dir := path.Dir(file.Path); dir == "." || c.isPackage(dir) || layout.InFolder(file.Path, sourceTrees()...) ||
			slices.ContainsFunc(names, func(word string) bool { return c.own[word] }) {
			return banner, adapted
		}
		return banner, sureCopy
	}
	if file.credit.IsCopy {
		sign, like = "its head names an original", adapted
	}
	signer := file
	for dir := range layout.Parents(file.Path) {
		if dir == "." || slices.Contains(asked, dir) || c.isPackage(dir) {
			if slices.ContainsFunc(c.holderOf(dir), func(word string) bool { return slices.Contains(signer.credit.Holder, word) }) {
				return sign, like
			}
			break
		}
		// With no licence at the top, one in a folder just below may be the project's.
		isInner := path.Dir(dir) != "." || c.licenceIn(".") != ""
		if isInner && c.licenceIn(dir) != "" && !slices.ContainsFunc(c.holderOf(dir), func(word string) bool { return c.own[word] }) {
			return dir + " has its own licence", likelyCopy
		}
		if held := librariesIn(dir, file.Language); held != original {
			return "it is in " + dir, held
		}
		if file.Language == source.Go && layout.InFolder(dir, "internal") && isGoLibrary(path.Base(dir)) {
			sign, like = "it is in "+dir, adapted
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

// librariesIn knows the folders that usually hold others' code. A lib among a site's assets may be the project's own.
func librariesIn(dir string, language source.Language) likeness {
	name, parent := path.Base(dir), path.Base(path.Dir(dir))
	isLib := func(name string) bool { return name == "lib" || name == "libs" }
	switch {
	case language == source.Python && slices.Contains([]string{"extern", "_extern", "externals", "_externals", "_external"}, name):
		return likelyCopy
	case language == source.JavaScript && (isLib(name) && slices.Contains([]string{"static", "public", "assets", "www"}, parent) || isLib(parent) && name == "js"):
		return likelyCopy
	case slices.Contains([]string{"3rdparty", "3rd_party", "3rd-party", "_thirdparty", "_third_party", "forked", "github.com", "golang.org"}, name) && parent != "src":
		return sureCopy
	}
	return original
}

// isGoLibrary knows libraries that are often copied, and whose names are no common words.
func isGoLibrary(name string) bool {
	const known = "testify difflib spew gomega logrus pflag mapstructure xxhash singleflight errgroup isatty runewidth shlex"
	return slices.Contains(strings.Fields(known), strings.TrimPrefix(name, "go-"))
}

// isPackage reports whether a folder has a manifest, as the members of a monorepo do beside their licences.
func (c *copies) isPackage(dir string) bool {
	return slices.ContainsFunc([]string{"package.json", "go.mod", "pyproject.toml", "setup.py", "requirements.txt", "Pipfile"}, func(name string) bool {
		_, err := fs.Stat(c.fsys, path.Join(dir, name))
		return err == nil
	})
}

// holderOf returns the holder that a folder's licence names. GNU's and Apache's texts name nobody of the project.
func (c *copies) holderOf(dir string) []string {
	text, _, _ := strings.Cut(c.licenceIn(dir), "terms and conditions for use")
	return holderIn(gnuNotice().ReplaceAllString(text, ""))
}

var gnuNotice = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`copyright.*free software foundation.*`) })

// licenceIn returns the start of a folder's licence in lower case, or "".
func (c *copies) licenceIn(dir string) string {
	const mostBytes = 2000
	text, known := c.licences[dir]
	if !known {
		entries, _ := fs.ReadDir(c.fsys, dir)
		for _, entry := range entries {
			if text == "" && licenceName().MatchString(entry.Name()) {
				content, _ := layout.New(c.fsys, nil).Text(path.Join(dir, entry.Name()))
				text = strings.ToLower(string(content[:min(len(content), mostBytes)]))
			}
		}
		c.licences[dir] = text
	}
	return text
}

var licenceName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:LICEN[CS]E|COPYING|[Ll]icen[cs]e)(?:[-_.][A-Z][A-Z\d]*)?(?:\.(?:txt|md|rst))?$`)
})
