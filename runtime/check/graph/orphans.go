package graph

import (
	"bytes"
	"iter"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// Orphans returns the source files that nothing uses, sorted: those that nothing imports, and groups that only import
// each other. Entry points, tests, files that tools load by convention, and files that another names are in use.
func (g *Graph) Orphans(entries map[string]bool) []string {
	// A module that loads the __init__.py above it does not make the two one group.
	follows := func(from int, e edge) bool { return e.by != nil || g.isPackage(from) || g.isPackage(e.to) }
	component := g.components(follows)
	used := make([]bool, len(g.names))
	for from, edges := range g.out {
		for _, e := range edges {
			used[component[e.to]] = used[component[e.to]] || component[e.to] != component[from]
		}
	}
	unused := func() []string {
		return slices.DeleteFunc(slices.Clone(g.tree.Files), func(file string) bool {
			_, isModule := g.modules[file]
			return !isModule || used[component[g.ids[file]]]
		})
	}
	for _, file := range unused() {
		if entries[file] || g.modules[file].IsTest || g.isLoadedByConvention(file) {
			used[component[g.ids[file]]] = true
		}
	}
	for _, file := range g.mentioned(unused()) {
		used[component[g.ids[file]]] = true
	}
	return unused()
}

func (g *Graph) isLoadedByConvention(file string) bool {
	name := path.Base(file)
	// Frameworks register components by their folder.
	if source.IsComponent(file) || layout.IsFixture(file) || layout.IsDeclaration(file) || strings.HasPrefix(file, ".") || strings.Contains(file, "/.") ||
		layout.InFolder(file, "scripts", "bin", "examples", "example", "docs", "migrations", "seeds", "public", "static", "vendor",
			"benchmarks", "bench", "e2e", "cypress", "test", "tests", "__tests__", "functions", "versions", "alembic") {
		return true
	}
	switch layout.LanguageOf(file) {
	case layout.Go:
		return g.modules[file].Package == "main" || g.isImportable(file)
	case layout.Python:
		inDjango := g.tree.Nearest(file, "manage.py") != "" || g.tree.Has(path.Join(path.Dir(file), "apps.py"))
		return slices.Contains([]string{pythonInit, "setup.py", "conftest.py", "noxfile.py", "fabfile.py", "tasks.py", "conf.py"}, name) ||
			inDjango && (slices.Contains([]string{"admin.py", "apps.py", "models.py", "urls.py", "settings.py"}, name) ||
				layout.InFolder(file, "commands", "templatetags", "settings"))
	}
	return slices.ContainsFunc([]string{".config", ".conf", ".stories", ".story", ".setup", ".bench", ".workspace", "file"}, func(ending string) bool {
		return strings.HasSuffix(layout.Stem(name), ending) && (ending != "file" || g.tree.Has(path.Join(path.Dir(file), "package.json")))
	}) || strings.HasPrefix(name, "setupTests.")
}

// mentioned returns the candidates that another file names outside an import that we follow: a page's script tag,
// a component of a framework that we do not parse, a config, a Dockerfile, a worker's URL, a Python module in a string.
func (g *Graph) mentioned(candidates []string) []string {
	if len(candidates) == 0 {
		return nil
	}
	byName, starts := map[string][]string{}, map[string]bool{}
	for _, file := range candidates {
		name := path.Base(strings.TrimSuffix(layout.Stem(file), "/index"))
		start, _, _ := strings.Cut(name, ".")
		byName[name], starts[start] = append(byName[name], file), true
	}
	named := make([][]string, len(g.tree.Files))
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for i, file := range g.tree.Files {
		workers.Go(func() error {
			named[i] = g.namedIn(file, byName, starts)
			return nil
		})
	}
	_ = workers.Wait() // No worker fails.
	return slices.Concat(named...)
}

// namedIn returns the candidates that one file names. starts holds their names up to the first dot.
func (g *Graph) namedIn(file string, byName map[string][]string, starts map[string]bool) []string {
	if slices.Contains([]string{".md", ".rst", ".txt", ".map", ".lock", ".info", ".out", ".log"}, path.Ext(file)) || strings.Contains(file, "coverage") {
		return nil
	}
	text, _ := g.tree.Text(file)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil
	}
	found := map[string]bool{}
	for word := range pathsIn(text, starts) {
		if slices.ContainsFunc(g.modules[file].Imports, func(i source.Dependency) bool { return strings.TrimLeft(i.Specifier, "@~") == word }) {
			continue
		}
		for _, place := range placesIn(word) {
			for _, candidate := range byName[path.Base(place)] {
				if candidate != file && endsWith(candidate, place) {
					found[candidate] = true
				}
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

// pathsIn yields, once each, the words of text that have dots or slashes, and one of the wanted parts between them.
func pathsIn(text []byte, wanted map[string]bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[string]bool{}
		for at := 0; at < len(text); at++ {
			if text[at] != '.' && text[at] != '/' {
				continue
			}
			start := at
			for start > 0 && !endsPath(text[start-1]) {
				start--
			}
			for at < len(text) && !endsPath(text[at]) {
				at++
			}
			if !hasPart(text[start:at], wanted) || seen[string(text[start:at])] {
				continue
			}
			word := string(text[start:at])
			if seen[word] = true; !yield(word) {
				return
			}
		}
	}
}

func hasPart(word []byte, wanted map[string]bool) bool {
	start := 0
	for at, c := range word {
		if c == '.' || c == '/' {
			if at > start && wanted[string(word[start:at])] {
				return true
			}
			start = at + 1
		}
	}
	return wanted[string(word[start:])]
}

func endsPath(c byte) bool {
	switch c {
	case '"', '\'', '`', '(', ')', '[', ']', '{', '}', '<', '>', ',', ';', ':', '=', '?', '#', '*', '!', '@', '~', '$', '|', '&':
		return true
	}
	return c <= ' '
}

// placesIn returns the ends of paths, without extension, that a word may stand for.
func placesIn(word string) []string {
	word = strings.TrimLeft(word, "./")
	switch {
	case layout.LanguageOf(word) != "":
		return sourcesOf(strings.TrimSuffix(layout.Stem(word), "/index"))
	case strings.Contains(word, "/") || !strings.Contains(word, "."):
		return []string{word, strings.TrimSuffix(layout.Stem(word), "/index")}
	}
	// A dotted Python name, which may end in an attribute.
	module := strings.ReplaceAll(word, ".", "/")
	if strings.Count(module, "/") > 1 {
		return []string{module, path.Dir(module)}
	}
	return []string{module}
}

func endsWith(file, place string) bool {
	return strings.HasSuffix("/"+strings.TrimSuffix(layout.Stem(file), "/index"), "/"+place)
}
