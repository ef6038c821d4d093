package jvm

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	identifier = `[\pL_$][\pL\pN_$]*`
	// className is a class with or without its package.
	className = `(?:[a-z_]\w*\.)*\p{Lu}[\pL\pN_$]*(?:\.\p{Lu}[\pL\pN_$]*)*`
)

var (
	isClass      = kit.Lazy(`^` + className + `$`)
	isIdentifier = kit.Lazy(`^` + identifier + `$`)
	testClass    = kit.Lazy(`(?:Tests?|IT|ITCase|TestCase|Spec|Suite)$|^(?:Test|IT)\p{Lu}`)
	// A method, then its parameter types in either kind of bracket, then its case.
	methodName = kit.Lazy(`^(` + identifier + `)(?:\([^()]*\)|\{[^{}=]*\})? ?(\[.*\]|\{.*\})?(?:\(\d+\))?$`)
	// Gradle's name for a case of TestNG: its number, and then its arguments.
	testNGCase = kit.Lazy(`^(` + identifier + `\[\d+\])\(.*\)$`)
	caseIndex  = kit.Lazy(`^\[\d+\]`)
	repetition = kit.Lazy(`^repetition (\d+) of \d+$`)
	dotted     = kit.Lazy(`^((?:` + identifier + `\.)*\p{Lu}[\pL\pN_$]*)(?:[.#]|::)(\S.*)$`)
	junit4Name = kit.Lazy(`^(.*\S)\((` + className + `)\)$`)
)

// named builds a test from a class and a method, as any of the tools writes them.
func named(runner, class, method string) flake.Test {
	t := flake.Test{Runner: runner, Name: strings.TrimSuffix(strings.TrimSpace(method), "()")}
	t.Name = cmp.Or(kit.Group(testNGCase(), t.Name), t.Name)
	if m := methodName().FindStringSubmatch(t.Name); m != nil {
		t.Name, t.Params = m[1], m[2]
		// A display name follows the index in some outputs only.
		if index := caseIndex().FindString(t.Params); index != "" {
			t.Params = index
		}
		if strings.HasPrefix(t.Params, "{seed=") {
			t.Params = ""
		}
	}
	t.Package, t.Suite = splitClass(class)
	return t
}

// splitClass parts a package from its classes, which start at the first capital.
func splitClass(class string) (pkg string, classes []string) {
	if class == "" {
		return "", nil
	}
	if strings.Contains(class, " ") {
		return "", []string{class}
	}
	parts := strings.Split(class, ".")
	first := slices.IndexFunc(parts, capitalised)
	if first < 0 {
		first = len(parts) - 1
	}
	classes = strings.FieldsFunc(strings.Join(parts[first:], "$"), func(r rune) bool { return r == '$' })
	return strings.Join(parts[:first], "."), classes
}

func capitalised(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(r)
}

// binaryName is the class as the JVM names it: "org.example.Outer$Inner".
func binaryName(t flake.Test) string {
	if len(t.Suite) == 0 {
		return ""
	}
	return kit.Qualify(t.Package, ".", strings.Join(t.Suite, "$"))
}

func id(t flake.Test, separator string) string {
	if len(t.Suite) == 0 {
		return t.Name + t.Params
	}
	if !isClass().MatchString(binaryName(t)) {
		return strings.Join(append(slices.Clone(t.Suite), t.Name+t.Params), " > ")
	}
	return binaryName(t) + separator + t.Name + t.Params
}

// parse reads "Class#method", "Class.method", "Class > method" and "method(Class)".
// It is sure of a name only where no other language would write it so.
func parse(runner, name string) (flake.Test, bool) {
	name = strings.TrimSpace(name)
	if levels := strings.Split(name, " > "); len(levels) > 1 {
		t, ok := gradleTest(levels)
		t.Runner = runner
		return t, ok && runner == gradle && looksLikeTest(t)
	}
	if m := junit4Name().FindStringSubmatch(name); m != nil && !strings.ContainsAny(m[1], ".#") {
		if t := named(runner, m[2], m[1]); looksLikeTest(t) {
			return t, runner == console
		}
	}
	return parseDotted(runner, name)
}

func parseDotted(runner, name string) (flake.Test, bool) {
	m := dotted().FindStringSubmatch(name)
	if m == nil {
		return named(runner, "", name), false
	}
	t := named(runner, m[1], m[2])
	inJavaClass := isClass().MatchString(m[1]) && !strings.Contains(name, "::")
	packaged := strings.Contains(t.Package, ".") && !strings.Contains(t.Package, "test_")
	qualified := packaged || strings.Contains(name, "#") && t.Package != ""
	return t, runner == console && inJavaClass && isJavaLike(t.Name) && qualified
}

// isJavaLike leaves out other languages' test names: Python and Ruby put underscores in them, and C# a capital first.
func isJavaLike(method string) bool {
	return !capitalised(method) && !strings.HasPrefix(method, "test_")
}

// looksLikeTest reports whether a class is named as test classes are.
func looksLikeTest(t flake.Test) bool {
	return slices.ContainsFunc(t.Suite, testClass().MatchString)
}

// notAMethod holds the names under which tools report a failure of a whole class.
func notAMethod(name string) bool {
	return slices.Contains([]string{"", "initializationError", "executionError", "classMethod", "null"}, name)
}

func fromCase(runner string, c junit.Case) (flake.Test, bool) {
	class := cmp.Or(c.ClassName, kit.Last(c.Suites))
	name := strings.TrimPrefix(c.Name, class+".")
	if m := junit4Name().FindStringSubmatch(name); m != nil && m[2] == class {
		name = m[1]
	}
	t := named(runner, class, name)
	t.Name = cmp.Or(t.Name, "initializationError")
	return t, reportWriter(c, t) == runner
}

// reportWriter tells the tools apart by what each adds to a report.
func reportWriter(c junit.Case, t flake.Test) string {
	suite := kit.Last(c.Suites)
	switch {
	case strings.Contains(c.Properties["@noNamespaceSchemaLocation"], "surefire"),
		c.Properties["surefire.test.class.path"] != "", c.Properties["maven.home"] != "":
		return maven
	case suite == "JUnit Jupiter", suite == "JUnit Vintage", c.Properties["java.version"] != "":
		return console
	case !mayBeJava(c, t):
		return ""
	case isGradleSuite(c) && strings.HasSuffix(c.ClassName, suite):
		return gradle
	case suite == c.ClassName, strings.HasSuffix(c.Name, "()"),
		strings.Contains(t.Package, ".") && looksLikeTest(t) && !isRunner(suite):
		return console
	}
	return ""
}

func mayBeJava(c junit.Case, t flake.Test) bool {
	python := strings.HasPrefix(t.Name, "test_") || strings.Contains(t.Package, "test_") || path.Ext(c.File) == ".py"
	return !python && isClass().MatchString(c.ClassName) && (t.Package != "" || strings.HasSuffix(c.Name, "()"))
}

// isGradleSuite is true of a case in a report's only suite, which gives its host and time.
func isGradleSuite(c junit.Case) bool {
	return len(c.Suites) == 1 && c.Root == "" && c.Properties["@hostname"] != "" && c.Properties["@timestamp"] != ""
}

// isRunner reports whether a suite is named for a runner of another family, which signs its reports so.
func isRunner(suite string) bool {
	return flake.IsRunner(suite) && flake.NamingOf(suite).Family != flake.NamingOf(console).Family
}
