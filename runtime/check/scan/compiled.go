package scan

import (
	"errors"
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// trace is what a compiler left in a script.
type trace uint8

const (
	noTrace trace = iota
	// dense code has no blank lines, which compilers drop.
	dense
	// helpers may also be in code that was compiled once and is now kept by hand.
	helpers
	sourceMap
)

func traceIn(file *source.File) trace {
	if file.Language != source.JavaScript {
		return noTrace
	}
	if slices.ContainsFunc(file.Comments[max(len(file.Comments)-2, 0):], func(comment source.Span) bool {
		return strings.HasPrefix(strings.TrimLeft(file.Slice(comment), "/*"), "# sourceMappingURL=")
	}) {
		return sourceMap
	}
	if slices.ContainsFunc([]string{
		`Object.defineProperty(exports, "__esModule"`, "Object.defineProperty(exports, '__esModule'", "exports.__esModule = true",
		"function _interopRequire", "function _classCallCheck(", "function _extends(", "@babel/runtime/helpers/", "@swc/helpers/", `"@babel/helpers - `,
		"(this && this.__", "var __defProp =", "/* @__PURE__ */ jsx", "/*#__PURE__*/React.", "/*#__PURE__*/_jsx",
	}, func(helper string) bool { return strings.Contains(file.Text, helper) }) {
		return helpers
	}
	const leastLines, linesPerBlank = 60, 100
	if lines := strings.Count(file.Text, "\n"); lines >= leastLines && (strings.Count(file.Text, "\n\n")+strings.Count(file.Text, "\n\r\n"))*linesPerBlank < lines {
		return dense
	}
	return noTrace
}

// builds tells compiled scripts from those written by hand, among the files of one request.
type builds struct {
	tree   *layout.Tree
	chosen choice
	// mirrors holds, for each folder at the top of a package, its scripts that have a source less those that have none.
	mirrors map[string]int
}

// skipCompiled marks the compiled scripts that were not asked for by name. files is in the order of chosen.files.
func (s *Scanner) skipCompiled(chosen choice, files []File) {
	b := builds{layout.New(s.root.FS(), slices.Concat(chosen.files, chosen.manifests)), chosen, map[string]int{}}
	var scripts []script
	for i := range files {
		if files[i].Language != source.JavaScript {
			continue
		}
		placed := b.place(&files[i])
		scripts = append(scripts, placed)
		if placed.source != "" {
			b.mirrors[placed.folder]++
		} else {
			b.mirrors[placed.folder]--
		}
	}
	for _, script := range scripts {
		if script.Status == Skipped || b.isNamed(script) || !b.isCompiled(script) {
			continue
		}
		cause := "it is compiled"
		if script.source != "" {
			cause += " from " + script.source
		}
		script.skip(errors.New(cause))
	}
}

// script is a JavaScript file with its place in a package.
type script struct {
	*File
	pkg *layout.Package
	// folder is the one at the package's top that holds it, or "".
	folder string
	// source is the file that it would have been compiled from, or "".
	source string
}

func (b builds) place(file *File) script {
	s := script{File: file, pkg: &layout.Package{Dir: "."}}
	for dir := range layout.Parents(file.Path) {
		// A build may hold a package.json that only sets the type of its modules.
		if manifest := path.Join(dir, "package.json"); b.tree.Has(manifest) && (dir == "." || b.tree.Package(manifest).Name != "") {
			s.pkg = b.tree.Package(manifest)
			break
		}
	}
	inPackage := strings.TrimPrefix(file.Path, s.pkg.Dir+"/")
	if top, _, isNested := strings.Cut(inPackage, "/"); isNested {
		s.folder = path.Join(s.pkg.Dir, top)
	}
	s.source = b.sourceOf(s.pkg.Dir, inPackage)
	return s
}

func sourceTrees() []string { return []string{"src", "source"} }

// sourceOf looks for TypeScript beside a script, and for its path in the source tree, less folders such as lib/esm.
func (b builds) sourceOf(dir, inPackage string) string {
	const mostFolders = 2
	stem := layout.Stem(inPackage)
	if beside := b.withStem(path.Join(dir, stem), ".ts", ".tsx", ".mts", ".cts"); beside != "" {
		return beside
	}
	trees, parts := sourceTrees(), strings.Split(stem, "/")
	if slices.Contains(trees, parts[0]) || source.IsTestCode(inPackage) {
		return ""
	}
	for skip := range min(len(parts), mostFolders+1) {
		for _, tree := range trees {
			if found := b.withStem(path.Join(dir, tree, path.Join(parts[skip:]...)), ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs"); found != "" {
				return found
			}
		}
	}
	return ""
}

func (b builds) withStem(stem string, extensions ...string) string {
	for _, extension := range extensions {
		if b.tree.Has(stem + extension) {
			return stem + extension
		}
	}
	return ""
}

func (b builds) isNamed(s script) bool {
	return b.chosen.names(s.Path) || s.folder != "" && slices.ContainsFunc(b.chosen.folders, func(folder string) bool {
		return layout.Within(folder, s.folder) && layout.Within(s.Path, folder)
	})
}

// isCompiled takes a source map as proof. Any other sign needs a second.
func (b builds) isCompiled(s script) bool {
	if s.trace == sourceMap {
		return true
	}
	isDeclared := b.tree.Has(layout.Stem(s.Path) + ".d.ts")
	if s.source == "" {
		return s.trace == helpers && (isDeclared || s.isPublished()) || s.trace == dense && isDeclared || s.isPublished() && b.isOneOfTwoBuilds(s)
	}
	return s.trace == helpers || isDeclared && layout.IsTypeScript(s.source) || b.mirrors[s.folder] > 1 && s.isPublished()
}

// isOneOfTwoBuilds reports whether a script is below lib/esm or the like, and again below lib/cjs.
func (b builds) isOneOfTwoBuilds(s script) bool {
	format, rest, _ := strings.Cut(strings.TrimPrefix(s.Path, s.folder+"/"), "/")
	for _, pair := range [][]string{{"esm", "cjs"}, {"es", "cjs"}, {"esm", "commonjs"}, {"module", "commonjs"}} {
		if at := slices.Index(pair, format); at >= 0 && b.withStem(path.Join(s.folder, pair[1-at], layout.Stem(rest)), ".js", ".cjs", ".mjs") != "" {
			return true
		}
	}
	return false
}

// isPublished reports whether an entry point of the package leads into the script's folder, and that is not the source tree.
func (s script) isPublished() bool {
	if s.folder == "" || slices.Contains(sourceTrees(), path.Base(s.folder)) {
		return false
	}
	return slices.ContainsFunc(s.pkg.EntryPoints(), func(entry string) bool {
		return layout.Within(path.Join(s.pkg.Dir, entry), s.folder)
	})
}
