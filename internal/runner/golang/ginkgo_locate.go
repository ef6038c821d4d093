package golang

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// specsSpelt returns the specs whose own titles are in the source.
func specsSpelt(p kit.Project, src *kit.Source, t flake.Test) (found []spec) {
	want := withoutLabels(specID(t))
	for _, s := range specsIn(p, src, t) {
		have := specID(s.Test)
		switch outer, ends := strings.CutSuffix(want, " "+have); {
		case have == "":
			continue
		case ends && !s.rooted:
			s.Test.Suite = append([]string{outer}, s.Test.Suite...)
			if s.repeated {
				s.Shared = kit.Generated
			}
		case have != want && (t.Resolved || !slices.Contains(s.endings(), want)):
			continue
		}
		found = append(found, s)
	}
	return kit.Prefer(found, func(s spec) bool { return kit.Fits(withoutLabels(s.pattern), want) })
}

// specsNamed goes on to the specs whose titles are worked out, and takes those that spell the most of the name.
func specsNamed(p kit.Project, src *kit.Source, t flake.Test) (found []spec) {
	if found = specsSpelt(p, src, t); len(found) > 0 {
		return found
	}
	most := 1
	for _, s := range specsIn(p, src, t) {
		spelt := len(strings.Trim(strings.ReplaceAll(s.pattern, kit.Wild, ""), " "))
		if s.Test.Name != "" || spelt < most || !kit.Fits(withoutLabels(s.pattern), withoutLabels(specID(t))) {
			continue
		}
		if spelt > most {
			found, most = nil, spelt
		}
		s.Test.Suite, s.Test.Name, s.Shared = t.Suite, withoutLabels(t.Name), kit.Generated
		if !slices.ContainsFunc(found, func(other spec) bool { return other.body() == s.body() }) {
			found = append(found, s)
		}
	}
	return found
}

// endings lists the spec's text with its outer containers left off, one by one.
func (s spec) endings() (endings []string) {
	for i := range s.titles {
		endings = append(endings, withoutLabels(strings.Join(s.titles[i:], " ")))
	}
	return endings
}

// specFiles holds end-to-end suites too, which often keep specs outside _test.go files.
var specFiles = &kit.FileSet{Holds: func(name string) bool {
	return isTestFile(name) || strings.Contains(name, "e2e") && isGoFile(name)
}}

var (
	specs      = kit.Outline[spec]{All: specsIn, Meant: specsNamed}
	speltSpecs = kit.Outline[spec]{All: specsIn, Meant: specsSpelt}
)

func locateSpec(p kit.Project, t flake.Test) ([]flake.Test, error) {
	words := strings.FieldsFunc(withoutLabels(specID(t)), func(r rune) bool { return strings.ContainsRune(" \"\\", r) })
	if len(words) == 0 {
		return nil, nil
	}
	found, err := speltSpecs.Locate(p, t, kit.Search{Among: specFiles, Needle: kit.Last(words)})
	if len(found) > 0 || err != nil || len(words) == 1 {
		return found, err
	}
	// The end of the name may be worked out, but its outermost container seldom is.
	return specs.Locate(p, t, kit.Search{Among: specFiles, Needle: words[0]})
}

func listSpecs(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return specs.List(p, t, samePackage(t))
}
