package detectors

import (
	"cmp"
	"strings"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/source"
)

func browserDetectors() []Detector {
	return []Detector{{
		ID: "token-in-localstorage", Name: "Credential in web storage", Severity: finding.Error, Category: Security, Languages: scripts(),
		Description: "A token, password or key is put in localStorage or sessionStorage, where any script on the page can read it.",
		Suggestion:  "Keep the session in an HttpOnly cookie, or the token in memory.",
		run:         tokenInStorage,
	}, {
		ID: "dangerous-inner-html", Name: "Unsanitised HTML", Severity: finding.Warning, Category: Security, Languages: scripts(),
		Description: "dangerouslySetInnerHTML is given a value that is neither constant nor sanitised, or innerHTML is given outside input or what a user typed.",
		Suggestion:  "Render the value as text, or pass it through a sanitiser such as DOMPurify.",
		run:         dangerousHTML,
	}, {
		ID: "mixed-concerns", Name: "Interface mixed with server code", Severity: finding.Warning, Category: Quality, Languages: scripts(),
		Description: "One file imports both a user-interface framework and a database driver or HTTP server. " +
			"Server components, routes and server-side rendering pass.",
		Suggestion: "Move the data access behind an API or into a module of its own.",
		run:        mixedConcerns,
	}}
}

func tokenInStorage(p *pass) {
	check := func(at, storage, key, value *source.Node) {
		// A constant is a flag, or empties the entry, unless it is text of some other kind.
		text, _ := value.Resolve().Literal()
		isFlag := len(text) < 3 || oneOf(text, "true false null undefined none yes") || !endsIn(key.Word(), "token jwt")
		if !oneOf(storage.Qualified(), "localStorage sessionStorage") || p.originOf(value) == fixed && !value.Is(source.Call) && isFlag {
			return
		}
		name := cmp.Or(key.Resolve().Word(), key.Word())
		name = strings.TrimSuffix(strings.TrimSuffix(name, "_KEY"), "StorageKey")
		isToken := func(name string) bool {
			return (endsIn(name, "token tokens jwt auth authorization bearer credentials") || credentialIn(name) != noCredential) &&
				!hasWord(name, "csrf xsrf page design theme max total push fcm")
		}
		if isToken(name) || value.Is(source.Ident, source.Member) && isToken(value.Word()) {
			p.report(at, "A credential is kept in %s, where any script on the page can read it", storage.Qualified())
		}
	}
	for _, c := range p.calls() {
		if c.word == "setItem" {
			check(c.Node, c.receiver(), c.arg(0), c.arg(1))
		}
	}
	for _, n := range p.All(source.Assign) {
		if left := n.Child(source.Left); left.Is(source.Member, source.Index) {
			check(n, left.Child(source.Receiver), left, n.Child(source.Right))
		}
	}
}

func dangerousHTML(p *pass) {
	for _, n := range p.All(source.Pair) {
		if n.Child(source.Name).Text() != "dangerouslySetInnerHTML" {
			continue
		}
		value := n.Child(source.Value)
		value = cmp.Or(entry(value.Resolve(), "__html"), value)
		if p.originOfHTML(value) == fixed {
			continue
		}
		// What goes in these elements is not HTML, highlighters escape their input, and an imported asset is the project's own.
		_, root := chain(value)
		isAsset := !value.Is(source.Call) && root.Binding() != nil && strings.HasPrefix(root.Qualified(), ".")
		isOther := isAsset || isSample(p.Path) || isGatsbyShell(n) || offersText(n, value) || oneOf(n.Parent().Child(source.Name).Text(), "style script Script math") || isServerRendered(value) ||
			hasWord(value.Resolve().Word(), "highlight highlighted svg katex")
		p.reportOrNote(!isOther, n, "%s is put in the page as HTML without being sanitised", brief(value))
	}
	for _, n := range p.All(source.Assign) {
		if !oneOf(n.Child(source.Left).Word(), "innerHTML outerHTML") {
			continue
		}
		if value := n.Child(source.Right); p.originOfHTML(value) == outside {
			p.report(n, "Outside input is put in the page as HTML without being sanitised")
		} else if written := p.peoplesTextIn(value); written != nil && !isSample(p.Path) {
			p.report(n, "%s is put in the page as HTML without being sanitised", brief(written))
		}
	}
}

// peoplesTextIn returns the part of some HTML that is named as something which a person typed, or nil.
func (p *pass) peoplesTextIn(html *source.Node) *source.Node {
	for _, h := range textOf(html).holes {
		name := h.value.Text()
		isTyped := endsIn(h.value.Word(), "author username comment email bio") || hasWord(name, "user comment post review") && endsIn(h.value.Word(), "input name text title body content message")
		if h.value.Is(source.Ident, source.Member) && isTyped && p.originOfHTML(h.value) != fixed {
			return h.value
		}
	}
	return nil
}

// isGatsbyShell recognises the element into which Gatsby puts the page that it rendered.
func isGatsbyShell(attribute *source.Node) bool {
	return entry(attribute.Parent(), "id").Word() == "___gatsby"
}

// offersText recognises a component that renders its children unless it is asked for HTML.
func offersText(attribute, value *source.Node) bool {
	choice := attribute.Enclosing(source.Ternary)
	return choice.Child(source.Cond).Text() == value.Text() && hasWord(opening(choice.Child(source.Else)), "children")
}

// makesSafeHTML reports whether a function's name says that it sanitises or escapes. One that only marks text as safe does neither.
func makesSafeHTML(name string) bool {
	return oneOf(name, "renderToString renderToStaticMarkup") || hasWord(name, "sanitized sanitised sanitizer sanitiser escaped purified") ||
		hasWord(name, "safe clean secure") && hasWord(name, "html markup svg") && !hasWord(name, "mark as trust is") ||
		hasWord(name, "strip") && hasWord(name, "html tags")
}

// isServerRendered recognises a field that a server delivers as finished HTML, such as post.content.rendered.
func isServerRendered(value *source.Node) bool {
	if value = value.Resolve(); value.Is(source.Binary) && oneOf(value.Op(), "|| ??") {
		value = value.Child(source.Left)
	}
	names, _ := chain(value)
	return len(names) > 1 && anyOf(names[:len(names)-1], "rendered")
}

func mixedConcerns(p *pass) {
	ui := p.importOf("react react-dom preact vue svelte solid-js @angular/core")
	if ui == nil {
		return
	}
	server := p.importOf("pg mysql mysql2 mongodb mongoose knex sequelize typeorm drizzle-orm better-sqlite3 sqlite3 ioredis redis " +
		"@prisma/client express fastify koa")
	if server == nil || inFolder(p.Path, "api server") || hasWord(p.Path, "server ssr") || p.importOf("react-dom/server server-only") != nil {
		return
	}
	// A generated client also exports plain types and enumerations.
	if server.Specifier == "@prisma/client" && !anyOf(server.Names, "PrismaClient") {
		return
	}
	directive, _ := p.Root().First().Literal()
	onServer := directive == "use server" || directive != "use client" && (len(p.usesOf("getServerSideProps")) > 0 ||
		len(p.usesOf("loader")) > 0 || hasWord(p.Path, "page layout route") && inFolder(p.Path, "app"))
	if !onServer {
		p.report(server.At, "%s, which belongs on the server, is imported beside %s", server.Specifier, ui.Specifier)
	}
}
