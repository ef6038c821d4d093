package jvm

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxBases is how many supertypes are opened in the search for an inherited test.
const maxBases = 12

var (
	// A supertype, once type arguments and a constructor's are gone.
	supertype = kit.Lazy(`(?:\bextends|\bimplements|[:,])\s*((?:\w+\.)*\p{Lu}[\pL\pN_$]*)`)
	brackets  = kit.Lazy(`<[^<>]*>|\([^()]*\)`)
)

// class is a class and the file that holds it.
type class struct {
	*kit.Source
	kit.Block
}

// inheritance is where a class gets a test from.
type inheritance struct {
	// origin declares the test, and nearest is the code that runs: origin, or an override with no annotation.
	origin, nearest method
}

// inherited searches the supertypes of a class, the nearest first, for a test.
func inherited(p kit.Project, heir class, name string) (found inheritance, ok bool) {
	classes := []class{heir}
	for i := 0; i < len(classes) && i <= maxBases; i++ {
		c := classes[i]
		for _, m := range methods(c.Source) {
			if kit.Last(m.classes) != c.Block || m.name != name && m.displayName(c.Source) != name {
				continue
			}
			if found.nearest.Source == nil {
				found.nearest = m
			}
			if found.origin = m; i > 0 && m.isTest() {
				return found, true
			}
		}
		for _, base := range c.supertypes() {
			if next, ok := c.resolve(p, base); ok {
				classes = append(classes, next)
			}
		}
	}
	return inheritance{}, false
}

// supertypes returns what a class extends and implements, as it is written.
func (c class) supertypes() []string {
	head := c.Head.Of(c.Code)
	for brackets().MatchString(head) {
		head = brackets().ReplaceAllString(head, " ")
	}
	head, _, _ = strings.Cut(head[1:], " permits ")
	return list.Map(supertype().FindAllStringSubmatch(head, -1), func(m []string) string { return m[1] })
}

// resolve finds a class by the name that c's file has for it.
func (c class) resolve(p kit.Project, written string) (class, bool) {
	pkg, names := splitClass(written)
	if len(names) == 0 {
		return class{}, false
	}
	simple := kit.Last(names)
	in := func(src *kit.Source) (class, bool) {
		block, ok := kit.First(src.Blocks(classHead()), func(b kit.Block) bool {
			return b.Name == simple && (src != c.Source || b != c.Block)
		})
		return class{src, block}, ok
	}
	if imported := importOf(c.Source, names[0]); pkg == "" && imported != "" {
		pkg, names = splitClass(imported)
	} else if local, ok := in(c.Source); ok && pkg == "" {
		return local, true
	}
	files, _ := p.Files(func(file string) bool { return isSource(file) && kit.Stem(file) == names[0] })
	folder := "/" + strings.ReplaceAll(pkg, ".", "/")
	files = kit.Prefer(files, func(file string) bool { return strings.HasSuffix("/"+path.Dir(file), folder) })
	files = kit.Prefer(files, func(file string) bool { return pkg == "" && path.Dir(file) == path.Dir(c.Path) })
	if len(files) == 0 {
		return class{}, false
	}
	src, ok := p.Follow(files[0])
	if !ok || !inPackage(src, flake.Test{Package: pkg}) {
		return class{}, false
	}
	return in(src)
}

// extended reports whether another class may inherit a method.
func (m method) extended(p kit.Project) bool {
	own := kit.Last(m.classes)
	modifiers := classDeclaration(m.Source, own).modifiers
	if slices.Contains(modifiers, "final") || isKotlin(m.Source) && !slices.Contains(modifiers, "open") {
		return false
	}
	return p.Extended(m.Source, own.Name, testFiles)
}
