package detectors

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

const plugInWords = "plugin addon extension theme"

// namesOwnFile reports whether an import may mean another file in the same folder, or among the sources, as it does to a loader that searches there.
func (p *Project) namesOwnFile(file, needed string) bool {
	// An application often has a file that wraps the package of its name, and its own aliases are there to be read.
	if _, m := p.manifestOf(file); !m.isOnRegistry() || strings.HasPrefix(path.Base(file), needed+".") || inFolder(file, needed) {
		return false
	}
	before, _, inSources := strings.Cut("/"+file, "/src/")
	beside := p.folder(path.Dir(file))
	return beside.names[needed] || beside.stems[needed] || inSources && p.folder(path.Join(".", before, "src")).scripts().held[needed]
}

// isBesideCore reports whether a published package gets what it needs from its host, or does not load a script:
// it lies outside the sources and the main folder, or nothing names it.
func (p *Project) isBesideCore(file, needed string) bool {
	dir, m := p.manifestOf(file)
	if m == nil {
		return false
	}
	// A plug-in lives among its host's packages. Only a lock file can show that the host lacks one.
	isLent := m.Repository != nil && string(m.Private) != "true" && (hasWord(m.Name, plugInWords) || m.isHostsPart(needed))
	isForMobile := m.isOnRegistry() && strings.Contains(path.Base(file), ".native.")
	if isForMobile || isLent && !p.isUnproven(file, needed) {
		return true
	}
	top, _, isNested := strings.Cut(strings.TrimPrefix(file, dir+"/"), "/")
	isCore := !isNested || oneOf(top, "src source lib app") || mentions(string(m.Main)+string(m.Bin), strings.ToLower(top)+"/")
	hasCore := p.folder(dir).names["src"] || strings.Contains(string(m.Main), "/")
	return m.isLibrary() && hasCore && !isCore || p.isNeverLoaded(file)
}

// isBundledIn reports whether a published package imports another's sources or a usual alias, which only its own build can load.
func (p *Project) isBundledIn(file, specifier string) bool {
	_, m := p.manifestOf(file)
	scope, _, _ := strings.Cut(specifier, "/")
	return m.isOnRegistry() && source.LanguageOf(file).IsJS() && mentions(string(m.Main)+string(m.Exports), "dist/ build/") &&
		(strings.HasPrefix(specifier+"/", PackageOf(source.JavaScript, specifier)+"/src/") || oneOf(scope, "@internal @app @shared @src @components @utils @common @lib"))
}

// servesTool reports whether a library's script is named for a build tool, which loads it and brings its own packages.
func (p *Project) servesTool(file string) bool {
	dir, m := p.manifestOf(file)
	inPackage := strings.TrimPrefix(file, dir+"/")
	return m.isOnRegistry() && (hasWord(inPackage, "macro figma tailwind schematics metro") || strings.Contains(inPackage, "-plugin/"))
}

// isOutsideCore reports whether a published package has a script that is neither among its sources nor beside its main file.
func (p *Project) isOutsideCore(file string) bool {
	dir, m := p.manifestOf(file)
	if !m.isOnRegistry() && (m == nil || !m.hasReleases()) {
		return false
	}
	top, _, _ := strings.Cut(strings.TrimPrefix(file, dir+"/"), "/")
	top = layout.Stem(top)
	return !oneOf(top, "src source lib app packages index") && !mentions(string(m.Main)+string(m.Exports), strings.ToLower(top))
}

// isOptIn reports whether a script is among a library's plug-ins, and the scripts next to their folder do not load them.
func (p *Project) isOptIn(file string) bool {
	plugins := ""
	for dir := range layout.Parents(file) {
		if m := p.folder(dir).npm(); m != nil {
			return plugins != "" && (m.isLibrary() || m.isAdvertised()) &&
				!slices.ContainsFunc([]string{path.Dir(plugins), path.Join(dir, "lib"), path.Join(dir, "src")}, func(near string) bool { return p.refersTo(near, "./"+path.Base(plugins)) })
		}
		if oneOf(path.Base(dir), "plugins extensions adapters integrations") {
			plugins = dir
		}
	}
	return false
}

// refersTo reports whether a script in a folder holds some text.
func (p *Project) refersTo(dir, text string) bool {
	for name := range p.folder(dir).names {
		if source.LanguageOf(name).IsJS() && !strings.Contains(name, ".config.") && strings.Contains(p.text(dir, name), text) {
			return true
		}
	}
	return false
}

// relativeImport matches the last part of a relative path in quotes.
var relativeImport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`["'][.@~#][^"'\s]*/([\w-]+)[\w.]*["']`) })

// isNeverLoaded reports whether nothing in a published package names one of its scripts, which is then a tool or a sample.
func (p *Project) isNeverLoaded(file string) bool {
	dir, m := p.manifestOf(file)
	stem, _, _ := strings.Cut(path.Base(file), ".")
	// A pattern in exports offers files that nothing else names.
	if !m.isOnRegistry() || strings.Contains(string(m.Exports), "*") {
		return false
	}
	named := p.folder(dir).scripts().named
	return named != nil && !named[stem]
}

// scriptNames holds names without their extensions.
type scriptNames struct {
	// held are the files and folders below a folder, and named those that its manifest and scripts refer to.
	held, named map[string]bool
}

// readScripts knows no names if there is too much to read.
func (p *Project) readScripts(top string) scriptNames {
	const mostBytes, leastCost = 8 << 20, 2 << 10
	names, cost := scriptNames{map[string]bool{}, map[string]bool{"index": true, "main": true}}, 0
	for word := range strings.FieldsFuncSeq(p.text(top, Manifest), func(r rune) bool { return strings.ContainsRune(`"/. `, r) }) {
		names.named[word] = true
	}
	for dirs := []string{top}; len(dirs) > 0; dirs = dirs[1:] {
		for name := range p.folder(dirs[0]).names {
			var content []byte
			if source.MayImport(name) {
				names.held[layout.Stem(name)] = true
				content, _ = p.tree.Text(path.Join(dirs[0], name))
			}
			if cost += max(len(content), leastCost); cost > mostBytes {
				return scriptNames{}
			}
			for _, match := range relativeImport().FindAllSubmatch(content, -1) {
				names.named[string(match[1])] = true
			}
		}
		for _, inner := range p.folder(dirs[0]).dirs {
			if !strings.HasPrefix(path.Base(inner), ".") && !layout.HoldsOthersCode(inner) && !source.IsTestCode(inner+"/a") {
				names.held[path.Base(inner)], dirs = true, append(dirs, inner)
			}
		}
	}
	return names
}
