package repair

import (
	"slices"

	"snapback/clients"
	"snapback/detect"
	"snapback/repair/syntax"
	"snapback/writer"
	"snapback/writer/doc"
)

// allEntries returns a file's servers, under whatever key they stand.
func allEntries(shape *clients.Shape, root *doc.Node) []detect.Entry {
	var entries []detect.Entry
	for _, container := range append(detect.Strays(shape, root), doc.Keys(shape.Container...)) {
		entries = append(entries, detect.Entries(root, container)...)
	}
	return slices.DeleteFunc(entries, func(entry detect.Entry) bool { return !detect.IsServer(entry.Node) })
}

// rightFile returns the file that the client reads in place of one that it does not.
func rightFile(m *detect.Machine, config *detect.Config) clients.File {
	files := slices.DeleteFunc(slices.Clone(m.Files(config.Client)), func(file clients.File) bool { return file.Role != clients.Primary })
	at := slices.IndexFunc(files, func(file clients.File) bool { return file.Scope == config.Scope })
	return files[max(at, 0)]
}

// inspectUnread reports the servers in a file that the client never reads. Moving
// one would start a program that was not running, so only our own is moved.
func (e *exam) inspectUnread(now state, movesOwn bool) {
	result := syntax.Mend(now.Data, optionsOf(e.config.Shape))
	mended := parsed(e.config.Target.Syntax, writer.Content{Data: result.Mended})
	if e.source = result.Source; mended.err != nil {
		return
	}
	right := rightFile(e.Machine, e.config)
	if detect.SameFile(e.config.Path, right.Path) {
		return
	}
	live := map[string]bool{}
	for _, listed := range e.Machine.Survey(e.config.Client).Servers {
		live[listed.Name] = live[listed.Name] || listed.State != detect.NotRead
	}
	d := newDraft(e.Machine, e.config.Client, e.config.File, mended.doc.Root())
	for _, entry := range allEntries(d.shape, d.node) {
		part, message := d.part(entry.Path, entry.Node, entry.Name), d.client.Name+" does not read servers from this file"
		switch {
		case entry.Name == clients.OwnName && movesOwn:
			part.add(Error, wrongFile, nil, message, "move the entry to "+right.Path).Fixable = true
		case live[entry.Name]:
			part.warn(wrongFile, nil, message+", and has "+quoted(entry.Name)+" from another", "delete this copy")
		default:
			part.report(wrongFile, nil, message, "if you want "+quoted(entry.Name)+" started, move it to "+right.Path)
		}
	}
	for _, finding := range d.findings {
		finding.offset = result.Origin(finding.offset)
		e.findings = append(e.findings, finding)
	}
}

// moves reports whether the plan takes something out of the file.
func (p *Plan) moves(config *detect.Config) bool {
	return len(p.fileFor(config.Client, config.File).groups) > 0
}

// moveOwn plans to move our own entry from a file that the client does not read to the one that it does.
func (x *Examiner) moveOwn(p *Plan, config *detect.Config, examined []*detect.Config) {
	if config.Role != clients.Unread || config.Err != nil {
		return
	}
	entries := allEntries(config.Shape, config.Root())
	at := slices.IndexFunc(entries, func(entry detect.Entry) bool { return entry.Name == clients.OwnName })
	right := rightFile(x.Machine, config)
	target := x.Machine.Load(config.Client, right)
	isTarget := func(other *detect.Config) bool { return other.Path == right.Path }
	if at < 0 || target.Err != nil && !slices.ContainsFunc(examined, isTarget) {
		return
	}
	if slices.ContainsFunc(x.readersOf([]*detect.Config{config}), isRead) {
		return // Through a link, the entry is in use where it is.
	}
	own := entries[at]
	d := newDraft(x.Machine, config.Client, config.File, own.Node)
	d.mendShape()
	old := d.server()
	if config.InProject && !right.InProject {
		// A cloned repository does not get to choose what the user's own file starts.
		old = clients.Server{}
	}
	arrival := p.put(config.Client, right, clients.OwnName, false, func(v *view, was clients.Server) Wanted {
		if was.Transport != "" {
			return Wanted{Update: clients.Update{Server: clients.Server{Name: clients.OwnName}}}
		}
		update := Self{Binary: x.Binary}.update(x.Machine, config.Client, v.file, old)
		update.Env = append(slices.Clone(old.Env), update.Env...)
		return Wanted{Update: update}
	})
	p.last(config)
	p.want(config.Client, config.File, clients.OwnName, false, func(v *view) (Status, error) {
		if arrival.Status == Failed || arrival.Status == Skipped {
			return Failed, arrival.Err
		}
		v.edits = append(v.edits, doc.Delete(own.Path))
		return Removed, nil
	})
}

// last has a file planned after all others, so that it can depend on their outcomes.
func (p *Plan) last(config *detect.Config) {
	f := p.fileFor(config.Client, config.File)
	p.files = append(slices.DeleteFunc(p.files, func(other *planFile) bool { return other == f }), f)
}
