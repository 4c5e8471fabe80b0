package clients

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Spelling is a way of naming a variable inside text.
type Spelling uint8

// The spellings, which combine as a set.
const (
	Braced       Spelling = 1 << iota // ${NAME}
	WithFallback                      // ${NAME:-fallback}
	EnvPrefixed                       // ${env:NAME}
	EnvBraced                         // {env:NAME}
	Secrets                           // ${{ secrets.NAME }}
	Bare                              // $NAME
	Percent                           // %NAME%
	Editor                            // ${workspaceFolder}, ${input:id} and the like
)

// WorkspaceFolder is the editor variable for the open project.
const WorkspaceFolder = "${workspaceFolder}"

// Reference is a variable named in a text, at text[Start:End].
type Reference struct {
	Spelling       Spelling
	Name, Fallback string
	Start, End     int
}

// editorVariables are the names, and the prefixes before a colon, that editors supply themselves.
var editorVariables = []string{
	"workspaceFolder", "workspaceFolderBasename", "workspaceRoot", "userHome", "pathSeparator", "/", "cwd", "execPath",
	"input", "file", "config", "command",
}

var referencePattern = sync.OnceValue(func() *regexp.Regexp {
	const name = `([A-Za-z_]\w*)`
	return regexp.MustCompile(`\$\{\{\s*secrets\.([\w./-]+)\s*\}\}|\$\{([^{}]+)\}|\{env:` + name + `\}|\$` + name + `|%([A-Z_]{3,})%`)
})

// References returns everything in text that some client would take for a variable.
func References(text string) []Reference {
	if !strings.ContainsAny(text, "${%") {
		return nil
	}
	if text == WorkspaceFolder { // Our own entry has no other, so onboarding compiles no pattern.
		return []Reference{{Spelling: Editor, Name: text[2 : len(text)-1], End: len(text)}}
	}
	var found []Reference
	for _, match := range referencePattern().FindAllStringSubmatchIndex(text, -1) {
		ref := Reference{Start: match[0], End: match[1]}
		for group, spelling := range [...]Spelling{Secrets, Braced, EnvBraced, Bare, Percent} {
			if start := match[2*group+2]; start >= 0 {
				ref.Spelling, ref.Name = spelling, text[start:match[2*group+3]]
			}
		}
		if ref.Spelling != Braced || ref.classify() {
			found = append(found, ref)
		}
	}
	return found
}

// classify tells apart the spellings that start with "${", and reports whether this is one.
func (r *Reference) classify() bool {
	head, tail, _ := strings.Cut(r.Name, ":")
	switch {
	case slices.Contains(editorVariables, head):
		r.Spelling = Editor
		return true
	case strings.HasPrefix(tail, "-"):
		r.Spelling, r.Name, r.Fallback = WithFallback, head, tail[1:]
	case head == "env" && tail != "":
		r.Spelling, r.Name = EnvPrefixed, tail
	}
	return IsVariableName(r.Name)
}

// IsVariableName reports whether a shell could name a variable so.
func IsVariableName(name string) bool {
	for i, r := range name {
		if r != '_' && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z') && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return name != ""
}

// spell writes the reference in another spelling.
func (r Reference) spell(as Spelling) string {
	switch as {
	case WithFallback:
		return "${" + r.Name + ":-" + r.Fallback + "}"
	case EnvPrefixed:
		return "${env:" + r.Name + "}"
	case EnvBraced:
		return "{env:" + r.Name + "}"
	case Secrets:
		return "${{ secrets." + r.Name + " }}"
	default:
		return "${" + r.Name + "}"
	}
}

// neutral reports whether a Server's texts take the spelling for a variable.
func (r Reference) neutral() bool { return r.Spelling&(Braced|WithFallback|EnvPrefixed|Editor) != 0 }

// rewrite replaces each reference in text by what change returns for it and its source.
func rewrite(text string, change func(ref Reference, source string) string) string {
	var out strings.Builder
	done := 0
	for _, ref := range References(text) {
		out.WriteString(text[done:ref.Start] + change(ref, text[ref.Start:ref.End]))
		done = ref.End
	}
	return out.String() + text[done:]
}

// respell returns a Server's text with each ${env:NAME} as ${NAME}.
func respell(_ Part, text string) string {
	return rewrite(text, func(ref Reference, source string) string {
		if ref.Spelling == EnvPrefixed && !strings.HasSuffix(text[:ref.Start], "$") {
			return ref.spell(Braced)
		}
		return source
	})
}

// substitute reads a Server's text. It replaces each variable by what variable
// returns, and tells plain of whatever only looks like one.
func substitute(text string, variable func(Reference) string, plain func(ref Reference, source string)) string {
	var out strings.Builder
	done := 0
	for _, ref := range References(text) {
		before, source := text[done:ref.Start], text[ref.Start:ref.End]
		unescaped, escaped := strings.CutSuffix(before, "$")
		if ref.neutral() && !escaped {
			source = variable(ref)
		} else if plain(ref, source); ref.neutral() {
			before = unescaped
		}
		out.WriteString(before + source)
		done = ref.End
	}
	return out.String() + text[done:]
}

// Escape returns plain text as a Server's text in which nothing is a variable.
func Escape(plain string) string {
	return rewrite(plain, func(ref Reference, source string) string {
		if ref.neutral() {
			return "$" + source
		}
		return source
	})
}

// Expand returns a Server's text as plain text, with each variable's value from
// lookup or else its fallback. It also returns the variables that had neither.
func Expand(text string, lookup func(name string) (string, bool)) (plain string, missing []string) {
	plain = substitute(text, func(ref Reference) string {
		value, ok := lookup(ref.Name)
		switch {
		case value == "" && ref.Spelling == WithFallback:
			return ref.Fallback
		case !ok:
			missing = append(missing, ref.Name)
		}
		return value
	}, func(Reference, string) {})
	return plain, missing
}
