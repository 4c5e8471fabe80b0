package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"snapback/cmd/ui"
)

// errReported gives exit status 1 without a message: the command has already said what is wrong.
var errReported = errors.New("already reported")

// usageError gives exit status 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the process's command line and returns its exit status.
func Main() int {
	ctx, await := catchSignals()
	app, err := NewApp()
	if err != nil {
		fmt.Fprintln(os.Stderr, "snap:", err)
		return 1
	}
	app.catching = await
	return app.Run(ctx, os.Args[1:])
}

// Run runs one command line and returns its exit status.
func (a *App) Run(ctx context.Context, args []string) int {
	root := newRoot(a, args)
	root.SetArgs(args)
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	// Cobra does not mark its own errors; they are the ones that come before a command starts.
	started := false
	var result *watched
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		// The server starts without that wait, and holds back only its first reply.
		if isServer, _ := cmd.Flags().GetBool("stdio"); !isServer {
			a.awaitSignals()
		}
		if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
			result = &watched{Writer: a.Out}
			a.Out = result
		}
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	_, isUsage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return 1
	case isUsage || !started:
		a.Errorf("snap: %s\nSee '%s --help'.\n", ui.SafeLines(err.Error()), cmd.CommandPath())
		return 2
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	a.Errorf("snap: %s\n", ui.SafeLines(err.Error()))
	if result != nil && !result.written {
		// A script that asked for JSON gets an object even from a command that stopped early.
		_ = ui.PrintJSON(a.Streams, map[string]string{"error": err.Error()})
	}
	return 1
}

// watched notes whether anything was written.
type watched struct {
	io.Writer
	written bool
}

func (w *watched) Write(p []byte) (int, error) {
	w.written = true
	return w.Writer.Write(p)
}
