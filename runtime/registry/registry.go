// Package registry stands between the transports and the tools, and knows
// neither MCP's messages nor any service. A tool only ever runs with arguments
// that fit its schema, and its error or panic ends that one call and nothing else.
package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"snapback/clients"
	"snapback/runtime/workspace"
)

// Effect is what a tool does to the user's data. Clients decide by it when to ask first.
type Effect int

// The effects.
const (
	// Destroys may overwrite or delete. It is the zero value, so that a tool is never thought safer than it is.
	Destroys Effect = iota
	// Adds only adds to what is stored.
	Adds
	// Reads changes nothing.
	Reads
)

// Tool is one thing that an assistant can call.
type Tool struct {
	Name string
	// Aliases are accepted in calls but never listed.
	Aliases []string
	Toolset Toolset
	// Description tells a model when to call the tool.
	Description string
	Effect      Effect
	// OpenWorld says that the tool may reach beyond this machine.
	OpenWorld bool
	Params    []Param
	Handler   Handler
}

// Handler is a tool's function; make one with [Handle].
type Handler struct {
	// Args is the struct that arguments are decoded into.
	Args reflect.Type
	run  func(context.Context, *Call, []byte) (Reply, error)
}

// Handle wraps a function whose last parameter is a struct with one JSON field for each [Param].
func Handle[A any](run func(context.Context, *Call, A) (Reply, error)) Handler {
	return Handler{reflect.TypeFor[A](), func(ctx context.Context, call *Call, checked []byte) (Reply, error) {
		var args A
		if err := json.Unmarshal(checked, &args); err != nil {
			return Reply{}, fmt.Errorf("reading the arguments: %w", err)
		}
		return run(ctx, call, args)
	}}
}

// Registry holds a process's tools, and the services that they have opened.
type Registry struct {
	// Env is the machine that the server runs on.
	Env clients.Env
	// Version is the program's version.
	Version string
	// Tools is called when they are first needed.
	Tools func() []Tool
	Log   *slog.Logger

	shared services
	once   sync.Once
	tools  []Tool
}

func (r *Registry) all() []Tool {
	r.once.Do(func() { r.tools = r.Tools() })
	return r.tools
}

// Close closes the services that sessions shared.
func (r *Registry) Close() error { return r.shared.close() }

// Session is one client's view of a registry: an assistant's window, or an HTTP connection.
type Session struct {
	*Registry
	Toolsets []Toolset
	Opened   time.Time

	own services
}

// Open starts a session that can use only the given toolsets.
func (r *Registry) Open(toolsets []Toolset) *Session {
	return &Session{Registry: r, Toolsets: toolsets, Opened: time.Now()}
}

// Close closes the session's own services.
func (s *Session) Close() error { return s.own.close() }

// List returns the tools that the session can use.
func (s *Session) List() []Tool {
	return slices.DeleteFunc(slices.Clone(s.all()), func(t Tool) bool { return !slices.Contains(s.Toolsets, t.Toolset) })
}

// Find returns the tool with a name or alias, if the session can use it.
func (s *Session) Find(name string) (Tool, error) {
	at := slices.IndexFunc(s.all(), func(t Tool) bool { return t.Name == name || slices.Contains(t.Aliases, name) })
	if at < 0 {
		return Tool{}, fmt.Errorf("unknown tool %q", name)
	}
	tool := s.all()[at]
	if !slices.Contains(s.Toolsets, tool.Toolset) {
		return Tool{}, fmt.Errorf("unknown tool %q: its toolset, %s, is not turned on (see --toolsets)", name, tool.Toolset)
	}
	return tool, nil
}

// Call is what a tool knows about the call that it is answering.
type Call struct {
	*Session
	Workspace workspace.Workspace
}

// Run checks the arguments and runs a tool. Any failure comes back as a reply with IsError set.
func (s *Session) Run(ctx context.Context, tool Tool, ws workspace.Workspace, arguments json.RawMessage) (reply Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("tool panicked", "tool", tool.Name, "cause", cause, "stack", string(debug.Stack()))
			reply = Failure(fmt.Errorf("%s hit a bug in snap; the server's log has the details, and other tools still work", tool.Name))
		}
	}()
	checked, err := checkArguments(tool.Params, arguments)
	if err == nil {
		reply, err = tool.Handler.run(ctx, &Call{s, ws}, checked)
	}
	if err != nil {
		return Failure(err)
	}
	return reply
}
