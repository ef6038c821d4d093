package jvm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// framework is what runs a method. Its value is the annotation by which it skips one.
type framework string

const (
	jupiter    framework = "org.junit.jupiter.api.Disabled"
	junit4     framework = "org.junit.Ignore"
	testNG     framework = "org.testng.annotations.Ignore"
	kotlinTest framework = "kotlin.test.Ignore"
	spock      framework = "spock.lang.Ignore"
	jqwik      framework = "net.jqwik.api.Disabled"
	randomized framework = "AwaitsFix"
	junit3     framework = ""
)

var (
	// The base classes that bring in randomizedtesting, and with it Lucene's own skip.
	randomizedBase = kit.Lazy(`\bextends\s+(?:ES|OpenSearch|Lucene|Solr)\w*TestCase\w*`)
	// byPackage tells the frameworks that share the name of an annotation apart.
	byPackage = []struct {
		prefix string
		framework
	}{
		{"net.jqwik.", jqwik}, {"com.pholser.junit.", junit4}, {"org.junit.jupiter.", jupiter}, {"org.testng.", testNG},
		{"kotlin.test.", kotlinTest}, {"spock.", spock},
	}
)

func (m method) framework() framework {
	a, annotated := m.annotation(testAnnotations...)
	switch {
	case m.quoted():
		return spock
	case m.inTestCase():
		return junit3
	case annotated && !slices.Contains([]string{"Test", "Theory", "Property"}, a.name):
		return jupiter
	}
	if named, ok := m.importedFramework(a); ok {
		return named
	}
	switch {
	case randomizedBase().MatchString(m.Code):
		return randomized
	case annotated:
		return junit4
	case m.namedAsTest():
		return junit3
	}
	// Only JUnit 5 lets a project make an annotation of its own.
	return jupiter
}

// importedFramework goes by where the test's annotation is from, or else by the file's other imports.
func (m method) importedFramework(a annotation) (framework, bool) {
	from := importOf(m.Source, cmp.Or(a.name, "Test"))
	if written, _, _ := strings.Cut(a.Of(m.Code), "("); strings.Contains(written, ".") {
		from = written[1:]
	}
	for _, known := range byPackage {
		imported := from == "" && strings.Contains(m.Code, "import "+known.prefix)
		// TestNG alone takes a class's annotation for its methods', and jqwik has no @Test.
		fits := (len(m.annotations) > 0 || known.framework == testNG) && (known.framework != jqwik || a.name == "Property")
		if fits && (imported || strings.HasPrefix(from, known.prefix)) {
			return known.framework, true
		}
	}
	return junit3, false
}

// inTestCase is true where JUnit 3's runner has the class, and so heeds no annotation.
func (m method) inTestCase() bool {
	own := kit.Last(m.classes)
	_, otherRunner := classDeclaration(m.Source, own).annotation("RunWith")
	bases := class{m.Source, own}.supertypes()
	return !otherRunner && (slices.Contains(bases, "junit.framework.TestCase") ||
		slices.Contains(bases, "TestCase") && strings.Contains(m.Code, "import junit.framework."))
}
