// Package layout answers questions about how a project is laid out: which files
// it has, which manifest governs a file, and what package.json and tsconfig.json
// say. Paths are slash-separated and start at the project's root. A manifest
// that cannot be read counts as saying nothing, and is listed by [Tree.Unreadable].
package layout

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxTextBytes is the size of the largest file that is read as text.
const MaxTextBytes = 8 << 20

// Tree is a project's files. Only Has, Text and Nearest may be called concurrently.
type Tree struct {
	fsys fs.FS
	// Files are those that the project does not ignore, sorted.
	Files []string

	listed     map[string]bool
	packages   map[string]*Package
	configs    map[string]*TSConfig
	unreadable map[string]error
}

// New returns the tree of the listed files.
func New(fsys fs.FS, files []string) *Tree {
	t := &Tree{
		fsys: fsys, Files: slices.Sorted(slices.Values(files)), listed: make(map[string]bool, len(files)),
		packages: map[string]*Package{}, configs: map[string]*TSConfig{}, unreadable: map[string]error{},
	}
	for _, file := range files {
		t.listed[file] = true
	}
	return t
}

// Has reports whether file is listed.
func (t *Tree) Has(file string) bool { return t.listed[file] }

// Exists reports whether anything is at name, even if it is ignored.
func (t *Tree) Exists(name string) bool {
	_, err := fs.Stat(t.fsys, name)
	return err == nil
}

// Named returns the files that have one of the base names, other than test fixtures.
func (t *Tree) Named(names ...string) []string {
	var found []string
	for _, file := range t.Files {
		if slices.Contains(names, path.Base(file)) && !IsFixture(file) {
			found = append(found, file)
		}
	}
	return found
}

// Nearest returns the closest file with one of the names in file's folder or above, or "".
func (t *Tree) Nearest(file string, names ...string) string {
	for dir := range Parents(file) {
		for _, name := range names {
			if found := path.Join(dir, name); t.listed[found] {
				return found
			}
		}
	}
	return ""
}

// Text returns a file's contents as UTF-8, without a byte order mark.
func (t *Tree) Text(file string) ([]byte, error) {
	info, err := fs.Stat(t.fsys, file)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxTextBytes {
		return nil, fmt.Errorf("not a regular file of at most %d MB", MaxTextBytes>>20)
	}
	text, err := fs.ReadFile(t.fsys, file)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}

// Unreadable returns the manifests so far that could not be read, each with the cause.
func (t *Tree) Unreadable() map[string]error { return maps.Clone(t.unreadable) }

// readJSON decodes JSON with comments. A member of an unexpected type is left out.
func readJSON[T any](t *Tree, file string, into *T) {
	text, err := t.Text(file)
	if err == nil && strings.TrimSpace(string(text)) != "" {
		if text, err = hujson.Standardize(append(text, '\n')); err == nil {
			err = json.Unmarshal(text, into)
		}
	}
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		t.unreadable[file] = err
	}
}

// Parents yields the folders around file, from its own up to ".".
func Parents(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(file); yield(dir) && dir != "." && dir != "/"; {
			dir = path.Dir(dir)
		}
	}
}

// Within reports whether file is dir or lies below it.
func Within(file, dir string) bool {
	rest, ok := strings.CutPrefix(file, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

// InFolder reports whether one of the folders around file has one of the names.
func InFolder(file string, names ...string) bool {
	for part := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(names, part) {
			return true
		}
	}
	return false
}

// IsFixture reports whether file is data for tests rather than part of the project.
func IsFixture(file string) bool {
	return InFolder(file, "testdata", "test_data", "test-data", "fixtures", "_fixtures", "__fixtures__", "__mocks__") ||
		path.Ext(file) == ".go" && InFolder(file, "_test", "_tests")
}

// Language is a family of source files that can import each other.
type Language string

// The languages.
const (
	JavaScript Language = "JavaScript"
	Python     Language = "Python"
	Go         Language = "Go"
)

// LanguageOf returns the language of file, or "". TypeScript counts as JavaScript.
func LanguageOf(file string) Language {
	switch path.Ext(file) {
	case ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs":
		return JavaScript
	case ".py":
		return Python
	case ".go":
		return Go
	}
	return ""
}

// IsTypeScript reports whether file is TypeScript.
func IsTypeScript(file string) bool {
	return slices.Contains([]string{".ts", ".tsx", ".mts", ".cts"}, path.Ext(file))
}

// IsDeclaration reports whether file holds only TypeScript declarations.
func IsDeclaration(file string) bool { return IsTypeScript(file) && path.Ext(Stem(file)) == ".d" }

// Stem returns file without its extension.
func Stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
