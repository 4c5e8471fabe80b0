// Package repair works out the edits that make a config file what it should
// be: free of faults, or holding the wanted servers. It writes nothing: the
// result is a Plan, whose changes the writer shows or commits.
//
// A file that cannot be parsed is never taken for an empty one, and a fault is
// fixed only where one result is sensible. Each file is planned by a pure
// function of its contents, so the writer can plan again if they change.
package repair

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"snapback/clients"
	"snapback/detect"
	"snapback/writer"
	"snapback/writer/doc"
	"snapback/writer/durable"
)

// Plan is the changes that one command makes.
type Plan struct {
	machine *detect.Machine
	history *writer.History
	files   []*planFile
	byPlace map[string]*planFile
	// names holds the servers in each container that was asked about.
	names map[container]map[string]bool
	// Outcomes says what becomes of each wanted server in each file, once Changes has been called.
	Outcomes []*Outcome
}

// NewPlan returns a plan that changes nothing yet.
func NewPlan(m *detect.Machine, history *writer.History) *Plan {
	return &Plan{machine: m, history: history, byPlace: map[string]*planFile{}, names: map[container]map[string]bool{}}
}

// planFile is everything to be done to one file, however many clients read it.
type planFile struct {
	*Plan
	config *detect.Config
	past   *past
	// mend, if set, takes the faults out of the file first.
	mend func(state) state
	// findings are the faults in the file as it was, and left those in what mend made of it.
	findings, left []Finding
	groups         []*group
	private        bool
	// linked says that a second path leads to the file.
	linked bool
}

// group is what one client wants of a file.
type group struct {
	client *clients.Client
	file   clients.File
	wants  []want
}

// state is a file's contents, parsed unless err says why not.
type state struct {
	writer.Content
	doc doc.Document
	err error
}

// root returns the value, or nil if there is no parsed file.
func (s state) root() *doc.Node {
	if s.doc == nil {
		return nil
	}
	return s.doc.Root()
}

func stateOf(d doc.Document) state {
	return state{Content: writer.Content{Data: d.Bytes(), Exists: true}, doc: d}
}

func parsed(syntax doc.Syntax, content writer.Content) state {
	d, err := writer.Parse(syntax, content.Data)
	return state{Content: content, doc: d, err: err}
}

// fileFor returns the plan for a file, which is shared with any other path that leads to it.
func (p *Plan) fileFor(client *clients.Client, file clients.File) *planFile {
	if known := p.byPlace[file.Path]; known != nil {
		return known
	}
	place, config := file.Path, p.machine.Load(client, file)
	if config.Present() {
		place = placeOf(place)
	}
	if config.Content.Exists {
		place = p.firstName(place)
	}
	if known := p.byPlace[place]; known != nil {
		known.linked = true
	} else {
		p.byPlace[place] = &planFile{Plan: p, config: config, past: &past{history: p.history, target: config.Target}}
		p.files = append(p.files, p.byPlace[place])
	}
	p.byPlace[file.Path] = p.byPlace[place]
	return p.byPlace[place]
}

// firstName returns the place under which the plan knows a file that has hard links.
func (p *Plan) firstName(place string) string {
	info, err := os.Stat(place)
	if err != nil || !durable.HasOtherNames(info) {
		return place
	}
	for _, f := range p.files {
		if detect.SameFile(f.config.Path, place) {
			return f.config.Path
		}
	}
	return place
}

func placeOf(path string) string {
	if place, err := filepath.EvalSymlinks(path); err == nil {
		return place
	}
	return path
}

// Changes works the plan out, and returns a change for every file that it concerns, changed or not.
func (p *Plan) Changes() []writer.Change {
	changes := make([]writer.Change, len(p.files))
	for i, f := range p.files {
		after := f.plan(state{f.config.Content, f.config.Doc, f.config.Err})
		changes[i] = writer.Change{Target: f.config.Target, Before: f.config.Content, After: after, Private: f.private,
			Replan: func(now writer.Content) (writer.Content, error) {
				return f.plan(parsed(f.config.Target.Syntax, now)), nil
			}}
	}
	p.Outcomes = slices.DeleteFunc(p.Outcomes, func(o *Outcome) bool { return o.Status == needless })
	return changes
}

// Settle takes the results of committing Changes, and marks what could not be written as failed.
func (p *Plan) Settle(results []writer.Result) {
	for i, result := range results {
		if result.Err == nil {
			continue
		}
		for _, g := range p.files[i].groups {
			for _, w := range g.wants {
				if w.outcome.Status.Changes() || w.outcome.Status == Unloadable {
					w.outcome.fail(result.Err)
				}
			}
		}
	}
}

// plan returns what the file should hold. Whatever cannot be done is left undone, and said in its outcome.
func (f *planFile) plan(before state) writer.Content {
	now := before
	if f.mend != nil {
		now = f.mend(now)
	}
	served := map[string]*Outcome{}
	for _, g := range f.groups {
		now = f.planGroup(g, now, served)
	}
	if now.Exists == before.Exists && bytes.Equal(now.Data, before.Data) {
		return before.Content
	}
	// Deleting one name would leave the other with the old contents, or dangling.
	if tidy := f.tidied(before, now); tidy.Exists || !f.linked {
		return tidy
	}
	return now.Content
}

// planGroup does one client's wants. served holds, by name, the entries that earlier clients of the file rely on.
func (f *planFile) planGroup(g *group, now state, served map[string]*Outcome) state {
	err := now.err
	if err == nil {
		v := f.newView(g, now.doc.Root(), served)
		for _, w := range g.wants {
			w.run(v)
		}
		if v.off != nil {
			v.edits = append(v.edits, doc.Set(doc.Keys(g.file.Off.Keys...), doc.NewStrings(v.off...)))
		}
		if len(v.edits) > 0 {
			var d doc.Document
			if d, err = now.doc.Apply(v.edits...); err == nil {
				now = stateOf(d)
			}
		}
		f.private = f.private || v.private
	}
	if err != nil {
		for _, w := range g.wants {
			w.outcome.fail(err)
		}
		return now
	}
	return f.makeLoadable(g, now)
}
