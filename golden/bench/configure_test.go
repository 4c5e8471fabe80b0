//go:build bench && unix

package bench

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"snapback/clients"
	"snapback/golden/harness"
)

func TestConfigureAll(t *testing.T) {
	m := harness.NewWithTools(t)
	files, snap := map[string]int{}, installed(t, m)
	inEmptyHome := func(who string, command func() *exec.Cmd) func() sample {
		return func() sample {
			emptyHome(t, m)
			s := timed(t, 0, command())
			files[who] = filesHolding(t, m, "--stdio")
			return s
		}
	}
	s := medians(41,
		inEmptyHome("snap", func() *exec.Cmd { return m.Program(snap, "tools", "configure", "--all", "--yes") }),
		inEmptyHome("add-mcp", func() *exec.Cmd { return addMCP(t, m, "--all") }),
		inEmptyHome("fifteen", func() *exec.Cmd { return m.Program(snap, configureFifteen()...) }))
	compare(fmt.Sprintf("configure --all, empty home (%d files)", files["snap"]), s[0],
		fmt.Sprintf("add-mcp --all (%d files)", files["add-mcp"]), s[1])
	compare(fmt.Sprintf("configure, 15 clients, empty home (%d files)", files["fifteen"]), s[2], "add-mcp --all", s[1])
}

// configureFifteen returns the command line for the clients that have a flag of their own.
func configureFifteen() []string {
	args := []string{"tools", "configure", "--yes"}
	for _, client := range clients.All() {
		if client.Flag {
			args = append(args, "--"+client.ID)
		}
	}
	return args
}

func TestConfigureLargeFile(t *testing.T) {
	m := harness.NewWithTools(t)
	state := claudeState(5 << 20)
	into := func(command func() *exec.Cmd) func() sample {
		return func() sample {
			emptyHome(t, m)
			m.Write("home/.claude.json", state)
			s := timed(t, 0, command())
			if after := m.Read("home/.claude.json"); len(after) <= len(state) || !strings.Contains(after, `"snapback"`) {
				t.Fatalf("%s did not add the entry", command())
			}
			return s
		}
	}
	s := medians(9,
		into(func() *exec.Cmd { return m.Command("tools", "configure", "--claude-code", "--yes") }),
		into(func() *exec.Cmd { return addMCP(t, m, "-a", "claude-code") }))
	compare("configure, one entry into a 5 MB ~/.claude.json", s[0], "add-mcp", s[1])
}

// configPeer prepares a program of golden/tools/bench-config, run by Node with no launcher between.
func configPeer(t *testing.T, m *harness.Machine, name string, args ...string) *exec.Cmd {
	return m.Program(harness.CondaTool(t, "node"), append([]string{harness.NPMTool(t, "bench-config", name)}, args...)...)
}

func addMCP(t *testing.T, m *harness.Machine, clients ...string) *exec.Cmd {
	return configPeer(t, m, "add-mcp", append([]string{harness.Binary(t), "--args=mcp", "--args=--stdio", "-n", "snapback", "-g", "-y"}, clients...)...)
}

// emptyHome moves the old home aside. Deleting it would slow the next run, as ext4 searches past inodes that were just freed.
func emptyHome(t *testing.T, m *harness.Machine) {
	if err := os.Rename(m.Home, filepath.Join(t.TempDir(), "home")); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(m.Home, 0o755); err != nil {
		t.Fatal(err)
	}
}

// filesHolding counts the assistants' files in the home that hold text, of which there must be some.
func filesHolding(t *testing.T, m *harness.Machine, text string) (count int) {
	err := filepath.WalkDir(m.Home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(path, "/.snapback/") {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content), text) {
			count++
		}
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("%d files hold %q: %v", count, text, err)
	}
	return count
}

// claudeState returns a ~/.claude.json of about size bytes, which grows as real ones do: by projects and their prompts.
func claudeState(size int) string {
	var b strings.Builder
	b.WriteString("{\n  \"numStartups\": 412,\n  \"projects\": {")
	for project := 0; b.Len() < size; project++ {
		fmt.Fprintf(&b, "\n    \"/home/dev/work/project-%d\": {\n      \"allowedTools\": [],\n      \"history\": [", project)
		for prompt := range 40 {
			fmt.Fprintf(&b, "\n        {\n          \"display\": \"Why does \\\"test %d\\\" fail in src/module%d.ts?%s\",\n          \"pastedContents\": {}\n        },",
				prompt, project, strings.Repeat(" Look at the café's log.", (project+prompt)%7))
		}
		fmt.Fprintf(&b, "\n        {}\n      ],\n      \"mcpServers\": {},\n      \"hasTrustDialogAccepted\": true,\n      \"lastCost\": 0.%d1\n    },", project)
	}
	return strings.TrimSuffix(b.String(), ",") + "\n  },\n  \"mcpServers\": {\n    \"notes\": {\n      \"command\": \"/bin/sh\"\n    }\n  }\n}\n"
}
