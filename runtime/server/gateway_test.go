package server

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"snapback/clients"
	"snapback/golden/harness"
	"snapback/runtime/auth"
	"snapback/runtime/registry"
	"snapback/runtime/workspace"
)

const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` + harness.Initialize + `}`

// rig is a gateway whose tools say which workspace they ran in.
type rig struct {
	t          *testing.T
	url, token string
	store      auth.Store
	// a and b are workspaces.
	a, b   string
	joined atomic.Int64
}

func newRig(t *testing.T, adjust func(*Limits)) *rig {
	t.Parallel()
	home, err := filepath.EvalSymlinks(t.TempDir())
	env := clients.Env{Home: home, Vars: map[string]string{"CLAUDE_PROJECT_DIR": filepath.Join(home, "b")}}
	r := &rig{t: t, store: auth.Open(env.DataDir()), a: filepath.Join(home, "a+é &x"), b: filepath.Join(home, "b")}
	r.check(cmp.Or(err, os.Mkdir(r.a, 0o755), os.Mkdir(r.b, 0o755)))
	r.token, err = r.store.EnsureToken()
	r.check(err)
	where := registry.Handle(func(_ context.Context, call *registry.Call, _ struct{}) (registry.Reply, error) {
		return registry.Reply{Text: call.Workspace.Root}, nil
	})
	g := &Gateway{
		Env: env, Toolsets: []registry.Toolset{registry.Core}, Limits: DefaultLimits(),
		Registry: func() *registry.Registry {
			return &registry.Registry{Log: slog.New(slog.DiscardHandler), Tools: func() []registry.Tool {
				return []registry.Tool{
					{Name: "where", Toolset: registry.Core, Handler: where}, {Name: "extra", Toolset: registry.State, Handler: where},
				}
			}}
		},
		Join: func(workspace.Workspace, clients.Transport) func() {
			r.joined.Add(1)
			return func() { r.joined.Add(-1) }
		},
	}
	if adjust != nil {
		adjust(&g.Limits)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.check(err)
	r.url = "http://" + listener.Addr().String()
	served := make(chan error)
	go func() { served <- g.Serve(t.Context(), listener) }()
	t.Cleanup(func() { r.check(<-served) })
	return r
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) key(perMinute int, workspaces ...string) string {
	_, secret, err := r.store.CreateKey(auth.Key{Workspaces: workspaces, Toolsets: []string{"core"}, PerMinute: perMinute})
	r.check(err)
	return secret
}

type reply struct {
	status int
	header http.Header
	body   *bufio.Reader
}

// send makes a POST or, with no body, a GET. Headers come as names and values.
func (r *rig) send(path, token, body string, headers ...string) reply {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, r.url+path, nil)
	r.check(err)
	if body != "" {
		request.Method, request.Body = http.MethodPost, io.NopCloser(strings.NewReader(body))
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	r.check(err)
	r.t.Cleanup(func() { _ = response.Body.Close() })
	return reply{response.StatusCode, response.Header, bufio.NewReader(response.Body)}
}

func (r *rig) expect(want int, path, token, body string, headers ...string) reply {
	r.t.Helper()
	got := r.send(path, token, body, headers...)
	if got.status != want {
		r.t.Errorf("%s with %v: status %d, want %d", path, headers, got.status, want)
	}
	return got
}

// open returns the id of a new session in workspace b.
func (r *rig) open(token string) string {
	r.t.Helper()
	got := r.expect(http.StatusOK, "/mcp?workspace="+r.b, token, hello)
	_, _ = io.Copy(io.Discard, got.body)
	return got.header.Get("Mcp-Session-Id")
}

const ping = `{"jsonrpc":"2.0","id":2,"method":"ping"}`

func TestEveryRequestIsGuarded(t *testing.T) {
	r := newRig(t, nil)
	port := r.url[strings.LastIndex(r.url, ":"):]
	for path, body := range map[string]string{"/mcp": hello, "/events": ""} {
		for _, token := range []string{"", "wrong", "sk_live_wrong", r.token + "x"} {
			if got := r.expect(http.StatusUnauthorized, path, token, body); got.header.Get("WWW-Authenticate") == "" {
				t.Error("a 401 does not name the scheme")
			}
		}
		for _, origin := range []string{"https://example.com", "null", "http://localhost:1", "http://localhost.example.com" + port} {
			r.expect(http.StatusForbidden, path, r.token, body, "Origin", origin)
		}
		r.expect(http.StatusForbidden, path, r.token, body, "Host", "example.com"+port)
		r.expect(http.StatusOK, path, r.token, body, "Host", "localhost"+port, "Origin", "http://localhost"+port)
	}
	r.expect(http.StatusUnauthorized, "/", "", "")
	r.expect(http.StatusNotFound, "/", r.token, "")
	r.expect(http.StatusMethodNotAllowed, "/events", r.token, hello)
	for _, query := range []string{"workspace=b", "workspace=/", "workspace=" + r.b + "/missing", "toolsets=none"} {
		r.expect(http.StatusBadRequest, "/mcp?"+query, r.token, hello)
	}
}

func TestEachConnectionHasItsOwnWorkspace(t *testing.T) {
	r := newRig(t, nil)
	keyOfA := r.key(600, r.a)
	for _, way := range harness.Ways() {
		for _, c := range []struct {
			token string
			query url.Values
			roots []string
			want  string
		}{
			{r.token, url.Values{"workspace": {r.a}}, []string{r.b}, r.a},
			{r.token, nil, []string{r.a}, r.a},
			{r.token, nil, []string{r.b}, r.b},
			{r.token, url.Values{"workspace": {"${workspaceFolder}"}, "dir": {r.a}}, nil, r.a},
			{r.token, nil, nil, "Error: " + errNoWorkspace.Error()},
			{keyOfA, nil, nil, r.a},
			{keyOfA, url.Values{"dir": {r.b}}, nil, r.a},
			{keyOfA, nil, []string{r.b}, "Error: " + errOutOfReach.reason},
		} {
			remote, err := harness.Connect(t, r.url, c.token, way, c.query, c.roots...)
			r.check(err)
			if got := remote.Try("where", "{}").Text; got != c.want {
				t.Errorf("%s with %v and roots %v: %s, want %s", way, c.query, c.roots, got, c.want)
			}
		}
	}
	r.expect(http.StatusOK, "/mcp?workspace="+strings.ReplaceAll(r.a, " ", "%20"), r.token, hello)
}

func TestKeyIsHeldToItsLimits(t *testing.T) {
	r := newRig(t, nil)
	key := r.key(600, r.b)
	r.check(os.Symlink(r.a, filepath.Join(r.b, "link")))
	for _, query := range []string{"workspace=" + url.QueryEscape(r.a), "workspace=" + r.b + "/link", "workspace=" + r.b + "/../missing", "toolsets=state"} {
		r.expect(http.StatusForbidden, "/mcp?"+query, key, hello)
	}
	remote, err := harness.Connect(t, r.url, key, harness.Ways()[1], url.Values{"toolsets": {"all"}})
	r.check(err)
	if got := remote.Try("extra", "{}"); !got.IsError {
		t.Errorf("a tool of another toolset ran: %s", got.Text)
	}

	r.expect(http.StatusNotFound, "/mcp", key, ping, "Mcp-Session-Id", r.open(r.token))
	events := r.expect(http.StatusOK, "/events", r.token, "").body
	_, _ = events.ReadString(' ')
	_, _ = events.ReadString(' ')
	endpoint, _ := events.ReadString('\n')
	r.expect(http.StatusNotFound, strings.TrimSpace(endpoint), key, hello)
	r.expect(http.StatusAccepted, strings.TrimSpace(endpoint), r.token, hello)

	slow := r.key(1, r.b)
	r.open(slow)
	if got := r.expect(http.StatusTooManyRequests, "/mcp", slow, hello); got.header.Get("Retry-After") != "60" {
		t.Errorf("Retry-After is %q", got.header.Get("Retry-After"))
	}
	session := r.open(key)
	_, err = r.store.RevokeKey(key)
	r.check(err)
	r.expect(http.StatusUnauthorized, "/mcp", key, ping, "Mcp-Session-Id", session)
}

func TestBodiesAndSessionsAreBounded(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.Body, l.Sessions = 1000, 4 })
	r.expect(http.StatusRequestEntityTooLarge, "/mcp", r.token, hello+strings.Repeat(" ", 1000))
	oldest := r.open(r.token)
	key := r.key(600, r.b)
	r.expect(http.StatusOK, "/events", key, "")
	r.expect(http.StatusServiceUnavailable, "/events", key, "")
	r.open(r.token)
	r.open(r.token)
	harness.Eventually(t, "the oldest session to make room", func() bool {
		return r.send("/events", r.token, "").status == http.StatusOK
	})
	r.expect(http.StatusNotFound, "/mcp", r.token, ping, "Mcp-Session-Id", oldest)
}

func TestIdleSessionsEndButStreamsAreKeptAlive(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.Idle, l.Beat = time.Millisecond, 5*time.Millisecond })
	events := r.expect(http.StatusOK, "/events?workspace="+r.b, r.token, "").body
	session := r.open(r.token)
	harness.Eventually(t, "the session to end", func() bool { return r.joined.Load() == 1 })
	r.expect(http.StatusNotFound, "/mcp", r.token, ping, "Mcp-Session-Id", session)
	for beats := 0; beats < 20; {
		line, err := events.ReadString('\n')
		r.check(err)
		beats += strings.Count(line, ": alive")
	}
}

func TestSilentStreamEnds(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.Listening, l.Beat = 50*time.Millisecond, 5*time.Millisecond })
	_, err := io.Copy(io.Discard, r.expect(http.StatusOK, "/events?workspace="+r.b, r.token, "").body)
	r.check(err)
	harness.Eventually(t, "the workspace to be left", func() bool { return r.joined.Load() == 0 })
}

func TestRevokedKeyLosesItsStream(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.Beat = 5 * time.Millisecond })
	key := r.key(600, r.b)
	events := r.expect(http.StatusOK, "/events", key, "").body
	_, err := r.store.RevokeKey(key)
	r.check(err)
	_, err = io.Copy(io.Discard, events)
	r.check(err)
}

// closedAfter reports whether the gateway closes a connection that sends text and then nothing.
func (r *rig) closedAfter(text string) bool {
	conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
	r.check(err)
	defer func() { _ = conn.Close() }()
	_, _ = io.WriteString(conn, text)
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	_, err = io.Copy(io.Discard, conn)
	return !os.IsTimeout(err)
}

func TestSlowRequestsAreCutOff(t *testing.T) {
	r := newRig(t, func(l *Limits) {
		l.Headers, l.Transfer, l.Spare = 50*time.Millisecond, 50*time.Millisecond, 50*time.Millisecond
	})
	const head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n{"
	for _, text := range []string{"", "POST /mcp", fmt.Sprintf(head, r.token, 9), fmt.Sprintf(head, "wrong", 9), fmt.Sprintf(head, r.token, 1)} {
		if !r.closedAfter(text) {
			t.Errorf("the connection stayed open after %q", text)
		}
	}
}

func TestConnectionsAreBounded(t *testing.T) {
	r := newRig(t, func(l *Limits) { l.Connections, l.Headers = 1, time.Hour })
	r.expect(http.StatusOK, "/events", r.token, "")
	if !r.closedAfter("") {
		t.Error("a second connection was kept")
	}
}
