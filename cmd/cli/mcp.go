package cli

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"snapback/runtime/daemon/control"
	"snapback/runtime/registry"
	"snapback/runtime/server"
	"snapback/runtime/tools"
	"snapback/runtime/workspace"
)

type serveOptions struct {
	stdio                        bool
	workspace, toolsets, surface string
}

func newMCP(app *App) *cobra.Command {
	var opts serveOptions
	var sse bool
	cmd := group("mcp", "Manage the assistants' MCP servers, or be one")
	cmd.Example = `  snap mcp scan
  snap mcp --stdio
  snap mcp --stdio --workspace ~/src/shop --toolsets core,quality`
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case opts.stdio:
			return app.serveStdio(cmd.Context(), opts)
		case sse:
			return usagef("the daemon serves SSE, at /events; run 'snap daemon start'")
		case opts != serveOptions{}:
			return usagef("add --stdio to run the server")
		}
		return cmd.Help()
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.stdio, "stdio", false, "be an MCP server on standard input and output")
	flags.StringVar(&opts.workspace, "workspace", "", "serve the project in `DIR` (default: the assistant's)")
	flags.StringVar(&opts.toolsets, "toolsets", "", "`LIST` of core, intelligence, state, quality, cloud; or all")
	flags.StringVar(&opts.surface, "surface", "", "`full` means --toolsets core,intelligence")
	flags.BoolVar(&sse, "sse", false, "")
	flags.Lookup("sse").Hidden = true
	return cmd
}

// toolRegistry returns every tool, ready to be served.
func (a *App) toolRegistry() *registry.Registry {
	return &registry.Registry{Env: a.Env, Version: Version(), Tools: tools.All, Log: slog.New(slog.NewTextHandler(a.Err, nil))}
}

func (a *App) serveStdio(ctx context.Context, opts serveOptions) error {
	toolsets, err := a.servedToolsets(opts)
	if err != nil {
		return usageError{err}
	}
	out := heldBack{a.Out, inBackground(func() {
		a.awaitSignals()
		outliveOutput()
	})}
	all := a.toolRegistry()
	session := all.Open(toolsets)
	launch := workspace.Launch{Flag: opts.workspace, Env: a.Env, Dir: a.Dir}
	link := control.NewLink(a.Env.DataDir())
	served := server.New(session, func(roots func() ([]string, error)) (workspace.Workspace, error) {
		ws, err := launch.Choose(roots)
		if err == nil {
			link.Set(ws.Root)
		}
		return ws, err
	})
	linked, unlink := context.WithCancel(ctx)
	defer unlink()
	// Choosing sets the link. If it fails, the first tool call says why.
	go link.Run(linked, func() { _, _ = served.Workspace(linked) })
	err = server.ServeStdio(ctx, served, a.In, out)
	return errors.Join(err, session.Close(), all.Close())
}

// servedToolsets adds up the two flags, and reads the environment only if neither is given.
func (a *App) servedToolsets(opts serveOptions) ([]registry.Toolset, error) {
	if opts.toolsets == "" && opts.surface == "" {
		toolsets, err := registry.ParseSurface(a.Env.Vars[registry.SurfaceVariable])
		if err != nil {
			// A stray variable should not cost the user the whole server.
			a.Errorf("snap: %s: %v\n", registry.SurfaceVariable, err)
			return registry.ParseSurface("")
		}
		return toolsets, nil
	}
	listed, err := registry.ParseToolsets(opts.toolsets)
	if err != nil || opts.surface == "" {
		return listed, err
	}
	surface, err := registry.ParseSurface(opts.surface)
	return slices.Compact(slices.Sorted(slices.Values(append(listed, surface...)))), err
}
