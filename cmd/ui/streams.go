// Package ui writes to the terminal and asks questions. Results go to Out and
// everything else to Err; colour and progress appear only on a terminal.
package ui

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Streams are a command's input and outputs.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// Interactive says that a person can see and answer a question.
	Interactive bool
	// ErrIsTerminal says that progress can be drawn on Err.
	ErrIsTerminal bool
	// Colour says that Out takes colour.
	Colour bool
	// Width is the number of columns of Out, or 0 if it is not a terminal.
	Width int
}

// System returns the process's own streams.
func System(env map[string]string) *Streams {
	s := &Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	s.ErrIsTerminal = term.IsTerminal(int(os.Stderr.Fd()))
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		s.Width = width
		s.Colour = env["NO_COLOR"] == "" && env["TERM"] != "dumb"
		s.Interactive = s.ErrIsTerminal && term.IsTerminal(int(os.Stdin.Fd()))
	}
	return s
}

// Printf writes a result.
func (s *Streams) Printf(format string, args ...any) { _, _ = fmt.Fprintf(s.Out, format, args...) }

// Buffer holds results back until flush, so that many lines wake their reader once.
func (s *Streams) Buffer() (flush func()) {
	direct, buffer := s.Out, bufio.NewWriter(s.Out)
	s.Out = buffer
	return func() { s.Out, _ = direct, buffer.Flush() }
}

// Errorf writes anything that is not a result.
func (s *Streams) Errorf(format string, args ...any) { _, _ = fmt.Fprintf(s.Err, format, args...) }

// PrintJSON writes a command's one result object.
func PrintJSON[T any](s *Streams, result T) error {
	encoder := json.NewEncoder(s.Out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// Style is a terminal colour or weight.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Paint styles text if Out takes colour.
func (s *Streams) Paint(style Style, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Safe spells out the control characters in text from a file or a user, so
// that it cannot move the cursor, reorder the line or start a new one.
func Safe(text string) string {
	if !strings.ContainsFunc(text, isControl) {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	var out strings.Builder
	for _, r := range text {
		if isControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// SafeLines is Safe for text of several lines.
func SafeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return strings.Join(lines, "\n")
}

func isControl(r rune) bool {
	return r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Count returns n and the noun, with an s unless n is 1.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
