package exunit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/script"
)

var (
	declaration = kit.Lazy(`(?m)^[ \t]*(defmodule|describe|test|property|feature|doctest)[ (]`)
	moduleName  = kit.Lazy(`^` + module)
	doctestName = kit.Lazy(`^doctest (?:module )?(` + module + `)`)
)

// scope is a module or a describe block.
type scope struct {
	span          kit.Span
	module, title string
	// open is the offset of its "do".
	open   int
	looped bool
}

// definition is a test, or a doctest line that stands for many.
type definition struct {
	// span runs from its first tag to its end, and at is the offset of its keyword.
	span        kit.Span
	at          int
	kind, title string
	// body is the offset after its "do", or 0 for the keyword form.
	body   int
	scopes []scope
	many   bool
}

type file struct {
	*kit.Source
	tests []definition
}

func outline(src *kit.Source) file { return kit.Once(src, readOutline) }

func readOutline(src *kit.Source) file {
	f := file{Source: src}
	blocks := script.NewBlocks(src, func(word string, _ int) bool { return word == "do" || word == "fn" })
	var open []scope
	for _, m := range declaration().FindAllStringSubmatchIndex(src.Code, -1) {
		at, kind := m[2], src.Code[m[2]:m[3]]
		open = slices.DeleteFunc(open, func(s scope) bool { return !s.span.Holds(at) })
		args, opener := script.Call(src, m[3])
		title, _, ok := script.Title(src, args.From)
		if !ok {
			title = cmp.Or(moduleName().FindString(src.Code[args.From:]), script.Wild)
		}
		s := scope{span: kit.Span{From: at, To: args.To}, open: opener}
		if block, ok := blocks.At(opener); ok {
			s.span.To = block.End
		}
		if len(open) > 0 {
			outer := open[len(open)-1]
			around := blocks.Around(at)
			s.module, s.title = outer.module, outer.title
			s.looped = outer.looped || around != outer.open && !strings.HasPrefix(strings.TrimSpace(src.Code[src.LineStart(around):]), "if ")
		}
		switch {
		case kind == "defmodule":
			s.module, s.title = strings.TrimPrefix(s.module+"."+title, "."), ""
			open = append(open, s)
		case len(open) == 0:
		case kind == "describe":
			s.title = title
			open = append(open, s)
		case ok && strings.TrimSpace(title) == "":
			// No name could find it again after an edit.
		case ok || kind == "doctest" || s.looped:
			d := definition{span: s.span, at: at, kind: kind, title: title, scopes: slices.Clone(open), many: s.looped || kind == "doctest"}
			if d.span.From = f.firstTag(at); opener >= 0 {
				d.body = opener + len("do")
			}
			f.tests = append(f.tests, d)
		}
	}
	return f
}

// firstTag returns where the module attributes just above a test start.
func (f file) firstTag(at int) int {
	for {
		end := len(strings.TrimRight(f.Code[:at], " \t\r\n"))
		if end == 0 {
			return at
		}
		start := end - 1
		if strings.IndexByte(")]}", f.Code[start]) >= 0 {
			start = max(f.Enclosing(start), 0)
		}
		if start = f.SkipSpace(f.LineStart(start)); !strings.HasPrefix(f.Code[start:], "@tag") || start >= at {
			return at
		}
		at = start
	}
}

// test names a definition. Its titles may have Wild in them.
func (f file) test(d definition) flake.Test {
	s := d.scopes[len(d.scopes)-1]
	t := flake.Test{Runner: name, Line: f.Line(d.at), Package: s.module, Name: d.title}
	switch {
	case d.kind != "test":
		t.Name = strings.Join(strings.Fields(d.kind+" "+s.title), " ") + " " + d.title
	case s.title != "":
		t.Suite = []string{s.title}
	}
	return t
}

// matching returns the definitions that a test could mean, by the surest rule that gives any.
func (f file) matching(t flake.Test) []definition {
	wanted := function(t)
	rules := []func(definition, string) bool{
		func(_ definition, own string) bool { return own == wanted },
		func(d definition, own string) bool {
			return d.kind != "doctest" && (d.title != script.Wild || t.Package != "") && script.Fits(own, wanted)
		},
		func(d definition, _ string) bool {
			m := doctestName().FindStringSubmatch(wanted)
			return d.kind == "doctest" && m != nil && strings.HasSuffix("."+m[1], "."+d.title)
		},
		func(d definition, own string) bool { return !t.Resolved && (d.title == t.Name || own == t.Name) },
	}
	if t.Name == "" {
		rules = []func(definition, string) bool{func(d definition, own string) bool {
			return d.span.From < f.Offset(t.Line+1) && f.Offset(t.Line) < d.span.To && !d.many && !strings.Contains(own, script.Wild)
		}}
	}
	for _, rule := range rules {
		found := slices.DeleteFunc(slices.Clone(f.tests), func(d definition) bool {
			own := f.test(d)
			return !rule(d, function(own)) || t.Package != "" && own.Package != t.Package && (t.Resolved || !strings.HasSuffix(own.Package, "."+t.Package))
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func isTestFile(file string) bool { return strings.HasSuffix(file, "_test.exs") }

var testFiles = &kit.FileSet{Holds: script.Own(isTestFile)}

func detect(p kit.Project) ([]string, error) {
	dirs, _, err := script.Folders(p, isTestFile, "mix.exs")
	return dirs, err
}

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return p.Find(t, kit.Search{Among: testFiles, FileIsSure: true, In: func(src *kit.Source) []flake.Test {
		f := outline(src)
		var found []flake.Test
		for _, d := range f.matching(t) {
			hit := f.test(d)
			if d.many || strings.Contains(function(hit), script.Wild) {
				hit.Suite, hit.Name = t.Suite, t.Name
			}
			found = append(found, hit)
		}
		return found
	}})
}

func list(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return script.List(p, t, func(src *kit.Source) []flake.Test {
		f := outline(src)
		var tests []flake.Test
		for _, d := range f.tests {
			if test := f.test(d); !d.many && !strings.Contains(function(test), script.Wild) {
				tests = append(tests, test)
			}
		}
		return tests
	})
}

// definitionOf finds a resolved test again, by its name.
func definitionOf(p kit.Project, t flake.Test) (file, definition, error) {
	src, err := p.Open(t.File)
	if err != nil {
		return file{}, definition{}, err
	}
	f := outline(src)
	found := f.matching(t)
	if len(found) == 0 {
		return f, definition{}, kit.Refusal(t.File + " does not define " + function(t))
	}
	found[0].many = found[0].many || len(found) > 1
	return f, found[0], nil
}
