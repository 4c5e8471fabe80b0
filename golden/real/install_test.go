//go:build realclients && linux

package real

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const installedBin = "my home/.local/bin"

func TestInstallTakesTheVersionFromItsSources(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	a.shareGo()
	repo := a.repository()

	// The default source is the script's own checkout. This account has no C compiler.
	out := a.run(0, a.Path("repo/install.sh"), "--no-configure")
	expectText(t, out, "Building without a C compiler", "TypeScript")
	expectText(t, a.snap(0, "--version"), " 0.0.0-g"+a.git("rev-parse", "--short", "HEAD")+"\n")

	a.git("tag", "v1.2.3")
	// With no script between, the version is what the go command records.
	a.run(0, "env", "CGO_ENABLED=0", "GOBIN="+a.Path("gobin"), "go", "install", "-C", repo, "-trimpath", "./cmd/snap")
	expectText(t, a.run(0, a.Path("gobin/snap"), "--version"), " 1.2.3\n")

	a.Write("repo/install.sh", "# edited\n")
	a.install(0, "--from", repo, "--no-configure")
	expectText(t, a.snap(0, "--version"), " 1.2.3-dirty\n")

	a.git("archive", "--prefix=snapback/", "-o", a.Path("sources.zip"), "HEAD")
	a.listChecksum("sources.zip")
	expectText(t, a.install(0, "--from", "../sources.zip", "--no-configure"), "Verified")
	expectText(t, a.snap(0, "--version"), " 1.2.3\n")

	relative := a.run(0, "sh", "-c", `cd && TMPDIR=tmp ./install.sh --from "$1" --no-configure`, "sh", a.Path("sources.zip"))
	expectText(t, relative, "Installed")

	// A build that fails leaves the installed program as it was.
	a.Write("repo/cmd/snap/broken.go", "package main\nfunc {")
	expectText(t, a.install(1, "--from", repo), "the build failed")
	expectText(t, a.snap(0, "--version"), " 1.2.3\n")
	a.expectNames(installedBin, "snap snapback")
	a.expectNames("my home/tmp", ".keep")
}

func TestInstallLeavesOtherProgramsAlone(t *testing.T) {
	const theirs = "#!/bin/sh\necho run >\"$HOME/ran\"\n"
	for other, want := range map[string]string{"bin/snap": "snapback", installedBin + "/snap": "snap snapback"} {
		t.Run(other, func(t *testing.T) {
			a := newAccount(t)
			a.Write(other, theirs)
			a.check(os.Chmod(a.Path(other), 0o755))
			out := a.install(0, "--from", a.release(), "--no-configure")
			expectText(t, out, "Another program is called snap ("+a.Path(other)+"), so only snapback was installed")
			a.expectNames(installedBin, want)
			a.install(0, "--uninstall", "--no-configure")
			expectText(t, a.Read(other), theirs)
			a.expectNames("my home", ".local install.sh tmp")
		})
	}
	t.Run("snapback", func(t *testing.T) {
		a := newAccount(t)
		a.Write(installedBin+"/snapback", theirs)
		expectText(t, a.install(1, "--from", a.release()), "is another program")
		expectText(t, a.install(0, "--uninstall"), "not installed")
		expectText(t, a.Read(installedBin+"/snapback"), theirs)
	})
}

func TestInstallVerifiesArchives(t *testing.T) {
	a := newAccount(t)
	archive := a.release()
	install := func(status int) string { return a.install(status, "--from", archive, "--no-configure") }
	sums := a.Read("release/checksums.txt")

	a.Write("release/checksums.txt", strings.Repeat("0", 64)+"  snapback linux.tar.gz\n")
	expectText(t, install(1), "does not match its checksum")
	a.Write("release/checksums.txt", strings.ReplaceAll(sums, "linux", "darwin"))
	expectText(t, install(1), "does not list")
	a.expectNames(installedBin, "")

	sum, _, _ := strings.Cut(strings.Split(sums, "\n")[1], " ")
	a.Write("release/checksums.txt", "\uFEFF"+strings.ToUpper(sum)+" *snapback linux.tar.gz\r")
	expectText(t, install(0), "Verified")
	a.check(os.Remove(a.Path("release/checksums.txt")))
	expectText(t, install(0), "Not verified")
}

func TestInstallDownloadsAnArchive(t *testing.T) {
	a := newAccount(t)
	a.provide("curl")
	a.check(os.Rename(a.release(), a.Path("release/snapback.tgz")))
	a.listChecksum("release/snapback.tgz")
	site := httptest.NewServer(http.FileServer(http.Dir(a.Path("release"))))
	defer site.Close()

	expectText(t, a.install(0, "--from", site.URL+"/snapback.tgz", "--no-configure"), "Verified", "Installed")
	a.check(os.Remove(a.Path("release/checksums.txt")))
	expectText(t, a.install(1, "--from", site.URL+"/snapback.tgz"), "could not download checksums.txt")
}

func TestInstallKeepsTheOldProgramIfTheNewOneCannotRun(t *testing.T) {
	a := newAccount(t)
	a.install(0, "--from", a.release(), "--no-configure")
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	program, err := files.Create("snapback")
	a.check(err)
	_, err = program.Write([]byte("\x7fELF\x00 for another processor snapback/cmd/cli.Main"))
	a.check(err)
	a.check(files.Close())
	a.Write("foreign.zip", archive.String())

	expectText(t, a.install(1, "--from", a.Path("foreign.zip")), "does not run here")
	a.snap(0, "--version")
	a.expectNames(installedBin, "snap snapback")
}

func TestInstallUpgradesUnderARunningServer(t *testing.T) {
	a := newOrdinaryAccount(t)
	archive := a.release()
	a.install(0, "--from", archive, "--no-configure")
	program := a.Path(installedBin + "/snapback")
	before, err := os.Stat(program)
	a.check(err)
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: a.command(program, "mcp", "--stdio")}, nil)
	a.check(err)
	defer func() { _ = session.Close() }()

	a.install(0, "--from", archive, "--no-configure")
	after, err := os.Stat(program)
	a.check(err)
	if os.SameFile(before, after) {
		t.Error("the program was not replaced")
	}
	_, err = session.ListTools(t.Context(), nil)
	a.check(err)
}

func TestInstallAdvisesOnThePath(t *testing.T) {
	a := newAccount(t)
	archive := a.release()
	_, advice, _ := strings.Cut(a.install(0, "--from="+archive, "--prefix=~/it's $mine/", "--no-configure"), "shell's profile:\n")
	expectText(t, a.run(0, "sh", "-c", advice+"command -v snap"), a.Path("my home/it's $mine/bin/snap"))

	a.Env = append(a.Env, "PATH="+a.Path("project/here/bin")+":"+a.Path("bin"))
	expectNoText(t, a.install(0, "--from", archive, "--prefix", "./here", "--no-configure"), "PATH")
	a.expectNames("project/here/bin", "snap snapback")
}

func TestInstallExplainsMistakes(t *testing.T) {
	a := newAccount(t)
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"--help", 0, "--manifest FILE"},
		{"--form x", 2, "unknown option --form"},
		{"--prefix", 2, "--prefix needs a value"},
		{"--from --yes", 2, "--from needs a value"},
		{"--manifest m --no-configure", 2, "exclude each other"},
		{"--uninstall --from x", 2, "takes neither"},
		{"--manifest gone.yaml", 1, "cannot read the manifest"},
		{"--from gone", 1, "is not a folder"},
		{"--from gone.zip", 1, "there is no archive"},
		{"--from file:///gone", 1, "could not clone"},
		{"--yes", 1, "holds neither"},
		{"--prefix ../bin/sh", 1, "cannot write"},
	} {
		expectText(t, a.install(c.status, strings.Fields(c.args)...), c.want)
	}
	a.expectNames(installedBin, "")
}
