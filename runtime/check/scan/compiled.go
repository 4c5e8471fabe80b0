package scan

import (
	"errors"
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// builds tells compiled scripts from those written by hand, among the files of one request.
type builds struct {
	tree   *layout.Tree
	chosen choice
	// mirrors holds, for each folder at the top of a package, its scripts that have a source less those that have none.
	mirrors map[string]int
	// scripts and traced count, for each such folder, its scripts and those with a hint or more.
	scripts, traced map[string]int
	// all and built count each package's scripts, and those of them that are plainly a build.
	all, built map[*layout.Package]int
	// declared counts each package's scripts that have a .d.ts beside them.
	declared map[*layout.Package]int
	// longest is the length in lines of each package's longest source.
	longest map[string]int
	outputs map[*layout.Package][]output
	lines   map[string]int
	traces  map[string]trace
}

// skipCompiled marks the compiled scripts that were not asked for by name. files is in the order of chosen.files.
func (s *Scanner) skipCompiled(chosen choice, files []File) {
	b := builds{
		tree: layout.New(s.root.FS(), slices.Concat(chosen.files, chosen.manifests)), chosen: chosen,
		mirrors: map[string]int{}, scripts: map[string]int{}, traced: map[string]int{}, outputs: map[*layout.Package][]output{}, lines: map[string]int{},
		traces: map[string]trace{}, all: map[*layout.Package]int{}, built: map[*layout.Package]int{},
		declared: map[*layout.Package]int{}, longest: map[string]int{},
	}
	var scripts []script
	for i := range files {
		if dir, _, ok := strings.Cut("./"+files[i].Path, "/src/"); ok && files[i].Language.IsJS() {
			b.longest[path.Clean(dir)] = max(b.longest[path.Clean(dir)], files[i].lines)
		}
		if files[i].Language != source.JavaScript {
			continue
		}
		placed := b.place(&files[i])
		scripts = append(scripts, placed)
		b.lines[placed.Path], b.traces[placed.Path] = placed.lines, placed.trace
		b.scripts[placed.folder]++
		if placed.trace >= hint {
			b.traced[placed.folder]++
		}
		if placed.source != "" {
			b.mirrors[placed.folder]++
		} else {
			b.mirrors[placed.folder]--
		}
	}
	isBuilt := make([]bool, len(scripts))
	for i, script := range scripts {
		b.all[script.pkg]++
		if b.isDeclared(script) {
			b.declared[script.pkg]++
		}
		if isBuilt[i] = script.Status == Skipped || b.isCompiled(script); isBuilt[i] {
			b.built[script.pkg]++
		}
	}
	for i, script := range scripts {
		if script.Status == Skipped || b.isNamed(script) {
			continue
		}
		if !isBuilt[i] && !b.isInBuiltPackage(script) {
			b.spareLikelyBuild(script)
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
			if _, known := b.outputs[s.pkg]; !known {
				b.outputs[s.pkg] = outputsOf(b.tree, s.pkg)
			}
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

func (b builds) isDeclared(s script) bool {
	return b.tree.Has(layout.Stem(s.Path) + ".d.ts")
}

// isCompiled needs proof, or two signs.
func (b builds) isCompiled(s script) bool {
	if s.trace == proof || b.isOutput(s) || b.isAmongCompiled(s) || b.hasTwin(s) || b.isWrappedSource(s) {
		return true
	}
	isDeclared := b.isDeclared(s)
	if isDeclared && b.isModuleBuild(s) {
		return true
	}
	if s.source == "" {
		return b.isBesideTypes(s) || b.isCommonJSTwin(s) || s.trace == hint && (isDeclared || s.isPublished()) || s.trace == dense && isDeclared || s.isPublished() && b.isOneOfTwoBuilds(s)
	}
	const leastLines = 20
	isCopy := s.lines >= leastLines && s.lines == b.lines[s.source]
	return isCopy || s.trace == hint || isDeclared && layout.IsTypeScript(s.source) || b.mirrors[s.folder] > 1 && s.isPublished()
}

// isInBuiltPackage reports whether a script is offered by a package that has no sources, and of which a good part is plainly a build.
func (b builds) isInBuiltPackage(s script) bool {
	const least, share = 3, 4
	if b.built[s.pkg] < least || b.built[s.pkg]*share < b.all[s.pkg] ||
		slices.ContainsFunc(sourceTrees(), func(tree string) bool { return b.tree.Exists(path.Join(s.pkg.Dir, tree)) }) {
		return false
	}
	return b.isDeclared(s) || s.trace != noTrace || s.isPublished() && b.traced[s.folder] > 0 || isFormatsFolder(s.folder)
}

func isFormatsFolder(folder string) bool {
	return slices.Contains([]string{"es", "esm", "cjs", "commonjs", "umd", "amd"}, path.Base(folder))
}

// isOutput allows for a folder that also holds scripts written by hand.
func (b builds) isOutput(s script) bool {
	return slices.ContainsFunc(b.outputs[s.pkg], func(out output) bool {
		return out.path == s.Path || layout.Within(s.Path, out.path) && (out.lacksInput || s.source != "" || s.trace >= hint || s.trace != noTrace && s.isPublished())
	})
}

// isAmongCompiled reports whether so many scripts of a folder have traces that this one merely needed no rewriting.
func (b builds) isAmongCompiled(s script) bool {
	const least = 3
	traced, all := b.traced[s.folder], b.scripts[s.folder]
	return s.folder != "" && traced >= least && (s.trace != noTrace && traced*3 >= all || traced*2 > all && s.isPublished())
}

// hasTwin reports whether a script is there again, at about its length, as a module of another format that is published.
// One of the two may be written by hand, but hardly the CommonJS one or a huge one.
func (b builds) hasTwin(s script) bool {
	const leastLines, hugeLines = 100, 10000
	if s.lines < hugeLines && (s.lines < leastLines || path.Ext(s.Path) != ".cjs") {
		return false
	}
	return slices.ContainsFunc([]string{".js", ".cjs", ".mjs"}, func(extension string) bool {
		twin := layout.Stem(s.Path) + extension
		return twin != s.Path && isNear(s.lines, b.lines[twin]) && (s.isPublished() || slices.ContainsFunc(s.pkg.EntryPoints(), func(entry string) bool {
			return path.Join(s.pkg.Dir, entry) == twin
		}))
	})
}

// isModuleBuild reports whether an .mjs lies beside a compiled .js, in a package with no script that could make one from the other.
func (b builds) isModuleBuild(s script) bool {
	return path.Ext(s.Path) == ".mjs" && b.traces[layout.Stem(s.Path)+".js"] >= hint && len(s.pkg.Scripts) == 0 &&
		slices.ContainsFunc(s.pkg.EntryPoints(), func(entry string) bool { return path.Ext(entry) == ".mjs" })
}

// isWrappedSource reports whether a script has a UMD wrapper that its source, at the very same path below src, lacks.
func (b builds) isWrappedSource(s script) bool {
	isWrapped := func(file string) bool {
		const mostBytes = 2000
		text, _ := b.tree.Text(file)
		return strings.Contains(string(text[:min(len(text), mostBytes)]), "define.amd")
	}
	twin := path.Join(s.pkg.Dir, "src", strings.TrimPrefix(s.Path, s.pkg.Dir+"/"))
	return layout.Stem(s.source) == layout.Stem(twin) && b.mirrors[s.folder] > 1 && isWrapped(s.Path) && !isWrapped(s.source)
}

// isCommonJSTwin reports whether a script in cjs is there again as a module in lib or esm.
func (b builds) isCommonJSTwin(s script) bool {
	below := layout.Stem(strings.TrimPrefix(s.Path, s.folder+"/"))
	return path.Base(s.folder) == "cjs" && slices.ContainsFunc([]string{"lib", "esm"}, func(folder string) bool {
		return b.tree.Has(path.Join(s.pkg.Dir, folder, below) + ".js")
	})
}

// isBesideTypes reports whether a script is one of a package's builds, which lie side by side with a folder of their declarations.
func (b builds) isBesideTypes(s script) bool {
	below := layout.Stem(strings.TrimPrefix(s.Path, s.folder+"/"))
	has := func(extension string, folders ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return b.tree.Has(path.Join(s.pkg.Dir, folder, below) + extension) })
	}
	return s.folder != "" && !slices.Contains(sourceTrees(), path.Base(s.folder)) && has(".d.ts", "types", "typings") && has(".js", "esm") && has(".js", "cjs")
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
