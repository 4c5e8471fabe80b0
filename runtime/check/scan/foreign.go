package scan

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"snapback/runtime/check/source"
)

var errGenerated = errors.New("it is generated")

// notWorthChecking says why nobody would edit a file by hand.
func notWorthChecking(file *source.File, tooLarge bool) error {
	switch {
	case tooLarge:
		return errors.New("it is larger than 1 MB")
	case strings.Contains(file.Path, ".min.") || strings.HasSuffix(file.Path, "-min.js") || isMinified(file):
		return errors.New("it is minified")
	case isGenerated(file):
		return errGenerated
	case isBundle(file):
		return errors.New("it is a bundle, or a copy of a library")
	}
	return nil
}

// isMinified looks for crowded lines, or for names that a minifier chose. One long string or comment is neither.
func isMinified(file *source.File) bool {
	const (
		leastBytes      = 300
		callsPerLine    = 8
		leastShortNames = 25
	)
	if len(file.Text) < leastBytes || !file.Language.IsJS() {
		return false
	}
	names, short, distinct := file.All(source.Ident), 0, map[string]bool{}
	for _, n := range names {
		if name := n.Text(); len(name) == 1 || len(name) == 2 && name[1] > '9' {
			short, distinct[name] = short+1, true
		}
	}
	isCrowded := len(file.All(source.Call)) > callsPerLine*(strings.Count(file.Text, "\n")+1) && strings.Count(file.Text, " ")*10 < len(file.Text)
	return isCrowded || file.Language == source.JavaScript && len(distinct) >= leastShortNames && short*4 > len(names)*3
}

var generatorLine = sync.OnceValue(func() *regexp.Regexp {
	const tool = `(?:auto-?|auto |automatically |machine.|programmatically )`
	return regexp.MustCompile(`(?m)^[\s/*#"!]*(?:code |parser |file )?` + tool + `?generated (?:automatically |code )?(?:from|by|with|using):? |` +
		`\b(?:this (?:file|module|code) (?:is|was|has been) ` + tool + `?|file (?:is|was) ` + tool + `)generated\b|^[\s/*#"!<]*` + tool + `generated(?: file| code)?[\s.!*>/"]*$|` +
		`^[\s/*#]*\w+ generated (?:parser|lexer)[\s.*/]*$`)
})

// firstDraft matches the marks of scaffolds and assistants, whose output is there to be edited.
var firstDraft = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:boilerplate|scaffold\w*|startproject|cookiecutter|feel free to|(?:safe|free) to (?:edit|modify))\b|` +
		`generated (?:by|with|using) (?:\w+ ){0,4}\W?(?:ai|llm|claude|chatgpt|gpt|copilot|cursor|codex|gemini|lovable|bolt|replit|windsurf|deepseek|yeoman)\b|generated (?:by|with|using) v0\b`)
})

// aboutData matches a generator's words where they are said of what the program handles:
// in the middle of a sentence, before a source that is no tool, or before an object that is not the file.
var aboutData = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)\b(?:are|were|be|that|and)\s*\n[\s/*#]*generated\b|^[\s/*#"]*generated (?:from|by|with|using) (?:the|an?|our|each|user)\b.*|` +
		`\b(?:do not|don't) (?:edit|modify) (?:the|its|their|an?) .*`)
})

var aboutTools = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`compil|generator|script|tool|plugin|command|file|code|class|content|schema|spec|template|grammar|build|edit[.! ]*$|manual|hand|direct`)
})

// marksIn returns the head of a file without what it says of generated data.
func marksIn(head string) string {
	if !strings.Contains(head, "generated") {
		return ""
	}
	return aboutData().ReplaceAllStringFunc(head, func(phrase string) string {
		if aboutTools().MatchString(phrase) {
			return phrase
		}
		return "…"
	})
}

var sendsElsewhere = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`do not edit .{0,30}directly\W+edit \S`) })

// isGenerated looks for a generator's mark in the comments before the code, or for a name that only its output declares.
func isGenerated(file *source.File) bool {
	if at := strings.Index(file.Text, "\n// Code generated "); at >= 0 && at < file.Root().First().Next().Span().Start &&
		strings.Contains(file.Slice(file.Lines(source.Span{Start: at + 1, End: at + 1})), "DO NOT EDIT") {
		return true // Go's mark may follow the package clause.
	}
	head := headOf(file) + wrappersHead(file)
	if sendsElsewhere().MatchString(head) || slices.ContainsFunc(file.Comments, func(comment source.Span) bool { return file.Slice(comment) == "/* Jison generated parser */" }) {
		return true
	}
	head = marksIn(head)
	has := func(mark string) bool { return strings.Contains(head, mark) }
	if has("generated") && (has("@generated") || has("do not edit") || has("do not modify") || has("don't edit") ||
		(has("file generated from") || generatorLine().MatchString(head)) && !firstDraft().MatchString(head)) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(file.All(source.Declare), file.All(source.Func)), func(n *source.Node) bool {
		switch n.Child(source.Name).Text() {
		// protobuf.js, PEG.js, ANTLR, Jison, goyacc, Emscripten, Snowball, OpenAPI Generator and SWIG.
		case "$Reader", "peg$parse", "peg$computeLocation", "serializedATN", "$V0", "yyErrCode", "ENVIRONMENT_IS_SHELL", "ENVIRONMENT_IS_WORKER", "among_var", "openapi_types", "swagger_types", "_swig_repr":
			return true
		}
		return false
	})
}

// wrappersHead returns, in lower case, the first comment of a script whose code is all in a function that is called at once.
func wrappersHead(file *source.File) string {
	const mostBytes = 100
	if code := file.Root().First(); len(file.Comments) > 0 && code.Next() == nil && file.Language == source.JavaScript &&
		file.Comments[0].Start > code.Span().Start && file.Comments[0].Start < mostBytes {
		return "\n" + strings.ToLower(file.Slice(file.Comments[0]))
	}
	return ""
}

// headOf returns, in lower case, the comments and the docstring before the code.
func headOf(file *source.File) string {
	end, code := len(file.Text), file.Root().First()
	if code.Is(source.String) {
		end = code.Span().End
		// A comment that touches the code after a docstring is about that code.
		if gap := file.Text[end:max(end, code.Next().Span().Start)]; strings.Contains(gap, "\n") {
			end += max(0, strings.LastIndex(gap, "\n\n"), strings.LastIndex(gap, "\n\r\n"))
		}
	} else if code != nil {
		end = code.Span().Start
	}
	return strings.ToLower(file.Text[:end])
}

var release = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bv?\d+\.\d+\.\d+\b`) })

// isBundle looks, in a large script, for a bundler's loader or for the banner or name of a library's release.
func isBundle(file *source.File) bool {
	const leastBytes = 20 << 10
	if file.Language != source.JavaScript || len(file.Text) < leastBytes {
		return false
	}
	for _, loader := range []string{
		"function __webpack_require__(", "},{}],", "var __commonJSMin =",
		"\n;// ./", "function getDefaultExportFromCjs", "function createCommonjsModule", "var commonjsGlobal =",
	} {
		if strings.Contains(file.Text, loader) {
			return true
		}
	}
	head := headOf(file)
	return hasBundlersNames(file) || release().MatchString(path.Base(file.Path)) || strings.HasPrefix(head, "/*!") && release().MatchString(head)
}

// hasBundlersNames looks for "name$1", by which a bundler tells apart the top-level names of the modules that it joins,
// and for the single letters under which its chunks export them.
func hasBundlersNames(file *source.File) bool {
	const least = 3
	renamed := map[string]bool{}
	for _, n := range file.All(source.Ident) {
		if isRenamed(n) || isLetterImport(n) {
			renamed[n.Text()] = true
		}
	}
	return len(renamed) >= least
}

func isRenamed(n *source.Node) bool {
	name := n.Text()
	at := len(name) - 2
	return at > 1 && name[at] == '$' && '1' <= name[at+1] && name[at+1] <= '9' && n.Role() == source.Name
}
