package detectors

import (
	"path"
	"strings"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

const (
	// UndeclaredID names the detector whose message is the same wherever a package is imported.
	UndeclaredID   = "undeclared-import"
	hallucinatedID = "hallucinated-package"
)

func importDetectors() []Detector {
	return []Detector{{
		ID: UndeclaredID, Name: "Undeclared import", Severity: finding.Error, Category: Correctness, Languages: allLanguages(),
		Description: "An imported package is not built in, local or aliased, and no manifest above the file declares it. " +
			"An import that is guarded, delayed, only for types, or in a test, a sample, a tool's hook, an adapter or a part that a Python library loads without is info. " +
			"Without a manifest nothing is reported.",
		Suggestion:  "Check that the package exists and is the one meant, then add it to the manifest.",
		alsoInTests: true,
		run:         undeclaredImports,
	}, {
		ID: hallucinatedID, Name: "Package that may not exist", Severity: finding.Info, Category: Correctness, Languages: scripts(),
		Description: "A dependency in package.json is neither installed nor locked, and either a lock file exists or its name is one " +
			"slip away from a well-known package. No registry is asked.",
		Suggestion: "Look the name up in the registry before installing it.",
	}}
}

// undeclaredImports reports every import of a package; [Project.Confirm] drops the declared ones.
func undeclaredImports(p *pass) {
	if inFolder(p.Path, "template templates") || len(p.Unparsed) > 0 && strings.Contains(p.Text, "<%") ||
		p.Language == source.Python && (strings.Contains(p.Text, "sys.path") || strings.Contains(p.Text, "# /// script")) ||
		p.Language == source.Go && (strings.Contains(p.Text, "//go:build ignore") || strings.Contains(p.Text, "+build ignore")) {
		return
	}
	// The tools of tests and builds are often declared above the workspace, at the top of a repository.
	isShipped := !p.inTests && !isSample(p.Path) && !strings.Contains(p.Path, ".config.") && !p.extendsHost() && !isAside(p.Path)
	seen := map[string]bool{}
	for _, imported := range p.imports() {
		name := PackageOf(p.Language, imported.Specifier)
		if name == "" || seen[name] || imported.Kind == source.Require && imported.At.Parent().Child(source.Callee).Binding() != nil {
			continue
		}
		seen[name] = true
		// A bundler loads a picture or a style, and its aliases may be set anywhere.
		isAsset := p.Language.IsJS() && name == imported.Specifier && oneOf(path.Ext(name), ".svg .png .css .scss .less .styl")
		isOptional := isAsset || imported.TypeOnly || layout.IsDeclaration(p.Path) || imported.Deferred || imported.Kind == source.Dynamic ||
			imported.At.Enclosing(source.Try, source.If, source.Ternary, source.With) != nil
		servesTests := oneOf(name, "vitest @jest/globals jest mocha chai pytest")
		isHost := p.Language == source.Python && oneOf(name, pythonHosts) || p.Language.IsJS() && p.isLentByHost(name)
		p.reportOrNote(!isOptional && isShipped && !servesTests && !isHost && !isAdapter(p.Path, name) && !p.isArgued(statementOf(imported.At), "dependency optional peer"), imported.At, "%s is imported, but no manifest declares it", name)
		p.hits[len(p.hits)-1].Module = strings.Clone(imported.Specifier) // A part would keep the whole text in memory.
	}
}

// isAside reports whether a file is in a folder that a build leaves out: a hidden one, a project's site, scripts, one such as release_scripts, or in Go one such as _tools.
func isAside(file string) bool {
	dir := "/" + path.Dir(file) + "/"
	return dir != "/./" && strings.Contains(dir, "/.") || source.LanguageOf(file) == source.Go && strings.Contains(dir, "/_") ||
		strings.HasPrefix(file, "website/") && source.LanguageOf(file).IsJS() || strings.Contains(dir, "_scripts/") || strings.HasPrefix(dir, "/scripts/")
}

// isLentByHost reports whether a package comes with the program that alone loads this script: Lambda, Expo, Metro or Angular's generator.
// NAPI-RS leaves its package for WebAssembly to the user.
func (p *pass) isLentByHost(name string) bool {
	return strings.HasPrefix(name, "@aws-sdk/") && strings.Contains(p.Text, "exports.handler") ||
		oneOf(name, "@expo/config-plugins @angular-devkit/schematics @angular-devkit/core metro-cache metro-config metro-resolver") || strings.Contains(name, "-wasm32-wasi")
}

// extendsHost reports whether a Python module is loaded by pytest or IPython, and so only by those who set that up.
func (p *pass) extendsHost() bool {
	return p.Language == source.Python && (hasWord(p.Path, "pytest testing") && p.importOf("pytest") != nil ||
		strings.Contains(p.Text, "\ndef load_ipython_extension("))
}

// isAdapter reports whether a file is loaded only by those who have the package: it is contributed,
// or it is one of a library's plug-ins and is named for that package. An application's redis_client.py is neither.
func isAdapter(file, name string) bool {
	if inFolder(file, "contrib ext") {
		return true
	}
	name = strings.TrimPrefix(strings.ToLower(name), "py")
	return source.LanguageOf(file) == source.Python && len(name) > 2 && mentions(file, name) &&
		hasWord(file, "ext plugin plugins backends platform extensions formatter writers exporters compat inputhooks integrations")
}

// PackageOf returns the package that an import needs, or "" if it needs none.
func PackageOf(language source.Language, specifier string) string {
	first, rest, _ := strings.Cut(specifier, "/")
	switch language {
	case source.Go:
		if !strings.Contains(first, ".") || first[0] == '.' {
			return ""
		}
		return specifier
	case source.Python:
		if top, _, _ := strings.Cut(specifier, "."); !strings.HasPrefix(top, "_") && !oneOf(top, pythonBuiltins) {
			return top
		}
		return ""
	}
	// The registry allows none of these in a new name, so a runtime or a bundler gives them their meaning.
	if first == "" || first == "@" || first != strings.ToLower(first) || strings.ContainsAny(first[:1], "._") || strings.ContainsAny(specifier, ":!?#~$%<{\\ ") ||
		oneOf(first, nodeBuiltins) || oneOf(first, hostModules) {
		return ""
	}
	if scoped, _, _ := strings.Cut(rest, "/"); first[0] == '@' {
		if scoped == "" { // A scope alone is no package, so it is an alias.
			return ""
		}
		return first + "/" + scoped
	}
	return first
}
