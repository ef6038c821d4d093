package jvm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// maxBases is how many superclasses are searched for an inherited test.
	maxBases = 4
	pomName  = "pom.xml"
)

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

var testFiles = &kit.FileSet{Holds: isTestFile}

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	search := kit.Search{Among: testFiles, Needle: t.Name}
	search.In = func(src *kit.Source) (hits []flake.Test) {
		for _, m := range matching(src, t) {
			hit := describe(p, src, m, t)
			// Gradle's logs and reports know a test only by its display name.
			if hit.Runner == gradle {
				hit.Name = t.Name
			}
			hits = append(hits, hit)
		}
		return hits
	}
	if len(t.Suite) == 0 {
		return p.Find(t, search)
	}
	// A class is nearly always in the file of its name.
	own := func(file string) bool { return isSource(file) && kit.Stem(file) == t.Suite[0] }
	if files, _ := p.Files(own); len(files) == 0 {
		return p.Find(t, search)
	}
	search.Among, search.Match = nil, own
	if found, err := p.Find(t, search); len(found) > 0 || err != nil {
		return found, err
	}
	return locateInherited(p, t, own)
}

// locateInherited places a test that a superclass defines at the class that runs it.
func locateInherited(p kit.Project, t flake.Test, own func(string) bool) ([]flake.Test, error) {
	var failure error
	found, err := p.Find(t, kit.Search{Match: own, In: func(src *kit.Source) []flake.Test {
		class, ok := classOf(src, t)
		if !ok {
			return nil
		}
		ok, err := inherits(p, baseOf(src, class), t.Name, maxBases)
		if failure = cmp.Or(err, failure); !ok {
			return nil
		}
		return []flake.Test{describe(p, src, method{name: t.Name, at: class.Head.From + 1, suite: t.Suite}, t)}
	}})
	if len(found) > 0 {
		return found, err
	}
	return nil, cmp.Or(err, failure)
}

func inherits(p kit.Project, base, name string, depth int) (bool, error) {
	files, err := p.Files(func(file string) bool { return isSource(file) && kit.Stem(file) == base })
	if len(files) == 0 || depth == 0 {
		return false, err
	}
	src, err := p.Open(files[0])
	if err != nil {
		return false, err
	}
	parent := flake.Test{Suite: []string{base}, Name: name}
	if len(matching(src, parent)) > 0 {
		return true, nil
	}
	class, ok := classOf(src, parent)
	if !ok {
		return false, nil
	}
	return inherits(p, baseOf(src, class), name, depth-1)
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
	return slices.DeleteFunc(methods(src), func(m method) bool {
		if m.name != t.Name && m.displayName(src) != t.Name || !m.isTest(src) || len(t.Suite) > len(m.suite) {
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

// describe names a definition, under the tool that builds it.
func describe(p kit.Project, src *kit.Source, m method, asked flake.Test) flake.Test {
	t := flake.Test{Runner: asked.Runner, Wrapper: asked.Wrapper, File: src.Path, Line: src.Line(m.at)}
	t.Package, t.Suite, t.Name = packageOf(src), m.suite, m.name
	// A name in no runner's notation has lost the brackets around its case.
	if asked.Params != "" && m.name == asked.Name && !strings.ContainsAny(asked.Params[:1], "[{") {
		t.Params = "[" + asked.Params + "]"
	}
	if p.Settings(src.Path).Runner == asked.Runner || t.Wrapper != "" {
		return t
	}
	switch byGradle := p.HasNear(src.Path, gradleFiles...); {
	case p.HasNear(src.Path, pomName) && (!byGradle || asked.Runner == maven):
		t.Runner = maven
	case byGradle:
		t.Runner = gradle
	case p.HasNear(src.Path, bazel.BuildFiles...):
		t.Runner, t.Wrapper = console, bazel.Name
	default:
		t.Runner = console
	}
	return t
}

// definition finds a resolved test in its file again. It is false for an inherited one.
func definition(p kit.Project, t flake.Test) (*kit.Source, method, bool, error) {
	src, err := p.Open(t.File)
	if err != nil {
		return nil, method{}, false, err
	}
	switch found := matching(src, t); len(found) {
	case 0:
		return src, method{}, false, nil
	case 1:
		return src, found[0], true, nil
	}
	return nil, method{}, false, kit.Refusal("several tests in " + t.File + " are called " + t.Name)
}

// list returns the tests of t's module, which share a JVM.
func list(p kit.Project, t flake.Test) ([]flake.Test, error) {
	root, _, _ := strings.Cut(t.File, "/java/")
	inModule := func(file string) bool {
		inFolder := strings.HasPrefix(file, root+"/")
		return isTestFile(file) && (inFolder || root == t.File && moduleOf(p, file) == moduleOf(p, t.File))
	}
	t.Params = ""
	return p.ListIn(inModule, func(src *kit.Source) []flake.Test {
		own := kit.Filter(methods(src), func(m method) bool { return m.isTest(src) && !m.abstract(src) })
		return kit.Map(own, func(m method) flake.Test { return describe(p, src, m, t) })
	})
}

// abstract reports whether only subclasses run a method.
func (m method) abstract(src *kit.Source) bool {
	class := kit.Last(m.classes)
	isInterface := strings.Contains(src.Code[class.Head.From:class.Head.To], "interface ")
	return isInterface || slices.Contains(classDeclaration(src, class).modifiers, "abstract")
}

func moduleOf(p kit.Project, file string) string {
	return p.NearestDir(file, slices.Concat(gradleBuilds, []string{pomName})...)
}
