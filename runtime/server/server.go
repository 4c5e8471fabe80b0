// Package server speaks MCP, in every version that the official SDK does, for
// the tools of a registry. Each client gets its own server, which is cheap, so
// that its toolsets and its workspace are its own whatever the transport.
package server

import (
	"context"
	"errors"
	"slices"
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
	// listed describes the tools, which a handshake does not need.
	listed func() []*mcp.Tool
	// added names the tools that the SDK has been given.
	added  []string
	adding sync.Mutex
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
	s.listed = sync.OnceValue(func() []*mcp.Tool {
		tools := []*mcp.Tool{}
		for _, tool := range session.List() {
			tools = append(tools, describe(tool))
		}
		slices.SortFunc(tools, func(a, b *mcp.Tool) int { return strings.Compare(a.Name, b.Name) })
		return tools
	})
	s.mcp.AddReceivingMiddleware(s.serveTools)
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

// serveTools answers tools/list itself, and gives the SDK a tool only when it is first called: the SDK parses each schema twice.
func (s *Server) serveTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if list, ok := request.(*mcp.ListToolsRequest); ok {
			if list.Params != nil && list.Params.Cursor != "" {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the list has only one page"}
			}
			result := &mcp.ListToolsResult{Tools: s.listed()}
			result.CacheScope = "private"
			return result, nil
		}
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
			tool, err := s.session.Find(call.Params.Name)
			if err != nil {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
			}
			call.Params.Name = tool.Name
			s.add(tool)
		}
		return next(ctx, method, request)
	}
}

func (s *Server) add(tool registry.Tool) {
	s.adding.Lock()
	defer s.adding.Unlock()
	if !slices.Contains(s.added, tool.Name) {
		s.mcp.AddTool(describe(tool), s.handler(tool))
		s.added = append(s.added, tool.Name)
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
