//go:build cgo

package detectors

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unsafe"

	"github.com/rogpeppe/go-internal/txtar"

	"snapback/runtime/check/source"
)

// mark ends a line of a case on which a finding is expected, and is removed before parsing.
var mark = regexp.MustCompile(` *«([\w-]+)»`)

// readCases returns the files of an archive without their marks, and the marks as "file:line mark".
func readCases(t testing.TB, name string) (files fstest.MapFS, marks []string) {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	files = fstest.MapFS{}
	for _, file := range archive.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			for _, match := range mark.FindAllStringSubmatch(line, -1) {
				marks = append(marks, fmt.Sprintf("%s:%d %s", file.Name, i+1, match[1]))
			}
		}
		files[file.Name] = &fstest.MapFile{Data: mark.ReplaceAll(file.Data, nil)}
	}
	return files, marks
}

// confirmed returns what stands of all hits in some files, whose lines are made to end in lineEnd.
func confirmed(t *testing.T, files fstest.MapFS, lineEnd string) []Hit {
	t.Helper()
	var hits []Hit
	for name, file := range files {
		text := strings.ReplaceAll(string(file.Data), "\n", lineEnd)
		if path.Base(name) == Manifest {
			found, _ := RunManifest(name, text, nil)
			hits = append(hits, found...)
		} else if language := source.LanguageOf(name); language != "" {
			parsed, err := source.Parse(name, language, text)
			if err != nil || len(parsed.Unparsed) > 0 {
				t.Fatalf("%s does not parse: %v", name, err)
			}
			hits = append(hits, Run(parsed, nil)...)
		}
	}
	project := NewProject(files)
	var standing []Hit
	for _, hit := range hits {
		if project.Confirm(&hit) {
			standing = append(standing, hit)
		}
	}
	return standing
}

// Each detector has an archive of cases. It must find the marked lines, at the marked severity, and no others.
func TestCases(t *testing.T) {
	if len(All()) != 35 {
		t.Errorf("there are %d detectors, want 35", len(All()))
	}
	for _, d := range All() {
		t.Run(d.ID, func(t *testing.T) {
			files, want := readCases(t, "testdata/"+d.ID+".txtar")
			if !slices.ContainsFunc(want, func(m string) bool { return strings.HasSuffix(m, " "+string(d.Severity)) }) {
				t.Errorf("no case has the usual severity, %s", d.Severity)
			}
			for _, lineEnd := range []string{"\n", "\r\n"} {
				missing := slices.Clone(want)
				for _, hit := range confirmed(t, files, lineEnd) {
					got := fmt.Sprintf("%s:%d %s", hit.File, hit.Line, hit.Severity)
					if at := slices.Index(missing, got); hit.DetectorID == d.ID && at >= 0 {
						missing = slices.Delete(missing, at, at+1)
					} else if hit.DetectorID == d.ID {
						t.Errorf("unexpected %s: %s", got, hit.Message)
					}
				}
				if len(missing) > 0 || t.Failed() {
					t.Fatalf("with line ends %q, missing %q", lineEnd, missing)
				}
			}
		})
	}
}

func TestMessagesHoldNoCredential(t *testing.T) {
	files := fstest.MapFS{"a.js": {Data: []byte("const password = 'hunter2!x'\nconst url = 'pg://u:hunter2!x@db.corp.io/a'\n" +
		"export const f = (x) => exec('a ' + g(x, 'hunter2!x'))")}}
	hits := confirmed(t, files, "\n")
	if len(hits) != 3 || strings.Contains(fmt.Sprint(hits), "hunter2") {
		t.Errorf("got %v", hits)
	}
}

// A scan keeps every file's hits, so a hit that shared its file's text would keep the whole tree in memory.
func TestHitsShareNoMemoryWithTheText(t *testing.T) {
	files, _ := readCases(t, "testdata/planted.txtar")
	address := func(s string) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(s))) }
	for name, file := range files {
		if source.LanguageOf(name) == "" {
			continue
		}
		parsed, err := source.Parse(name, source.LanguageOf(name), string(file.Data))
		if err != nil {
			t.Fatal(err)
		}
		for _, hit := range Run(parsed, nil) {
			for _, kept := range []string{hit.Module, hit.Message} {
				if kept != "" && address(kept)-address(parsed.Text) < uintptr(len(parsed.Text)) {
					t.Errorf("%s: %q is a part of the text", name, kept)
				}
			}
		}
	}
}

// Any prefix of a file is what an editor may have saved.
func FuzzRun(f *testing.F) {
	for _, d := range All() {
		files, _ := readCases(f, "testdata/"+d.ID+".txtar")
		for name, file := range files {
			f.Add(name, string(file.Data[:len(file.Data)*2/3]))
		}
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		language := source.LanguageOf(name)
		if language == "" {
			return
		}
		file, err := source.Parse(name, language, text)
		if err != nil {
			return
		}
		file.Facts()
		for _, hit := range Run(file, nil) {
			if hit.Line < 1 || hit.EndLine < hit.Line || hit.EndLine > strings.Count(text, "\n")+1 || hit.Message == "" {
				t.Errorf("got %+v", hit)
			}
		}
	})
}
