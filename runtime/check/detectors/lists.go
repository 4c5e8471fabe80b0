package detectors

import "snapback/runtime/check/source"

// decisions describes the paths through a piece of code, less those of its lists.
type decisions struct {
	// shape is the same for pieces that decide alike.
	shape uint64
	paths int
	// isStep is set for a loop or an if with an else, which a list of checks or of optional fields does without.
	isStep bool
}

// decisionsIn leaves out the rows of tables, Go's passing of errors, and lists of small pieces that decide alike.
func (p *pass) decisionsIn(n *source.Node, leftOut map[*source.Node]bool) (d decisions) {
	isRow := n.Is(source.If) && leftOut[n.Child(source.Body)]
	if addsPath(n) && !isRow {
		d = decisions{uint64(n.Kind()) + 1, 1, n.Is(source.Loop) || n.Is(source.If) && n.Child(source.Else) != nil}
	}
	repeats := map[uint64]int{}
	for child := range n.Children() {
		if child.First() == nil || child.Is(source.Func) || leftOut[child] || isRow && child.Role() == source.Cond || p.passesError(child) {
			continue
		}
		inner := p.decisionsIn(child, leftOut)
		if inner.paths == 0 {
			continue
		}
		if inner.paths <= mostRowPaths && !inner.isStep {
			repeats[inner.shape]++
		}
		switch alike := repeats[inner.shape]; {
		case alike < leastRows:
			d.shape, d.paths = (d.shape+1)*shapePrime^inner.shape, d.paths+inner.paths
		case alike == leastRows: // They prove to be a list.
			d.paths -= (leastRows - 1) * inner.paths
		}
	}
	return d
}
