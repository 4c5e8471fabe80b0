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
			strings.ReplaceAll(name, "_", "") == strings.ReplaceAll(module, "_", "") {
			return true
		}
		// atpublic and foo2. A longer prefix, as in aioredis, makes another package.
		if prefix, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), module); ok && (oneOf(prefix, "py python") || prefix == "" || len(prefix) <= 2 && len(module) > 3) {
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
		if p.folder(dir).names[name] && p.folder(path.Join(dir, name)).stems[module] {
			return strings.Contains(p.text(dir, "__init__.py"), "sys.path")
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
