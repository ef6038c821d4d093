package kit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
)

// Decl is the declaration of a test. A runner's own type embeds it, and adds what its edits need.
type Decl struct {
	*Source
	// Span runs from its first attribute to its end.
	Span
	// Test has the name and line that the source gives it.
	Test flake.Test
	// Body is the offset at which its block opens, or 0 if it has none.
	Body int
	// Shared says why an edit here would touch other tests too, if it would.
	Shared Refusal
}

func (d Decl) decl() Decl { return d }

// Block spans its body.
func (d Decl) Block() Span { return Span{d.Body, d.To} }

// Generated is the Shared of a declaration that makes several tests.
func (d Decl) Generated() Refusal {
	return Refusal(fmt.Sprintf("the test is generated or shared: %s line %d makes other tests too", d.Path, d.Test.Line))
}

// Outline is how a language declares its tests. Finding, listing and the check before an edit follow from it.
type Outline[D interface{ decl() Decl }] struct {
	// All returns the declarations of a file, each with the Test that a list should hold. One with no name is not listed.
	All func(Project, *Source) []D
	// Meant returns those that a name could mean, each with the Test as it is then called.
	Meant func(Project, *Source, flake.Test) []D
}

// Locate is Project.Find, with the outline for the search's In.
func (o Outline[D]) Locate(p Project, t flake.Test, search Search) ([]flake.Test, error) {
	search.In = func(src *Source) []flake.Test { return testsOf(o.Meant(p, src, t)) }
	return p.Find(t, search)
}

// List returns the tests in the files that match.
func (o Outline[D]) List(p Project, match func(path string) bool) ([]flake.Test, error) {
	return p.ListIn(match, func(src *Source) []flake.Test { return testsOf(o.All(p, src)) })
}

func testsOf[D interface{ decl() Decl }](decls []D) []flake.Test {
	tests := Map(decls, func(d D) flake.Test { return d.decl().Test })
	return Filter(tests, func(t flake.Test) bool { return t.Name != "" })
}

// Open finds a resolved test again. Of namesakes in its file it takes the nearest, since marks shift lines.
func (o Outline[D]) Open(p Project, t flake.Test) (D, error) {
	d, _, err := o.Nearest(p, t)
	return d, err
}

// Editable is Open, but refuses if an edit would touch any other test.
func (o Outline[D]) Editable(p Project, t flake.Test) (D, error) {
	d, count, err := o.Nearest(p, t)
	switch {
	case err != nil:
	case count > 1:
		err = Refusal(t.File + " defines " + t.Name + " more than once")
	case d.decl().Shared != "":
		err = d.decl().Shared
	}
	return d, err
}

// Quarantine returns a Runner's Quarantine, which hands the test's declaration to edit if it is Editable.
func (o Outline[D]) Quarantine(edit func(D, flake.Test, Note) ([]Change, error)) QuarantineFunc {
	return func(p Project, t flake.Test, note Note) ([]Change, error) {
		d, err := o.Editable(p, t)
		if err != nil {
			return nil, err
		}
		return edit(d, t, note)
	}
}

// Marks returns a Runner's Marks, which hands the test's declaration to find.
func (o Outline[D]) Marks(find func(Project, D, flake.Test) ([]Mark, error)) func(Project, flake.Test) ([]Mark, error) {
	return func(p Project, t flake.Test) ([]Mark, error) {
		d, err := o.Open(p, t)
		if err != nil {
			return nil, err
		}
		return find(p, d, t)
	}
}

// Nearest is Open, and also counts the declarations that the name could mean.
func (o Outline[D]) Nearest(p Project, t flake.Test) (d D, count int, err error) {
	src, err := p.Open(t.File)
	if err != nil {
		return d, 0, err
	}
	found := o.Meant(p, src, t)
	if len(found) == 0 {
		return d, 0, Refusal(t.File + " does not define " + t.Name)
	}
	distance := func(d D) int { return max(d.decl().Test.Line-t.Line, t.Line-d.decl().Test.Line) }
	return slices.MinFunc(found, func(a, b D) int { return cmp.Compare(distance(a), distance(b)) }), len(found), nil
}

// Is matches one file.
func Is(path string) func(string) bool { return func(file string) bool { return file == path } }
