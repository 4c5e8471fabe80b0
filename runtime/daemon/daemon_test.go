package daemon

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"testing"

	"snapback/clients"
	"snapback/golden/harness"
	"snapback/runtime/auth"
	"snapback/runtime/daemon/control"
	"snapback/runtime/registry"
	"snapback/runtime/tools"
	"snapback/writer"
)

func envOf(m *harness.Machine) clients.Env {
	return clients.Env{OS: clients.Linux, Home: m.Home, Vars: map[string]string{PortVariable: "0"}}
}

// TestLoad runs the daemon in this process, so that the race detector sees it.
func TestLoad(t *testing.T) {
	m := harness.New(t)
	t.Setenv("HOME", m.Home)
	env, log := envOf(m), slog.New(slog.NewTextHandler(t.Output(), nil))
	ready, ended := make(chan control.Status), make(chan error)
	go func() {
		ended <- Run(t.Context(), Options{
			Env: env, Log: log, Toolsets: []registry.Toolset{registry.Core}, Ready: func(s control.Status) { ready <- s },
			Registry: func() *registry.Registry { return &registry.Registry{Env: env, Tools: tools.All, Log: log} },
		})
	}()
	var status control.Status
	select {
	case status = <-ready:
	case err := <-ended:
		t.Fatal(err)
	}
	token, _ := auth.Open(env.DataDir()).Token()
	load := m.NewLoad(10, 100, 4)
	if os.Getenv("SNAP_TEST_FULL_LOAD") != "" {
		load.CallsEach = 100
	}
	load.Run(t, func(way harness.Way, root string) harness.Remote {
		remote, err := harness.Connect(t, status.URL, token, way, url.Values{"workspace": {root}})
		if err != nil {
			t.Fatal(err)
		}
		return remote
	})
	if stopped, err := Stop(t.Context(), env.DataDir()); !stopped || errors.Join(err, <-ended) != nil {
		t.Errorf("stopped: %t, %v", stopped, err)
	}
}

// newest writes each version of a file under the keeper's eyes, and returns the newest copy and their number.
func newest(t *testing.T, file string, versions ...string) (string, int) {
	m := harness.New(t)
	k := &keeper{env: envOf(m), log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	for _, version := range versions {
		m.Write(file, version)
		k.list([]string{m.Project})
		k.check()
		k.check()
	}
	copies, err := writer.NewHistory(k.env.DataDir()).Copies(m.Path(file))
	if err != nil || len(copies) == 0 {
		t.Fatalf("no copy of %s: %v", file, err)
	}
	data, _ := copies[0].Read()
	return string(data), len(copies)
}

func TestKeeperNeverPutsDamageOverAGoodCopy(t *testing.T) {
	const (
		server = `{"mine": {"type": "http", "url": "https://example.com/mcp"}}`
		json   = `{"mcpServers": ` + server + `}`
		toml   = "[mcp_servers.mine]\ncommand = \"mine\"\nstartup_timeout_sec = 120\n"
	)
	for file, versions := range map[string][]string{
		"home/.cursor/mcp.json":    {json, "", "{}", `{"mcpServers": {}}`, json[:30], "\x00\x00", `{"servers": ` + server + `}`},
		"project/.cursor/mcp.json": {json, `{"mcpServers": {}}`},
		"home/.codex/config.toml":  {toml, toml[:len(toml)-2], "model = \"x\"\n", toml + "[mcp_servers.other.env]\nA = \"b\"\n"},
		"home/.claude.json":        {`{"projects": {"/p": ` + json + `}}`, `{"numStartups": 1}`, "// note\n" + json},
	} {
		if got, count := newest(t, file, versions...); got != versions[0] || count != 1 {
			t.Errorf("%s has %d copies, the newest %q", file, count, got)
		}
	}
}

func TestKeeperIsNotFloodedBySettings(t *testing.T) {
	var versions []string
	for i := range 20 {
		versions = append(versions, fmt.Sprintf(`{"numStartups": %d%*s, "mcpServers": {"a": {"command": "a"}}}`, i, i, ""))
	}
	const changed = `{"mcpServers": {"b": {"command": "b"}}}`
	if got, count := newest(t, "home/.claude.json", append(versions, changed)...); got != changed || count != settingsBurst+2 {
		t.Errorf("%d copies, the newest %q", count, got)
	}
}
