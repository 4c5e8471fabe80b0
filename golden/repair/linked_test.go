//go:build unix

package repair_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"snapback/golden/harness"
)

// linkedHome holds one file, and a link to it.
func linkedHome(t *testing.T, file, link, text string) *harness.Machine {
	m := harness.New(t)
	m.Write(file, text)
	if err := os.MkdirAll(filepath.Dir(m.Path(link)), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(m.Path(file), m.Path(link)); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestALinkedFileIsNotMendedForOneClientAtTheCostOfAnother(t *testing.T) {
	const code = "home/.config/Code/User/mcp.json"
	healthy := servers(`"a": {"command": "/bin/sh"}`)
	for _, pair := range [][2]string{{cursor, code}, {code, cursor}} {
		m := linkedHome(t, pair[0], pair[1], servers(`"a": {"command": "/bin/sh"},`))
		out := m.Expect(1, "mcp", "repair", "--yes").Stdout
		if got := m.Read(cursor); got != healthy || !strings.Contains(out, "wrong-container-key") || !strings.Contains(out, "give each its own") {
			t.Errorf("with %s as the link, the file is %s after:\n%s", pair[1], got, out)
		}
	}
}

func TestALinkedFileIsGuardedForClientsThatAreNotExamined(t *testing.T) {
	const code = "home/.config/Code/User/mcp.json"
	healthy := servers(`"a": {"command": "/bin/sh"}`)
	m := linkedHome(t, cursor, code, healthy)
	m.Expect(1, "mcp", "repair", "--yes", "--client", "vscode")
	m.Expect(1, "mcp", "repair", "--yes", m.Path(code))
	if got := m.Read(cursor); got != healthy {
		t.Errorf("got %s", got)
	}

	m = linkedHome(t, cursor, "home/.cline/mcp.json", healthy)
	m.Expect(0, "tools", "configure", "--cursor", "--yes")
	want := m.Read(cursor)
	m.Expect(1, "mcp", "repair", "--yes", "--client", "cline")
	m.Expect(1, "mcp", "repair", "--yes")
	if got := m.Read(cursor); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALinkedFileMayHoldServersUnderEachClientsKey(t *testing.T) {
	m := linkedHome(t, cursor, "home/.config/Code/User/mcp.json", servers(`"a": {"command": "/bin/sh"}`))
	m.Expect(0, "tools", "configure", "--vscode", "--yes")
	want := m.Read(cursor)
	m.Expect(0, "mcp", "repair", "--yes")
	m.Expect(0, "mcp", "repair", "--yes", "--client", "cursor")
	if got := m.Read(cursor); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALinkBringsNothingOfTheMachineIntoAProject(t *testing.T) {
	const inProject = "project/.cursor/mcp.json"
	want := servers(`"snapback": {"command": "snapback", "args": ["mcp", "--stdio"]}`)
	m := linkedHome(t, inProject, cursor, want)
	m.Run("mcp", "repair", "--yes")
	if got := m.Read(inProject); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFaultInALinkedFileCountsOnce(t *testing.T) {
	m := linkedHome(t, cursor, "home/.codeium/windsurf/mcp_config.json", servers(`"a": {"command": "/bin/sh" "args": []}`))
	if out := m.Expect(0, "mcp", "repair", "--yes").Stdout; !strings.Contains(out, "Fixed 1 fault ") {
		t.Error(out)
	}
}

func TestALoopOfLinksIsNamed(t *testing.T) {
	m := linkedHome(t, cursor, claude, "")
	if err := errors.Join(os.Remove(m.Path(cursor)), os.Symlink(m.Path(claude), m.Path(cursor))); err != nil {
		t.Fatal(err)
	}
	if out := m.Expect(1, "tools", "configure", "--cursor", "--yes").Stdout; !strings.Contains(out, "round in a circle") {
		t.Error(out)
	}
}

func TestALinkedFileIsMendedForEachClient(t *testing.T) {
	m := linkedHome(t, claude, cursor, servers(`"a": {"url": "https://a.test/mcp"}`))
	m.Expect(1, "mcp", "validate")
	m.Expect(0, "mcp", "repair", "--yes")
	m.Expect(0, "mcp", "validate")
	if got := m.Read(cursor); !strings.Contains(got, `"type"`) {
		t.Errorf("got %s", got)
	}
}

func TestALinkFromAnUnreadPlaceLosesNoServer(t *testing.T) {
	m := linkedHome(t, cline, "home/.cline/mcp.json", "{}")
	m.Expect(0, "tools", "configure", "--cline", "--yes")
	want := m.Read(cline)
	m.Expect(0, "mcp", "repair", "--yes")
	m.Expect(0, "mcp", "repair", "--yes", m.Path("home/.cline/mcp.json"))
	if got := m.Read(cline); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
