package graph

import (
	"bytes"
	"context"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/scan"
	"snapback/runtime/check/source"
)

// maxReaders bounds the files that are in memory at once.
const maxReaders = 8

// scanHeads reads the facts of each source file from no more of it than can hold an import.
func scanHeads(ctx context.Context, scanner *scan.Scanner, tree *layout.Tree, also []string) ([]scan.File, error) {
	names := slices.DeleteFunc(slices.Clone(tree.Files), func(file string) bool {
		return !source.MayImport(file) || layout.IsOthersCode(file, also)
	})
	files := make([]scan.File, len(names))
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for i, name := range names {
		workers.Go(func() error {
			if ctx.Err() == nil {
				files[i] = scanHead(scanner, tree, name)
			}
			return ctx.Err()
		})
	}
	return files, workers.Wait()
}

func scanHead(scanner *scan.Scanner, tree *layout.Tree, name string) scan.File {
	text, err := tree.Text(name)
	if err != nil {
		return scan.File{Path: name, Status: scan.Skipped, Note: "not checked: " + err.Error()}
	}
	options := scan.Options{FactsOnly: true}
	cut := headOf
	if layout.LanguageOf(name) == layout.Go {
		cut = goHeadOf
	}
	// A head that does not parse cleanly was cut in the middle of something.
	if head := cut(text); len(head) < len(text) && !source.IsComponent(name) {
		if file := scanner.Bytes(name, head, options); file.Parses {
			return file
		}
	}
	return scanner.Bytes(name, text, options)
}

var (
	// paragraph is where a top-level statement is likely to start: after a blank line, or at a declaration.
	paragraph = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\n(?:\r?\n[^\s})\]]|@|(?:export|const|let|var|function|async|class|abstract|interface|type|enum|declare|def) )`)
	})
	// importWord matches what every import holds, in any of the languages, and may match more.
	importWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:import|require)\b|import_|\bdefine\s*\(|\bfrom\s*(?:['"/]|$)`)
	})
	// goesOn matches a line whose import is finished on a later one, though the text may parse without that.
	goesOn = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:from|require)\s*(?:/|$)`) })
)

// headOf cuts text at the first paragraph after its last line that may be part of an import.
func headOf(text []byte) []byte {
	end, offset, isOpen := 0, 0, false
	for line := range bytes.Lines(text) {
		offset += len(line)
		hasWord := bytes.Contains(line, []byte("import")) || bytes.Contains(line, []byte("require")) ||
			bytes.Contains(line, []byte("from")) || bytes.Contains(line, []byte("define"))
		if hasWord && !isComment(bytes.TrimSpace(line)) && importWord().Match(line) {
			end, isOpen = offset-1, goesOn().Match(line)
		} else if isOpen {
			end, isOpen = offset-1, !bytes.ContainsAny(line, "'\"`") || isComment(bytes.TrimSpace(line))
		}
	}
	if at := paragraph().FindIndex(text[end:]); at != nil {
		return text[:end+at[0]+1]
	}
	return text
}

// goHeadOf cuts Go at its first declaration, after which the language allows no import.
func goHeadOf(text []byte) []byte {
	offset, inPackage := 0, false
	for line := range bytes.Lines(text) {
		switch word, _, _ := bytes.Cut(line, []byte(" ")); string(word) {
		case "package":
			inPackage = true
		case "func", "type", "var", "const":
			if inPackage {
				return text[:offset]
			}
		}
		offset += len(line)
	}
	return text
}

// isComment reports whether a line is surely nothing but a comment, such as JSDoc that imports a type.
func isComment(line []byte) bool {
	_, after, closed := bytes.Cut(line, []byte("*/"))
	opens := bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("/*")) || bytes.HasPrefix(line, []byte("* @"))
	return opens && (!closed || len(after) == 0) && !bytes.Contains(line, []byte("${"))
}
