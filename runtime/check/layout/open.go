package layout

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"snapback/runtime/walk"
	"snapback/runtime/workspace"
)

// Open lists a workspace's own files: those that are neither ignored nor installed dependencies.
// The files and folders in also are listed whatever they are. The tree reads through root.
func Open(ctx context.Context, ws workspace.Workspace, root *os.Root, also ...string) (*Tree, error) {
	listed, err := walk.Files(ctx, ws, also...)
	if err != nil {
		return nil, err
	}
	files := make([]string, 0, len(listed))
	for _, file := range listed {
		if !slices.ContainsFunc(strings.Split(path.Dir(file.Path), "/"), isInstalled) || WithinAny(file.Path, also) {
			files = append(files, file.Path)
		}
	}
	return New(root.FS(), files), nil
}

// isInstalled reports whether a package manager fills folders of this name.
func isInstalled(name string) bool {
	return slices.Contains([]string{"node_modules", "bower_components", "site-packages", "vendor", ".venv", ".tox", ".yarn"}, name)
}

// HoldsOthersCode reports whether a folder holds dependencies or build output, even if it is committed.
func HoldsOthersCode(folder string) bool {
	name := path.Base(folder)
	// Deeper down, build and venv are ordinary names for a project's own modules.
	if format, ok := strings.CutPrefix(strings.Replace(name, "_", "-", 1), "dist-"); ok {
		return slices.Contains([]string{"es", "esm", "cjs", "umd", "node", "web", "browser", "types", "src", "bundle"}, strings.TrimRight(format, "0123456789"))
	}
	return folder == "build" || folder == "venv" || folder == ".claude/worktrees" || isInstalled(name) ||
		slices.Contains([]string{"_vendor", "vendored", "_vendored", "third_party", "third-party", "dist", "_build", "_static", ".history", ".next", ".nuxt", ".svelte-kit"}, name)
}

// IsOthersCode reports whether such a folder lies between file and the top, or the nearest of the chosen places.
func IsOthersCode(file string, chosen []string) bool {
	if slices.Contains(chosen, file) {
		return false
	}
	for dir := range Parents(file) {
		if slices.Contains(chosen, dir) {
			break
		}
		if HoldsOthersCode(dir) {
			return true
		}
	}
	return false
}

// WithinAny reports whether file is one of the places or lies below one.
func WithinAny(file string, places []string) bool {
	for _, place := range places {
		if Within(file, place) {
			return true
		}
	}
	return false
}
