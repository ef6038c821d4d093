package exunit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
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
	// titleCode is the expression that gives the title.
	titleCode kit.Span
}

// definition is a test, or a doctest line that stands for many.
type definition struct {
	*kit.Source
	// Decl's Body is the offset after its "do", or 0 for the keyword form.
	kit.Decl
	// at is the offset of its keyword.
	at          int
	kind, title string
	titleCode   kit.Span
	scopes      []scope
}

func definitions(src *kit.Source) (found []definition) {
	blocks := src.EndBlocks(func(word string, _ int) bool { return word == "do" || word == "fn" })
	var open []scope
	for _, m := range kit.Matches(declaration(), src.Code) {
		at, kind := m.Group(1).From, m.Text(1)
		open = slices.DeleteFunc(open, func(s scope) bool { return !s.span.Holds(at) })
		args, opener := src.Call(m.Group(1).To)
		title, _, ok := src.Title(args.From)
		if !ok {
			title = cmp.Or(moduleName().FindString(src.Code[args.From:]), kit.Wild)
		}
		s := kit.Last(open).inner(src, blocks, kit.Span{From: at, To: args.To}, opener)
		s.titleCode = kit.Span{From: args.From, To: src.Next(args.From, args.To, ",")}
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
			found = append(found, define(src, s, slices.Clone(open), kind, title))
		}
	}
	return found
}

// inner returns the scope of a call inside outer, given the call's "do". Around a module, outer is empty.
func (outer scope) inner(src *kit.Source, blocks kit.EndBlocks, call kit.Span, opener int) scope {
	s := scope{span: call, open: opener, module: outer.module, title: outer.title, looped: outer.looped}
	if block, ok := blocks.At(opener); ok {
		s.span.To = block.End
	}
	if around := blocks.Around(call.From); outer.span.To > 0 && around != outer.open {
		s.looped = s.looped || !strings.HasPrefix(strings.TrimSpace(src.Code[src.LineStart(around):]), "if ")
	}
	return s
}

func define(src *kit.Source, own scope, around []scope, kind, title string) definition {
	at := own.span.From
	d := definition{Source: src, Decl: kit.Decl{Span: own.span}, at: at, kind: kind, title: title, scopes: around}
	d.titleCode = own.titleCode
	if d.From, d.Test = firstTag(src, at), d.test(); own.open >= 0 {
		d.Body = own.open + len("do")
	}
	if own.looped || kind == "doctest" {
		d.Shared = kit.Generated
	}
	return d
}

// firstTag returns where the module attributes just above a test start.
func firstTag(f *kit.Source, at int) int {
	for {
		end := len(f.Before(at))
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
	s := kit.Last(d.scopes)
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
func listed(_ kit.Project, src *kit.Source, _ flake.Test) []definition {
	return slices.DeleteFunc(definitions(src), definition.generated)
}

// nameRules lists the ways in which a test may mean a definition, the surest first.
func nameRules(t flake.Test) []func(definition) bool {
	if t.Name == "" {
		return []func(definition) bool{func(d definition) bool { return d.OnLine(d.Span, t.Line) && !d.generated() }}
	}
	wanted := function(t)
	documented := kit.Group(doctestName(), wanted)
	return []func(definition) bool{
		func(d definition) bool { return function(d.Test) == wanted },
		func(d definition) bool {
			return d.kind != "doctest" && (d.title != kit.Wild || t.Package != "") && kit.Fits(function(d.Test), wanted)
		},
		func(d definition) bool {
			return d.kind == "doctest" && documented != "" && strings.HasSuffix("."+documented, "."+d.title)
		},
		func(d definition) bool { return !t.Resolved && (d.title == t.Name || function(d.Test) == t.Name) },
	}
}

// matching returns the definitions that a test could mean.
func matching(_ kit.Project, src *kit.Source, t flake.Test) []definition {
	inModule := list.Filter(kit.Once(src, definitions), func(d definition) bool {
		own := d.Test.Package
		return t.Package == "" || own == t.Package || !t.Resolved && strings.HasSuffix(own, "."+t.Package)
	})
	found := kit.Surest(inModule, nameRules(t)...)
	for i := range found {
		if found[i].generated() {
			found[i].Test.Suite, found[i].Test.Name = t.Suite, t.Name
		}
	}
	return found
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
