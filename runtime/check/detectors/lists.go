package detectors

import "snapback/runtime/check/source"

// decisions describes the paths through a piece of code, less those of its lists.
type decisions struct {
	// shape is the same for pieces that decide alike.
	shape uint64
	paths int
}

// decisionsIn leaves out the rows of tables, Go's passing of errors, and lists of pieces that decide alike.
func (p *pass) decisionsIn(n *source.Node, leftOut map[*source.Node]bool) (d decisions) {
	const guardShape = 0
	isRow := n.Is(source.If) && leftOut[n.Child(source.Body)]
	if addsPath(n) && !isRow {
		d = decisions{uint64(n.Kind()) + 1, 1}
	}
	type list struct{ items, paths int }
	lists := map[uint64]list{}
	for child := range n.Children() {
		if child.First() == nil || child.Is(source.Func) || leftOut[child] || isRow && child.Role() == source.Cond || p.passesError(child) {
			continue
		}
		inner := p.decisionsIn(child, leftOut)
		if inner.paths == 0 {
			continue
		}
		d = decisions{(d.shape+1)*shapePrime ^ inner.shape, d.paths + inner.paths}
		if isGuard(child) {
			inner.shape = guardShape
		} else if inner.paths > mostRowPaths || child.Is(source.Loop) && inner.paths > 1 || child.Is(source.If) && child.Child(source.Else) != nil {
			continue // It is a step of the work, however often it is repeated.
		}
		lists[inner.shape] = list{lists[inner.shape].items + 1, lists[inner.shape].paths + inner.paths}
	}
	for _, l := range lists {
		if l.items >= leastRows {
			d.paths -= l.paths
		}
	}
	return d
}

// isGuard recognises an if that does nothing but leave the function.
func isGuard(n *source.Node) bool {
	if !n.Is(source.If) || n.Child(source.Else) != nil {
		return false
	}
	body := statements(n.Child(source.Body))
	return len(body) == 1 && body[0].Is(source.Return, source.Throw)
}
