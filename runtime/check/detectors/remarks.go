package detectors

import (
	"regexp"
	"strings"
	"sync"

	"snapback/runtime/check/source"
)

// Each of these is matched against [prose].
var (
	// copiedRemark takes words such as "copied" and "taken", which are also said of data, only when they are said of code.
	copiedRemark = sync.OnceValue(func() *regexp.Regexp {
		const (
			subject = `(?:^|[.:] |\b(?:this (?:\w+ )?(?:file|module|package|function|method|class)|code|implementation|this (?:is|was))(?: \w+){0,4} |` +
				`\b(?:mostly|largely|originally|initially|partly|partially|heavily) )`
			repository = `<?(?:https?://)?(?:www\.)?(?:github\.com|gist\.|gitlab\.com|golang\.org|stackoverflow\.com)`
		)
		return regexp.MustCompile(`\b(?:adapa?ted|(?:back)?ported|vendored|vendorized) (?:\w+ ){0,3}from\b|\boriginally from https?:|\b(?:was|were) (?:forked|borrowed) from\b|` +
			subject + `(?:copied|copy.pasted|taken|lifted|stolen|derived|fork(?:ed)?|borrow(?:ed)?|cloned|modified|translated)(?:/\w+)* (?:\w+ ){0,3}from\b|` +
			`\b(?:copied and pasted|shamelessly (?:borrowed|copied|stolen|taken)|code import(?:ed)? from|taken? straight from|transliterated from|copied verbatim|(?:unmodified|carbon|verbatim|simplif(?:y|ied)).copy (?:of|from)|with permission from|modifications copyright)\b|` +
			`\boriginal(?: source| code| author| licen[cs]e|ly written|ly by| by)\b|(?:^|[.:] )original: |\b(?:is|was) (?:\w+ )?a (?:\w+ )?fork\b|` +
			`\b(?:is|contains) a (?:\w+ )?copy of (?:the )?[\w.]*[./]\w|\bfrom (?:the )?original\b[^.]{0,10}https?:|\b(?:is|was) based on \w+\.\w+\.\w|\bsource: [^:]{0,40}` + repository + `|\bshamelessly (?:\w+ ){1,2}from\b|` +
			`\b(?:implementation|code) based on the \w+ (?:project|library|package)\b|` +
			`(?:^|\b(?:a|an|is) )(?:\w+ )?(?:fork|backport|adaptation|(?:direct|go|python|javascript|js|typescript) (?:port|translation)) of\b|\b(?:is|provides) a port of\b|` +
			`\b(?:partial|straight|faithful|rough|loose|minimal|simplified|line.by.line) port of\b|^(?:a )?port of (?:the )?(?:python|java|javascript|go|ruby|perl|php|rust|\w+\.(?:js|py))\b|` +
			subject + `(?:modified|patched|vendored|inlined|stripped.down|trimmed) (?:version|copy) of\b|` +
			`\b(?:based on|from|copy of|port of|fork):? ` + repository + `\S*/` + `|\b(?:is|was|been) vendored\b|` +
			`\bthis (?:file|code|implementation) (?:is|was) (?:\w+ )?based (?:\w+ )?(?:on|off)\b`)
	})
	sectionRemark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:below|following (?:code|functions|lines)|this section)\b[^.]{0,30}\b(?:copied|ported|adapted|taken|ripped|lifted|borrowed) (?:\w+ ){0,2}from\b`)
	})
	// ownOrigin names the project's earlier code, which is as much its own to mend.
	ownOrigin = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:from|on|of) (?:our|my|the (?:old|legacy|previous|existing))\b`)
	})
	// sizeRemark is about the function as a whole, wherever in it the comment stands.
	sizeRemark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:function|method) is (?:\w+ ){0,2}(?:long|large|big|complex) (?:because|on purpose|by design|for|to)\b|` +
			`\b(?:intentionally|deliberately|purposely|necessarily) (?:\w+ ){0,2}(?:long|large|monolithic|complex|inlined?|unrolled|(?:one|single) (?:function|method))\b|` +
			`\b(?:inlin|unroll)(?:e|ed|ing)?\b[^.]{0,60}\b(?:for (?:\w+ ){0,2}(?:speed|perf|efficiency)|overhead)|\bloop unrolling\b|\bunrolled loop|\bpurely for (?:speed|performance)|\bsplit\w* [^.]{0,40}\b(?:speed|performance|slower)\b|\b(?:do not|don't) (?:split|refactor) this (?:function|method)`)
	})
	// slowRemark accepts that code is slow.
	slowRemark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:speed|performance|efficiency) (?:does not|doesn't|is not|isn't) (?:\w+ )?(?:matter|important|critical|concern|issue|priority)\b|` +
			`(?:\bnot|n't) (?:(?:trying|meant|need|have|needed) to be (?:fast|performant|efficient)|performance.(?:critical|sensitive))\b`)
	})
	// laterRemark says that a stub is kept on purpose.
	laterRemark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:keep|keeping|kept|reserved|left|placeholder) (?:(?:it|this|here|empty) )*(?:for (?:the )?(?:later|future)|until)\b`)
	})
	// headRemark says, above a function, that it is tuned for speed or follows a published algorithm.
	headRemark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\bhot.?(?:path|loop|function)\b|\bperformance.(?:critical|sensitive)|\b(?:hand|heavily|highly).optimi[sz]ed|\boptimi[sz]ed for (?:speed|performance)|\bas (?:fast|performant) as possible|` +
			`(?:spec\.whatwg\.org|tc39\.(?:es|github\.io)|ecma-international\.org|w3\.org/tr|drafts\.csswg\.org|w3c\.github\.io)/\S*#|` +
			`\b(?:implement|follow|mirror)\w* [^.]{0,40}\b(?:algorithm|steps|pseudo.?code)\b[^.]{0,40}\b(?:spec|specification|rfc ?\d*|paper|standard)\b|` +
			`\b(?:follows?|mirrors?) the (?:\w+ )?(?:spec|specification|rfc|paper|reference implementation)\b[^.]{0,20}(?:step|line|closely)`)
	})
)

// prose returns a comment's opening as one line in lower case, without the marks that make it a comment.
func prose(comment string) string {
	const mostBytes = 4000
	var words []string
	for word := range strings.FieldsSeq(strings.ToLower(comment[:min(len(comment), mostBytes)])) {
		if word = strings.Trim(word, "/*#\"'`!-="); word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

var blankLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n[ \t\r/*#]*\n`) })

// SaysCopied reports whether comments say that their code was taken from elsewhere.
func SaysCopied(comments string) bool {
	for _, paragraph := range blankLine().Split(comments, -1) {
		if copiedRemark().MatchString(ownOrigin().ReplaceAllString(prose(paragraph), "")) {
			return true
		}
	}
	return false
}

// derivedRemark is said of a whole file. Above a function such words are too often about its data.
var derivedRemark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:to|in|into) the public domain\b|\d public domain\b|\bthis (?:file|module) is an? (?:duplicate|(?:enhanced|fixed|trimmed|extended) version) of\b|` +
		`\bthis (?:file|module|script) is from [\w-]+\b|\bthis copy of \S+ (?:is )?from\b|\bcode (?:inspired by|in this file (?:is|comes) from)\b|^code from \S*github\b|\bcribbed from\b|\boriginal (?:\w+ ){0,3}(?:copyright|licen[cs]e)\b|\bchanges from [\w-]+/[\w-]+:|` +
		`\b(?:this|file|module|code|below) is an? (?:[\w/-]+ ){0,2}(?:translation|transliteration|modification) of\b|(?:^|[.:] )(?:translation|port) of (?:\w+ ){1,3}(?:code|script|library|application)\b|` +
		`(?:^|\bthis is an? )\S*(?:hacked|edited|bundled)\S* (?:version|copy) of\b|\b(?:file|code)\b[^.]{0,50}\b(?:ripped|lifted)\b[^.]{0,30}\b(?:from|out of) |\bcode (?:is )?adopted from\b|\bcode (?:is|was) extracted from\b|\bported to (?:python|go|javascript|typescript) by\b|` +
		`\b(?:forked|borrowed) from \W?(?:https?:|[\w-]+/)|\bthe original (?:\S+ ){0,2}(?:code and copyright|implementation available)\b|\bfollows the original\b`)
})

var repackagedRemark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bre-?packag(?:ing of|ed (?:for|as an?|version))\b|(?:^|, |\bis )an? (?:[\w-]+ )?(?:copy|mirror|backport) of (?:the )?(?:\w+ ){0,3}(?:node|python|cpython|go|standard|lib\w+)\b|` +
		`\btranslated from (?:\w+ ){0,4}(?:c|java|fortran)\b|\bsnapshot of (?:the )?\S+ repo|\bonly generated (?:files|code)\b`)
})

// SaysRepackaged reports whether a project describes itself as another's code in a new wrapping, which it keeps in step with the original.
func SaysRepackaged(description string) bool {
	return repackagedRemark().MatchString(prose(description))
}

// SaysDerived reports whether the head of a file says that it grew out of other code.
func SaysDerived(head string) bool {
	return derivedRemark().MatchString(ownOrigin().ReplaceAllString(prose(head), ""))
}

var codeLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:github(?:usercontent)?|gitlab)\.com/([\w.-]+/[\w.-]+)/(?:-/)?(?:blob|tree|raw|master|main)/\S*\.(?:[jt]sx?|py|go|c|cc|cpp|java|rb|rs|php|cs|m)\b`)
})

// LinkedRepository returns the owner and name of a repository to one of whose source files a comment links, or "".
func LinkedRepository(comments string) string {
	if link := codeLink().FindStringSubmatch(comments); link != nil {
		return link[1]
	}
	return ""
}

// docOf returns the comments at the head of a function or class, and its docstring.
func (p *pass) docOf(n *source.Node) string {
	var doc strings.Builder
	for _, comment := range p.CommentsIn(p.headOf(n)) {
		doc.WriteString(p.Slice(comment) + "\n")
	}
	if first := n.Child(source.Body).First(); first.Is(source.String) {
		doc.WriteString("\n" + opening(first))
	}
	return doc.String()
}

// isSizeExplained reports whether a comment gives a reason to keep a function whole: speed, or likeness to an original.
func (p *pass) isSizeExplained(fn *source.Node) bool {
	doc := p.docOf(fn)
	if class := fn.Enclosing(source.Class); SaysCopied(doc) || LinkedRepository(doc) != "" || class != nil && SaysCopied(p.docOf(class)) ||
		hasWord(nameOf(fn).Word(), "unrolled inlined") {
		return true
	}
	opens := source.Span{Start: fn.Span().Start, End: max(fn.Span().Start, fn.Child(source.Body).First().Span().Start)}
	return headRemark().MatchString(prose(doc)) || sizeRemark().MatchString(prose(doc)) || p.hasComment(opens, SaysCopied) || p.isInCopiedSection(fn) ||
		p.hasComment(fn.Span(), func(comment string) bool { return sizeRemark().MatchString(prose(comment)) })
}

// isInCopiedSection reports whether an unindented comment above a function says that the code which follows was taken from elsewhere.
func (p *pass) isInCopiedSection(fn *source.Node) bool {
	if p.copiedFrom == 0 {
		p.copiedFrom = len(p.Text)
		for _, comment := range p.Comments {
			if text := p.Slice(comment); p.Lines(comment).Start == comment.Start && strings.Contains(text, " from") && sectionRemark().MatchString(prose(text)) {
				p.copiedFrom = comment.End
				break
			}
		}
	}
	const mostLines = 400
	return p.copiedFrom <= fn.Span().Start && fn.Line()-p.Line(p.copiedFrom) < mostLines
}

// acceptsSlowness reports whether a comment in or on the function round n says that speed does not matter.
func (p *pass) acceptsSlowness(n *source.Node) bool {
	fn := n.Enclosing(source.Func)
	accepts := func(comment string) bool { return slowRemark().MatchString(prose(comment)) }
	return fn != nil && (accepts(p.docOf(fn)) || p.hasComment(fn.Span(), accepts))
}

// Length alone shows nothing, as assistants narrate every step. An argument also has one of these words.
const (
	reasonWords = "because since otherwise but however although though unfortunately workaround hack bug issue cannot no not never t " +
		"would might may seems sometimes note todo"
	tlsWords      = "cert certs certificate certificates authority verify verified verifying verification trust trusted insecure security secure mitm"
	harmlessWords = "public publicly known published documented harmless acceptable intentionally deliberately anonymous dummy arbitrary embedded shipped"
)

// isArgued reports whether the comments on n's first line, or just above it, are longer than a label and have one of the words.
func (p *pass) isArgued(n *source.Node, words string) bool {
	const longestLabel = 12
	length, isApt := 0, false
	return p.isRemarked(n.Span(), func(comment string) bool {
		said := wordsOf(comment)
		length, isApt = length+len(said), isApt || anyOf(said, words)
		return length > longestLabel && isApt
	})
}
