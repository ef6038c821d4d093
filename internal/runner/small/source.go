package small

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// source is how a language declares tests and the groups around them. Indentation says what is inside what.
type source struct {
	files *kit.FileSet
	// group and test match from the start of a line. Their one group is a name, or is empty where a title starts.
	group, test func() *regexp.Regexp
	// hole matches the parts of a title that are worked out at run time.
	hole func() *regexp.Regexp
	// foreign, if set, is true of a file that is another framework's.
	foreign func(kit.Project, *kit.Source) bool
	// means, if set, replaces the usual rule for whether a name is a declaration's.
	means func(declared, named flake.Test) bool
}

type decl struct {
	kit.Decl
	*kit.Source
}

func (s *source) outline() kit.Outline[decl] {
	return kit.Outline[decl]{Meant: s.meant, All: func(p kit.Project, src *kit.Source, t flake.Test) []decl {
		return list.Filter(s.all(p, src, t), func(d decl) bool { return !strings.Contains(title(d.Test), kit.Wild) })
	}}
}

func (s *source) locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return s.outline().Locate(p, t, kit.Search{Among: s.files})
}

// all returns a file's tests, with kit.Wild for what the source does not spell out.
func (s *source) all(p kit.Project, src *kit.Source, like flake.Test) (decls []decl) {
	if s.foreign != nil && s.foreign(p, src) {
		return nil
	}
	groups, tests := s.titles(src, s.group), s.titles(src, s.test)
	var around []string
	var indents []int
	for line := 1; line <= src.Line(len(src.Text)); line++ {
		group, isGroup := groups[line]
		name, isTest := tests[line]
		if !isGroup && !isTest {
			continue
		}
		indent := len(src.Indent(src.Offset(line)))
		depth, _ := slices.BinarySearch(indents, indent)
		around, indents = around[:depth], indents[:depth]
		if isTest && name != kit.Wild {
			t := flake.Test{Runner: like.Runner, Line: line, Name: name, Suite: append([]string(nil), around...)}
			decls = append(decls, decl{kit.Decl{Test: t}, src})
		}
		if isGroup {
			around, indents = append(around, group), append(indents, indent)
		}
	}
	return decls
}

// titles returns what a pattern declares, by line.
func (s *source) titles(src *kit.Source, pattern func() *regexp.Regexp) map[int]string {
	found := map[int]string{}
	for _, m := range kit.Matches(pattern(), src.Bare) {
		text, end, isString := src.StringAt(m.Group(1).From)
		rest := strings.TrimLeft(src.Bare[end:], " \t\r\n")
		switch {
		case src.InLiteral(m.From) && m.From != m.Group(1).From:
			continue
		case m.Text(1) != "" && !isString:
			text = m.Text(1)
		case !isString:
			text = kit.Wild
		case kit.HasPrefix(rest, "+", "'", `"`):
			text += kit.Wild
		}
		if s.hole != nil {
			text = s.hole().ReplaceAllString(text, kit.Wild)
		}
		found[src.Line(m.From)] = text
	}
	return found
}

func (s *source) meant(p kit.Project, src *kit.Source, t flake.Test) []decl {
	all, means := s.all(p, src, t), s.means
	if means == nil {
		means = func(declared, named flake.Test) bool {
			return title(declared) == title(named) || declared.Name == named.Name && endsIn(declared.Suite, named.Suite)
		}
	}
	wild := func(d decl) bool { return strings.Contains(title(d.Test), kit.Wild) }
	found := kit.Surest(all,
		func(d decl) bool { return means(d.Test, t) },
		func(d decl) bool { return wild(d) && kit.Fits(title(d.Test), title(t)) })
	for i, d := range found {
		// The source does not have all of the name that the runner prints.
		if wild(d) || !flake.Same(d.Test, t) {
			found[i].Test.Name = t.Name
			if wild(d) || len(t.Suite) > 0 {
				found[i].Test.Suite = t.Suite
			}
		}
	}
	return found
}

func endsIn(long, short []string) bool {
	return len(long) >= len(short) && slices.Equal(long[len(long)-len(short):], short)
}

// dollarHole is how Dart, Julia and Scala put a value in a string.
var dollarHole = kit.Lazy(`\$(?:\{[^}]*\}|\(.*\)|\w+)`)
