package cli

import (
	"context"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"snapback/clients"
	"snapback/cmd/ui"
	"snapback/detect"
	"snapback/writer"
)

// writeFlags are the flags of every command that changes config files.
type writeFlags struct{ yes, dryRun, json bool }

func (f *writeFlags) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "make the changes without asking")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the changes, and make none")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as JSON")
}

func (a *App) history() *writer.History { return writer.NewHistory(a.Env.DataDir()) }

// display shortens a path for people: relative inside the working directory, else from ~.
func (a *App) display(path string) string {
	fromHome, inHome := below(a.Env.Home, path)
	// From the home or a folder above it, ~ says more than a relative path does.
	_, aboveHome := below(a.Dir, a.Env.Home)
	if fromHere, ok := below(a.Dir, path); ok && !aboveHome {
		return fromHere
	}
	if inHome {
		return filepath.Join("~", fromHome)
	}
	return path
}

func below(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// diffText returns a change as a unified diff, masked and without colour. It is empty if nothing differs.
func (a *App) diffText(c writer.Change) string {
	if !c.Differs() {
		return ""
	}
	name := func(content writer.Content) string {
		if !content.Exists {
			return "/dev/null"
		}
		return ui.Safe(a.display(c.Path))
	}
	text := "--- " + name(c.Before) + "\n+++ " + name(c.After) + "\n"
	if from, to := c.Modes(); from != to {
		text += `\ Mode: ` + from.String() + " -> " + to.String() + "\n"
	}
	return text + ui.Diff(c.Syntax, c.Before.Data, c.After.Data)
}

// committed is what became of a command's changes.
type committed struct {
	// id names the entry in the history, if there is one.
	id      string
	results []writer.Result
	// written is false after --dry-run or a "no". The results then say what would have changed.
	written bool
	// processes is a look from after any question, at which the user may have quit a client.
	processes detect.Processes
}

// commit shows the changes and asks, as far as the flags and the terminal call for, and makes them.
// The caller reports each result, whose Err does not name its file, and may ask whether the concerned clients are running.
func (a *App) commit(ctx context.Context, f writeFlags, command string, changes []writer.Change, concerned ...*clients.Client) (committed, error) {
	done := committed{processes: detect.NewProcesses(ctx)}
	agreed, err := a.agree(f, changes)
	if err != nil || !agreed {
		done.results = writer.Preview(changes)
		return done, err
	}
	// Listing processes takes long on some systems, so it is done while the disk is busy.
	go slices.ContainsFunc(concerned, done.processes.Running)
	prepareForWriting(len(changes))
	done.written = true
	done.id, done.results, err = a.history().Commit(ctx, command, changes)
	if err != nil && done.id != "" {
		a.Errorf("Stopped after changing %s. To take it back: snap mcp undo %s\n", ui.Count(done.changed(), "file"), done.id)
	}
	return done, err
}

// prepareForWriting tunes the runtime for a commit of many files, after which the command soon ends.
func prepareForWriting(files int) {
	const syncsAtOnce, gcPercent = 6, 200
	if files <= syncsAtOnce {
		return
	}
	// The heap is about to reach the size of its first collection, which would have to stop every sync.
	debug.SetGCPercent(gcPercent)
	// A sync keeps its processor from other goroutines for milliseconds, so few cores would mean few syncs at once.
	if runtime.GOMAXPROCS(0) < syncsAtOnce {
		runtime.GOMAXPROCS(syncsAtOnce)
	}
}

// agree reports whether the changes are to be made.
func (a *App) agree(f writeFlags, changes []writer.Change) (bool, error) {
	ask := a.Interactive && !f.yes && !f.dryRun && slices.ContainsFunc(changes, writer.Change.Differs)
	if ask || f.dryRun && !f.json {
		streams := *a.Streams
		if f.json {
			streams.Out = a.Err
		}
		for _, change := range changes {
			streams.PrintDiff(a.diffText(change))
		}
	}
	if !ask {
		return !f.dryRun, nil
	}
	return a.Confirm("Make these changes?", true)
}
