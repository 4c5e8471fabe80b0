package detectors

import (
	"fmt"
	"strings"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/source"
)

// OversizedID names the detector whose messages hold a function's name and measures.
const OversizedID = "god-function"

func sizeDetectors() []Detector {
	return []Detector{{
		ID: OversizedID, Name: "Oversized function", Severity: finding.Warning, Category: Quality, Languages: allLanguages(),
		Description: "A function is too long, has too many branches or takes too many parameters. Comments, docstrings and blank lines " +
			"do not count. It is a warning at one and a half times the complexity, at twice the length with too much complexity, " +
			"or past a limit that you set. It is info if it is mostly a flat table or a list of like checks, or if a comment gives a reason for its size.",
		Suggestion: "Split it into functions that each do one thing.",
		Thresholds: map[string]float64{"maxLines": 50, "maxComplexity": 15, "maxParams": 5},
		run:        godFunctions,
	}, {
		ID: "god-component", Name: "Oversized component", Severity: finding.Warning, Category: Quality,
		Languages:   []source.Language{source.JavaScript, source.TSX},
		Description: "A React component passes two or more limits. It is info unless one of them is on useState or useEffect.",
		Suggestion:  "Move related state into custom hooks or smaller components.",
		Thresholds:  map[string]float64{"maxUseState": 5, "maxUseEffect": 3, "maxHooks": 10, "maxLines": 300, "maxImports": 15},
		run:         godComponents,
	}, {
		ID: "excessive-comment-ratio", Name: "More comment than code", Severity: finding.Info, Category: Quality, Languages: allLanguages(),
		Description: "Comments within the code outweigh it, in a file of ten lines or more. Documentation comments and the header do not count.",
		Suggestion:  "Remove comments that repeat the code, and code that is commented out.",
		Thresholds:  map[string]float64{"threshold": 0.5},
		run:         commentRatio,
	}}
}

// linesOfCode counts the lines of a span that hold more than comments, docstrings and space.
func (p *pass) linesOfCode(span source.Span) int {
	if p.codeLines == nil {
		code := []byte(p.Text)
		blank := func(s source.Span) {
			for i := s.Start; i < s.End; i++ {
				if code[i] != '\n' {
					code[i] = ' '
				}
			}
		}
		for _, comment := range p.Comments {
			blank(comment)
		}
		for _, n := range p.All(source.String) {
			if n.IsStatement() {
				blank(n.Span())
			}
		}
		total := int32(0)
		p.codeLines = []int32{0}
		for line := range strings.SplitSeq(string(code), "\n") {
			if strings.TrimSpace(line) != "" {
				total++
			}
			p.codeLines = append(p.codeLines, total)
		}
	}
	return int(p.codeLines[p.Line(span.End)] - p.codeLines[p.Line(span.Start)-1])
}

// positionalParams counts the parameters that a caller must pass in order.
func (p *pass) positionalParams(fn *source.Node) int {
	count := 0
	for _, param := range fn.List(source.Param) {
		switch syntax := param.Syntax(); {
		case oneOf(syntax, "keyword_separator list_splat_pattern"):
			return count
		case p.Language == source.Go:
			count += max(len(param.List(source.Name)), 1)
		case !oneOf(param.Text(), "self cls /") && !mentions(syntax, "default splat"):
			count++
		}
	}
	return count
}

// excess collects the limits that something passes.
type excess struct {
	*pass
	passed []string
	// chosen is set if the project set one of them itself.
	chosen bool
}

func (e *excess) check(limit string, value int, what string) bool {
	if float64(value) <= e.threshold(limit) {
		return false
	}
	e.passed = append(e.passed, fmt.Sprintf("%d %s (limit %g)", value, what, e.threshold(limit)))
	e.chosen = e.chosen || e.isConfigured(limit)
	return true
}

// isLarge reports whether a function has so many times the paths that it may, or too many and twice the lines.
func (p *pass) isLarge(complexity, lines int, times float64) bool {
	tangle := float64(complexity) / p.threshold("maxComplexity")
	return tangle > times || tangle > 1 && float64(lines) > 2*p.threshold("maxLines")
}

// A function is huge at twice the limit, and large from here.
const largeTimes, hugeTimes = 1.5, 2

// isMoreThanLists reports whether a function is large without the rows of its tables, and its branches vary or nest deeply.
func (p *pass) isMoreThanLists(fn *source.Node) bool {
	rows := p.flatRows(fn)
	complexity, lines := p.measure(fn, rows)
	varied, weight := 1+p.decisionsIn(fn, rows).paths, p.knotIn(fn, 0, rows).weight
	if isMostlyLists := varied*3 < complexity*2; !isMostlyLists && weight > 0 && p.isLarge(varied, lines, largeTimes) {
		return true
	}
	return p.isLarge(complexity, lines, largeTimes) && p.isTangled(fn, weight, p.isLarge(complexity, lines, hugeTimes))
}

func godFunctions(p *pass) {
	for _, fn := range p.All(source.Func) {
		name := nameOf(fn)
		if name == nil || p.isDamaged(fn) {
			continue
		}
		complexity, lines := p.measure(fn, nil)
		e := excess{pass: p}
		if complexity > 2 || p.isConfigured("maxLines") {
			e.check("maxLines", lines, "lines of code")
		}
		e.check("maxComplexity", complexity, "paths")
		e.check("maxParams", p.positionalParams(fn), "parameters")
		if len(e.passed) > 0 {
			isGrave := p.isLarge(complexity, lines, largeTimes) && p.isMoreThanLists(fn) && !p.isWaivedFunction(fn) && !p.isSizeExplained(fn)
			p.reportOrNote(isGrave || e.chosen, name, "%s has %s", brief(name), strings.Join(e.passed, " and "))
		}
	}
}

func godComponents(p *pass) {
	hooks := map[*source.Node]map[string]int{}
	for _, c := range p.calls() {
		if rest, ok := strings.CutPrefix(c.word, "use"); ok && startsUpper(rest) {
			fn := c.Enclosing(source.Func)
			if hooks[fn] == nil {
				hooks[fn] = map[string]int{}
			}
			hooks[fn][rest]++
			hooks[fn][""]++
		}
	}
	for fn, count := range hooks {
		name := nameOf(fn)
		if name == nil {
			name = fn.Parent().Target() // const Card = memo(() => …)
		}
		if !startsUpper(name.Word()) {
			continue
		}
		e := excess{pass: p}
		hasState := e.check("maxUseState", count["State"], "useState calls")
		hasEffects := e.check("maxUseEffect", count["Effect"], "useEffect calls")
		e.check("maxHooks", count[""], "hooks")
		e.check("maxLines", p.linesOfCode(fn.Span()), "lines of code")
		e.check("maxImports", len(p.imports()), "imports")
		if len(e.passed) >= 2 {
			p.reportOrNote((hasState || hasEffects) && !isSample(p.Path) || e.chosen, name, "%s has %s", brief(name), strings.Join(e.passed, " and "))
		}
	}
}

func commentRatio(p *pass) {
	const leastLines = 10
	first := p.Root().First()
	if first == nil {
		return
	}
	comments := 0
	for _, comment := range p.Comments {
		start := p.Lines(comment).Start
		isDoc := strings.HasPrefix(p.Slice(comment), "/**") || p.Language == source.Go && comment.Start == start
		isHeader := comment.Start < first.Span().Start && mentions(p.Text[:min(first.Span().Start, 2000)], "copyright licen")
		if !isDoc && !isHeader && strings.TrimSpace(p.Text[start:comment.Start]) == "" {
			comments += strings.Count(p.Slice(comment), "\n") + 1
		}
	}
	if comments == 0 {
		return
	}
	total := comments + p.linesOfCode(source.Span{End: len(p.Text)})
	if total >= leastLines && float64(comments) > p.threshold("threshold")*float64(total) {
		p.add(p.severityIf(p.isConfigured("threshold")), source.Span{}, fmt.Sprintf("%d of %d lines are comments", comments, total))
	}
}
