package golang

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxRoutes is how many functions may get a guard for the sake of one test.
const maxRoutes = 8

// statement writes a line of a function, given its indentation and its name for the *testing.T.
type statement func(b block, indent, t string) string

func quarantineGo(d definition, t flake.Test, note kit.Note) ([]kit.Change, error) {
	if s := d.routes[0].last(); strings.HasPrefix(s.title, "Example") && len(t.Suite) == 0 {
		return s.fn.skipExample(s.body(), note)
	}
	skip := func(b block, indent, t string) string { return b.skipping(indent+t+".Skip", note) }
	return d.prepend(kit.Skipping(note, ""), t, skip)
}

func quarantineSubtest(_ kit.Project, d definition, t flake.Test, note kit.Note) ([]kit.Change, error) {
	return quarantineGo(d, t, note)
}

var outputComment = kit.Lazy(`(?i)^\s*(?:unordered )?output:`)

// skipExample rewords an example's output comment, without which `go test` compiles it and does not run it.
func (f file) skipExample(body *ast.BlockStmt, note kit.Note) ([]kit.Change, error) {
	inBody := func(c *ast.CommentGroup) bool { return body.Pos() < c.Pos() && c.End() < body.End() }
	last := kit.Last(list.Filter(f.syntax.Comments, inBody))
	if !outputComment().MatchString(last.Text()) {
		return nil, kit.Refusal("the example does not end in an output comment, so go test never runs it")
	}
	comment, _ := kit.First(last.List, func(c *ast.Comment) bool {
		return strings.Contains(strings.ToLower(c.Text), "output:")
	})
	opener := kit.Span{From: f.at(comment.Pos()), To: f.at(comment.Pos()) + len("//")}
	return f.Quarantine(note).Replace(opener, opener.Of(f.Text)+" Skipped.").Changes()
}

// prepend makes a statement the first of one test. In shared code it applies under that test's name alone, so where
// several functions could be the test's, each gets it.
func (d definition) prepend(start kit.Start, t flake.Test, write statement) (changes []kit.Change, err error) {
	if err := d.editable(t); err != nil {
		return nil, err
	}
	for _, r := range d.routes {
		s := r.last()
		b, name := s.fn.blockOf(s.body()), s.t
		if i := slices.IndexFunc(changes, func(c kit.Change) bool { return c.Path == b.Path }); i >= 0 {
			b, err = b.after(changes[i:], nil)
			changes = slices.Delete(changes, i, i+1)
		}
		if name == "" && err == nil {
			b, name, err = b.named(start)
		}
		if err != nil {
			return nil, err
		}
		lines := []string{write(b, "", name)}
		if d.Shared != "" {
			lines = b.guarded(name+".Name()", fullName(t), write(b, "\t", name))
		}
		edited, err := b.prepend(start, lines...)
		if err != nil {
			return nil, err
		}
		changes = append(changes, edited...)
	}
	return changes, nil
}

// editable refuses where a guard might never be reached, or never hold.
func (d definition) editable(t flake.Test) error {
	refuse := func(why string) error { return kit.Refusef("%s (%s line %d)", why, d.Path, d.Test.Line) }
	if d.unread != nil {
		return d.unread
	}
	for _, r := range d.routes {
		signature, body := r.last().fn.function()
		switch {
		case r.short || body == nil || len(d.routes) > maxRoutes:
			return refuse("the source does not show which function runs " + fullName(t))
		case !r.all(func(s site) bool { return !s.unsteady }):
			return refuse("the subtest's name differs from run to run, so no skip could pick it")
		case r.last().t == "" && signature.Params.NumFields() == 0:
			return refuse(fullName(t) + " has no *testing.T to call")
		}
	}
	return nil
}
