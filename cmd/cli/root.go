package cli

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the linker in release builds.
var version string

// Version returns the release, or else what the Go toolchain recorded about the build.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}

// newRoot returns the commands that a command line can need.
func newRoot(app *App, args []string) *cobra.Command {
	root := group("snap", "Set up, repair and serve MCP for AI assistants")
	root.Version = Version()
	root.Example = `  snap tools configure           register snap's server with your assistants
  snap mcp repair                fix a config that has stopped working
  snap status                    see what is set up, and what to run next`
	root.SetUsageFunc(printUsage)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.AddCommand(needed(app, args, []maker{
		{"status", newStatus}, {"tools", newTools}, {"mcp", func(app *App) *cobra.Command { return newMCPFor(app, args) }},
		{"snapshot", newSnapshot}, {"check", newCheck}, {"hooks", newHooks}, {"learnings", newLearnings}, {"state", newState},
		{"daemon", newDaemon}, {"login", newLogin}, {"logout", newLogout}, {"completion", newCompletion},
	})...)
	return root
}

func newMCPFor(app *App, args []string) *cobra.Command {
	mcp := newMCP(app)
	var rest []string
	if len(args) > 0 && args[0] == "mcp" {
		rest = args[1:]
	}
	// An assistant is waiting for the server, which needs no other command.
	if slices.Index(rest, "--stdio") == 0 && !slices.Contains(rest, "--help") && !slices.Contains(rest, "-h") {
		return mcp
	}
	mcp.AddCommand(needed(app, rest, []maker{
		{"scan", newScan}, {"validate", newValidate}, {"repair", newRepair}, {"history", newHistory}, {"undo", newUndo},
		{"restore", newRestore}, {"add", newAdd}, {"remove", newRemove}, {"enable", newEnable}, {"disable", newDisable},
		{"sync", newSync}, {"export", newExport}, {"apply", newApply}, {"shim", newShim},
	})...)
	return mcp
}

// maker is a command that is not built yet.
type maker struct {
	name  string
	build func(*App) *cobra.Command
}

// needed builds the command that the first argument names, or else all of them.
func needed(app *App, args []string, makers []maker) (commands []*cobra.Command) {
	if at := slices.IndexFunc(makers, func(m maker) bool { return len(args) > 0 && m.name == args[0] }); at >= 0 {
		makers = makers[at : at+1]
	}
	for _, m := range makers {
		commands = append(commands, m.build(app))
	}
	return commands
}

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Args: noUnknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

func noUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unknown command %q", args[0])
}
