package scan

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"snapback/runtime/check/detectors"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// credit is what the head of a file says of where it came from.
type credit struct {
	// Holder has the words that name its copyright holders.
	Holder []string
	// Repository has the words that name a repository to whose code it links.
	Repository []string
	// IsLicensed is set if it gives the terms on which others may use it.
	IsLicensed bool
	// IsCopy is set if it names an original, and IsRelease if it is a library as that was published.
	IsCopy, IsRelease bool
	// HoldsRelease is set if a library was pasted in further down.
	HoldsRelease bool
	// HasVersion is set if the holder follows a version, as no contributor signs.
	HasVersion bool
}

func creditIn(file *source.File, hasHits bool) credit {
	head := preambleOf(file)
	has := func(mark string) bool { return strings.Contains(head, mark) }
	c := credit{
		IsLicensed: has("licen") || has("redistribution") || has("permission is"),
		IsCopy:     hasHits && (detectors.SaysCopied(head) || detectors.SaysDerived(head)),
		IsRelease:  hasHits && file.Language == source.JavaScript && isBanner(head, file.Path),
	}
	if hasHits {
		c.Repository = nameWords(cmp.Or(detectors.LinkedRepository(head), namesakeIn(head, file)))
		c.HoldsRelease = slices.ContainsFunc(file.CommentsIn(source.Span{Start: len(headOf(file)), End: len(file.Text)}), func(comment source.Span) bool {
			text := file.Slice(comment)
			return (strings.Contains(text, "Copyright") || strings.Contains(text, "@copyright")) && release().MatchString(text)
		})
	}
	// Nobody else may use a file that reserves all rights and grants none, so it is the project's own.
	if isPrivate := has("proprietary") || has("confidential") || has("all rights reserved") && !c.IsLicensed; !isPrivate {
		c.Holder = holderIn(head)
		c.HasVersion = len(c.Holder) > 0 && signedVersion().MatchString(head)
	}
	return c
}

var homeLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`github\.com/([\w-]+/([\w-]+))(?:\.js)?/?(?:[\s)>]|$)`)
})

// namesakeIn returns a repository that a script's signed head gives as its home, and after which the script is named, or "".
func namesakeIn(head string, file *source.File) string {
	link := homeLink().FindStringSubmatch(head)
	isSigned := strings.Contains(head, "author") || strings.Contains(head, "licen")
	if link != nil && isSigned && file.Language.IsJS() && strings.EqualFold(link[2], layout.Stem(path.Base(file.Path))) {
		return link[1]
	}
	return ""
}

// isBanner reports whether a script's head has a version and, as only a release would, a mark for minifiers or a licence with its home or its name.
func isBanner(head, file string) bool {
	at := release().FindStringIndex(head)
	if at == nil {
		return false
	}
	line := head[strings.LastIndexByte(head[:at[0]], '\n')+1 : at[0]]
	isNamed := strings.Contains(line, strings.ToLower(layout.Stem(path.Base(file))))
	return strings.HasPrefix(head, "/*!") || strings.Contains(head, "licen") && (isNamed || strings.Contains(head, "://github.com/"))
}

// preambleOf returns the head of a file, and the comments among its imports that belong to no declaration.
func preambleOf(file *source.File) string {
	const mostBytes = 6000
	code := file.Root().First()
	between := source.Span{Start: code.Span().End}
	for code.Is(source.Import, source.String) || code.Role() == source.Name {
		code = code.Next()
	}
	before := file.Text[:min(code.Span().Start, mostBytes)]
	between.End = max(between.Start, strings.LastIndex(before, "\n\n"), strings.LastIndex(before, "\n\r\n"))
	head := headOf(file)
	parts := []string{head[:min(len(head), mostBytes)], ""}
	// A script may be wrapped whole in a function that is called at once.
	wrapper := cmp.Or(code.Child(source.Right), code).Child(source.Callee)
	if wrapper.Is(source.Func) {
		between = source.Span{Start: wrapper.Span().Start, End: max(wrapper.Span().Start, min(wrapper.Child(source.Body).First().Span().Start, mostBytes))}
	}
	for _, comment := range file.CommentsIn(between) {
		if wrapper.Is(source.Func) || file.Text[comment.Start-1] == '\n' {
			parts = append(parts, strings.ToLower(file.Slice(comment)))
		}
	}
	return strings.Join(parts, "\n")
}

const versionMark = `\bv\d+\.\d+ +(?:\(c\)|©)`

var signedVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(versionMark) })

// The name may follow the years on a line of its own.
var copyrightLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:copyright:? *(?:\(c\)|©|\d{4})|\d{4},? +\(c\)|` + versionMark + `|^[\s/*#!:@]*(?:copyright:? |\(c\) *\d|©))(?:\(c\)|[^a-z])*(.*)`)
})

// holderIn returns the words of the names in the copyright lines of lower-case text.
func holderIn(text string) (words []string) {
	if !strings.Contains(text, "copyright") && !strings.Contains(text, "(c)") && !strings.Contains(text, "©") {
		return nil
	}
	for _, line := range copyrightLine().FindAllStringSubmatch(text, 10) {
		words = append(words, nameWords(line[1])...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// nameWords leaves out the words that the names of different holders share.
func nameWords(name string) []string {
	const common = " the and by of or its all rights reserved copyright present inc llc ltd gmbh corp corporation co authors contributors others other " +
		"team project developers development software foundation com org net io gmail www http https github license licensed under mit notice this "
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 1 && !strings.Contains(common, " "+word+" ") {
			words = append(words, strings.Clone(word)) // It outlives the file's text.
		}
	}
	return words
}
