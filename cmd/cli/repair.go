package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"snapback/clients"
	"snapback/cmd/report"
	"snapback/cmd/ui"
	"snapback/detect/mask"
	"snapback/repair"
)

func newRepair(app *App) *cobra.Command {
	var opts examineOptions
	var write writeFlags
	cmd := &cobra.Command{
		Use: "repair [FILE...]", Short: "Fix what is broken in the assistants' configs",
		Long: `Fix the faults that have one sensible fix, and say what to do about the rest.
Only the bytes concerned change, and "snap mcp undo" takes it all back.
The exit status is 1 if an error remains.`,
		Example: `  snap mcp repair
  snap mcp repair --dry-run
  snap mcp repair ~/.cursor/mcp.json --yes`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := opts.settle(write.json); err != nil {
				return err
			}
			write.json = opts.format != "text"
			return app.repair(cmd.Context(), opts, write, files)
		},
	}
	opts.bind(cmd)
	write.bind(cmd)
	return app.forAnyUser(cmd)
}

type repairJSON struct {
	changesJSON
	// Findings are the faults that remain.
	Findings []findingJSON `json:"findings"`
	Fixed    []findingJSON `json:"fixed"`
	Probes   []probeJSON   `json:"probes,omitempty"`
}

func (a *App) repair(ctx context.Context, opts examineOptions, write writeFlags, files []string) error {
	x, err := a.examine(ctx, opts, files)
	if err != nil {
		return err
	}
	changes := x.plan.Changes()
	if opts.format == "text" {
		fixable := slices.DeleteFunc(x.plan.Findings(), func(f repair.Finding) bool { return !f.Fixable })
		report.Text(a.Streams, a.reported(fixable, "fix: "))
	}
	done, err := a.commit(ctx, write, "mcp repair", changes)
	if err != nil {
		return err
	}
	if done.declined(write) {
		a.Errorf("Nothing was changed.\n")
		return errReported
	}
	fixed, remaining := x.plan.Repaired(done.results)
	var probes []*repair.Probe
	if done.written {
		if probes, err = a.probe(ctx, opts, x.machine.Fresh(), x.configs); err != nil {
			return err
		}
	}
	remaining = withProbes(remaining, probes)
	for _, result := range done.results {
		if result.Err != nil {
			a.Errorf("snap: %s\n", ui.Safe(a.display(result.Path)+" was not repaired: "+mask.Text(result.Err.Error())))
			x.failed = true
		}
	}
	switch opts.format {
	case "json":
		err = ui.PrintJSON(a.Streams, repairJSON{a.changesJSON(done, nil), findingsJSON(remaining), findingsJSON(fixed), probesJSON(probes)})
	case "text":
		report.Text(a.Streams, a.reported(slices.DeleteFunc(slices.Clone(remaining), func(f repair.Finding) bool { return f.Fixable }), ""))
		a.printProbes(probes)
		a.printRepair(done, fixed, remaining, len(x.configs))
	default:
		err = a.printForCI(opts.format, remaining)
	}
	if len(files) == 0 && opts.format == "text" {
		for _, client := range x.clients {
			for _, path := range a.deletedConfigs(x.machine, client) {
				a.Errorf("%s is gone, and had servers. If you did not delete it:\n  %s\n", ui.Safe(a.display(path)), ui.Safe(restoreConfigCommand(path)))
			}
		}
	}
	return verdict(err, remaining, opts.strict, x.failed)
}

func (a *App) printRepair(done committed, fixed, remaining []repair.Finding, files int) {
	if len(fixed) == 0 && len(remaining) == 0 {
		a.printVerdict(nil, files)
		return
	}
	switch faults := ui.Count(len(fixed), "fault") + " in " + ui.Count(done.changed(), "file"); {
	case len(fixed) == 0:
		a.Printf("Nothing was changed.\n")
	case done.written:
		a.Printf("Fixed %s. To take it back: snap mcp undo %s\n", faults, done.id)
	default:
		a.Printf("Would fix %s. Nothing was written.\n", faults)
	}
	var told []*clients.Client
	for _, f := range fixed {
		if done.written && !slices.Contains(told, f.Client) {
			if told = append(told, f.Client); done.processes.Running(f.Client) {
				a.Printf("%s is running and may write over this: quit it fully, then repair again.\n", f.Client.Name)
			} else if f.Client.Activate != "" {
				a.Printf("%s: %s.\n", f.Client.Name, f.Client.Activate)
			}
		}
	}
	if len(remaining) > 0 {
		a.Printf("Left for you: %s.\n", report.Summary(a.reported(remaining, "")))
	}
}
