// Package server speaks MCP, in every version that the official SDK does, for
// the tools of a registry. Each client gets its own server, which is cheap, so
// that its toolsets and its workspace are its own whatever the transport.
package server

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"snapback/runtime/registry"
	"snapback/runtime/workspace"
)

// Name is what the server calls itself.
const Name = "snapback"

const instructions = "Call snap with mode start before you change files: it saves a snapshot to go back to " +
	"and recalls what earlier tasks learned. Call snap_end when the task is over."

// Chooser picks a client's workspace. It calls roots if it wants to know which
// folders the client has open, and returns any error from that unchanged.
type Chooser func(roots func() ([]string, error)) (workspace.Workspace, error)

// Server is one client's server.
type Server struct {
	mcp     *mcp.Server
	session *registry.Session
	choose  Chooser
	roots   roots
	// greeted is closed when the client has finished a handshake.
	greeted chan struct{}
	// addTools gives the SDK the tools, once. A handshake does not need them.
	addTools func()
}

// New returns the server for one client. The caller closes the session when the client has gone.
func New(session *registry.Session, choose Chooser) *Server { return newServer(session, choose, "") }

// newServer is New with the id that a Streamable HTTP session is to have.
func newServer(session *registry.Session, choose Chooser, id string) *Server {
	s := &Server{session: session, choose: choose, greeted: make(chan struct{})}
	greet := sync.OnceFunc(func() { close(s.greeted) })
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: Name, Version: session.Version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: capabilities(),
		GetSessionID: func() string { return id },
		// What is listed depends on who asks.
		SetCacheable:            func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
		InitializedHandler:      func(context.Context, *mcp.InitializedRequest) { greet() },
		RootsListChangedHandler: func(context.Context, *mcp.RootsListChangedRequest) { s.roots.forget() },
	})
	s.addTools = sync.OnceFunc(func() {
		for _, tool := range session.List() {
			s.mcp.AddTool(describe(tool), s.handler(tool))
		}
	})
	s.mcp.AddReceivingMiddleware(s.awaitTools, s.resolveAliases)
	return s
}

// Workspace chooses the client's workspace without waiting for a tool call.
func (s *Server) Workspace(ctx context.Context) (workspace.Workspace, error) {
	return s.choose(func() ([]string, error) {
		select {
		case <-s.greeted:
			for session := range s.mcp.Sessions() {
				return s.roots.ofSession(ctx, session)
			}
		case <-time.After(greetingPatience):
		case <-ctx.Done():
		}
		return s.roots.remembered(), ctx.Err()
	})
}

// capabilities declares prompts, of which there are none, because the SDK answers prompts/list either way.
func capabilities() *mcp.ServerCapabilities {
	return &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{}}
}

func describe(tool registry.Tool) *mcp.Tool {
	hints := &mcp.ToolAnnotations{
		ReadOnlyHint:    tool.Effect == registry.Reads,
		IdempotentHint:  tool.Effect == registry.Reads,
		DestructiveHint: new(tool.Effect == registry.Destroys),
		OpenWorldHint:   new(tool.OpenWorld),
	}
	return &mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema(), Annotations: hints}
}

func (s *Server) awaitTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if strings.HasPrefix(method, "tools/") {
			s.addTools()
		}
		return next(ctx, method, request)
	}
}

func (s *Server) resolveAliases(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
			tool, err := s.session.Find(call.Params.Name)
			if err != nil {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
			}
			call.Params.Name = tool.Name
		}
		return next(ctx, method, request)
	}
}

func (s *Server) handler(tool registry.Tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ws, err := s.choose(func() ([]string, error) { return s.roots.list(ctx, request) })
		switch {
		case errors.Is(err, errAskForRoots):
			return askForRoots(), nil
		case err != nil:
			return result(registry.Failure(err)), nil
		}
		return result(s.session.Run(ctx, tool, ws, request.Params.Arguments)), nil
	}
}

func result(reply registry.Reply) *mcp.CallToolResult {
	result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: reply.Text}}, IsError: reply.IsError}
	if reply.Structured != nil {
		result.StructuredContent = reply.Structured
	}
	return result
}
