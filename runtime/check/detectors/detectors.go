// Package detectors finds, in one parsed file, the faults that assistants tend to write.
//
// A false alarm makes an assistant damage good code, so a detector reports a
// warning or an error only on evidence in the file, with names resolved through
// scopes and imports. What is merely possible, or a matter of taste, is info.
package detectors

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// Category groups detectors.
type Category string

// The categories.
const (
	Security    Category = "security"
	Correctness Category = "correctness"
	Quality     Category = "quality"
	Testing     Category = "testing"
)

// Detector describes one kind of finding.
type Detector struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Severity is the usual one; weaker evidence gives info.
	Severity   finding.Severity  `json:"severity"`
	Category   Category          `json:"category"`
	Languages  []source.Language `json:"languages"`
	Suggestion string            `json:"suggestion"`
	// Thresholds holds the numbers that a Rule can change, with their defaults.
	Thresholds map[string]float64 `json:"thresholds,omitempty"`

	// alsoInTests makes a detector outside Testing look at test code too.
	alsoInTests bool
	// run is nil for the detector that reads manifests.
	run func(*pass)
}

func scripts() []source.Language {
	return []source.Language{source.JavaScript, source.TypeScript, source.TSX}
}
func scriptsAndPython() []source.Language { return append(scripts(), source.Python) }
func allLanguages() []source.Language     { return append(scriptsAndPython(), source.Go) }

// All returns every detector. The caller must not change the result.
func All() []Detector { return all() }

var all = sync.OnceValue(func() []Detector {
	return slices.Concat(
		injectionDetectors(), settingDetectors(), browserDetectors(), importDetectors(), databaseDetectors(),
		sizeDetectors(), flowDetectors(), leftoverDetectors(), typeDetectors(), llmDetectors(), testDetectors(),
	)
})

// Find returns the detector with an id. The error lists all ids.
func Find(id string) (Detector, error) {
	var ids []string
	for _, d := range All() {
		if d.ID == id {
			return d, nil
		}
		ids = append(ids, d.ID)
	}
	return Detector{}, fmt.Errorf("unknown detector %q. Available detectors: %s", id, strings.Join(ids, ", "))
}

// Rule is a project's settings for one detector.
type Rule struct {
	Off bool
	// Severity, if set, is given to all its findings.
	Severity   finding.Severity
	Thresholds map[string]float64
	// Methods are the console methods that debug-console-in-prod reports.
	Methods []string
}

// Hit is a finding with what is needed to recognise it again.
type Hit struct {
	finding.Finding
	// Key stays the same when the code is moved or reformatted, and reveals nothing of it.
	Key string
	// Module is the import or dependency that [Project.Confirm] looks up.
	Module string
	// IsEdited says that the code may have just been written, so that its place does not show it to be meant.
	IsEdited bool
	// SuitsLibrary is set for what a library mostly does by design and an application by mistake.
	SuitsLibrary bool
	// IsNamed says that the file was asked for by name, which brings out what suits a library too.
	IsNamed bool
	// HasSetSeverity means that a [Rule] chose the severity, which [Project.Confirm] then leaves alone.
	HasSetSeverity bool
}

// Run applies every detector to a file. Rules are by detector id.
func Run(file *source.File, rules map[string]Rule) []Hit {
	p := &pass{File: file, waiverSwitches: map[string][]int{}}
	p.inTests = source.IsTestCode(file.Path) || p.Language.IsJS() && p.importOf("test poku tstyche tsd tape ava uvu") != nil && slices.ContainsFunc(p.calls(), func(c call) bool {
		return c.Enclosing(source.Func) == nil && (oneOf(c.word, "describe it test") || strings.HasPrefix(c.word, "expect"))
	})
	for _, d := range All() {
		applies := d.alsoInTests || p.inTests == (d.Category == Testing)
		if layout.IsFixture(file.Path) && (d.Category == Testing || d.alsoInTests) {
			continue // It is input, and may be wrong on purpose.
		}
		if applies && d.run != nil && slices.Contains(d.Languages, file.Language) && !rules[d.ID].Off {
			p.detector, p.rule = d, rules[d.ID]
			d.run(p)
		}
	}
	slices.SortStableFunc(p.hits, func(a, b Hit) int { return finding.ByPlace(a.Finding, b.Finding) })
	return slices.CompactFunc(p.hits, func(a, b Hit) bool { return a.Finding == b.Finding })
}

// pass is one detector's turn on one file.
type pass struct {
	*source.File
	inTests  bool
	detector Detector
	rule     Rule
	hits     []Hit

	// These are worked out on first use, and kept for the other detectors.
	allCalls      []call
	allImports    []source.Imported
	allQueries    []query
	allAssertions []*source.Node
	uses          map[string][]*source.Node
	codeLines     []int32
	// copiedFrom is the offset at which a comment says that copied code starts.
	copiedFrom int
	// waiverSwitches holds, by detector id, the offsets at which waived stretches start and end, in turn.
	waiverSwitches map[string][]int
}

// report records a finding at the detector's usual severity.
func (p *pass) report(at *source.Node, format string, args ...any) {
	p.add(p.detector.Severity, at.Span(), fmt.Sprintf(format, args...))
}

// note records a finding whose evidence is too weak to interrupt anyone.
func (p *pass) note(at *source.Node, format string, args ...any) {
	p.add(finding.Info, at.Span(), fmt.Sprintf(format, args...))
}

// reportOrNote reports if the evidence is strong, and otherwise notes.
func (p *pass) reportOrNote(strong bool, at *source.Node, format string, args ...any) {
	p.add(p.severityIf(strong), at.Span(), fmt.Sprintf(format, args...))
}

// suitsLibrary marks the finding that was just recorded, if a library would have it by design. A program or a server never does.
func (p *pass) suitsLibrary(would bool) {
	const servers = "flask django fastapi starlette aiohttp.web express fastify koa hono next github.com/gin-gonic github.com/labstack/echo"
	isProgram := p.Language == source.Go && p.Root().Child(source.Name).Text() == "main"
	p.hits[len(p.hits)-1].SuitsLibrary = would && !isProgram && p.importOf(servers) == nil
}

// severityIf returns info for weak evidence, and at least a warning for strong.
func (p *pass) severityIf(strong bool) finding.Severity {
	switch {
	case !strong:
		return finding.Info
	case p.detector.Severity == finding.Info:
		return finding.Warning
	}
	return p.detector.Severity
}

// keyedBytes is how much of the code goes into a Key.
const keyedBytes = 2000

func (p *pass) add(severity finding.Severity, at source.Span, message string) {
	if severity != finding.Info && (p.isAcknowledged(at) || p.isCrammed(at) || p.detector.Category == Testing && isDemonstration(p.Path)) {
		severity = finding.Info
	}
	hit := Hit{HasSetSeverity: p.rule.Severity != "", Finding: finding.Finding{
		DetectorID: p.detector.ID, Message: message, Severity: cmp.Or(p.rule.Severity, severity),
		File: p.Path, Suggestion: p.detector.Suggestion,
	}}
	hit.Line, hit.Column = p.Position(at.Start)
	hit.EndLine, hit.EndColumn = p.Position(at.End)
	code := strings.Map(func(r rune) rune {
		if r <= ' ' || strings.ContainsRune(`,;'"`, r) {
			return -1 // Formatters change these.
		}
		return r
	}, p.Text[at.Start:min(at.End, at.Start+keyedBytes)])
	hit.Key = fmt.Sprintf("%.6x", sha256.Sum256([]byte(p.detector.ID+string(severity)+code)))
	p.hits = append(p.hits, hit)
}

func (p *pass) threshold(name string) float64 {
	if value, ok := p.rule.Thresholds[name]; ok {
		return value
	}
	return p.detector.Thresholds[name]
}

// isConfigured reports whether the project chose a threshold itself, and so wants it enforced.
func (p *pass) isConfigured(name string) bool {
	_, ok := p.rule.Thresholds[name]
	return ok
}
