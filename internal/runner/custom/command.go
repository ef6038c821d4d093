package custom

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// The places of a command.
const (
	testPlace    = "{test}"
	patternPlace = "{pattern}"
	suitePlace   = "{suite}"
	filePlace    = "{file}"
	seedPlace    = "{seed}"
	reportPlace  = "{report}"
	folderPlace  = "{report_dir}"
)

var (
	places = []string{testPlace, patternPlace, suitePlace, filePlace, seedPlace, reportPlace, folderPlace}
	place  = kit.Lazy(`\{(?:test|pattern|suite|file|seed|report|report_dir)\}`)
)

// usualReport is where a command for a person writes its report, if the config does not say.
const usualReport = "flaketender-report.xml"

func uses(words []string, some ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return kit.Contains(word, some...) })
}

// ruleFile returns a file whose rule is the test's. With no file to go by, the rules must agree.
func ruleFile(p kit.Project, t flake.Test) (string, error) {
	if Describes(p, t.File) {
		return t.File, nil
	}
	files := sources(p)
	differs := func(file string) bool {
		a, b := p.Settings(file), p.Settings(files[0])
		return a.Dir != b.Dir || !slices.Equal(a.Command, b.Command)
	}
	if t.File != "" || len(files) == 0 || slices.ContainsFunc(files, differs) {
		return "", kit.Refusal("no one rule under paths in the config describes this test's runner; " +
			"add one with `runner: custom`, or name the test as `FILE :: NAME`")
	}
	return files[0], nil
}

func seeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	t.File, _ = ruleFile(p, t) // Without a rule, nothing takes a seed.
	if s, ok := p.VariableSeeding(t, by); ok {
		return s
	}
	if !uses(p.Settings(t.File).Command, seedPlace) {
		return kit.Seeding{HowToLog: kit.UseSeedVariable}
	}
	// What the seed decides is not known, so it is tried both alone and in the suite.
	return kit.Seeding{
		Supported: true, Order: true, Values: true, Alone: true, HowToLog: "Include the seed that the run was given.",
	}
}

func command(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	file, err := ruleFile(p, t)
	if err != nil {
		return kit.Command{}, err
	}
	spec.Test.File = file
	c, report := p.Launch(spec, "."), p.Settings(file).Report
	switch {
	case len(spec.With) > 0:
		return c, kit.Refusal("a command from the config cannot pick out several tests")
	case uses(c.Args, filePlace) && (t.File == "" || p.Tree != nil && !p.Holds(t.File)):
		return c, kit.Refusal("the command in the config needs the test's file; name the test as `FILE :: NAME`")
	}
	values := map[string]string{filePlace: kit.OperandFrom(c.Dir, t.File), seedPlace: spec.OwnSeed()}
	if !spec.Whole {
		values[suitePlace] = class(t)
	}
	if spec.Scope != flake.Suite {
		values[testPlace], values[patternPlace] = t.Name, regexp.QuoteMeta(t.Name)
	}
	switch {
	case spec.Scratch == "":
		own := kit.OperandFrom(c.Dir, cmp.Or(report, path.Join(c.Dir, usualReport)))
		values[reportPlace], values[folderPlace] = own, path.Dir(own)
	case uses(c.Args, reportPlace, folderPlace):
		values[reportPlace], values[folderPlace] = filepath.Join(spec.Scratch, "report.xml"), spec.Scratch
		c.Reports = "**/*.xml"
	default:
		c.InPlace, c.Exclusive = report, true
	}
	c.Args, err = fill(c.Args, values)
	return c, err
}

// fill puts values in their places, each within its one word. A word that lacks a value is left out, and with it the
// option that it belongs to. An operand stays as an empty one where later operands would otherwise move up.
func fill(template []string, values map[string]string) (words []string, err error) {
	absent := func(word string) bool {
		return slices.ContainsFunc(place().FindAllString(word, -1), func(p string) bool { return values[p] == "" })
	}
	isOption := func(word string) bool { return strings.HasPrefix(word, "-") }
	for i, word := range template {
		filled := place().ReplaceAllStringFunc(word, func(p string) string { return values[p] })
		operands := template[i+1:]
		if end := slices.IndexFunc(operands, isOption); end >= 0 {
			operands = operands[:end]
		}
		switch {
		case !absent(word):
			if kit.HasPrefix(word, testPlace, patternPlace, suitePlace) && kit.HasPrefix(filled, "-", "@", "+", `\+`) {
				return nil, kit.Refusef("%q would be read as an option", filled)
			}
			words = append(words, filled)
		case isOption(word):
		case i > 0 && takesValue().MatchString(template[i-1]):
			words = words[:len(words)-1]
		case !strings.Contains(word, "=") && slices.ContainsFunc(operands, func(w string) bool { return !absent(w) }):
			words = append(words, "")
		}
	}
	return words, nil
}

// takesValue matches an option whose value may be the next word.
var takesValue = kit.Lazy(`^--?\w[\w:.-]*$`)
