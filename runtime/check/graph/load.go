package graph

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/scan"
	"snapback/runtime/check/source"
	"snapback/runtime/risk"
	"snapback/runtime/workspace"
)

// Project is the graph of a workspace as it is on disk.
type Project struct {
	*Graph
	// Gaps are the source files and manifests that could not be read, so that imports may be missing.
	Gaps []finding.Gap

	root *os.Root
}

// Load parses the workspace's source files, or takes them from the scan cache, and resolves their
// imports. The existing files and folders in also are included even if they are ignored.
func Load(ctx context.Context, ws workspace.Workspace, also ...string) (*Project, error) {
	return open(ctx, ws, also, func(ctx context.Context, scanner *scan.Scanner, _ *layout.Tree, also []string) ([]scan.File, error) {
		report, err := scanner.Paths(ctx, append([]string{"."}, also...), scan.Options{FactsOnly: true})
		if err != nil {
			return nil, err
		}
		return report.Files, nil
	})
}

// LoadImports is [Load] for callers that need no other fact than the imports. It uses no
// cache, and is several times faster than filling one, as it parses only the top of most files.
func LoadImports(ctx context.Context, ws workspace.Workspace, also ...string) (*Project, error) {
	return open(ctx, ws, also, scanHeads)
}

type reader func(ctx context.Context, scanner *scan.Scanner, tree *layout.Tree, also []string) ([]scan.File, error)

func open(ctx context.Context, ws workspace.Workspace, also []string, read reader) (*Project, error) {
	root, err := os.OpenRoot(ws.Root)
	if err != nil {
		return nil, err
	}
	p := &Project{root: root}
	if err := p.load(ctx, ws, also, read); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close releases the workspace. Only [Graph.Entries] and [Graph.Orphans] need it to be open.
func (p *Project) Close() { _ = p.root.Close() }

func (p *Project) load(ctx context.Context, ws workspace.Workspace, also []string, read reader) error {
	tree, err := layout.Open(ctx, ws, p.root, also...)
	if err != nil {
		return err
	}
	scanner, err := scan.Open(ws)
	if err != nil {
		return err
	}
	defer scanner.Close()
	files, err := read(ctx, scanner, tree, also)
	if err != nil {
		return err
	}
	modules := make(map[string]source.Facts, len(files))
	for _, file := range files {
		if file.HasFacts && tree.Has(file.Path) {
			modules[file.Path] = file.Facts
			if file.IsCut {
				p.Gaps = append(p.Gaps, finding.Gap{File: file.Path, Message: "partly checked: it is larger than 1 MB, so only the imports at its start were read"})
			}
		} else if !file.HasFacts && (source.MayImport(file.Path) || !tree.Has(file.Path)) {
			p.Gaps = append(p.Gaps, finding.Gap{File: file.Path, Message: file.Note})
		}
	}
	p.Graph = Build(tree, modules)
	unreadable := tree.Unreadable()
	for _, file := range slices.Sorted(maps.Keys(unreadable)) {
		p.Gaps = append(p.Gaps, finding.Gap{File: file, Message: "not used to resolve imports: " + unreadable[file].Error()})
	}
	return nil
}

// Evidence returns what the graph says about the risk of changing each file.
func (g *Graph) Evidence(files ...string) []risk.File {
	tested := g.testsReaching()
	evidence := make([]risk.File, len(files))
	for i, file := range files {
		facts, traced := g.modules[file]
		importers := len(g.Importers(file))
		evidence[i] = risk.File{
			Path: file, Traced: traced || importers > 0, Importers: importers,
			Testable: traced && !facts.IsTest && !source.IsTestCode(file) && !layout.IsDeclaration(file),
		}
		// A search for each of very many files would take quadratic time, and the score needs only to know of one test.
		if traced && tested[g.ids[file]] {
			if evidence[i].Tests = 1; i < maxCounted {
				evidence[i].Tests = len(g.AffectedTests(file))
			}
		}
	}
	return evidence
}

// maxCounted is the number of files whose tests [Graph.Evidence] counts in full.
const maxCounted = 100

// testsReaching marks the nodes that some test depends on.
func (g *Graph) testsReaching() []bool {
	reached := make([]bool, len(g.names))
	var queue []int
	for id, name := range g.names {
		if g.isTest(name) {
			reached[id], queue = true, append(queue, id)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, e := range g.out[queue[0]] {
			if !reached[e.to] {
				reached[e.to], queue = true, append(queue, e.to)
			}
		}
	}
	return reached
}

func (g *Graph) isTest(file string) bool {
	return g.modules[file].IsTest && !slices.Contains([]string{"conftest.py", pythonInit}, path.Base(file))
}
