package detectors

import (
	"cmp"
	"slices"
	"strings"

	"snapback/runtime/check/source"
)

// call is a Call with its names worked out once for all detectors.
type call struct {
	*source.Node
	// word is the last name of the callee as written, and name is its qualified name, if it has one.
	word, name string
}

func (p *pass) calls() []call {
	if p.allCalls == nil {
		p.allCalls = make([]call, len(p.All(source.Call)))
		for i, n := range p.All(source.Call) {
			p.allCalls[i] = call{n, n.Word(), n.Called()}
		}
	}
	return p.allCalls
}

func (c call) receiver() *source.Node { return c.Child(source.Callee).Child(source.Receiver) }
func (c call) arg(i int) *source.Node { return c.Nth(source.Arg, i) }

// option returns the value of a keyword argument, or of a key of an object that is passed.
// Known is false if the call also takes options that cannot be seen.
func (c call) option(names string) (value *source.Node, known bool) {
	known = true
	for _, arg := range c.List(source.Arg) {
		switch arg = arg.Resolve(); arg.Kind() {
		case source.Pair:
			if oneOf(arg.Word(), names) {
				return arg.Child(source.Value), true
			}
		case source.Object:
			if isData(arg) {
				return nil, false
			}
			if value = entry(arg, names); value != nil {
				return value, true
			}
			for child := range arg.Children() {
				known = known && !child.Is(source.Spread)
			}
		case source.String, source.Number, source.Array, source.Func:
		default:
			known = false
		}
	}
	return nil, known
}

// lacks reports whether a call certainly has none of the options.
func (c call) lacks(names string) bool {
	value, known := c.option(names)
	return value == nil && known
}

// isData reports whether an Object has too many entries to be the options of a call.
func isData(object *source.Node) bool {
	const mostOptions = 100
	return object.Nth(source.NoRole, mostOptions) != nil
}

// entry returns the value of a key in an Object.
func entry(object *source.Node, names string) *source.Node {
	if isData(object) {
		return nil
	}
	for child := range object.Children() {
		if child.Is(source.Pair, source.Ident) && oneOf(child.Word(), names) {
			return cmp.Or(child.Child(source.Value), child)
		}
	}
	return nil
}

// chain returns the names along a.b().c, from the last to the first, and the node that it starts with.
func chain(n *source.Node) (names []string, root *source.Node) {
	for ; n.Is(source.Member, source.Call, source.Index, source.Await, source.Cast); n = n.First() {
		if n.Is(source.Member) {
			names = append(names, n.Word())
		}
	}
	if n.Is(source.Ident) {
		names = append(names, n.Text())
	}
	return names, n
}

func anyOf(names []string, list string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return oneOf(name, list) })
}

// statements returns the statements of a block, or the one that stands in its place.
func statements(body *source.Node) []*source.Node {
	if body != nil && !body.Is(source.Block) {
		return []*source.Node{body}
	}
	return slices.Collect(body.Children())
}

// statementOf returns the statement that n is, or is part of.
func statementOf(n *source.Node) *source.Node {
	for n != nil && !n.IsStatement() {
		n = n.Parent()
	}
	return n
}

// nameOf returns the node that names a function, which may be the variable that holds it.
func nameOf(fn *source.Node) *source.Node { return cmp.Or(fn.Child(source.Name), fn.Target()) }

// isConditional reports whether n runs only under some condition within its function.
func isConditional(n *source.Node) bool {
	up := n.Enclosing(source.If, source.Ternary, source.Case, source.Catch, source.Func)
	return up != nil && !up.Is(source.Func) && !up.IsMainGuard()
}

// opening returns as much of a node's text as can be searched again for each finding within it.
func opening(n *source.Node) string { return n.Text()[:min(len(n.Text()), 4096)] }

// keyword returns the first word of a statement, which is the place to point at.
func keyword(n *source.Node) source.Span {
	span := n.Span()
	if end := strings.IndexAny(n.Text(), " \t\r\n({:;"); end > 0 {
		span.End = span.Start + end
	}
	return span
}

// isDamaged reports whether the parser could not read some of n, so that its shape is a guess.
func (p *pass) isDamaged(n *source.Node) bool {
	at := n.Span()
	return slices.ContainsFunc(p.Unparsed, func(s source.Span) bool { return s.Start <= at.End && at.Start <= s.End })
}

// isCrammed reports whether a place is amid minified code, as where a library was pasted into a script.
func (p *pass) isCrammed(at source.Span) bool {
	const leastBytes, leastEnds, bytesPerSpace = 200, 6, 12
	near := p.Text[max(at.Start-leastBytes, 0):at.Start]
	near = near[strings.LastIndexByte(near, '\n')+1:]
	after, _, _ := strings.Cut(p.Text[at.Start:min(at.Start+leastBytes, len(p.Text))], "\n")
	near = strings.TrimSpace(near + after)
	return p.Language.IsJS() && len(near) >= leastBytes && strings.Count(near, " ")*bytesPerSpace < len(near) &&
		strings.Count(near, ";")+strings.Count(near, "{") >= leastEnds
}

// importOf returns the first import, not of types alone, of one of the modules.
func (p *pass) importOf(modules string) *source.Imported {
	for i, imported := range p.imports() {
		if !imported.TypeOnly && within(strings.TrimPrefix(imported.Specifier, "node:"), modules) {
			return &p.allImports[i]
		}
	}
	return nil
}

func (p *pass) imports() []source.Imported {
	if p.allImports == nil {
		p.allImports = append([]source.Imported{}, p.Imports()...)
	}
	return p.allImports
}

// shortFunction is the most lines of a function that does just one thing.
const shortFunction = 20

// isShort reports whether n spans at most so many lines.
func (p *pass) isShort(n *source.Node, lines int) bool { return p.Line(n.Span().End)-n.Line() < lines }
