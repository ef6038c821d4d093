package custom

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxReadings bounds the dots at which an id is tried apart.
const maxReadings = 12

// notSource matches the files that may quote a test's name without defining it.
var notSource = kit.Lazy(`(?i)(?:^|/)\.|\.(?:md|rst|txt|log|xml|html|json|lock|snap|tap|png|jpe?g|gif|svg|pdf|zip|gz)$`)

// Describes reports whether the config hands a file's tests to this runner.
func Describes(p kit.Project, file string) bool { return p.Settings(file).Runner == name }

func sources(p kit.Project) []string {
	return kit.Remember(p, "sources of "+name, func() []string {
		// A tree that cannot answer fails the search that follows.
		files, _ := p.Files(func(file string) bool { return Describes(p, file) && !notSource().MatchString(file) })
		return files
	})
}

// homes returns the files that a test's path means, or else its class: many runners put the file there.
func homes(p kit.Project, t flake.Test) []string {
	if t.File != "" {
		files, _ := p.FilesCalled(t.File, nil) // As in sources.
		return list.Filter(files, func(file string) bool { return Describes(p, file) })
	}
	said := spaced(kit.Qualify(t.Package, ".", class(t)))
	return list.Filter(sources(p), func(file string) bool {
		if !strings.HasSuffix(said, spaced(path.Base(file))) {
			return false
		}
		return strings.HasSuffix(spaced(file), said) || strings.HasSuffix(said, spaced(file))
	})
}

// spaced puts a space before each word of a path, since reports write "t/a.t" as "t_a_t" or "t.a_t" too.
func spaced(text string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return " " + strings.Join(strings.FieldsFunc(text, isSeparator), " ")
}

type mention struct {
	kit.Decl
	*kit.Source
}

// outline takes a file to define a test if it has the name as a whole string, or as a function or heading has one.
var outline = kit.Outline[mention]{Meant: func(_ kit.Project, src *kit.Source, t flake.Test) []mention {
	title := regexp.QuoteMeta(strings.ToValidUTF8(t.Name, "?"))
	quoted := "[\"'`](" + title + ")[\"'`]"
	bare := `(?m)(?:^[ \t]*|\w:? +|\b(?:function|def) [\w.:]+[.:])(` + title + `)(?:\(| *[{:=]| do\b|\r?$)`
	for _, form := range []string{quoted, bare} {
		if !strings.Contains(src.Bare, t.Name) {
			break
		}
		if m, ok := src.Whole().Match(regexp.MustCompile(form), src.Bare); ok {
			t.File, t.Line = src.Path, src.Line(m.Group(1).From)
			return []mention{{kit.Decl{Test: t}, src}}
		}
	}
	return nil
}}

var testPath = kit.Lazy(`(?i)test|spec|(?:^|/)t/`)

func locate(p kit.Project, t flake.Test) ([]flake.Test, error) {
	if _, err := p.Files(nil); err != nil || t.Name == "" || len(sources(p)) == 0 {
		return nil, err
	}
	if files := homes(p, t); len(files) > 0 || t.File != "" {
		return outline.LocateIn(p, t, files)
	}
	files := kit.Prefer(sources(p), testPath().MatchString)
	among := func(file string) bool {
		_, found := slices.BinarySearch(files, file)
		return found
	}
	return outline.Locate(p, t, kit.Search{Match: among, Needle: t.Name})
}

// Readings returns what a typed id may mean, in the order to look for them. In "class.name" either part can hold dots,
// so a class that names a file settles it. If none is in the source, the last is the likeliest.
func Readings(p kit.Project, text string) []flake.Test {
	if !Describes(p, "") && len(sources(p)) == 0 {
		return nil
	}
	if t, ok := parse(text); ok && len(homes(p, t)) > 0 {
		return []flake.Test{t}
	}
	all := []flake.Test{named("", "", text)}
	likeliest := all[0]
	for at := 1; at < len(text)-1 && len(all) < maxReadings; at++ {
		if text[at] != '.' {
			continue
		}
		t := named("", text[:at], text[at+1:])
		if len(homes(p, t)) > 0 {
			return []flake.Test{t}
		}
		if all = append(all, t); !strings.ContainsAny(text[:at], " ([") {
			likeliest = t
		}
	}
	if len(all) == 1 {
		return all
	}
	return append(all, likeliest)
}

// Adopt gives this runner a test that is not in the source, if its file or class is one that the config describes.
// One with no runner is also taken by a rule for every path.
func Adopt(p kit.Project, t flake.Test) (flake.Test, bool) {
	switch files := homes(p, t); {
	case len(files) == 1:
		t.File = files[0]
	case t.Runner == name:
	case t.Runner != "" && t.File == "" && len(files) == 0, len(files) == 0 && !Describes(p, p.RepoPath(t.File)):
		return t, false
	}
	t.Runner = name
	t.ID = id(t)
	return t, true
}
