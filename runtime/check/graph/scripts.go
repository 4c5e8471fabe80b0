package graph

import (
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// scriptResolver resolves JavaScript and TypeScript imports.
type scriptResolver struct {
	*Graph
	// packages are the project's own, by name.
	packages map[string]*layout.Package
	configs  map[string][]*layout.TSConfig
}

func newScriptResolver(g *Graph) scriptResolver {
	r := scriptResolver{g, map[string]*layout.Package{}, map[string][]*layout.TSConfig{}}
	for _, file := range g.tree.Named("package.json") {
		if pkg := g.tree.Package(file); r.packages[pkg.Name] == nil || len(pkg.Dir) < len(r.packages[pkg.Name].Dir) {
			r.packages[pkg.Name] = pkg
		}
	}
	return r
}

func (r scriptResolver) link(file string) {
	imports := r.modules[file].Imports
	for i := range imports {
		name, _, _ := strings.Cut(imports[i].Specifier, "?")
		name = name[strings.LastIndexByte(name, '!')+1:] // webpack's loaders come first.
		relative := name == "." || name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")
		if !relative {
			if to := r.named(file, name); to != "" {
				r.connect(file, to, &imports[i])
			} else {
				r.linkDeleted(file, name)
			}
			continue
		}
		place := path.Join(path.Dir(file), name)
		to := ""
		if !strings.HasSuffix(name, "/") && !strings.HasSuffix(name, ".") {
			to = r.fileAt(file, place)
		}
		if to == "" {
			to = r.folderAt(file, place)
		}
		if to != "" {
			r.connect(file, to, &imports[i])
		} else {
			r.missing(file, spellings(file, place), &imports[i])
		}
	}
}

// linkDeleted keeps the dependents of a file that is gone from where an alias leads. It reports
// nothing, as the name may also be that of an installed package.
func (r scriptResolver) linkDeleted(file, name string) {
	var places []string
	for _, config := range r.configsOf(file) {
		places = append(places, expand(config.Paths, name)...)
		if config.BaseURL != "" && strings.Contains(name, "/") {
			places = append(places, path.Join(config.BaseURL, name))
		}
	}
	for _, place := range places {
		for _, gone := range spellings(file, path.Clean(place)) {
			if source.MayImport(gone) {
				r.connect(file, gone, nil)
			}
		}
	}
}

// missing records an import of a file that is not listed. The edge lets a deleted file's dependents be found.
func (g *Graph) missing(file string, spellings []string, by *source.Dependency) {
	if strings.HasPrefix(spellings[0], "../") || slices.ContainsFunc(spellings, g.tree.Exists) {
		return
	}
	g.broken = append(g.broken, Link{file, spellings[0], by})
	for _, name := range spellings {
		g.connect(file, name, nil)
	}
}

// spellings returns the files that importer may mean by place, in the order that its tools try them.
func spellings(importer, place string) []string {
	typed := layout.IsTypeScript(importer)
	var sources []string
	switch stem := layout.Stem(place); path.Ext(place) {
	case ".js", ".jsx":
		sources = []string{stem + ".ts", stem + ".tsx", place, stem + ".jsx", stem + ".d.ts"}
	case ".mjs":
		sources = []string{stem + ".mts", place, stem + ".d.mts"}
	case ".cjs":
		sources = []string{stem + ".cts", place, stem + ".d.cts"}
	default:
		endings := []string{"", ".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".vue", ".d.ts"}
		if typed {
			endings = []string{"", ".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".json", ".vue"}
		}
		for _, ending := range endings {
			sources = append(sources, place+ending)
		}
		return sources
	}
	if typed {
		return sources
	}
	return append([]string{place}, sources...)
}

func (r scriptResolver) fileAt(importer, place string) string {
	names := spellings(importer, place)
	if at := slices.IndexFunc(names, r.tree.Has); at >= 0 {
		return names[at]
	}
	return ""
}

func (r scriptResolver) folderAt(importer, dir string) string {
	if manifest := path.Join(dir, "package.json"); r.tree.Has(manifest) {
		pkg := r.tree.Package(manifest)
		if to := r.published(importer, pkg, pkg.Source, pkg.Module, pkg.Main, pkg.Types); to != "" {
			return to
		}
	}
	return r.fileAt(importer, path.Join(dir, "index"))
}

func (r scriptResolver) at(importer, place string) string {
	if to := r.fileAt(importer, place); to != "" {
		return to
	}
	return r.folderAt(importer, place)
}

// named resolves an import that is not relative: by tsconfig, "imports", or a package of the project.
func (r scriptResolver) named(importer, name string) string {
	for _, config := range r.configsOf(importer) {
		places := expand(config.Paths, name)
		if config.BaseURL != "" {
			places = append(places, path.Join(config.BaseURL, name))
		}
		for _, place := range places {
			if to := r.at(importer, path.Clean(place)); to != "" {
				return to
			}
		}
	}
	switch {
	case strings.HasPrefix(name, "#"):
		if manifest := r.tree.Nearest(importer, "package.json"); manifest != "" {
			pkg := r.tree.Package(manifest)
			return r.published(importer, pkg, expand(pkg.Imports, name)...)
		}
	case strings.HasPrefix(name, "@/") || strings.HasPrefix(name, "~/"):
		// No package can have such a name; bundlers' configs point it at src by convention.
		return r.at(importer, path.Join(path.Dir(r.tree.Nearest(importer, "package.json")), "src", name[2:]))
	case name == "$lib" || strings.HasPrefix(name, "$lib/"):
		// SvelteKit declares this in a tsconfig that it generates, and git ignores.
		return r.at(importer, path.Join(path.Dir(r.tree.Nearest(importer, "package.json")), "src", name[1:]))
	}
	return r.inPackage(importer, name)
}

func (r scriptResolver) inPackage(importer, name string) string {
	for owner := name; owner != "." && owner != "/"; owner = path.Dir(owner) {
		pkg := r.packages[owner]
		if pkg == nil || owner == "" {
			continue
		}
		subpath := "." + name[len(owner):]
		targets := expand(pkg.Exports, subpath)
		if subpath == "." {
			targets = append(targets, pkg.Source, pkg.Module, pkg.Main, pkg.Types)
		}
		// A package's own name leads to itself only through "exports"; otherwise it means an installed copy.
		if pkg.Exports == nil && r.tree.Nearest(importer, "package.json") == path.Join(pkg.Dir, "package.json") {
			return ""
		}
		return r.published(importer, pkg, append(targets, subpath, path.Join("src", subpath))...)
	}
	return ""
}

// published returns the source of the first of a package's files that has one.
func (r scriptResolver) published(importer string, pkg *layout.Package, targets ...string) string {
	for _, target := range targets {
		for _, place := range sourcesOf(target) {
			place = path.Join(pkg.Dir, place)
			for _, place := range []string{place, path.Join(place, "index")} {
				if to := r.fileAt(importer, place); to != "" {
					return to
				}
			}
		}
	}
	return ""
}

// isBuildFolder reports whether a folder's name is one that compilers usually write to.
func isBuildFolder(name string) bool {
	return slices.Contains([]string{"dist", "build", "lib", "out", "esm", "cjs", "es", "types"}, name)
}

// sourcesOf returns the places that a file may have been built from, such as src/a for dist/esm/a.js, then the file itself.
func sourcesOf(target string) []string {
	if target == "" {
		return nil
	}
	target = path.Clean(target)
	rest := strings.TrimSuffix(layout.Stem(target), ".d")
	var places []string
	for {
		dir, below, ok := strings.Cut(rest, "/")
		if !ok || !isBuildFolder(dir) {
			break
		}
		rest = below
		places = append(places, path.Join("src", rest))
	}
	if places == nil {
		return []string{target}
	}
	return append(places, target, rest)
}

// configsOf returns the configs that may govern a file: the nearest, and those beside it that it refers to.
func (r scriptResolver) configsOf(file string) []*layout.TSConfig {
	configs, known := r.configs[path.Dir(file)]
	if known {
		return configs
	}
	if nearest := r.tree.Nearest(file, "tsconfig.json", "jsconfig.json", "tsconfig.base.json"); nearest != "" {
		configs = append(configs, r.tree.TSConfig(nearest))
		for _, reference := range configs[0].References {
			if layout.Within(file, path.Dir(reference)) {
				configs = append(configs, r.tree.TSConfig(reference))
			}
		}
	}
	r.configs[path.Dir(file)] = configs
	return configs
}

// expand returns the targets of the pattern that fits name best, with its "*" filled in.
func expand(patterns map[string][]string, name string) []string {
	if exact, ok := patterns[name]; ok {
		return slices.Clone(exact)
	}
	best, longest, star := "", -1, ""
	for pattern := range patterns {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		rest, starts := strings.CutPrefix(name, prefix)
		middle, ends := strings.CutSuffix(rest, suffix)
		if wild && starts && ends && (len(prefix) > longest || len(prefix) == longest && len(pattern) > len(best)) {
			best, longest, star = pattern, len(prefix), middle
		}
	}
	var targets []string
	for _, target := range patterns[best] {
		targets = append(targets, strings.ReplaceAll(target, "*", star))
	}
	return targets
}
