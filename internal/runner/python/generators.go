package python

import (
	"math/big"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// numpySeeds is how many seeds NumPy's global generator takes.
const numpySeeds = 1 << 32

// generatorCall is a global source of random values: how its use starts, and the call that seeds it.
type generatorCall struct{ module, draws, seeds string }

// generators returns the seeding calls, without their argument, for the global generators used in a span.
func (s site) generators(span kit.Span) []string {
	var calls []string
	for _, g := range []generatorCall{
		{"random", ".", ".seed"},
		{"numpy", ".random.", ".random.seed"},
		{"numpy.random", ".", ".seed"},
		{"torch", ".", ".manual_seed"},
		{"tensorflow", ".", ".random.set_seed"},
		{"mxnet", ".", ".random.seed"},
		{"paddle", ".", ".seed"},
	} {
		alias := s.alias(g.module, s.def.at)
		if alias != "" && usesName(s.Code[span.From:span.To], alias+g.draws) {
			calls = append(calls, alias+g.seeds)
		}
	}
	for _, b := range s.bindings() {
		if b.from == "random" && b.name != "Random" && usesName(s.Code[span.From:span.To], b.as+"(") && !slices.Contains(calls, "random.seed") {
			calls = append(calls, "random.seed")
		}
	}
	return calls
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

// seedGenerators seeds the generators that the test uses or, since a helper may do the drawing, that its file does.
func (s site) seedGenerators(edit *kit.Edit, number string) ([]kit.Change, error) {
	calls := s.generators(s.Whole())
	if len(calls) == 0 {
		return nil, kit.Refusal(s.Path + " uses none of Python's, NumPy's or Torch's global generators, so there is nothing to seed; " +
			"set pin_pattern in the config to say how this project fixes a seed")
	}
	n, _ := new(big.Int).SetString(number, 10)
	for i, call := range calls {
		argument := number
		if strings.HasSuffix(call, ".random.seed") {
			argument = new(big.Int).Mod(n, big.NewInt(numpySeeds)).String()
		}
		if call == "random.seed" && s.alias("numpy.random", s.def.at) == "" {
			s.use(edit, "random")
		}
		calls[i] = call + "(" + argument + ")"
	}
	return s.begin(edit, calls...)
}
