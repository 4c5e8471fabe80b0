package detectors

import "snapback/runtime/check/source"

// mostRepeats is how many small branches of one shape count, side by side. Any more are the rest of a list.
const mostRepeats = 2

// shapePrime mixes the parts of a shape.
const shapePrime = 1099511628211

// knot describes the branches within a piece of code.
type knot struct {
	// shape is the same for pieces that branch alike.
	shape    uint64
	branches int
	// weight adds up the square of each branch's depth, so that a list of guards weighs nothing however long it is.
	weight int
}

// isTangled reports whether a function's branches lie so deep within each other that its lists are no excuse.
func (p *pass) isTangled(fn *source.Node, weight int, isHuge bool) bool {
	least := p.threshold("maxComplexity")
	// A smaller function needs more, and so does one whose purpose is to go through fields one by one.
	if !isHuge || hasWord(nameOf(fn).Word(), "validate verify marshal unmarshal serialize deserialize encode decode options flags config settings") {
		least *= 2
	}
	return float64(weight) >= least
}

func (p *pass) knotIn(n *source.Node, depth int, leftOut map[*source.Node]bool) (k knot) {
	repeats := map[uint64]int{}
	for child := range n.Children() {
		if child.First() == nil || child.Is(source.Func) || leftOut[child] || p.passesError(child) {
			continue
		}
		var inner knot
		if nests(child) {
			inner = p.knotIn(child, depth+1, leftOut)
			inner = knot{inner.shape*shapePrime + uint64(child.Kind()), inner.branches + 1, inner.weight + depth*depth}
		} else if inner = p.knotIn(child, depth, leftOut); inner.branches == 0 {
			continue
		}
		if repeats[inner.shape]++; repeats[inner.shape] <= mostRepeats || inner.branches > mostRowPaths || child.Is(source.Case) {
			k = knot{(k.shape+1)*shapePrime ^ inner.shape, k.branches + inner.branches, k.weight + inner.weight}
		}
	}
	return k
}

// nests reports whether n puts what it holds one level deeper. The later links of a chain do not.
func nests(n *source.Node) bool {
	switch {
	case n.Is(source.If):
		return n.Role() != source.Else
	case n.Is(source.Ternary):
		return !n.Parent().Is(source.Ternary) || n.Next() != nil
	}
	return n.Is(source.Loop, source.Switch, source.Catch)
}

// passesError recognises Go's "if err != nil { return err }", which other languages do not write at all.
func (p *pass) passesError(n *source.Node) bool {
	if p.Language != source.Go || !n.Is(source.If) || n.Child(source.Else) != nil {
		return false
	}
	cond := n.Child(source.Cond)
	return cond.Op() == "!=" && cond.Child(source.Right).Is(source.Null) && endsIn(cond.Child(source.Left).Word(), "err error e") &&
		!n.Child(source.Body).Has(nests)
}
