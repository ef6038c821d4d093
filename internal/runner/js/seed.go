package js

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	shuffleOn  = kit.Lazy(`--(?:randomize|shuffle|sequence\.shuffle)\b|\b(?:randomize|shuffle)["']?\s*:\s*(?:true|\{)`)
	shuffleOff = kit.Lazy(`--random=false|\brandom["']?\s*:\s*false`)
)

// unseeded gives the names in prose of the runners that have no seed of their own.
var unseeded = map[string]string{mocha: "Mocha", node: "`node:test`"}

func seeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if s, ok := p.SourceSeeding(t, by, listTests); ok {
		return s
	}
	s := kit.Seeding{Order: true, Supported: by != "" || shuffles(p, t)}
	switch toolOf(t) {
	case jest:
		s.Values, s.Alone = true, true
		s.HowToLog = "Run Jest with `--showSeed` to log the seed behind `--randomize` and `jest.getSeed()`."
	case vitest:
		s.HowToLog = "Vitest logs its seed when it shuffles, with `--sequence.shuffle`."
	case playwright:
		s.HowToLog = "Playwright logs its seed on the first line when it shuffles, with `--shuffle`."
	case jasmine:
		s.HowToLog = "Jasmine logs `Randomized with seed` above and below its results, so include that line."
	case karma:
		s.HowToLog = "Karma does not log Jasmine's seed. " +
			"Add a Jasmine reporter that logs `order.seed` in `jasmineStarted`, or `karma-jasmine-order-reporter`."
	}
	if name := unseeded[t.Runner]; name != "" {
		return kit.Seeding{HowToLog: name + " has no seed. " + kit.UseSeedVariable}
	}
	return s
}

// shuffles reports whether the project runs a test in random order. Jasmine does unless told not to.
func shuffles(p kit.Project, t flake.Test) bool {
	config, _ := configOf(p, t)
	text := p.Text(config) + p.Text(rootOf(p, t)+"/"+manifestName)
	if t.Runner == jasmine {
		return !shuffleOff().MatchString(text)
	}
	return shuffleOn().MatchString(text)
}

func pin(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	line, patterned := p.PinLine(t, seed)
	variable := seed.Variable()
	// A pattern is for values: a runner that shuffles keeps its own seed in its config.
	if variable == "" && (!patterned || seedKeys(t) != nil && shuffles(p, t)) {
		return pinOrder(p, t, seed, note)
	}
	c, err := calls.Editable(p, t)
	switch {
	case err != nil:
		return nil, err
	case patterned:
	case t.Wrapper == karma:
		return nil, kit.Refusal("a browser has no environment variables; give a pin pattern in the config")
	case readAtLoad(c.Source, variable):
		return nil, kit.Refusal(t.File + " reads " + variable + " before the test starts; give a pin pattern in the config")
	default:
		line = "process.env." + variable + " = " + strconv.Quote(seed.Value) + ";"
	}
	return c.Pin(seed, note).Body(c.Body, line).Changes()
}

// readAtLoad reports whether a file reads a variable outside any function.
func readAtLoad(src *kit.Source, variable string) bool {
	at := strings.Index(src.Bare, variable)
	if at < 0 {
		return false
	}
	start := src.LineStart(at)
	for open := src.Enclosing(at); open >= 0; open = src.Enclosing(open) {
		if src.Code[open] == '{' {
			return false
		}
		start = src.LineStart(open)
	}
	return !strings.Contains(src.Code[start:at], "=>")
}

// valuePins finds the seeds that people fixed in a test's body.
func valuePins(p kit.Project, t flake.Test, c *call) []kit.Mark {
	const value = `["']?(-?\w+)["']?`
	pattern := `process\.env\.\w*SEED\w* *= *` + value + `|\b(?:faker\.seed|seedrandom|setSeed)\(` + value + `\)`
	if own := strings.TrimSuffix(p.Settings(t.File).PinPattern, ";"); strings.Count(own, "{seed}") == 1 {
		pattern += "|" + strings.Replace(regexp.QuoteMeta(own), `\{seed\}`, `(-?\w+)`, 1)
	}
	re, err := regexp.Compile(`(?:` + pattern + `)[ \t]*;?`)
	if err != nil {
		return nil
	}
	var found []kit.Mark
	// The seed may be a string, which only Bare shows.
	for _, m := range c.statements(re, c.Bare) {
		seed := strings.Join(re.FindStringSubmatch(m.Text(0))[1:], "")
		if isNumericSeed(seed) && !c.InLiteral(m.From) {
			found = append(found, c.TheirPin(m.Span, seed, false, c.Cut(m.Span))...)
		}
	}
	return found
}

// isNumericSeed leaves out a variable's name, such as "face", that would pass for a hex number.
func isNumericSeed(seed string) bool {
	return flake.ValidSeed(seed) && strings.ContainsAny(seed, "0123456789")
}
