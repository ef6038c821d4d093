package jvm

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const pomName = "pom.xml"

var (
	gradleSettings = []string{"settings.gradle", "settings.gradle.kts"}
	gradleBuilds   = []string{"build.gradle", "build.gradle.kts"}
	gradleFiles    = slices.Concat(gradleSettings, gradleBuilds)
)

func isSource(file string) bool {
	return slices.Contains([]string{".java", ".kt", ".groovy"}, path.Ext(file))
}

func isTestFile(file string) bool {
	inTests := strings.Contains(strings.ToLower(path.Dir(file)), "test")
	return isSource(file) && (inTests || testClass().MatchString(kit.Stem(file)))
}

var (
	testFiles = &kit.FileSet{Holds: isTestFile}
	// ownTests is the outline without the tests that a class inherits.
	ownTests = kit.Outline[method]{Meant: declared}
	outline  = kit.Outline[method]{All: concrete, Meant: declaredOrInherited}
)

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	for _, reading := range readings(t) {
		if found, err := locateAs(p, reading); len(found) > 0 || err != nil {
			return found, err
		}
	}
	return nil, nil
}

func locateAs(p kit.Project, t flake.Test) ([]flake.Test, error) {
	// A class is nearly always in the file of its name.
	own := func(file string) bool {
		return isSource(file) && (file == t.File || len(t.Suite) > 0 && kit.Stem(file) == t.Suite[0])
	}
	if files, _ := p.Files(own); len(files) == 0 {
		found, err := ownTests.Locate(p, t, kit.Search{Among: testFiles, Needle: needle(t.Name)})
		if len(found) > 0 || err != nil || !isClass().MatchString(binaryName(t)) {
			return found, err
		}
		return outline.Locate(p, t, kit.Search{Among: testFiles, Needle: t.Suite[0]})
	}
	if found, err := ownTests.Locate(p, t, kit.Search{Match: own}); len(found) > 0 || err != nil {
		return found, err
	}
	return outline.Locate(p, t, kit.Search{Match: own})
}

func declared(p kit.Project, src *kit.Source, t flake.Test) []method {
	found := matching(src, t)
	return list.Map(found, func(m method) method {
		m.Test = m.meant(p, t)
		// A display name that a class uses twice is no id.
		if slices.ContainsFunc(found, func(o method) bool { return o.name != m.name && slices.Equal(o.suite, m.suite) }) {
			m.Test.Name = m.name
		}
		if _, repeated := m.annotation("RepeatedTest"); m.abstract() {
			m.Shared = kit.Inherited
		} else if t.Params != "" && !repeated {
			m.Shared = kit.OneCase
		}
		return m
	})
}

// declaredOrInherited places a test that a superclass defines at the class that runs it.
func declaredOrInherited(p kit.Project, src *kit.Source, t flake.Test) []method {
	found := declared(p, src, t)
	block, ok := classOf(src, t)
	if len(found) > 0 || !ok {
		return found
	}
	heritage, ok := inherited(p, class{src, block}, t.Name)
	if !ok {
		return nil
	}
	m := method{Source: src, name: heritage.origin.name, at: block.Head.From + 1, heritage: &heritage}
	m.classes, m.suite = kit.Around(src.Blocks(classHead()), block.Body.From)
	m.Decl = kit.Decl{Span: kit.Span{From: m.at}, Test: m.meant(p, t), Shared: kit.Inherited}
	return []method{m}
}

func classOf(src *kit.Source, t flake.Test) (kit.Block, bool) {
	classes := src.Blocks(classHead())
	return kit.First(classes, func(class kit.Block) bool {
		_, names := kit.Around(classes, class.Body.From)
		return slices.Equal(names, t.Suite) && inPackage(src, t)
	})
}

func inPackage(src *kit.Source, t flake.Test) bool {
	return t.Package == "" || strings.HasSuffix("."+packageOf(src), "."+t.Package)
}

// matching returns the tests in a file that a name could mean, by their real names or their display names.
func matching(src *kit.Source, t flake.Test) []method {
	if !inPackage(src, t) {
		return nil
	}
	return slices.DeleteFunc(testMethods(src), func(m method) bool {
		if m.name != t.Name && m.displayName(src) != t.Name || len(t.Suite) > len(m.suite) {
			return true
		}
		skipped := len(m.suite) - len(t.Suite)
		for i, name := range t.Suite {
			class := m.classes[skipped+i]
			if name != class.Name && name != classDeclaration(src, class).displayName(src) {
				return true
			}
		}
		return skipped > 0 && (t.Resolved || t.Package != "")
	})
}

// meant names a method as it was asked for. Gradle's logs and reports know a test only by its display name.
func (m method) meant(p kit.Project, asked flake.Test) flake.Test {
	t := m.test(p, asked)
	if t.Runner == gradle {
		t.Name = asked.Name
	}
	return t
}

// test names a method, under the tool that builds it.
func (m method) test(p kit.Project, asked flake.Test) flake.Test {
	t := flake.Test{Runner: asked.Runner, Wrapper: asked.Wrapper, Line: m.Line(m.at)}
	t.Package, t.Suite, t.Name = packageOf(m.Source), m.suite, m.name
	// A name in no runner's notation has lost the brackets around its case.
	if t.Params = asked.Params; t.Params != "" && !strings.ContainsAny(t.Params[:1], "[{") {
		t.Params = "[" + t.Params + "]"
	}
	if p.Settings(m.Path).Runner == asked.Runner || t.Wrapper != "" {
		return t
	}
	switch byGradle := p.HasNear(m.Path, gradleFiles...); {
	case p.HasNear(m.Path, pomName) && (!byGradle || asked.Runner == maven):
		t.Runner = maven
	case byGradle:
		t.Runner = gradle
	case p.HasNear(m.Path, bazel.BuildFiles...):
		t.Runner, t.Wrapper = console, bazel.Name
	default:
		t.Runner = console
	}
	return t
}

// listTests returns the tests of t's module, which share a JVM.
func listTests(p kit.Project, t flake.Test) ([]flake.Test, error) {
	root, _, _ := strings.Cut(t.File, "/java/")
	inModule := func(file string) bool {
		inFolder := strings.HasPrefix(file, root+"/")
		return isTestFile(file) && (inFolder || root == t.File && moduleOf(p, file) == moduleOf(p, t.File))
	}
	t.Params = ""
	return outline.List(p, t, inModule)
}

func concrete(p kit.Project, src *kit.Source, t flake.Test) []method {
	return list.Map(slices.DeleteFunc(testMethods(src), method.abstract), func(m method) method {
		m.Test = m.test(p, t)
		return m
	})
}

// abstract reports whether only subclasses run a method.
func (m method) abstract() bool {
	class := kit.Last(m.classes)
	isInterface := strings.Contains(class.Head.Of(m.Code), "interface ")
	return isInterface || slices.Contains(classDeclaration(m.Source, class).modifiers, "abstract")
}

func moduleOf(p kit.Project, file string) string {
	return p.NearestDir(file, slices.Concat(gradleBuilds, []string{pomName})...)
}
