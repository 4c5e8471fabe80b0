//go:build realclients && linux

package real

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"snapback/golden/harness"
)

func testdata(name string) string {
	return filepath.Join(harness.Checkout(), "golden", "real", "testdata", name)
}

// withToken adds the token that the suite cannot send, and passes Host and Origin on as they come.
func withToken(address, token string) http.HandlerFunc {
	proxy := &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", address
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}}
	return func(w http.ResponseWriter, r *http.Request) {
		// The server closes a body once the reply begins. If it is still being forwarded then, the reply is cut short.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}
}

func TestDaemonConformance(t *testing.T) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			m := harness.NewWithTools(t, "protocol")
			d := m.StartDaemon()
			proxy := httptest.NewServer(withToken(strings.TrimPrefix(d.URL, "http://"), d.Token))
			defer proxy.Close()
			cmd := m.Program(harness.NPMTool(t, "protocol", "conformance"), "server", "--url", proxy.URL+"/mcp?workspace="+url.QueryEscape(m.Project),
				"--requirements", version, "--expected-failures", testdata("conformance-"+version+".yml"))
			said := runProgram(t, cmd)
			if !cmd.ProcessState.Success() || !strings.Contains(said, "✓ dns-rebinding-protection") {
				t.Errorf("the suite ended with:\n%s", said[max(0, len(said)-6000):])
			}
		})
	}
}

func TestDaemonWithTheTypeScriptSDK(t *testing.T) {
	for _, name := range []string{
		"1 stdio", "1 sse", "1 http", "1 shim", "2 stdio", "2 sse", "2 http", "2 shim", "2-stateless stdio", "2-stateless http", "2-stateless shim",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := harness.NewWithTools(t, "protocol")
			d := m.StartDaemon()
			generation, kind, _ := strings.Cut(name, " ")
			cmd := m.Program(harness.CondaTool(t, "node"), append([]string{testdata("sdk-client.cjs"), generation}, map[string][]string{
				"stdio": {"stdio", harness.Binary(t), "mcp", "--stdio"}, "shim": {"stdio", harness.Binary(t), "mcp", "shim"},
				"sse": {"sse", d.URL + "/events"}, "http": {"http", d.URL + "/mcp"},
			}[kind]...)...)
			cmd.Env = append(cmd.Env, "TOKEN="+d.Token, "NODE_PATH="+harness.Installed(t, "protocol/node_modules"))
			said := runProgram(t, cmd)
			var saw struct {
				Tools []string
				Ended string
			}
			if err := json.Unmarshal([]byte(said), &saw); err != nil || !slices.Contains(saw.Tools, "snap_learn") || !strings.Contains(saw.Ended, "|files:1F|lines:+1-0") {
				t.Errorf("the client said:\n%.3000s", said)
			}
		})
	}
}

func TestDaemonServesEveryAssistant(t *testing.T) {
	for _, a := range assistants {
		for _, transport := range []string{"http", "sse"} {
			t.Run(a.id+"/"+transport, func(t *testing.T) {
				t.Parallel()
				d := newDesk(t, a.id)
				d.StartDaemon()
				d.snap(0, "tools", "configure", "--client", a.id, "--transport", transport)
				d.expectConnected(true)
			})
		}
	}
}

// TestDaemonRunsClaudeCodesCall uses the default port, which is free in this network namespace.
func TestDaemonRunsClaudeCodesCall(t *testing.T) {
	const tool = "mcp__snapback__snap_learn"
	d := newDesk(t, "claude-code")
	d.snap(0, "tools", "configure", "--claude-code", "--transport", "http")
	d.expectConnected(false)
	if said := d.Expect(0, "daemon", "start").Stdout; !strings.Contains(said, "127.0.0.1:8765/mcp") {
		t.Errorf("start said:\n%s", said)
	}
	defer d.Expect(0, "daemon", "stop")
	d.setenv("ENABLE_TOOL_SEARCH=false") // Else the model must search before it is offered the tool.
	claudeCalls(d, tool, `{"trigger":"calling over HTTP","action":"expect the open folder"}`)
	said := d.client("-p", "learn it", "--allowedTools", tool)
	if listed := d.snap(0, "learnings", "list"); !strings.Contains(listed, "calling over HTTP") {
		t.Errorf("the project has no such learning:\n%s\n%.3000s", listed, said)
	}
	d.snap(0, "logout")
	d.expectConnected(false)
}

func TestDaemonSendsNoKeyOverPlainHTTP(t *testing.T) {
	m := harness.New(t)
	for _, command := range [][]string{{"login"}, {"mcp", "shim"}} {
		if result := m.Run(append(command, "--url", "http://snap.invalid/mcp")...); result.Status == 0 || !strings.Contains(result.Stderr, "use https") {
			t.Errorf("%s: %+v", command, result)
		}
	}
}

// TestDaemonPollsAtTheWatchLimit lowers the limit in a user namespace of the daemon's own, so for no other program.
func TestDaemonPollsAtTheWatchLimit(t *testing.T) {
	m := harness.New(t)
	for i := range 10 {
		m.Write(fmt.Sprintf("project/%d/a.txt", i), "one\n")
	}
	m.Env = append(m.Env, "SNAPBACK_SSE_PORT=0")
	start := m.Program("unshare", "--user", "--map-root-user", "sh", "-c", `echo 4 >/proc/sys/user/max_inotify_watches && "$0" daemon start`, harness.Binary(t))
	if said, err := start.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	defer m.Expect(0, "daemon", "stop")
	m.Serve()
	harness.Eventually(t, "polling", func() bool { return strings.Contains(m.Expect(0, "daemon", "status").Stdout, "found by polling") })
	if err := os.Remove(m.Path("project/9/a.txt")); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "a snapshot", func() bool { return strings.Contains(m.Expect(0, "status").Stdout, "9 files (auto)") })
}
