package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"snapback/clients"
	"snapback/cmd/headstart"
	"snapback/repair"
	"snapback/runtime/registry"
)

func newTools(app *App) *cobra.Command {
	cmd := group("tools", "Register snap's own server with your assistants", newConfigure(app), newToolsRemove(app))
	cmd.Example = "  snap tools configure\n  snap tools remove --cursor"
	return cmd
}

type configureOptions struct {
	clientFlags
	writeFlags
	workspace, surface, toolsets, transport string
}

func newConfigure(app *App) *cobra.Command {
	var opts configureOptions
	cmd := &cobra.Command{
		Use: "configure", Short: "Add the snapback server to your assistants", Args: cobra.NoArgs,
		Long: `Add the snapback server to the assistants that are installed, or to those named.
The rest of their files stays as it is, and "snap mcp undo" takes it back.`,
		Example: `  snap tools configure
  snap tools configure --cursor --claude-code --yes
  snap tools configure --claude --workspace ~/src/shop
  snap tools configure --scope project --surface full --dry-run
  snap tools configure --claude-code --transport http`,
		RunE: func(cmd *cobra.Command, _ []string) error { return app.configure(cmd.Context(), opts) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	opts.clientFlags.bind(cmd, clients.User)
	flags.StringVar(&opts.workspace, "workspace", "", "the project `DIR`, for a client that has none open")
	flags.StringVar(&opts.surface, "surface", "", "`full` adds the intelligence tools; minimal drops them")
	flags.StringVar(&opts.toolsets, "toolsets", "", "`LIST` of core, intelligence, state, quality, cloud")
	flags.StringVar(&opts.transport, "transport", "stdio", "`stdio|sse|http`; the last two use the daemon")
	opts.writeFlags.bind(cmd)
	app.forAnyUser(cmd)
	opts.bindOwn(cmd)
	return cmd
}

func (a *App) configure(ctx context.Context, opts configureOptions) error {
	headstart.Extend()
	self, err := a.self(opts.surface, opts.toolsets)
	if err != nil {
		return usageError{err}
	}
	if self.Transport, err = parseTransport(opts.transport, opts.scope); err != nil {
		return err
	}
	dir := a.project()
	if opts.workspace != "" {
		if _, err := a.workspace(opts.workspace); err != nil {
			return err
		}
		dir = a.abs(opts.workspace)
		self.Workspace = dir
	}
	chosen, err := a.choose(opts.clientFlags, dir)
	if err == nil {
		err = a.pick(&chosen, opts.writeFlags, "Which assistants should get snapback?")
	}
	if err == nil {
		err = a.checkBinary(chosen)
	}
	if err == nil && self.Transport != clients.Stdio {
		self.Daemon, err = a.daemonEntry(ctx, opts.dryRun)
	}
	if err != nil {
		return err
	}
	plan := repair.NewPlan(chosen.Machine, a.history())
	for _, client := range chosen.clients {
		plan.Register(client, chosen.scope, self)
	}
	err = a.carryOut(ctx, opts.writeFlags, "tools configure", plan)
	if self.Transport != clients.Stdio {
		a.adviseOnDaemon(ctx, plan.Outcomes)
	}
	return err
}

// self checks the options of our own server, and spells them as an entry does.
func (a *App) self(surface, toolsets string) (repair.Self, error) {
	self := repair.Self{Binary: a.Binary(), Surface: strings.ToLower(strings.TrimSpace(surface))}
	if _, err := registry.ParseSurface(surface); err != nil {
		return self, err
	}
	if _, err := registry.ParseToolsets(toolsets); err != nil {
		return self, err
	}
	self.Toolsets = strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(toolsets), ",", " ")), ",")
	return self, nil
}

// checkBinary refuses to register a program that the user could not start, such as one in root's home.
func (a *App) checkBinary(chosen selection) error {
	if a.Env.Lent != nil && chosen.scope == clients.User && chosen.Runnable(a.Binary()) == "" {
		return fmt.Errorf("%s cannot run %s; install snap for everyone with install.sh --prefix /usr/local", a.Env.Vars["USER"], a.Binary())
	}
	return nil
}

// pick lets a person change the choice of clients, if the flags made none.
func (a *App) pick(chosen *selection, f writeFlags, question string) error {
	if chosen.explicit || !a.Interactive || f.yes || f.json {
		if len(chosen.clients) == 0 {
			return errNoClient
		}
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(clients.All()), func(c *clients.Client) bool { return slices.Contains(chosen.clients, c) })
	offered := slices.Concat(chosen.clients, others)
	var names []string
	var ticked []int
	for i, client := range offered {
		if names = append(names, client.Name); i < len(chosen.clients) {
			ticked = append(ticked, i)
		}
	}
	picked, err := a.Choose(question, names, ticked)
	chosen.clients = nil
	for _, i := range picked {
		chosen.clients = append(chosen.clients, offered[i])
	}
	return err
}

func newToolsRemove(app *App) *cobra.Command {
	var which clientFlags
	var write writeFlags
	cmd := &cobra.Command{
		Use: "remove", Short: "Take the snapback server out of your assistants", Args: cobra.NoArgs,
		Long:    "Take the snapback server out of your assistants. Your snapshots stay.",
		Example: "  snap tools remove\n  snap tools remove --cursor --scope project",
		RunE:    func(cmd *cobra.Command, _ []string) error { return app.unregister(cmd.Context(), which, write) },
	}
	cmd.Flags().SortFlags = false
	which.bind(cmd, clients.User)
	write.bind(cmd)
	app.forAnyUser(cmd)
	which.bindOwn(cmd)
	return cmd
}

func (a *App) unregister(ctx context.Context, which clientFlags, write writeFlags) error {
	chosen, err := a.choose(which, a.project())
	if err == nil && len(chosen.clients) > 0 {
		err = a.pick(&chosen, write, "Which assistants should lose snapback?")
	}
	if err != nil {
		return err
	}
	plan := repair.NewPlan(chosen.Machine, a.history())
	for _, client := range chosen.clients {
		plan.Remove(client, chosen.scope, clients.OwnName)
	}
	return a.carryOut(ctx, write, "tools remove", plan)
}
