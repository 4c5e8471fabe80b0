//go:build unix

package repair_test

import (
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
