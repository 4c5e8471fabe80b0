package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"snapback/clients"
	"snapback/cmd/ui"
	"snapback/detect"
	"snapback/detect/mask"
	"snapback/repair"
	"snapback/writer"
	"snapback/writer/doc"
)

// carryOut commits a plan of servers and reports it.
func (a *App) carryOut(ctx context.Context, f writeFlags, command string, plan *repair.Plan) error {
	done, err := a.commitPlan(ctx, f, command, plan, plan.Changes())
	if err != nil {
		return err
	}
	return a.reportOutcomes(f, plan.Outcomes, done)
}

func (a *App) commitPlan(ctx context.Context, f writeFlags, command string, plan *repair.Plan, changes []writer.Change) (committed, error) {
	var concerned []*clients.Client
	for _, o := range plan.Outcomes {
		if o.Status.Changes() && !slices.Contains(concerned, o.Client) {
			concerned = append(concerned, o.Client)
		}
	}
	if a.Interactive && !f.yes && !f.dryRun {
		a.warnOfRunning(detect.NewProcesses(ctx), concerned)
	}
	done, err := a.commit(ctx, f, command, changes, concerned...)
	plan.Settle(done.results)
	return done, err
}

// warnOfRunning tells of clients that would write over a change, while there is still time to quit them.
func (a *App) warnOfRunning(processes detect.Processes, concerned []*clients.Client) {
	for _, client := range concerned {
		if processes.Running(client) {
			a.Errorf("%s is running, and may write its own copy over the change. Quit it first.\n", client.Name)
		}
	}
}

func (a *App) reportOutcomes(f writeFlags, outcomes []*repair.Outcome, done committed) error {
	switch {
	case f.json:
		if err := ui.PrintJSON(a.Streams, a.planJSON(outcomes, done)); err != nil {
			return err
		}
	case done.declined(f):
		a.Printf("Nothing was changed.\n")
	default:
		flush := a.Buffer()
		a.printOutcomes(outcomes, done)
		a.printConclusion(done)
		flush()
	}
	if slices.ContainsFunc(outcomes, func(o *repair.Outcome) bool { return o.Status.Fails() }) {
		return errReported
	}
	return nil
}

func (c committed) declined(f writeFlags) bool { return !c.written && !f.dryRun }

// changed counts the files that were written, or would be.
func (c committed) changed() (files int) {
	for _, result := range c.results {
		if result.Changed && result.Err == nil {
			files++
		}
	}
	return files
}

func (a *App) printConclusion(done committed) {
	switch files := ui.Count(done.changed(), "file"); {
	case done.changed() == 0:
		a.Printf("\nNothing was changed.\n")
	case done.written:
		a.Printf("\nChanged %s. To take it back: snap mcp undo %s\n", files, done.id)
	default:
		a.Printf("\n%s would change. Nothing was written.\n", files)
	}
}

// outcomeLine is the servers in one file that fared alike.
type outcomeLine struct {
	outcomeKey
	file    clients.File
	servers []string
}

type outcomeKey struct {
	client              *clients.Client
	status              repair.Status
	path, reason, notes string
}

func (a *App) outcomeLines(outcomes []*repair.Outcome) (lines []*outcomeLine, several bool) {
	byKey := map[outcomeKey]*outcomeLine{}
	for _, o := range outcomes {
		key := outcomeKey{o.Client, o.Status, o.File.Path, a.reason(o), strings.Join(o.Notes, "; ")}
		if byKey[key] == nil {
			byKey[key] = &outcomeLine{outcomeKey: key, file: o.File}
			lines = append(lines, byKey[key])
		}
		byKey[key].servers = append(byKey[key].servers, o.Server)
		several = several || o.Server != outcomes[0].Server
	}
	slices.SortStableFunc(lines, func(x, y *outcomeLine) int {
		return slices.Index(clients.All(), x.client) - slices.Index(clients.All(), y.client)
	})
	return lines, several
}

// reason words an outcome's error, naming the file where the fault is in it.
func (a *App) reason(o *repair.Outcome) string {
	if o.Err == nil {
		return ""
	}
	text := o.Err.Error()
	if _, located := errors.AsType[*doc.SyntaxError](o.Err); located {
		text = detect.Located(a.display(o.File.Path), o.Err)
		switch o.Status {
		case repair.Failed:
			text += "; it was left alone"
		case repair.Unloadable:
			text = "the entry is there, but the file will not load: " + text
		default:
			text = "the file may not load: " + text
		}
		text += "; run snap mcp repair"
	} else if o.Status == repair.Failed && o.File.Path != "" {
		text = a.display(o.File.Path) + ": " + text
	}
	return mask.Text(text)
}

func (a *App) printOutcomes(outcomes []*repair.Outcome, done committed) {
	written := done.written
	lines, several := a.outcomeLines(outcomes)
	nameWidth, statusWidth := 0, 0
	for _, line := range lines {
		nameWidth, statusWidth = max(nameWidth, len(line.client.Name)), max(statusWidth, len(line.word(written)))
	}
	for i, line := range lines {
		var parts []string
		if line.path != "" && !line.status.Fails() && line.status != repair.Skipped || line.status == repair.Conflict {
			parts = append(parts, a.display(line.path))
		}
		parts = append(parts, line.reason, line.notes)
		saidLater := slices.ContainsFunc(lines[i+1:], func(l *outcomeLine) bool { return l.client == line.client && l.status.Changes() })
		if line.client.NoMCP && line.file.Activate == "" && line.path != "" && line.status != repair.Removed || line.status.Changes() && written && !saidLater {
			parts = append(parts, nextSteps(done.processes, line.client, line.file, line.status)...)
		}
		text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
		if several {
			text = serverList(line.servers) + ": " + text
		}
		status := a.Paint(line.style(), fmt.Sprintf("%-*s", statusWidth, line.word(written)))
		a.Hanging(fmt.Sprintf("%-*s  %s  ", nameWidth, line.client.Name, status), nameWidth+statusWidth+4, text)
	}
}

func (l *outcomeLine) word(written bool) string {
	if written || !l.status.Changes() {
		return string(l.status)
	}
	return "to be " + string(l.status)
}

func (l *outcomeLine) style() ui.Style {
	switch {
	case l.status.Fails():
		return ui.Red
	case l.status.Changes():
		return ui.Green
	case l.status == repair.Skipped:
		return ui.Yellow
	}
	return ui.Dim
}

func serverList(names []string) string {
	const shown = 6
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// nextSteps says what the user must still do before a change takes effect.
func nextSteps(processes detect.Processes, client *clients.Client, file clients.File, status repair.Status) []string {
	if file.Activate != "" && status != repair.Removed {
		return []string{file.Activate}
	}
	if client.NoMCP && file.Activate == "" {
		return []string{"stock " + client.Name + " has no MCP client, and does not read this file"}
	}
	if processes.Running(client) {
		return []string{"it is running and may write its own copy over this: quit it fully, then run this command again"}
	}
	steps := []string{client.Activate}
	if status == repair.Removed || status == repair.Disabled {
		steps[0] = "restart it"
	} else if file.InProject && !strings.Contains(client.Activate, "trust") {
		steps = append(steps, client.Trust)
	}
	return slices.DeleteFunc(steps, func(step string) bool { return step == "" })
}
