package ui

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Hanging prints a lead, which is width columns wide, and Safe text after it.
// On a terminal the text wraps at spaces and keeps clear of the lead; in a pipe it is one line.
func (s *Streams) Hanging(lead string, width int, text string) {
	if s.Width <= 0 {
		s.Printf("%s\n", strings.TrimRight(lead+Safe(text), " "))
		return
	}
	line, used := lead, width
	for i, word := range strings.Split(Safe(text), " ") {
		size := uniseg.StringWidth(word)
		switch {
		case i == 0:
		case used+1+size > s.Width:
			s.Printf("%s\n", line)
			line, used = strings.Repeat(" ", width), width
		default:
			line, used = line+" ", used+1
		}
		line, used = line+word, used+size
	}
	s.Printf("%s\n", strings.TrimRight(line, " "))
}
