package scan

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"snapback/runtime/check/detectors"
	"snapback/runtime/check/source"
)

const (
	// maxSize is the largest file that detectors see.
	maxSize = 1 << 20
	// headSize is how much of a larger file is read for its imports.
	headSize = 64 << 10
)

// analysis is all that follows from a file's path, its content and the rules.
type analysis struct {
	Status   Status
	Note     string
	Facts    source.Facts
	HasFacts bool
	Parses   bool
	IsCut    bool
	Trace    trace
	Credit   credit
	Lines    int
	Hits     []hit
	// Final is false if a later request may learn more: no detector ran, or the parser ran out of time.
	Final bool
}

type hit struct {
	detectors.Hit
	Suppressed bool
}

func notChecked(cause error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err
	}
	return "not checked: " + cause.Error()
}

func skipped(cause error) analysis { return analysis{Status: Skipped, Note: notChecked(cause)} }

// load analyzes a file on disk, unless the cache knows its content.
func (s *Scanner) load(path string, cache *cache, factsOnly bool) analysis {
	content, err := s.read(path)
	if err != nil {
		return skipped(err)
	}
	sum := sha256.Sum256(content)
	a, ok := cache.get(path, sum)
	if !ok || !a.Final && (!factsOnly || !a.HasFacts) {
		a = s.analyze(path, content, factsOnly)
		cache.put(path, sum, a)
	}
	return a
}

// read returns a file's content, or enough of it to tell that it is too large.
func (s *Scanner) read(path string) ([]byte, error) {
	info, err := s.root.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := s.root.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content := bytes.NewBuffer(make([]byte, 0, min(info.Size(), maxSize)+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, maxSize+1))
	return content.Bytes(), err
}

func (s *Scanner) analyze(path string, content []byte, factsOnly bool) analysis {
	language := source.LanguageOf(path)
	if !source.MayImport(path) && !isManifest(path) {
		return skipped(errOtherLanguage)
	}
	if s.config.ignore.Cover(path) {
		return skipped(errors.New("the project's settings ignore it"))
	}
	tooLarge := len(content) > maxSize
	if tooLarge {
		content = content[:headSize]
	}
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || bytes.Count(content, []byte{0}) > len(content)/1000+1 {
		return skipped(errors.New("it is a binary file"))
	}
	if source.IsComponent(path) {
		return analyzeComponent(path, string(content), tooLarge)
	}
	if language == "" {
		return s.analyzeManifest(path, string(content))
	}
	file, err := source.Parse(path, language, string(content))
	if err != nil {
		a := skipped(err)
		a.Final = errors.Is(err, source.ErrTooDeep)
		return a
	}
	a := analysis{Facts: file.Facts(), HasFacts: true, Parses: len(file.Unparsed) == 0, IsCut: tooLarge, Trace: traceIn(file), Final: true}
	if cause := notWorthChecking(file, tooLarge); cause != nil {
		a.Status, a.Note = Skipped, notChecked(cause)
		return a
	}
	if len(file.Unparsed) > 0 {
		a.Status = Partial
		a.Note = fmt.Sprintf("partly checked: the code at line %d is unfinished, or newer than the parser", file.Line(file.Unparsed[0].Start))
	}
	if a.Final = !factsOnly; a.Final {
		a.Hits = suppress(file, detectors.Run(file, s.config.rules))
		a.Credit, a.Lines = creditIn(file, len(a.Hits) > 0), strings.Count(file.Text, "\n")
	}
	return a
}

var errOtherLanguage = errors.New("it is not JavaScript, TypeScript, Python or Go")

// analyzeComponent gives facts alone: the detectors would miss what the template does.
func analyzeComponent(path, text string, isCut bool) analysis {
	file, err := source.ParseComponent(path, text)
	if err != nil {
		return skipped(err)
	}
	a := skipped(errOtherLanguage)
	a.Facts, a.HasFacts, a.IsCut, a.Final = file.Facts(), true, isCut, true
	return a
}

func isManifest(name string) bool {
	return name == detectors.Manifest || strings.HasSuffix(name, "/"+detectors.Manifest)
}

func (s *Scanner) analyzeManifest(path, text string) analysis {
	found, err := detectors.RunManifest(path, text, s.config.rules)
	if err != nil {
		return skipped(err)
	}
	a := analysis{Final: true}
	for _, h := range found {
		a.Hits = append(a.Hits, hit{Hit: h})
	}
	return a
}
