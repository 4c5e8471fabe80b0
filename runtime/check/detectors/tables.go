package detectors

import (
	"slices"
	"strings"

	"snapback/runtime/check/source"
)

// A table has at least leastRows rows, and a row is flat if it is no larger than this.
const (
	leastRows    = 5
	mostRowPaths = 3
	mostRowLines = 20
)

// leastFields is how many fields set from a call or an index make a block a decoder's table.
const leastFields = 20

// addsPath reports whether n is a branch. A switch counts once, as it reads like a table, and a default value not at all.
func addsPath(n *source.Node) bool {
	if n.Is(source.Binary) {
		return oneOf(n.Op(), "&& and") || oneOf(n.Op(), "|| or") && !isDefault(n.Child(source.Right))
	}
	return n.Is(source.If) && !continuesChain(n) || n.Is(source.Loop, source.Switch, source.Catch, source.Ternary, source.Clause)
}

func isDefault(n *source.Node) bool {
	return isConstant(n) || n.Is(source.Array, source.Object) && n.First() == nil
}

// continuesChain reports whether an else-if tests the same value as the link before it, and so stands for a case of a switch.
func continuesChain(n *source.Node) bool {
	x, y := n.Child(source.Cond), n.Parent().Child(source.Cond)
	return n.Is(source.If) && n.Role() == source.Else &&
		oneOf(x.Op(), "== ===") && x.Op() == y.Op() && x.Child(source.Left).Text() == y.Child(source.Left).Text()
}

// rowsOf returns the parts of n that are read one at a time: cases, entries, or copies of optional fields.
func rowsOf(n *source.Node) (rows []*source.Node) {
	switch {
	case n.Is(source.If) && !continuesChain(n):
		// A chain that tests different things is a table only at twice the length.
		if n.Role() != source.Else {
			rows = bodiesOf(n, func(next *source.Node) bool { return next.Is(source.If) })
		}
		if len(rows) < 2*leastRows {
			rows = bodiesOf(n, continuesChain)
		}
	case n.Is(source.Block, source.Switch, source.Object, source.Array):
		var fields []*source.Node
		for child := range n.Children() {
			if n.Is(source.Object, source.Array) || child.Is(source.Case) || copiesField(child) || fillsField(child) {
				rows = append(rows, child)
			} else if setsField(child) && child.Child(source.Right).Is(source.Call, source.Index) {
				fields = append(fields, child)
			}
		}
		if len(fields) >= leastFields {
			rows = append(rows, fields...)
		}
	}
	return rows
}

// bodiesOf returns the bodies of an if and of its links. Python's are children of the first, and other languages nest them.
func bodiesOf(n *source.Node, isLink func(*source.Node) bool) (bodies []*source.Node) {
	for links := []*source.Node{n}; len(links) > 0; links = links[1:] {
		bodies = append(bodies, links[0].Child(source.Body))
		for _, next := range links[0].List(source.Else) {
			if isLink(next) {
				links = append(links, next)
			}
		}
	}
	return bodies
}

// copiesField recognises "if a.x is set, then b.x = a.x".
func copiesField(n *source.Node) bool {
	if !n.Is(source.If) || n.Child(source.Else) != nil {
		return false
	}
	body, tested := statements(n.Child(source.Body)), n.Child(source.Cond)
	for tested.Is(source.Binary) {
		tested = tested.First()
	}
	return len(body) == 1 && body[0].Is(source.Assign) && body[0].Child(source.Left).Is(source.Member, source.Index) &&
		tested.Is(source.Member, source.Index, source.Ident) && strings.Contains(opening(body[0].Child(source.Right)), tested.Text())
}

func setsField(n *source.Node) bool {
	return n.Is(source.Assign) && n.Child(source.Left).Is(source.Member)
}

// fillsField recognises an if and an else that set the same field, as to a value or its default.
func fillsField(n *source.Node) bool {
	if !n.Is(source.If) || n.Child(source.Else) == nil {
		return false
	}
	given, otherwise := statements(n.Child(source.Body)), statements(n.Child(source.Else))
	return len(given) > 0 && len(otherwise) > 0 && setsField(given[0]) && slices.ContainsFunc(otherwise, func(other *source.Node) bool {
		return setsField(other) && other.Child(source.Left).Text() == given[0].Child(source.Left).Text()
	})
}

// measure returns a function's complexity and length, without the functions within it or the rows that are left out.
func (p *pass) measure(fn *source.Node, leftOut map[*source.Node]bool) (complexity, lines int) {
	complexity, lines = 1, p.linesOfCode(fn.Span())
	var skipped *source.Node
	for n := range fn.Own() {
		switch {
		case skipped.Contains(n):
		case leftOut[n]:
			skipped = n
			if last := p.Line(n.Span().End); last != n.Next().Line() && last != n.Parent().Line() { // Else it shares its line.
				lines -= p.linesOfCode(n.Span())
			}
		case n.Is(source.Func) && n != fn:
			lines -= max(p.linesOfCode(n.Span())-1, 0)
		case addsPath(n):
			complexity++
		}
	}
	return complexity, lines
}

// flatRows returns the short, simple rows of a function's tables, which make it longer but no harder to follow.
func (p *pass) flatRows(fn *source.Node) map[*source.Node]bool {
	flat := map[*source.Node]bool{}
	for n := range fn.Own() {
		if rows := rowsOf(n); len(rows) >= leastRows {
			for _, row := range rows {
				flat[row] = row != nil && p.linesOfCode(row.Span()) <= mostRowLines && isSimple(row)
			}
		}
	}
	return flat
}

func isSimple(row *source.Node) bool {
	paths := 0
	return !row.Has(func(n *source.Node) bool {
		if addsPath(n) {
			paths++
		}
		return paths > mostRowPaths
	})
}
