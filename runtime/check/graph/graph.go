// Package graph is a project's import graph for JavaScript, TypeScript, Python
// and Go. It resolves imports as each language's tools do, from the list of
// files and the manifests alone, and answers what depends on what. Every answer
// is in a fixed order.
package graph

import (
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// Link is an import and the file that makes it. To is the imported file, or for Go its folder and a slash.
type Link struct {
	From, To string
	*source.Dependency
}

// edge leads to a node. It has no import where the language makes the dependency by itself: between
// a Go package and its files, to the __init__.py above a module, from a test to its conftest.py,
// and to a file that is gone.
type edge struct {
	to int
	by *source.Dependency
}

// Graph has files and Go packages as its nodes. It is not for concurrent use.
type Graph struct {
	tree    *layout.Tree
	modules map[string]source.Facts
	names   []string
	ids     map[string]int
	out, in [][]edge
	broken  []Link
}

// Build resolves the imports of the modules, which are files of tree.
func Build(tree *layout.Tree, modules map[string]source.Facts) *Graph {
	g := &Graph{tree: tree, modules: modules, ids: make(map[string]int, len(modules))}
	scripts, python, golang := newScriptResolver(g), newPythonResolver(g), newGoResolver(g)
	for _, file := range tree.Files {
		if _, ok := modules[file]; !ok {
			continue
		}
		g.node(file)
		switch layout.LanguageOf(file) {
		case layout.Python:
			python.link(file)
		case layout.Go:
			golang.link(file)
		default:
			scripts.link(file)
		}
	}
	return g
}

func (g *Graph) node(name string) int {
	id, ok := g.ids[name]
	if !ok {
		id = len(g.names)
		g.ids[name], g.names, g.out, g.in = id, append(g.names, name), append(g.out, nil), append(g.in, nil)
	}
	return id
}

func (g *Graph) connect(from, to string, by *source.Dependency) {
	a, b := g.node(from), g.node(to)
	g.out[a], g.in[b] = append(g.out[a], edge{b, by}), append(g.in[b], edge{a, by})
}

func (g *Graph) isPackage(id int) bool { return strings.HasSuffix(g.names[id], "/") }

func packageNode(dir string) string { return dir + "/" }

// Tree returns the files that the graph was built from.
func (g *Graph) Tree() *layout.Tree { return g.tree }

// Facts returns what is known of a source file, and whether its imports are.
func (g *Graph) Facts(file string) (source.Facts, bool) {
	facts, ok := g.modules[file]
	return facts, ok
}

// Broken returns the relative imports that lead to no file.
func (g *Graph) Broken() []Link { return g.broken }

// Imports returns the imports of file that lead to another part of the project.
func (g *Graph) Imports(file string) []Link {
	var links []Link
	for _, id := range g.idsOf(file) {
		for _, e := range g.out[id] {
			if e.by != nil {
				links = append(links, Link{file, g.names[e.to], e.by})
			}
		}
	}
	return links
}

// idsOf returns the nodes of the files. A Go file that is gone is stood in for by its package.
func (g *Graph) idsOf(files ...string) []int {
	var ids []int
	for _, file := range files {
		id, ok := g.ids[file]
		if !ok && layout.LanguageOf(file) == layout.Go {
			id, ok = g.ids[packageNode(path.Dir(file))]
		}
		if ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// Importers returns the files that import file, or its Go package. Their number is its fan-in.
func (g *Graph) Importers(file string) []string {
	var files []string
	for _, id := range g.idsOf(file) {
		edges := g.in[id]
		if at := slices.IndexFunc(edges, func(e edge) bool { return g.isPackage(e.to) }); at >= 0 {
			edges = g.in[edges[at].to]
		}
		gone := !g.isPackage(id) && !g.tree.Has(file)
		for _, e := range edges {
			if (e.by != nil || gone) && e.to != id {
				files = append(files, g.names[e.to])
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Dependents returns the other files that depend on any of the given ones, however indirectly, the nearest first.
func (g *Graph) Dependents(files ...string) []string {
	starts := g.idsOf(files...)
	var found []string
	for _, id := range g.climb(starts).order {
		if !g.isPackage(id) {
			found = append(found, g.names[id])
		}
	}
	return found
}

// AffectedTests returns the tests among the files and their dependents, sorted.
func (g *Graph) AffectedTests(files ...string) []string {
	tests := slices.DeleteFunc(slices.Concat(files, g.Dependents(files...)), func(file string) bool { return !g.isTest(file) })
	slices.Sort(tests)
	return slices.Compact(tests)
}

// ascent is a breadth-first search against the direction of imports.
type ascent struct {
	// order holds the nodes that were reached, without the starts.
	order []int
	// next is the step from a node towards the starts, or -1 at one.
	next map[int]int
}

func (g *Graph) climb(starts []int) ascent {
	a := ascent{next: map[int]int{}}
	for _, id := range starts {
		a.next[id] = -1
	}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		for _, e := range g.in[queue[0]] {
			if _, seen := a.next[e.to]; !seen {
				a.next[e.to], a.order, queue = queue[0], append(a.order, e.to), append(queue, e.to)
			}
		}
	}
	return a
}

// Chains returns the shortest chain of imports to file from each entry point that reaches it. If none
// does, the chains start at the files that nothing but tests imports, and fromEntry is false.
func (g *Graph) Chains(file string, entries map[string]bool) (chains [][]string, fromEntry bool) {
	starts := g.idsOf(file)
	a := g.climb(starts)
	from := func(isTop func(id int) bool) {
		for _, id := range slices.Concat(starts, a.order) {
			if g.isPackage(id) || g.modules[g.names[id]].IsTest && g.names[id] != file || !isTop(id) {
				continue
			}
			var chain []string
			for at := id; at >= 0; at = a.next[at] {
				if !g.isPackage(at) {
					chain = append(chain, g.names[at])
				}
			}
			chains = append(chains, chain)
		}
	}
	if from(func(id int) bool { return entries[g.names[id]] }); chains != nil {
		return chains, true
	}
	from(func(id int) bool {
		return g.names[id] != file && !slices.ContainsFunc(g.Importers(g.names[id]), func(by string) bool { return !g.modules[by].IsTest })
	})
	return chains, false
}
