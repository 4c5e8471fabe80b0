//go:build cgo

package source

// #include <stdlib.h>
// #include "flatten.h"
import "C"

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// parseTimeout stops error recovery, which can take quadratic time on text that is not code.
const parseTimeout = 20 * time.Second

// A parse takes up to a hundred times the size of its text, so those of large texts take turns.
const largeText = 256 << 10

var largeParse sync.Mutex

// keptTokens are the unnamed tokens that get a node.
const keptTokens = "async + - * / % ** // | & ^ << >> >>> && || ?? and or == != === !== < > <= >= in is instanceof " +
	"! ~ typeof void delete += -= *= /= %= |= &= ||= &&= ??="

// grammar is a tree-sitter language with its translation into kinds and roles.
type grammar struct {
	language unsafe.Pointer
	names    []string
	kinds    []Kind
	keep     []C.bool
	roles    []Role
}

var (
	useCAllocator     = sync.OnceFunc(func() { C.flat_init() })
	typeScriptGrammar = sync.OnceValue(func() *grammar { return newGrammar(typescript.LanguageTypescript()) })
	tsxGrammar        = sync.OnceValue(func() *grammar { return newGrammar(typescript.LanguageTSX()) })
	pythonGrammar     = sync.OnceValue(func() *grammar { return newGrammar(python.Language()) })
)

func newGrammar(pointer unsafe.Pointer) *grammar {
	useCAllocator()
	language, g := sitter.NewLanguage(pointer), &grammar{language: pointer}
	tokens := append(strings.Fields(keptTokens), "not in", "is not")
	for symbol := range uint16(language.NodeKindCount()) {
		name, kind := language.NodeKindForId(symbol), Token
		if language.NodeKindIsNamed(symbol) {
			kind = kindOfSyntax(name)
		}
		g.names, g.kinds = append(g.names, name), append(g.kinds, kind)
		g.keep = append(g.keep, C.bool(slices.Contains(tokens, name)))
	}
	for field := range uint16(language.FieldCount()) + 1 {
		g.roles = append(g.roles, roleOfField(language.FieldNameForId(field)))
	}
	return g
}

func parseWithGrammar(b *builder) error {
	load := tsxGrammar // It reads JavaScript too.
	switch b.file.Language {
	case TypeScript:
		load = typeScriptGrammar
	case Python:
		load = pythonGrammar
	}
	g, text := load(), b.file.Text
	if len(text) > largeText {
		largeParse.Lock()
		defer largeParse.Unlock()
	}
	var count C.uint32_t
	nodes := C.flat_parse(g.language, (*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.uint32_t(len(text)),
		&g.keep[0], C.uint64_t(parseTimeout.Microseconds()), &count)
	if nodes == nil {
		return ErrTimeout
	}
	defer C.free(unsafe.Pointer(nodes))
	g.build(b, unsafe.Slice(nodes, count))
	return nil
}

// level is one of the grammar's nodes whose children are being read.
type level struct {
	// entered is false if the node was left out; its children then take its role, if it has one.
	entered  bool
	role     Role
	children int
}

func (g *grammar) build(b *builder, flat []C.flat_node) {
	b.file.syntax, b.file.nodes = g.names, make([]Node, 0, len(flat))
	var levels []level
	leaveTo := func(depth int) {
		for ; len(levels) > depth; levels = levels[:len(levels)-1] {
			if levels[len(levels)-1].entered {
				b.leave()
			}
		}
	}
	for _, raw := range flat {
		leaveTo(int(raw.depth))
		n := Node{start: int32(raw.start), end: int32(raw.end), symbol: uint16(raw.symbol), kind: unparsed, role: g.roles[raw.field]}
		if int(raw.symbol) < len(g.kinds) {
			n.kind = g.kinds[raw.symbol]
		}
		switch n.kind {
		case comment:
			b.file.Comments = append(b.file.Comments, n.Span())
		case unparsed:
			b.file.Unparsed = append(b.file.Unparsed, n.Span())
			n.kind = Other
		}
		if len(levels) == 0 {
			n.kind = Module
		} else if n.kind != comment {
			place(&n, b.current(), &levels[len(levels)-1])
		}
		entered := n.kind < kindCount
		if entered {
			b.enter(n)
		}
		levels = append(levels, level{entered: entered, role: n.role})
	}
	leaveTo(0)
}

// place settles the kind and role of a node where the grammar's field names do not.
func place(n, parent *Node, above *level) {
	if !above.entered {
		if above.role != NoRole {
			n.role = above.role
		}
		return
	}
	if n.kind == transparent && strings.HasPrefix(parent.file.Slice(n.Span()), "\\") {
		return // A line's continuation is no operand.
	}
	position := above.children
	above.children++
	isPython := parent.file.Language == Python
	switch {
	case n.kind == Token && n.role != Operator && parent.kind != Func:
		n.kind = transparent
	case n.kind == Module:
		n.kind = Other // A TypeScript namespace.
	case n.kind == Ident && n.role == Name && (parent.kind == Member || parent.Syntax() == "keyword_argument"):
		n.kind = Property
	case n.kind == Block && parent.Is(Catch, Finally):
		n.role = Body
	case n.role == Value && parent.kind == Index:
		n.role = Receiver
	case n.role != NoRole:
	case parent.kind == Pair:
		n.role = nthRole(position, Name, Value)
	case parent.kind == Cast:
		n.role = nthRole(position, Value, Type)
	case parent.kind == Ternary && isPython:
		n.role = nthRole(position, Body, Cond, Else)
	case parent.kind == Binary:
		n.role = nthRole(position, Left, Right)
	}
}

func nthRole(position int, roles ...Role) Role { return roles[min(position, len(roles)-1)] }
