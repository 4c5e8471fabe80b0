package repair

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"

	"snapback/clients"
	"snapback/detect"
	"snapback/detect/mask"
	"snapback/repair/syntax"
	"snapback/writer"
	"snapback/writer/doc"
)

// Examiner finds the faults in config files, and plans their repair.
type Examiner struct {
	Machine *detect.Machine
	History *writer.History
	// Binary is this program's path, for mending its own entry.
	Binary string
	// Tracked reports whether git tracks a file.
	Tracked func(path string) bool
}

// Plan returns the plan that repairs the files. Its Findings are known once Changes has been called.
func (x *Examiner) Plan(configs []*detect.Config) *Plan {
	p := NewPlan(x.Machine, x.History)
	examined := map[*planFile][]*detect.Config{}
	for _, config := range configs {
		f := p.fileFor(config.Client, config.File)
		examined[f] = append(examined[f], config)
		f.mend = func(now state) state { return x.mendForAll(f, examined[f], now) }
	}
	for _, config := range configs {
		x.moveOwn(p, config, configs)
	}
	return p
}

// maxPasses bounds how often a file is examined again for faults that a fix laid bare.
const maxPasses = 4

// mendFile examines a file until a pass changes nothing, so that the last pass is a check of the result.
func (x *Examiner) mendFile(f *planFile, config *detect.Config, now state) state {
	for pass := range maxPasses {
		e, before := &exam{Examiner: x, config: config, source: now.Data}, now
		if config.Role == clients.Unread {
			e.inspectUnread(now, f.moves(config))
		} else {
			now = e.mend(now)
		}
		found := locate(e.findings, config.Target.Syntax, e.source)
		if f.left = slices.DeleteFunc(slices.Clone(found), Finding.isFixable); pass == 0 {
			f.findings = found
		} else {
			f.findings = append(f.findings, slices.DeleteFunc(found, func(f Finding) bool { return !f.Fixable })...)
		}
		if e.settled || bytes.Equal(now.Data, before.Data) {
			break
		}
	}
	return now
}

// Repaired takes the results of committing Changes, and returns the faults that are gone and those that remain.
func (p *Plan) Repaired(results []writer.Result) (fixed, remaining []Finding) {
	for i, f := range p.files {
		if !results[i].Changed || results[i].Err != nil {
			remaining = append(remaining, f.findings...)
			continue
		}
		fixed = append(fixed, slices.DeleteFunc(slices.Clone(f.findings), func(f Finding) bool { return !f.Fixable })...)
		remaining = append(remaining, f.left...)
	}
	return fixed, remaining
}

// Findings returns the faults in all files, as they were last planned.
func (p *Plan) Findings() []Finding {
	var all []Finding
	for _, f := range p.files {
		all = append(all, f.findings...)
	}
	return all
}

// exam is the examination of one file.
type exam struct {
	*Examiner
	config *detect.Config
	// source is the file as text, which the findings' offsets point into.
	source   []byte
	findings []Finding
	// settled says that the result has been inspected as it is, and has no fault.
	settled bool
}

func (e *exam) note(code Code, offset int, message, fix string, fixable bool) {
	e.findings = append(e.findings, Finding{
		Code: code, Severity: Error, Client: e.config.Client, Path: e.config.Path,
		Message: message, Fix: fix, Fixable: fixable, offset: offset,
	})
}

// mend returns the file without the faults that have one sensible fix.
func (e *exam) mend(before state) state {
	if _, isSyntax := errors.AsType[*doc.SyntaxError](before.err); before.err != nil && !isSyntax {
		e.source = nil
		e.note(unreadable, 0, before.err.Error(), "nothing was changed", false)
		return before
	}
	after, lost := e.recover(before)
	if !lost {
		after = e.mendText(before)
	}
	if e.config.Scope == clients.System {
		after = before // An administrator's file is not ours to change.
	}
	if bytes.Equal(after.Data, before.Data) {
		withdrawFixes(e.findings)
		return before
	}
	return after
}

func withdrawFixes(findings []Finding) {
	for i := range findings {
		findings[i].Fixable = false
	}
}

func (e *exam) mendText(before state) state {
	options := optionsOf(e.config.Shape)
	if before.err == nil {
		options.Parsed = before.doc
	}
	result := syntax.Mend(before.Data, options)
	e.source = result.Source
	// A comment is masked where it stands, as the lines around it may say that it holds a secret.
	joined, masked, advice := false, mask.NewFile(e.config.Target.Syntax, e.source), sync.OnceValue(e.copyAdvice)
	for _, fault := range result.Faults {
		fix := fault.Fix
		if fault.Removed != "" {
			fix += "; this stays only in the history: " + string(masked.Range(fault.Offset, min(fault.Offset+len(fault.Removed), len(e.source))))
		}
		if !fault.Fixed {
			fix += advice()
		}
		e.note(Code(fault.Code), fault.Offset, fault.Message, fix, fault.Fixed)
		joined = joined || fault.Code == "two-top-level-objects"
	}
	now := before
	switch {
	case len(result.Faults) == 0:
	case result.Parsed != nil:
		now = stateOf(result.Parsed)
	default:
		now = parsed(e.config.Target.Syntax, writer.Content{Data: result.Mended, Exists: true})
	}
	// A file that is all comments would gain nothing by losing them.
	emptied := isBlank(result.Mended) && slices.ContainsFunc(result.Faults, func(f syntax.Fault) bool { return f.Removed != "" })
	if len(result.Faults) > 0 && result.Mended == nil || now.err != nil || emptied {
		return before
	}
	d := newDraft(e.Machine, e.config.Client, e.config.File, now.doc.Root())
	d.examiner, d.source = e.Examiner, now.Data
	// Of two objects that disagree, joining would silently drop one.
	agree := !joined || d.mergeRepeated(nil, func(string) bool { return true })
	if agree {
		d.inspectFile()
		e.checkShadows(d)
		e.checkVanished(d)
	}
	e.settled = len(d.findings) == 0
	mended, err := now.doc.Apply(d.edits...)
	for _, finding := range d.findings {
		finding.offset, finding.Fixable = result.Origin(finding.offset), finding.Fixable && err == nil
		e.findings = append(e.findings, finding)
	}
	switch {
	case !agree:
		return before
	case err != nil:
		return now
	}
	return stateOf(mended)
}

func optionsOf(shape *clients.Shape) syntax.Options {
	fields := map[string]doc.Kind{shape.Args: doc.List, shape.Env: doc.Map, shape.Type: doc.String, shape.Cwd: doc.String, shape.Nest: doc.Map}
	headers, _, _ := strings.Cut(shape.Headers, ".")
	fields[headers], fields[shape.Switch.Key] = doc.Map, doc.Bool
	for _, form := range shape.Forms {
		fields[form.Key] = doc.String
	}
	if shape.CommandList {
		fields[shape.CommandKey()] = doc.List
	}
	if shape.EitherCommand {
		delete(fields, shape.CommandKey())
	}
	delete(fields, "")
	containers := [][]string{shape.Container}
	if shape.Repeats != nil {
		containers = append(containers, shape.Repeats)
	}
	var header []string
	for _, field := range shape.Header {
		header = append(header, field.Key)
	}
	return syntax.Options{
		Syntax: doc.Syntax(shape.Syntax), Comments: shape.Comments, TrailingCommas: shape.TrailingCommas, BOM: shape.BOM,
		Shape: syntax.Shape{Containers: containers, List: shape.List, Fields: fields, Header: header},
	}
}

// checkShadows warns of entries that another file overrides with something else.
func (e *exam) checkShadows(d *draft) {
	others := slices.ContainsFunc(e.Machine.Files(d.client), func(file clients.File) bool {
		return file.Scope != d.file.Scope && e.Machine.Exists(file.Path)
	})
	if !others {
		return
	}
	rivals := map[*detect.Config]map[string]*doc.Node{}
	for _, listed := range e.Machine.Survey(d.client).Servers {
		if listed.Config.Path != d.file.Path || listed.State != detect.Shadowed {
			continue
		}
		winner := listed.Winner
		if rivals[winner] == nil {
			rivals[winner] = byName(detect.EntriesOf(winner.File, winner.Root()))
		}
		if !winner.Exclusive && (listed.Name == clients.OwnName || doc.Equal(rivals[winner][listed.Name], listed.Node)) {
			continue
		}
		d.part(listed.Path, listed.Node, listed.Name).warn(shadowed, nil,
			quoted(listed.Name)+" is overridden by the "+string(winner.Scope)+" entry in "+winner.Path, "edit that one, or remove it")
	}
}
