// Package cli is the command line: flags, questions, tables and exit codes.
// A command gets its world from an App and leaves the work to other packages.
package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/adrg/xdg"

	"snapback/clients"
	"snapback/cmd/ui"
	"snapback/detect"
	"snapback/runtime/workspace"
)

// App is the world that a command runs in.
type App struct {
	*ui.Streams
	Env clients.Env
	// Dir is the working directory.
	Dir string
	// Binary returns this program's absolute path, as it was started: a link is
	// not resolved, since it outlasts the version that it leads to.
	Binary func() string
	// catching, if set, returns once the process catches signals.
	catching func()
}

// NewApp describes the running process.
func NewApp() (*App, error) {
	env := clients.Env{OS: runtime.GOOS, Vars: map[string]string{}, AppDirs: xdg.ApplicationDirs}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if env.OS == clients.Windows {
			name = strings.ToUpper(name)
		}
		env.Vars[name] = value
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("finding the working directory: %w", err)
	}
	app := &App{Streams: ui.System(env.Vars), Env: env, Dir: dir, Binary: sync.OnceValue(ownPath)}
	if app.Env.Home, err = os.UserHomeDir(); err != nil {
		return nil, fmt.Errorf("finding the home directory: %w", err)
	}
	if moved := env.Vars["SNAPBACK_HOME"]; moved != "" {
		env.Vars["SNAPBACK_HOME"] = app.abs(moved)
	}
	return app, nil
}

func ownPath() string {
	running, _ := os.Executable()
	started, _ := exec.LookPath(os.Args[0])
	if started, err := filepath.Abs(started); err == nil && detect.SameFile(started, running) {
		return started
	}
	return running
}

// abs makes a path from the command line absolute.
func (a *App) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(a.Dir, path)
}

// workspace opens the folder given with --workspace, or else the repository around the working directory.
func (a *App) workspace(flag string) (workspace.Workspace, error) {
	dir := detect.ProjectRoot(a.Dir, a.Env.Home)
	if flag != "" {
		dir = a.abs(flag)
	}
	ws, err := workspace.Open(dir, a.Env.Home, a.Env.DataDir())
	if errors.Is(err, workspace.ErrTooWide) {
		err = fmt.Errorf("%w; run this in a project, or name one with --workspace DIR", err)
	}
	return ws, err
}
