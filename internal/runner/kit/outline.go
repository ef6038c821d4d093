package kit

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
)

// Decl is the declaration of a test. A runner's own type embeds it and the Source that holds it, which for an
// inherited test may not be the test's File.
type Decl struct {
	// Span runs from its first attribute to its end.
	Span
	// Test has the name and line that the source gives it.
	Test flake.Test
	// Body is the offset at which its block opens, or 0 if it has none.
	Body int
	// Shared says why an edit here would touch other tests too, if it would.
	Shared string
	// Spelt is true if the source spells out the test's name even so.
	Spelt bool
}

// The usual values of Decl.Shared.
const (
	Generated = "the test is generated or its code is shared, so an edit would touch other tests too"
	Inherited = "the test is inherited, so an edit would touch every class that shares it"
	OneCase   = "the test is one case of several, and an edit would touch them all; name it without its case"
	Repeated  = "the test is defined more than once"
)

func (d Decl) decl() Decl { return d }

// Block spans its body.
func (d Decl) Block() Span { return Span{d.Body, d.To} }

// declared is a type that embeds a Decl and a Source.
type declared interface {
	decl() Decl
	refuseAt(at int, why string) error
}

func (s *Source) refuseAt(at int, why string) error {
	return Refusef("%s (%s line %d)", why, s.Path, s.Line(at))
}

// Unshared refuses a declaration that is Shared.
func Unshared(d declared) error {
	if own := d.decl(); own.Shared != "" {
		return d.refuseAt(own.From, own.Shared)
	}
	return nil
}

// Outline is how a language declares its tests. Finding, listing and the check before an edit follow from it.
type Outline[D declared] struct {
	// All returns the declarations of a file, as a list around the test should name them. One with no name is left out.
	All func(Project, *Source, flake.Test) []D
	// Meant returns those that the test could mean, each as it is then called. It may Follow a class to its parents.
	Meant func(Project, *Source, flake.Test) []D
}

// Follow opens a file that a declaration leads to, such as a parent class's. If it cannot be read, the outline
// reports that, and never that the test is absent.
func (p Project) Follow(file string) (*Source, bool) {
	src, err := p.Open(file)
	if p.unread != nil {
		*p.unread = cmp.Or(*p.unread, err)
	}
	return src, err == nil
}

// Locate returns the definitions that a search finds, with File and Resolved set. If the tree stops answering before
// any is found, the error wraps ErrLookup: the test may well exist.
func (o Outline[D]) Locate(p Project, t flake.Test, search Search) ([]flake.Test, error) {
	p.unread = new(error)
	search.in = func(src *Source) []flake.Test { return testsOf(src, o.Meant(p, src, t)) }
	found, err := p.find(t, search)
	return found, cmp.Or(err, *p.unread)
}

// LocateAmong returns the Locate of a runner whose logs give a test's file for sure: if no file has that name, the
// test is gone, whatever namesakes there are.
func (o Outline[D]) LocateAmong(files *FileSet) TestsFunc {
	return func(p Project, t flake.Test) ([]flake.Test, error) {
		return o.Locate(p, t, Search{Among: files, fileIsSure: true})
	}
}

// LocateIn is Locate in each of the files.
func (o Outline[D]) LocateIn(p Project, t flake.Test, files []string) ([]flake.Test, error) {
	p.unread = new(error)
	var found []flake.Test
	for _, file := range files {
		if src, err := p.Open(file); err == nil {
			found = append(found, testsOf(src, o.Meant(p, src, t))...)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
		if len(found) == 0 && *p.unread != nil {
			break
		}
	}
	return found, *p.unread
}

// List returns the tests in the files that match.
func (o Outline[D]) List(p Project, t flake.Test, match func(path string) bool) ([]flake.Test, error) {
	files, err := p.Files(match)
	var tests []flake.Test
	for _, file := range files {
		src, err := p.Open(file)
		if err != nil {
			return nil, err
		}
		tests = append(tests, testsOf(src, o.All(p, src, t))...)
	}
	return tests, err
}

// ListFile is the List of a runner whose suite is the test's file.
func (o Outline[D]) ListFile(p Project, t flake.Test) ([]flake.Test, error) {
	return o.List(p, t, func(file string) bool { return file == t.File })
}

func testsOf[D declared](src *Source, decls []D) (tests []flake.Test) {
	for _, d := range decls {
		if t := d.decl().Test; t.Name != "" {
			t.File, t.Resolved = cmp.Or(t.File, src.Path), true
			tests = append(tests, t)
		}
	}
	return tests
}

// nearest finds a resolved test again, and counts its namesakes in the file. Marks shift lines, so the nearest is it.
func (o Outline[D]) nearest(p Project, t flake.Test) (d D, count int, err error) {
	src, err := p.Open(t.File)
	if err != nil {
		return d, 0, err
	}
	p.unread = new(error)
	found := o.Meant(p, src, t)
	if len(found) == 0 {
		return d, 0, cmp.Or(*p.unread, Refusef("%s does not define %s", t.File, t.Name))
	}
	distance := func(d D) int { return max(d.decl().Test.Line-t.Line, t.Line-d.decl().Test.Line) }
	return slices.MinFunc(found, func(a, b D) int { return distance(a) - distance(b) }), len(found), nil
}

// Open finds a resolved test again.
func (o Outline[D]) Open(p Project, t flake.Test) (D, error) {
	d, _, err := o.nearest(p, t)
	return d, err
}

// Only is Open, but refuses a test that has a namesake in its file.
func (o Outline[D]) Only(p Project, t flake.Test) (D, error) {
	d, count, err := o.nearest(p, t)
	if count > 1 {
		err = d.refuseAt(d.decl().From, Repeated)
	}
	return d, err
}

// Editable is Open, but refuses if an edit would touch any other test.
func (o Outline[D]) Editable(p Project, t flake.Test) (D, error) {
	d, err := o.Only(p, t)
	if err == nil {
		err = Unshared(d)
	}
	return d, err
}

// Quarantine returns a Runner's Quarantine. A declaration that is the test's alone goes to own. One that is Shared goes
// to oneCase, whose skip must leave the other tests running; without that function it is refused.
func (o Outline[D]) Quarantine(
	own func(D, flake.Test, Note) ([]Change, error), oneCase func(Project, D, flake.Test, Note) ([]Change, error),
) QuarantineFunc {
	return func(p Project, t flake.Test, note Note) ([]Change, error) {
		d, err := o.Only(p, t)
		switch {
		case err != nil:
			return nil, err
		case d.decl().Shared == "":
			return own(d, t, note)
		case oneCase == nil:
			return nil, Unshared(d)
		}
		return oneCase(p, d, t, note)
	}
}

// Pin returns a Runner's Pin, which hands the test's declaration to edit if it is Editable.
func (o Outline[D]) Pin(edit func(Project, D, flake.Test, flake.Seed, Note) ([]Change, error)) PinFunc {
	return func(p Project, t flake.Test, seed flake.Seed, note Note) ([]Change, error) {
		d, err := o.Editable(p, t)
		if err != nil {
			return nil, err
		}
		return edit(p, d, t, seed, note)
	}
}

// Marks returns a Runner's Marks, which hands the test's declaration to find.
func (o Outline[D]) Marks(find func(Project, D, flake.Test) ([]Mark, error)) func(Project, flake.Test) ([]Mark, error) {
	return func(p Project, t flake.Test) ([]Mark, error) {
		d, err := o.Open(p, t)
		if err != nil {
			return nil, err
		}
		marks, err := find(p, d, t)
		return d.decl().Vouch(t, marks), err
	}
}

// Vouch says of a test's marks whether the source shows that a test has the name that they go by.
func (d Decl) Vouch(t flake.Test, marks []Mark) []Mark {
	computed := t.Params != "" || d.Shared != "" && d.Shared != Inherited && !d.Spelt
	for i := range marks {
		marks[i].Unconfirmed = computed && !marks[i].SuiteWide
	}
	return marks
}
