package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"snapback/cmd/ui"
	"snapback/detect"
	"snapback/repair/manifest"
)

type applyOptions struct {
	clientFlags
	writeFlags
	check, prune, resolveEnv, schema bool
}

func newApply(app *App) *cobra.Command {
	var opts applyOptions
	cmd := &cobra.Command{
		Use: "apply FILE", Short: "Make the assistants agree with a manifest",
		Long: `Make the assistants agree with a manifest in YAML or JSON; - is standard input.
Servers that were added by hand always stay.

  version: 1
  clients: [cursor, zed, codex]   # default: those detected
  snapback: {surface: full}       # registers snap's own server
  servers:
    notes: {command: uvx, args: [notes-mcp], env: {TOKEN: "${TOKEN}"}}
    wiki: {url: "https://wiki.example/mcp"}`,
		Example: `  snap mcp apply team.yaml
  snap mcp apply team.yaml --check
  sudo snap mcp apply team.yaml --prune --all --user alice --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.schema {
				app.Printf("%s", manifest.Schema)
				return nil
			} else if len(args) == 0 {
				return usagef("name the manifest, or - for standard input")
			}
			// The manifest is read first, as it may be for root's eyes only.
			m, err := app.readManifest(args[0])
			if err != nil {
				return err
			}
			identity := m.Name
			if args[0] != "-" {
				identity = cmp.Or(identity, app.abs(args[0]))
			}
			opts.scope = cmp.Or(opts.scope, string(m.Scope))
			if err := app.becomeUser(cmd); err != nil {
				return err
			}
			return app.apply(cmd.Context(), opts, m, identity)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&opts.check, "check", false, "change nothing; show drift, and exit with 1 if any")
	flags.BoolVar(&opts.prune, "prune", false, "remove what this manifest added and no longer has")
	flags.BoolVar(&opts.schema, "schema", false, "print the manifest's JSON Schema")
	bindResolveEnv(cmd, &opts.resolveEnv)
	opts.clientFlags.bind(cmd, "")
	opts.writeFlags.bind(cmd)
	bindUser(cmd)
	return cmd
}

func (a *App) readManifest(path string) (*manifest.Manifest, error) {
	in, name := a.In, "standard input"
	if path != "-" {
		file, err := os.Open(a.abs(path))
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		in, name = file, path
	}
	text, err := readBounded(in)
	var m *manifest.Manifest
	if err == nil {
		m, err = manifest.Parse(text, func(surface, toolsets string) error {
			_, err := a.self(surface, toolsets)
			return err
		})
	}
	if mistakes, ok := errors.AsType[manifest.Mistakes](err); ok {
		lines := []string{"the manifest has " + ui.Count(len(mistakes), "mistake") + "; nothing was changed"}
		for _, mistake := range mistakes {
			lines = append(lines, ui.Safe(detect.Located(name, mistake)))
		}
		return nil, errors.New(strings.Join(lines, "\n"))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

func (a *App) apply(ctx context.Context, opts applyOptions, m *manifest.Manifest, identity string) error {
	target, err := a.manifestTarget(opts, m, identity)
	if err != nil {
		return err
	}
	run, err := m.Plan(target)
	if err != nil {
		return err
	}
	changes := run.Changes()
	if opts.dryRun = opts.dryRun || opts.check; !opts.dryRun {
		if err := run.Claim(); err != nil {
			return err
		}
	}
	done, err := a.commitPlan(ctx, opts.writeFlags, "mcp apply "+cmp.Or(identity, "-"), run.Plan, changes)
	switch {
	case opts.dryRun:
	case !done.written:
		err = errors.Join(err, run.Abandon())
	case err == nil:
		err = run.Record(done.id)
	}
	if err == nil {
		err = a.reportOutcomes(opts.writeFlags, run.Outcomes, done)
	}
	if err == nil && opts.check && done.changed() > 0 {
		return errReported
	}
	return err
}

func (a *App) manifestTarget(opts applyOptions, m *manifest.Manifest, identity string) (manifest.Target, error) {
	target := manifest.Target{
		History: a.history(), Identity: identity, Narrowed: len(opts.ids) > 0, Prune: opts.prune, ResolveEnv: opts.resolveEnv,
	}
	if opts.prune && identity == "" {
		return target, usagef("--prune needs to know which manifest this is: give it a name, or apply it from a file")
	}
	chosen, err := a.choose(opts.clientFlags, a.project())
	if err != nil {
		return target, err
	}
	if m.Clients != nil && !target.Narrowed {
		chosen.clients = m.Clients
	} else if len(chosen.clients) == 0 {
		return target, errNoClient
	}
	target.Machine, target.Clients, target.Scope = chosen.Machine, chosen.clients, chosen.scope
	if m.Own == nil {
		return target, nil
	}
	if target.Self, err = a.self(m.Own.Surface, m.Own.Toolsets); err != nil {
		return target, err
	}
	if m.Own.Workspace != "" {
		target.Self.Workspace = a.abs(chosen.ExpandTilde(m.Own.Workspace))
	}
	// The folder that a script happens to run in is nobody's workspace.
	target.Self.Unplaced = true
	return target, a.checkBinary(chosen)
}
