package source

import (
	"path"
	"slices"
	"strings"
)

// IsTestFile reports whether test runners collect a file of this name.
func IsTestFile(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	switch LanguageOf(name) {
	case Go:
		return strings.HasSuffix(stem, "_test")
	case Python:
		return strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test") || stem == "tests"
	}
	switch path.Ext(strings.TrimSuffix(strings.TrimSuffix(stem, ".browser"), ".node")) {
	case ".test", ".tests", ".spec", ".cy", ".e2e", ".e2e-spec", ".int-spec", ".slow-spec", ".test-d":
		return true
	}
	return stem == "test" || stem == "spec" && !strings.Contains(name, "/") || strings.HasSuffix(stem, "_test") || inFolder(name, "__tests__", "test", "tests")
}

// IsTestCode reports whether a file is a test or serves tests.
func IsTestCode(name string) bool {
	return IsTestFile(name) || path.Base(name) == "conftest.py" ||
		inFolder(name, "test", "tests", "__tests__", "spec", "specs", "e2e", "cypress", "testdata", "testing",
			"fixtures", "__fixtures__", "__testfixtures__", "_test", "_tests", "__mocks__", "testutil", "testutils", "test-utils", "test-lib", "test-helpers", "test_utils")
}

func inFolder(name string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(part string) bool { return slices.Contains(folders, part) })
}

// Test is a test or a group of tests.
type Test struct {
	Name string
	// At is the place to point at.
	At *Node
	// Func holds its code. It is nil for a Python class and for a test that is only planned.
	Func    *Node
	IsGroup bool
	Skipped bool
}

// Tests returns the tests that the file defines, if it is test code.
func (f *File) Tests() []Test {
	if f.tests != nil || !IsTestCode(f.Path) {
		return f.tests
	}
	f.tests = []Test{}
	collect := func(kind Kind, read func(*Node) (Test, bool)) {
		for _, n := range f.All(kind) {
			if test, ok := read(n); ok {
				f.tests = append(f.tests, test)
			}
		}
	}
	switch f.Language {
	case Go:
		collect(Func, goTest)
	case Python:
		collect(Class, pythonTest)
		collect(Func, pythonTest)
	default:
		collect(Call, jsTest)
	}
	return f.tests
}

// jsTest reads it("name", fn), with modifiers as in describe.skip.each(table)("name", fn).
func jsTest(call *Node) (Test, bool) {
	title := call.Child(Arg)
	if title == nil || call.role == Callee {
		return Test{}, false
	}
	test := Test{Name: title.Word(), At: call.Child(Callee)}
	head := test.At
	for ; head.Is(Member, Call); head = head.First() {
		if head.kind == Call {
			continue
		}
		switch head.Word() {
		case "skip", "todo", "fixme":
			test.Skipped = true
		case "describe":
			test.IsGroup = true
		case "only", "each", "for", "concurrent", "sequential", "serial", "parallel", "skipIf", "runIf", "test":
		default:
			return Test{}, false
		}
	}
	switch head.Text() {
	case "describe", "context", "suite":
		test.IsGroup = true
	case "xdescribe", "xcontext":
		test.IsGroup, test.Skipped = true, true
	case "xit", "xtest":
		test.Skipped = true
	case "it", "test", "specify", "fit", "Deno":
	default:
		return Test{}, false
	}
	for _, arg := range call.List(Arg)[1:] {
		if arg.kind == Func {
			test.Func = arg
		}
		for option := range arg.Children() {
			test.Skipped = test.Skipped || option.kind == Pair && option.Word() == "skip" && option.Child(Value).Is(True, String)
		}
	}
	return test, test.Func != nil || test.Skipped && title.kind == String
}

func pythonTest(n *Node) (Test, bool) {
	test := Test{Name: n.Word(), At: n.Child(Name), IsGroup: n.kind == Class}
	for _, decorator := range n.Decorators() {
		test.Skipped = test.Skipped || decorator.Word() == "skip"
		if decorator.Word() == "fixture" {
			return Test{}, false
		}
	}
	if test.IsGroup {
		return test, test.Skipped
	}
	test.Func = n
	test.Skipped = test.Skipped || callsAtTop(n, "skip", "skipTest")
	return test, strings.HasPrefix(test.Name, "test") && n.Enclosing(Func) == nil
}

func goTest(fn *Node) (Test, bool) {
	test := Test{Name: fn.Word(), At: fn.Child(Name), Func: fn}
	if !strings.HasPrefix(test.Name, "Test") || fn.Child(Param).Child(Type).Word() != "T" {
		return Test{}, false
	}
	test.Skipped = callsAtTop(fn, "Skip", "Skipf", "SkipNow")
	return test, true
}

// callsAtTop reports whether a function calls one of the names under no condition.
func callsAtTop(fn *Node, names ...string) bool {
	for statement := range fn.Child(Body).Children() {
		if statement.kind == Call && slices.Contains(names, statement.Word()) {
			return true
		}
		if statement.Has(func(n *Node) bool { return n.kind == Return }) {
			break
		}
	}
	return false
}
