package python

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// numpySeeds is how many seeds NumPy's global generator takes.
const numpySeeds = 1 << 32

// globalGenerator is a shared source of random values: its module, how its use starts, and the call that seeds it.
type globalGenerator struct{ module, draws, seeds string }

var (
	globalGenerators = []globalGenerator{
		{"random", ".", ".seed"},
		{"numpy", ".random.", ".random.seed"},
		{"numpy.random", ".", ".seed"},
		{"torch", ".", ".manual_seed"},
		{"tensorflow", ".", ".random.set_seed"},
		{"mxnet", ".", ".random.seed"},
		{"paddle", ".", ".seed"},
	}
	// ownGenerator makes one that no global seed reaches.
	ownGenerator = kit.Lazy(`\brandom\.(?:Random|SystemRandom|default_rng|RandomState|Generator)\b`)
)

// generators returns the global generators used in a span.
func (m *module) generators(span kit.Span) []globalGenerator {
	code := ownGenerator().ReplaceAllString(span.Of(m.Code), "")
	return list.Filter(globalGenerators, func(g globalGenerator) bool {
		alias := m.alias(g.module, len(m.Code))
		return alias != "" && usesName(code, alias+g.draws) || slices.ContainsFunc(m.bindings(), func(b binding) bool {
			return g.module == "random" && b.from == "random" && !isClassName(b.name) && usesName(code, b.as+"(")
		})
	})
}

// drawnFrom returns the global generators that a test uses: itself, through
// the helpers in its file, or in the project's modules that those call.
func (s site) drawnFrom(p kit.Project) (used []globalGenerator) {
	var named []string
	for reached, i := []*definition{s.def}, 0; i < len(reached); i++ {
		span := reached[i].span
		used = append(used, s.generators(span)...)
		named = append(named, identifier().FindAllString(strings.ReplaceAll(span.Of(s.Code), ".", " "), -1)...)
		for _, d := range s.definitions {
			// A fixture draws before the test's first line could seed it.
			if len(d.decorators) == 0 && slices.Contains(named, d.name) && !slices.Contains(reached, d) {
				reached = append(reached, d)
			}
		}
	}
	for _, b := range s.bindings() {
		if len(used) == 0 && slices.Contains(named, b.as) {
			other := outlineOf(p, cmp.Or(b.file(p, s.Path), moduleIn(p, s.Path, cmp.Or(b.from, b.name)+".__init__")))
			used = other.generators(other.Whole())
		}
	}
	return used
}

// usesName finds text that is not the end of a longer or a dotted name.
func usesName(code, text string) bool {
	for at := 0; ; at += len(text) {
		next := strings.Index(code[at:], text)
		if next < 0 {
			return false
		}
		if at += next; at == 0 || strings.IndexByte(" \t\n([{,=+-*/<>:~%@", code[at-1]) >= 0 {
			return true
		}
	}
}

// seedGenerators seeds the generators that the test is seen to use, and those that its file does.
func (s site) seedGenerators(p kit.Project, edit *kit.Edit, number string) ([]kit.Change, error) {
	used := append(s.drawnFrom(p), s.generators(s.Whole())...)
	if len(used) == 0 {
		return nil, kit.Refusal(s.Path + " uses none of Python's, NumPy's or Torch's global generators, " +
			"so there is nothing to seed; set pin_pattern in the config to say how this project fixes a seed")
	}
	n, _ := new(big.Int).SetString(number, 10)
	var calls []string
	for _, g := range globalGenerators {
		if !slices.Contains(used, g) {
			continue
		}
		argument := number
		if strings.Contains(g.module+g.seeds, ".random.seed") {
			argument = new(big.Int).Mod(n, big.NewInt(numpySeeds)).String()
		}
		calls = append(calls, s.reach(p, edit, g.module)+g.seeds+"("+argument+")")
	}
	return s.begin(edit, slices.Compact(calls)...)
}

// reach is use for a module that may be inside another, or whose name the file has given to something else.
func (s site) reach(p kit.Project, edit *kit.Edit, name string) string {
	top, inner, nested := strings.Cut(name, ".")
	switch alias := s.alias(name, s.def.at); {
	case alias != "":
		return alias
	case nested:
		return s.reach(p, edit, top) + "." + inner
	case slices.ContainsFunc(s.bindings(), func(b binding) bool { return b.as == name && b.from != "" }):
		// After "from random import random", an import would take the name from its users.
		return `__import__("` + name + `")`
	}
	return s.use(p, edit, name, s.def.at)
}
