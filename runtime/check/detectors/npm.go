package detectors

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// Manifest is the name of the file that [RunManifest] reads.
const Manifest = "package.json"

type npmManifest struct {
	Name                                                                                       string
	Version                                                                                    json.RawMessage
	Bin, Private, Files, Exports, Types, Main, Keywords, Repository, Scripts, Engines, Browser json.RawMessage
	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies                      map[string]string
	PeerDependenciesMeta                                                                       map[string]json.RawMessage

	// isBroken means that what it declares is unknown.
	isBroken bool
}

func (p *Project) readNPM(dir string) *npmManifest {
	if !p.folder(dir).names[Manifest] {
		return nil
	}
	m := &npmManifest{}
	m.isBroken = json.Unmarshal([]byte(p.text(dir, Manifest)), m) != nil
	return m
}

func (m *npmManifest) declares(name string) bool {
	types := "@types/" + strings.ReplaceAll(strings.TrimPrefix(name, "@"), "/", "__")
	for _, list := range []map[string]string{m.Dependencies, m.DevDependencies, m.PeerDependencies, m.OptionalDependencies} {
		_, isListed := list[name]
		if _, hasTypes := list[types]; isListed || hasTypes {
			return true
		}
	}
	// Ember's modules are not installed one by one.
	if (strings.HasPrefix(name, "@ember/") || strings.HasPrefix(name, "@glimmer/") || oneOf(name, "ember require rsvp")) &&
		(m.declares("ember-source") || strings.Contains(string(m.Keywords), `"ember-addon"`)) {
		return true
	}
	return m.isBroken || m.Name == name || strings.Contains(string(m.Browser), `"`+name+`":`) || m.PeerDependenciesMeta[name] != nil
}

// isLibrary reports whether a package says what it offers to others, beyond what npm init writes.
func (m *npmManifest) isLibrary() bool {
	return string(m.Private) != "true" && (m.Exports != nil || m.Types != nil || m.PeerDependencies != nil || m.Main != nil && m.Files != nil)
}

// isAdvertised reports whether a package that has only a main is described for a registry, and is not started as an application is.
func (m *npmManifest) isAdvertised() bool {
	return string(m.Private) != "true" && m.Main != nil && m.Repository != nil && strings.Contains(string(m.Keywords), `"`) && !strings.Contains(string(m.Scripts), `"start"`)
}

// hasReleases reports whether a package with a public home has moved on from the version that a scaffold gives, and is not started as an application is.
func (m *npmManifest) hasReleases() bool {
	return string(m.Private) != "true" && m.Repository != nil && !mentions(string(m.Scripts), `"start" "dev" "serve"`) &&
		m.Version != nil && !oneOf(strings.Trim(string(m.Version), `"`), "0.0.0 0.0.1 0.1.0 1.0.0")
}

// isOnRegistry reports whether a package, which may be nil, is a library with a public home.
func (m *npmManifest) isOnRegistry() bool {
	return m != nil && m.Repository != nil && (m.isLibrary() || m.isAdvertised())
}

// isHostsPart reports whether a package is the mobile platform that this one is made for, or belongs to one of its peers, as expo-modules-core does.
func (m *npmManifest) isHostsPart(name string) bool {
	for peer := range m.PeerDependencies {
		if strings.HasPrefix(name, peer+"-") && peer != "react" && peer != "vue" {
			return true
		}
	}
	return oneOf(name, "react-native cordova") && mentions(m.Name+string(m.Keywords)+string(m.Engines), name+" expo")
}

// isRunAsTool reports whether a published package runs a file, other than its main one, from its scripts.
func (p *Project) isRunAsTool(file string) bool {
	dir, m := p.manifestOf(file)
	inPackage := strings.TrimPrefix(file, dir+"/")
	return m.isOnRegistry() && strings.Contains(string(m.Scripts), inPackage) && !strings.Contains(string(m.Main)+string(m.Exports), layout.Stem(inPackage)) &&
		!strings.HasPrefix(inPackage, "src/")
}

// isTestTool reports whether a file's package is a test runner or adds to one, and so needs tests that merely pass.
func (p *Project) isTestTool(file string) bool {
	_, m := p.manifestOf(file)
	return m.isOnRegistry() &&
		hasWord(m.Name+string(m.Keywords), "mocha jasmine jest chai qunit tap vitest playwright cypress testing bdd tdd assertion assertions")
}

// isProgram reports whether the package around a file installs a command.
func (p *Project) isProgram(file string) bool {
	_, m := p.manifestOf(file)
	return m != nil && m.Bin != nil
}

// manifestOf returns the nearest package.json above a file, or nil, and its folder.
func (p *Project) manifestOf(file string) (string, *npmManifest) {
	for dir := range layout.Parents(file) {
		if m := p.folder(dir).npm(); m != nil {
			return dir, m
		}
	}
	return "", nil
}

func (p *Project) npmLacks(file, specifier string) bool {
	name, found := PackageOf(source.JavaScript, specifier), false
	for dir := range layout.Parents(file) {
		if m := p.folder(dir).npm(); m != nil {
			if found = true; m.declares(name) {
				return false
			}
		} else if !found && p.folder(dir).names["node_modules"] && p.tree.Exists(path.Join(dir, "node_modules", name)) {
			return false // No installer puts it below a package's top, so it is shipped.
		}
	}
	first, _, _ := strings.Cut(specifier, "/")
	for dir := range layout.Parents(file) {
		if !found || p.isAliased(dir, first, specifier) {
			return false
		}
	}
	return true
}

// isAliased reports whether a compiler's, bundler's or Deno's settings in a folder give an import its meaning.
func (p *Project) isAliased(dir, first, specifier string) bool {
	for name := range p.folder(dir).names {
		switch {
		case strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, "tsconfig") || name == "jsconfig.json"):
			config := p.tree.TSConfig(path.Join(dir, name))
			if config.BaseURL != "" && p.folder(config.BaseURL).stems[first] || p.tree.Unreadable()[path.Join(dir, name)] != nil {
				return true
			}
			for pattern := range config.Paths {
				if prefix, _, isWild := strings.Cut(pattern, "*"); pattern == specifier || isWild && prefix != "" && strings.HasPrefix(specifier, prefix) {
					return true
				}
			}
		case oneOf(name, "deno.json deno.jsonc import_map.json .babelrc"), mentions(name, ".config. webpack. alias"), strings.HasSuffix(name, ".d.ts"):
			text := p.text(dir, name)
			if mentions(text, "alias imports modulenamemapper declare") && slices.ContainsFunc([]string{`"` + first, "'" + first, " " + first + ":", "^" + first},
				func(key string) bool { return strings.Contains(text, key) }) {
				return true
			}
		}
	}
	// Many set-ups resolve from the project's top or its source folder.
	return p.folder(dir).npm() != nil && first != specifier && (p.isLocal(dir, first) || oneOf(first, "@src @lib @app") && p.folder(dir).names[first[1:]])
}

// RunManifest returns a hit for each dependency from a registry; [Project.Confirm] drops those that are known to exist.
func RunManifest(file, text string, rules map[string]Rule) ([]Hit, error) {
	var m npmManifest
	if err := json.Unmarshal([]byte(text), &m); err != nil || rules[hallucinatedID].Off {
		return nil, err
	}
	p := &pass{File: &source.File{Path: file, Text: text}, rule: rules[hallucinatedID]}
	p.detector, _ = Find(hallucinatedID)
	all := map[string]string{}
	maps.Copy(all, m.Dependencies)
	maps.Copy(all, m.DevDependencies)
	lists := max(strings.Index(text, `ependencies"`), 0)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if at := strings.Index(text[lists:], `"`+name+`"`); at >= 0 && name != "" && !strings.ContainsAny(all[name], ":/") {
			span := source.Span{Start: lists + at, End: lists + at + len(name) + 2}
			p.add(p.detector.Severity, span, name+" is neither installed nor locked, so nothing shows that it exists")
			p.hits[len(p.hits)-1].Module = name
		}
	}
	slices.SortFunc(p.hits, func(a, b Hit) int { return a.Line - b.Line })
	return p.hits, nil
}

func (p *Project) isUnproven(manifest, name string) bool {
	hasLock := false
	for dir := range layout.Parents(manifest) {
		if p.tree.Exists(path.Join(dir, "node_modules", name)) {
			return false
		}
		for _, lock := range []string{"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"} {
			text := p.text(dir, lock)
			if strings.Contains(text, name+`"`) || strings.Contains(text, name+"@") {
				return false
			}
			hasLock = hasLock || text != ""
		}
	}
	return hasLock || slices.ContainsFunc(strings.Fields(wellKnownPackages), func(known string) bool { return isOneSlipFrom(name, known) })
}

// isOneSlipFrom reports whether one letter added, dropped or changed, or two swapped, turns a into b.
func isOneSlipFrom(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
