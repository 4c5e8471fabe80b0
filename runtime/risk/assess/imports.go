package assess

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"

	"snapback/detect/settings"
	"snapback/runtime/check/graph"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/scan"
	"snapback/runtime/check/source"
	"snapback/runtime/walk"
	"snapback/writer/durable"
)

// remembered is what a source file imported when it had a certain size and times.
type remembered struct {
	Stat     walk.Stat
	Facts    source.Facts
	HasFacts bool
}

// readImports builds the import graph, reading only the files that have changed since any process last did.
func (e *Engine) readImports(ctx context.Context, s *Survey) (*graph.Graph, error) {
	root, err := os.OpenRoot(e.ws.Root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	tree, err := layout.Open(ctx, e.ws, root)
	if err != nil {
		return nil, err
	}
	memory := e.memoryFor(s)
	earlier, files := memory.read(), map[string]remembered{}
	var stale, unparsed []string
	for _, file := range s.listed {
		if !tree.Has(file.Path) || !source.MayImport(file.Path) || layout.IsOthersCode(file.Path, nil) {
			continue
		}
		if files[file.Path] = earlier[file.Path]; earlier[file.Path].Stat != file.Stat {
			files[file.Path], stale = remembered{Stat: file.Stat}, append(stale, file.Path)
		} else if !files[file.Path].HasFacts {
			unparsed = append(unparsed, file.Path) // The parser may only have run out of time.
		}
	}
	if err := errors.Join(e.refresh(ctx, files, stale), e.parse(ctx, files, unparsed)); err != nil {
		return nil, err
	}
	modules, unsure := make(map[string]source.Facts, len(files)), s.taken.Add(-settled).UnixNano()
	for name, file := range files {
		if file.HasFacts {
			modules[name] = file.Facts
		}
		if file.Stat.Changed >= unsure {
			delete(files, name)
		}
	}
	if len(stale) >= leastRemembered {
		memory.write(files)
	}
	return graph.Build(tree, modules), nil
}

// leastRemembered is the number of changed files from which storing their imports costs less than parsing them again.
const leastRemembered = 8

// refresh reads the imports of the stale files. If those are many, the tops of all files are quicker to parse than the whole of these.
func (e *Engine) refresh(ctx context.Context, files map[string]remembered, stale []string) error {
	if 4*len(stale) <= len(files) {
		return e.parse(ctx, files, stale)
	}
	project, err := graph.LoadImports(ctx, e.ws)
	if err != nil {
		return err
	}
	defer project.Close()
	for _, name := range stale {
		facts, ok := project.Facts(name)
		files[name] = remembered{files[name].Stat, facts, ok}
	}
	return nil
}

func (e *Engine) parse(ctx context.Context, files map[string]remembered, names []string) error {
	if len(names) == 0 {
		return nil
	}
	scanned, err := e.scan(ctx, names, scan.Options{FactsOnly: true})
	for _, file := range scanned {
		files[file.Path] = remembered{files[file.Path].Stat, file.Facts, file.HasFacts}
	}
	return err
}

// memory is the file that keeps imports between runs. It is only ever a saving: one that is
// damaged, or from another build or other settings, counts as empty.
type memory struct{ path, stamp string }

func (e *Engine) memoryFor(s *Survey) memory {
	stamp := []byte("snap imports 1")
	if program, err := os.Executable(); err == nil {
		if build, err := os.Stat(program); err == nil {
			stamp = fmt.Append(stamp, build.Size(), build.ModTime().UnixNano())
		}
	}
	for _, file := range s.listed {
		if name := path.Base(file.Path); name == settings.ProjectFile || name == ".vibecop.yml" {
			stamp = fmt.Append(stamp, file)
		}
	}
	return memory{filepath.Join(e.ws.StateDir("risk"), "imports"), string(stamp)}
}

func (m memory) header(body []byte) string {
	return fmt.Sprintf("%x %x", sha256.Sum256([]byte(m.stamp)), crc32.ChecksumIEEE(body))
}

func (m memory) read() (files map[string]remembered) {
	content, _ := os.ReadFile(m.path)
	if header, body, _ := bytes.Cut(content, []byte("\n")); string(header) == m.header(body) {
		_ = gob.NewDecoder(bytes.NewReader(body)).Decode(&files)
	}
	return files
}

func (m memory) write(files map[string]remembered) {
	var body bytes.Buffer
	if gob.NewEncoder(&body).Encode(files) == nil && os.MkdirAll(filepath.Dir(m.path), 0o700) == nil {
		_ = durable.WriteFile(m.path, append([]byte(m.header(body.Bytes())+"\n"), body.Bytes()...), 0o600)
	}
}
