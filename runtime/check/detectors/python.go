package detectors

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"snapback/runtime/check/layout"
)

// pythonManifest is what the manifests of one folder declare together.
type pythonManifest struct {
	// names are distributions, in lower case with underscores.
	names map[string]bool
	// isOpen means that more may be declared where it cannot be read.
	isOpen bool
}

var requirementName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^[ \t]*(?:- )?|["']|egg=|_requires *= *)([A-Za-z][\w.-]*)`)
})

func (m *pythonManifest) add(text string) {
	for _, match := range requirementName().FindAllStringSubmatch(text, -1) {
		m.names[strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(match[1]))] = true
	}
}

// addTOML adds the keys and strings below any key that lists dependencies, and reports whether there is such a key.
func (m *pythonManifest) addTOML(value any, isListed bool) (found bool) {
	switch v := value.(type) {
	case string:
		if isListed {
			m.add(v)
		}
	case []any:
		for _, item := range v {
			m.addTOML(item, isListed)
		}
	case map[string]any:
		for key, item := range v {
			if isListed {
				m.add(key)
			}
			lists := mentions(key, "dependenc") || oneOf(key, "packages dev-packages")
			found = m.addTOML(item, isListed || lists || oneOf(key, "requires name")) || lists || found
		}
	}
	return found
}

// readPython returns nil if no file in a folder lists dependencies.
func (p *Project) readPython(dir string) *pythonManifest {
	m, found := &pythonManifest{names: map[string]bool{}}, false
	for name := range p.folder(dir).names {
		switch ext := path.Ext(name); {
		case name == "pyproject.toml" || name == "Pipfile":
			var tables map[string]any
			m.isOpen = toml.Unmarshal([]byte(p.text(dir, name)), &tables) != nil || m.isOpen
			found = m.addTOML(tables, false) || found
		case name == "setup.py" || name == "setup.cfg":
			m.add(p.text(dir, name))
			found = found || strings.Contains(p.text(dir, name), "install_requires")
		case strings.Contains(name, "requirements") && (ext == ".txt" || ext == ".in"), oneOf(name, "environment.yml environment.yaml"):
			m.add(p.text(dir, name))
			found = true
		case name == "requirements":
			for inner := range p.folder(path.Join(dir, name)).names {
				m.add(p.text(path.Join(dir, name), inner))
				found = true
			}
		}
	}
	if !found && !m.isOpen {
		return nil
	}
	return m
}

func (m *pythonManifest) declares(module string) bool {
	module = strings.ToLower(module)
	if m.isOpen || m.names[module] {
		return true
	}
	providers := pythonProviders(module)
	for name := range m.names {
		// python-dateutil, PyYAML, psycopg2-binary, and a namespace such as azure-core.
		padded := "_" + name + "_"
		if len(module) > 3 && strings.HasPrefix(name, module) || strings.Contains(padded, "_"+module+"_") || strings.Contains(padded, "_py"+module+"_") ||
			strings.ReplaceAll(name, "_", "") == strings.ReplaceAll(module, "_", "") || strings.ReplaceAll(name[strings.IndexByte(name, '_')+1:], "_", "") == module {
			return true
		}
		// atpublic and foo2. A longer prefix, as in aioredis, makes another package.
		if prefix, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), strings.TrimRight(module, "0123456789")); ok && (oneOf(prefix, "py python lib") || prefix == "" || len(prefix) <= 2 && len(module) > 3) {
			return true
		}
		if rest, ok := strings.CutPrefix(name, "py"+module); ok && len(module) > 3 && len(rest) <= 2 || abbreviates(module, name) {
			return true
		}
		for provider := range strings.FieldsSeq(providers) {
			if strings.Contains(padded, "_"+provider+"_") {
				return true
			}
		}
	}
	return false
}

// abbreviates reports whether a module is named with the starts of a distribution's words, as upath is for universal_pathlib,
// or shares two words with it, as social_core does with social_auth_core.
func abbreviates(module, distribution string) bool {
	const leastEnd = 4
	words := strings.Split(strings.Replace(distribution, "scikit", "sk", 1), "_")
	if own := strings.Split(module, "_"); len(own) > 1 {
		return own[0] == words[0] && own[len(own)-1] == words[len(words)-1]
	}
	for cut := 1; len(words) > 1 && cut <= len(module)-leastEnd; cut++ {
		if strings.HasPrefix(words[0], module[:cut]) && strings.HasPrefix(words[1], module[cut:]) {
			return true
		}
	}
	return false
}

func (p *Project) pythonLacks(file, module string) bool {
	found := false
	for dir := range layout.Parents(file) {
		m := p.folder(dir).python()
		if p.isLocal(dir, module) || p.isBundled(dir, module) || m != nil && m.declares(module) {
			return false
		}
		found = found || m != nil
	}
	return found && !p.isBelowTop(module)
}

// isBundled reports whether a package holds a copy of a module, and changes the search path.
func (p *Project) isBundled(dir, module string) bool {
	for name := range strings.FieldsSeq("vendor _vendor vendored patched third_party") {
		if !p.folder(dir).names[name] {
			continue
		}
		copies := path.Join(dir, name)
		if p.folder(copies).stems[module] {
			return strings.Contains(p.text(dir, "__init__.py"), "sys.path")
		}
		// Only a changed path can reach into a release that was unpacked there whole.
		for release := range p.folder(copies).names {
			if strings.Contains(release, "-") && p.folder(path.Join(copies, release)).names[module] {
				return true
			}
		}
	}
	return false
}

// isBelowTop reports whether a folder at the top of the workspace, such as backend, holds the module.
func (p *Project) isBelowTop(module string) bool {
	for name := range p.folder(".").names {
		if !strings.Contains(name, ".") && name != "node_modules" && p.isLocal(name, module) {
			return true
		}
	}
	return false
}
