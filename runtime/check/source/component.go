package source

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// IsComponent reports whether a file is Vue's or Svelte's, with its code in script elements.
func IsComponent(name string) bool {
	return slices.Contains([]string{".vue", ".svelte"}, strings.ToLower(path.Ext(name)))
}

// MayImport reports whether a file's imports can be read.
func MayImport(name string) bool { return LanguageOf(name) != "" || IsComponent(name) }

var (
	// scriptElement matches a comment too, so that an element inside one is passed over. Its groups are the attributes and the code.
	scriptElement = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)<!--.*?(?:-->|\z)|<script(\s(?:"[^"]*"|'[^']*'|[^"'>])*?)?(?:/>|>(.*?)(?:</script\s*>|\z))`)
	})
	scriptSource = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\ssrc\s*=\s*("[^"\n]*"|'[^'\n]*')`) })
	plainTS      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\slang\s*=\s*["']?(?:ts|typescript)\b`) })
)

// ParseComponent parses a component's scripts as one file, each on its own lines. A script's src counts as an import.
func ParseComponent(name, text string) (*File, error) {
	var code strings.Builder
	language, done := TSX, 0
	skipTo := func(at int) {
		code.WriteString(strings.Repeat("\n", strings.Count(text[done:at], "\n")))
		done = at
	}
	for _, groups := range scriptElement().FindAllStringSubmatchIndex(text, -1) {
		skipTo(groups[0])
		attributes := text[max(groups[2], 0):max(groups[3], 0)]
		if src := scriptSource().FindStringSubmatch(attributes); src != nil {
			code.WriteString("import " + src[1] + ";")
		}
		if plainTS().MatchString(attributes) {
			language = TypeScript
		}
		if groups[4] >= 0 {
			skipTo(groups[4])
			code.WriteString(text[groups[4]:groups[5]] + ";")
			done = groups[5]
		}
	}
	return Parse(name, language, code.String())
}
