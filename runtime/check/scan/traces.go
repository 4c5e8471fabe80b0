package scan

import (
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/layout"
	"snapback/runtime/check/source"
)

// trace is what a compiler left in a script.
type trace uint8

const (
	noTrace trace = iota
	// tight code has blank lines only before comments, as Babel leaves it.
	tight
	// dense code has no blank lines, which compilers drop.
	dense
	// hint is one habit of a compiler, which a person may have picked up or pasted.
	hint
	// proof is a source map, a bundler's wrapper, or two habits.
	proof
)

func traceIn(file *source.File) trace {
	if file.Language != source.JavaScript {
		return noTrace
	}
	if hasSourceMap(file) || hasWrapper(file) || isChunk(file) {
		return proof
	}
	habits := 0
	for _, has := range []func(*source.File) bool{hasHelpers, marksExports, marksPureCalls, hasTemporaries, callsImportsUnbound, importsLetters, namesFormat, marksModules, namesParts, joinsModules} {
		if has(file) {
			habits++
		}
	}
	spacing := spacingOf(file)
	switch {
	case habits > 1 || spacing == dense && habits > 0:
		return proof
	case habits > 0 || spacing == dense && (isPrintedByTypeScript(file.Text) || endsInExports(file.Text)) || spacing != noTrace && isPrintedByBabel(file.Text):
		return hint
	}
	return spacing
}

func hasSourceMap(file *source.File) bool {
	return slices.ContainsFunc(file.Comments[max(len(file.Comments)-2, 0):], func(comment source.Span) bool {
		return strings.HasPrefix(strings.TrimLeft(file.Slice(comment), "/*"), "# sourceMappingURL=")
	})
}

// hasCode reports whether a file has one of the marks outside its strings and comments, where a compiler's own source has them.
func hasCode(file *source.File, marks ...string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool {
		at := strings.Index(file.Text, mark)
		if at < 0 {
			return false
		}
		holds := func(s source.Span) bool { return s.Start < at && at < s.End }
		return !slices.ContainsFunc(file.Comments, holds) &&
			!slices.ContainsFunc(file.All(source.String), func(n *source.Node) bool { return holds(n.Span()) })
	})
}

// hasWrapper knows the loaders of Rollup, Browserify, webpack, esbuild and Parcel.
func hasWrapper(file *source.File) bool {
	return hasCode(file, "globalThis : global || self, ", "(global = global || self, ", "[function(require,module,exports)", "[function (require, module, exports)",
		"/******/ (", "var __defProp = Object.", "var __commonJS =", "var parcelRequire =")
}

// hasHelpers looks for those of Babel, SWC and TypeScript, declared or imported.
func hasHelpers(file *source.File) bool {
	if hasCode(file, "function _interopRequire", "function _interop_require", "function _interopNamespace", "function _interopDefault (", "function _interopDefaultLegacy",
		"function _createForOfIteratorHelper", "function _classCallCheck(", "function _class_call_check(", "function _extends(", "function _objectSpread(",
		"function _asyncToGenerator(", "function _inheritsLoose(", "function _toPropertyKey(", "function _slicedToArray(", "function _toConsumableArray(",
		`"@babel/helpers - `, "require$$0", "(this && this.__", "tslib_1.__") {
		return true
	}
	return slices.ContainsFunc(file.Imports(), func(imported source.Imported) bool {
		from := imported.Specifier
		return from == "tslib" || from == "react/jsx-runtime" || strings.HasPrefix(from, "@swc/helpers") || strings.HasPrefix(from, "@babel/runtime") ||
			strings.Contains(from, "_virtual/") || strings.Contains(from, "_rollupPluginBabelHelpers")
	})
}

func marksExports(file *source.File) bool {
	return hasCode(file, `Object.defineProperty(exports, "__esModule"`, "Object.defineProperty(exports, '__esModule'", "exports.__esModule = true",
		"Object.defineProperty(exports, Symbol.toStringTag")
}

// marksPureCalls leaves out the marks that people put before a constructor.
func marksPureCalls(file *source.File) bool {
	return hasCode(file, "/*#__PURE__*/function", "/*#__PURE__*/React.", "/*#__PURE__*/_", "/* @__PURE__ */ jsx", "/* @__PURE__ */ React.")
}

// hasTemporaries looks for what "?.", "??", default parameters and destructuring become.
func hasTemporaries(file *source.File) bool {
	return hasCode(file, " === null || _", " !== null && _", " == null ? void 0 : _") && strings.Contains(file.Text, "void 0") ||
		hasCode(file, " === void 0 ? void 0 : ", " = arguments.length > 0 && arguments[0] !== undefined ? ", " = arguments.length > 1 && arguments[1] !== undefined ? ",
			"var _len = arguments.length", "var _ref2 = ", "var _this2 = this", "var _proto = ")
}

// callsImportsUnbound looks for "(0, _module.name)(…)" and "(0, module_1.name)(…)".
func callsImportsUnbound(file *source.File) bool {
	return strings.Contains(file.Text, "(0, ") && slices.ContainsFunc(file.All(source.Call), func(call *source.Node) bool {
		rest, ok := strings.CutPrefix(call.Text(), "(0, ")
		module, _, isMember := strings.Cut(rest[:min(len(rest), 80)], ".")
		return ok && isMember && strings.Contains(module, "_")
	})
}

// importsLetters looks for "import { a as name, b as other }", as a bundler's chunks export their names.
func importsLetters(file *source.File) bool {
	const least = 2
	letters := 0
	for _, n := range file.All(source.Import) {
		for name := range n.Subtree() {
			if isLetterImport(name) && len(name.Next().Text()) > 1 {
				letters++
			}
		}
	}
	return letters >= least
}

func isLetterImport(n *source.Node) bool {
	return len(n.Text()) == 1 && n.Role() == source.Name && n.Parent().Syntax() == "import_specifier" && n.Next() != nil
}

// namesFormat knows names such as widget.umd.js.
func namesFormat(file *source.File) bool {
	return slices.Contains([]string{".umd", ".iife", ".cjs", ".esm", ".es", ".bundle", ".chunk"}, path.Ext(layout.Stem(file.Path)))
}

// isChunk reports whether a script and one that it imports both have a hash in their names.
func isChunk(file *source.File) bool {
	return endsInHash(file.Path) && slices.ContainsFunc(file.Imports(), func(imported source.Imported) bool { return endsInHash(imported.Specifier) })
}

// endsInHash knows names such as index-B0zdmtA4.js. A word or a date changes less often between digits, small letters and capitals.
func endsInHash(name string) bool {
	const length, leastChanges = 8, 4
	stem := layout.Stem(path.Base(name))
	at := len(stem) - length
	if at < 1 || stem[at-1] != '-' && stem[at-1] != '.' {
		return false
	}
	changes := 0
	for i := at + 1; i < len(stem); i++ {
		if stem[i]>>5 != stem[i-1]>>5 { // ASCII has each of the three in a block of 32.
			changes++
		}
	}
	return changes >= leastChanges
}

// marksModules looks for the comment by which Rolldown names each file that it joins.
func marksModules(file *source.File) bool {
	return slices.ContainsFunc(file.Comments, func(comment source.Span) bool {
		name, ok := strings.CutPrefix(strings.TrimSpace(file.Slice(comment)), "//#region ")
		return ok && strings.Contains(name, "/") && !strings.Contains(name, " ") && source.LanguageOf(name) != ""
	})
}

// namesParts looks for the lines on which esbuild names the files that it joins.
func namesParts(file *source.File) bool {
	const least = 3
	names := map[string]bool{}
	for _, comment := range file.Comments {
		name, ok := strings.CutPrefix(strings.TrimSpace(file.Slice(comment)), "// ")
		if ok && (comment.Start == 0 || file.Text[comment.Start-1] == '\n') && strings.Contains(name, "/") && !strings.ContainsAny(name, " :") && source.LanguageOf(name) != "" {
			names[name] = true
		}
	}
	return len(names) >= least
}

// joinsModules looks for a "name$1" at the top level of a script that ends as a bundle does.
func joinsModules(file *source.File) bool {
	return endsInExports(file.Text) && slices.ContainsFunc(file.All(source.Ident), func(n *source.Node) bool {
		return isRenamed(n) && n.Parent().Enclosing(source.Func) == nil
	})
}

// spacingOf returns dense, tight or noTrace. A compiler keeps the blank lines within a string, so they do not count.
func spacingOf(file *source.File) trace {
	const leastLines, linesPerBlank = 60, 100
	lines, blanks, beforeCode, wasBlank := 0, 0, 0, false
	texts, end := file.All(source.String), 0
	for line := range strings.Lines(file.Text) {
		for len(texts) > 0 && texts[0].Span().End <= end {
			texts = texts[1:]
		}
		isInText := len(texts) > 0 && texts[0].Span().Start < end
		if end += len(line); isInText {
			continue
		}
		line = strings.TrimSpace(line)
		if lines++; line == "" {
			blanks++
		} else if wasBlank && line[0] != '/' {
			beforeCode++
		}
		wasBlank = line == ""
	}
	switch {
	case lines < leastLines || beforeCode*linesPerBlank >= lines:
		return noTrace
	case blanks*linesPerBlank >= lines:
		return tight
	}
	return dense
}

// isPrintedByTypeScript knows its layout: four spaces, semicolons, and else and catch on lines of their own.
func isPrintedByTypeScript(text string) bool {
	has := func(mark string) bool { return strings.Contains(text, mark) }
	return (has("    else {") || has("    catch (")) && has("    return ") && !has("} else") && !has("} catch") &&
		strings.Count(text, ";")*4 > strings.Count(text, "\n") && !has("\n  }")
}

// isPrintedByBabel looks for three lines that take one name from an object, where a formatter would have used one.
func isPrintedByBabel(text string) bool {
	const mostBytes = 60
	for part := range strings.SplitSeq(text, "const {\n") {
		name, rest, _ := strings.Cut(part, "\n")
		end, _, _ := strings.Cut(rest, "\n")
		if len(name)+len(end) <= mostBytes && !strings.ContainsAny(name, ",\t") && strings.HasPrefix(strings.TrimLeft(end, " "), "} = ") {
			return true
		}
	}
	return false
}

// endsInExports reports whether the last line lists the exports, as a bundler's does.
func endsInExports(text string) bool {
	text = strings.TrimSpace(text)
	last := text[strings.LastIndexByte(text, '\n')+1:]
	return strings.HasPrefix(last, "export {") && strings.HasSuffix(last, "};")
}
