package exunit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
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
	// Decl's Body is the offset after its "do", or 0 for the keyword form.
	kit.Decl
	// at is the offset of its keyword.
	at          int
	kind, title string
	scopes      []scope
}

func definitions(src *kit.Source) (found []definition) {
	blocks := src.EndBlocks(func(word string, _ int) bool { return word == "do" || word == "fn" })
	var open []scope
	for _, m := range declaration().FindAllStringSubmatchIndex(src.Code, -1) {
		at, kind := m[2], src.Code[m[2]:m[3]]
		open = slices.DeleteFunc(open, func(s scope) bool { return !s.span.Holds(at) })
		args, opener := src.Call(m[3])
		title, _, ok := src.Title(args.From)
		if !ok {
			title = cmp.Or(moduleName().FindString(src.Code[args.From:]), kit.Wild)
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
			d := definition{Decl: kit.Decl{Source: src, Span: s.span}, at: at, kind: kind, title: title, scopes: slices.Clone(open)}
			if d.From, d.Test = firstTag(src, at), d.test(); opener >= 0 {
				d.Body = opener + len("do")
			}
			if s.looped || kind == "doctest" {
				d.Shared = d.Generated()
			}
			found = append(found, d)
		}
	}
	return found
}

// firstTag returns where the module attributes just above a test start.
func firstTag(f *kit.Source, at int) int {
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
func (d definition) test() flake.Test {
	s := d.scopes[len(d.scopes)-1]
	t := flake.Test{Runner: name, Line: d.Line(d.at), Package: s.module, Name: d.title}
	switch {
	case d.kind != "test":
		t.Name = strings.Join(strings.Fields(d.kind+" "+s.title), " ") + " " + d.title
	case s.title != "":
		t.Suite = []string{s.title}
	}
	return t
}

// generated reports whether a definition's tests get their names at run time.
func (d definition) generated() bool {
	return d.Shared != "" || strings.Contains(function(d.Test), kit.Wild)
}

// listed returns the definitions whose names are known.
func listed(_ kit.Project, src *kit.Source) []definition {
	return slices.DeleteFunc(definitions(src), definition.generated)
}

// matching returns the definitions that a test could mean, by the surest rule that gives any.
func matching(_ kit.Project, f *kit.Source, t flake.Test) []definition {
	wanted := function(t)
	rules := []func(definition, string) bool{
		func(_ definition, own string) bool { return own == wanted },
		func(d definition, own string) bool {
			return d.kind != "doctest" && (d.title != kit.Wild || t.Package != "") && kit.Fits(own, wanted)
		},
		func(d definition, _ string) bool {
			m := doctestName().FindStringSubmatch(wanted)
			return d.kind == "doctest" && m != nil && strings.HasSuffix("."+m[1], "."+d.title)
		},
		func(d definition, own string) bool { return !t.Resolved && (d.title == t.Name || own == t.Name) },
	}
	if t.Name == "" {
		rules = []func(definition, string) bool{func(d definition, _ string) bool {
			return d.From < f.Offset(t.Line+1) && f.Offset(t.Line) < d.To && !d.generated()
		}}
	}
	for _, rule := range rules {
		found := slices.DeleteFunc(slices.Clone(kit.Once(f, definitions)), func(d definition) bool {
			own := d.Test
			return !rule(d, function(own)) || t.Package != "" && own.Package != t.Package && (t.Resolved || !strings.HasSuffix(own.Package, "."+t.Package))
		})
		for i := range found {
			if found[i].generated() {
				found[i].Test.Suite, found[i].Test.Name = t.Suite, t.Name
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func isTestFile(file string) bool { return strings.HasSuffix(file, "_test.exs") }

var (
	testFiles = &kit.FileSet{Holds: kit.Own(isTestFile)}
	outline   = kit.Outline[definition]{All: listed, Meant: matching}
)

func detect(p kit.Project) ([]string, error) {
	dirs, _, err := p.Folders(isTestFile, "mix.exs")
	return dirs, err
}

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	return outline.Locate(p, t, kit.Search{Among: testFiles, FileIsSure: true})
}

func list(p kit.Project, t flake.Test) ([]flake.Test, error) { return outline.List(p, kit.Is(t.File)) }
