package detectors

import (
	"cmp"
	"slices"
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
		Description: "dangerouslySetInnerHTML is given a value that is neither constant nor sanitised, or innerHTML, insertAdjacentHTML or document.write is given outside input, fetched text or what a user typed. " +
			"In a folder's scan, HTML that a published library is given to show is info.",
		Suggestion: "Render the value as text, or pass it through a sanitiser such as DOMPurify.",
		run:        dangerousHTML,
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
		holdsToken := false
		if record := value.Resolve(); record.Called() == "JSON.stringify" && record.Child(source.Arg).Resolve().Is(source.Object) {
			holdsToken = slices.ContainsFunc(items(record.Child(source.Arg).Resolve()), func(field *source.Node) bool {
				return isToken(field.Word()) && !endsIn(field.Word(), "tokens auth") && !isConstant(field.Child(source.Value))
			})
		}
		if isToken(name) || value.Is(source.Ident, source.Member) && isToken(value.Word()) || holdsToken {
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
