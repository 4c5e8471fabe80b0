package scan

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/detectors"
	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// spareLikelyBuild leaves only the risks of a script that has one sign of a build, which is too little to skip it.
func (b builds) spareLikelyBuild(s script) {
	const so = ", so it is taken for a build and only its security is reported"
	switch {
	case len(s.Findings) == 0 || source.IsTestCode(s.Path):
	case b.isAmongDeclared(s):
		s.keepOnly("like the package's other scripts it has a .d.ts and no types of its own"+so, detectors.Security)
	case layout.InFolder(s.Path, sourceTrees()...):
	case b.isJoined(s):
		s.keepOnly("it is long and loads no other file"+so, detectors.Security)
	case s.pkg.Name != "" && isNamedForFormat(strings.TrimPrefix(s.Path, s.pkg.Dir+"/")):
		s.keepOnly("it is named for a format of modules"+so, detectors.Security)
	}
}

// isJoined reports whether a script that loads no other of the project's outgrows the sources beside it, or is a huge one under a licence.
func (b builds) isJoined(s script) bool {
	const leastLines, hugeLines = 300, 4000
	if slices.ContainsFunc(s.Imports, func(imported source.Dependency) bool { return strings.HasPrefix(imported.Specifier, ".") }) {
		return false
	}
	longest := b.longest[s.pkg.Dir]
	isOffered := s.folder == "" && slices.ContainsFunc(s.pkg.EntryPoints(), func(entry string) bool { return layout.Stem(path.Join(s.pkg.Dir, entry)) == layout.Stem(s.Path) })
	isSigned := s.credit.IsLicensed || len(s.credit.Holder) > 0
	return isOffered && longest > 0 && s.lines > max(leastLines, 2*longest) && len(s.pkg.Scripts) > 0 && s.pkg.Scripts["start"] == "" || s.lines > hugeLines && isSigned
}

// isNamedForFormat allows that an esm folder at a package's top may hold its sources.
func isNamedForFormat(inPackage string) bool {
	_, below, _ := strings.Cut(inPackage, "/")
	return slices.Contains([]string{".cjs", ".esm", ".umd", ".es5", ".iife"}, path.Ext(layout.Stem(inPackage))) && !strings.Contains(inPackage, ".config.") ||
		layout.InFolder(inPackage, "cjs", "commonjs", "umd", "es5") || layout.InFolder(below, "esm")
}

// isAmongDeclared reports whether a script is one of many whose types were stripped into a .d.ts. Those written by hand keep theirs in comments.
func (b builds) isAmongDeclared(s script) bool {
	const least = 20
	if declared := b.declared[s.pkg]; declared < least || declared*4 < b.all[s.pkg]*3 || !b.isDeclared(s) {
		return false
	}
	text, _ := b.tree.Text(s.Path)
	return !bytes.Contains(text, []byte("@param {")) && !bytes.Contains(text, []byte("@type"))
}
