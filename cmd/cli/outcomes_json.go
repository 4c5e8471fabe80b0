package cli

import (
	"cmp"
	"slices"

	"snapback/clients"
	"snapback/detect/mask"
	"snapback/repair"
	"snapback/writer"
)

// changesJSON is what every command that writes config files reports.
type changesJSON struct {
	Changed bool `json:"changed"`
	DryRun  bool `json:"dryRun"`
	// ID is what undo takes.
	ID    string     `json:"id,omitempty"`
	Files []fileJSON `json:"files"`
}

type fileJSON struct {
	Path    string `json:"path"`
	Status  string `json:"status"`
	Changed bool   `json:"changed"`
	Error   string `json:"error,omitempty"`
	Diff    string `json:"diff,omitempty"`
}

type planJSON struct {
	changesJSON
	Results []outcomeJSON `json:"results"`
}

type outcomeJSON struct {
	Client string        `json:"client"`
	Server string        `json:"server"`
	Scope  clients.Scope `json:"scope,omitempty"`
	File   string        `json:"file,omitempty"`
	Status repair.Status `json:"status"`
	Reason string        `json:"reason,omitempty"`
	Notes  []string      `json:"notes,omitempty"`
}

// changesJSON describes the files. failures holds the errors, by path, that kept a file from being planned.
func (a *App) changesJSON(done committed, failures map[string]string) changesJSON {
	out := changesJSON{Changed: done.changed() > 0, DryRun: !done.written, ID: done.id, Files: []fileJSON{}}
	for _, result := range done.results {
		out.Files = append(out.Files, a.fileJSON(result, done.written, failures[result.Path]))
	}
	return out
}

func (a *App) fileJSON(result writer.Result, written bool, failure string) fileJSON {
	file := fileJSON{Path: result.Path, Status: "unchanged", Changed: result.Changed && result.Err == nil, Error: failure}
	if result.Err != nil {
		file.Error = mask.Text(result.Err.Error())
	}
	switch {
	case file.Changed && !written:
		file.Status, file.Diff = "changed", a.diffText(result.Change)
	case file.Changed:
		file.Status = "changed"
	case file.Error != "":
		file.Status = "failed"
	}
	return file
}

func (a *App) planJSON(outcomes []*repair.Outcome, done committed) planJSON {
	results, failures := make([]outcomeJSON, len(outcomes)), map[string]string{}
	advised := map[*clients.Client]bool{}
	for i, o := range outcomes {
		results[i] = outcomeJSON{o.Client.ID, o.Server, o.File.Scope, o.File.Path, o.Status, a.reason(o), o.Notes}
		if o.Status == repair.Failed {
			failures[o.File.Path] = cmp.Or(failures[o.File.Path], results[i].Reason)
		}
		if o.Status.Changes() && !advised[o.Client] {
			results[i].Notes, advised[o.Client] = slices.Concat(o.Notes, nextSteps(done.processes, o.Client, o.File, o.Status)), true
		}
	}
	return planJSON{a.changesJSON(done, failures), results}
}
