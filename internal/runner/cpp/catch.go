package cpp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const seedFlag = "--rng-seed"

var (
	catchMacro = kit.Lazy(`(?m)^[ \t]*((?:CATCH_)?(?:TEMPLATE_)?(?:TEST_CASE|SCENARIO)(?:_METHOD)?)\s*\(`)
	hidingTag  = kit.Lazy(`\[(?:\.|!hide|!mayfail)\]|\[\.`)
	// specEscapes keeps a name from being read as wildcards, tags or several names.
	specEscapes = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `[`, `\[`, `]`, `\]`, `*`, `\*`, `~`, `\~`, `"`, `\"`)
)

// nameEnd returns a case's name, which may be several strings in a row, and where it ends.
func (d definition) nameEnd() (name string, end int) {
	first := strings.IndexByte(d.args.Of(d.Code), '"')
	for at := d.args.From + first; first >= 0; at = d.SkipSpace(end) {
		part, next, ok := d.StringAt(at)
		if !ok {
			break
		}
		name, end = name+part, next
	}
	return name, end
}

// tags returns the inside of the string after a case's name.
func (d definition) tags() (kit.Span, bool) {
	_, end := d.nameEnd()
	comma := d.SkipSpace(end)
	open := d.SkipSpace(comma + 1)
	_, closed, ok := d.StringAt(open)
	return kit.Span{From: open + 1, To: closed - 1}, ok && d.Code[comma] == ',' && d.Code[open] == '"' && closed > open+1
}

func casesIn(src *kit.Source) (found []definition) {
	for _, d := range macros(src, catchMacro()) {
		if d.Test.Name, _ = d.nameEnd(); d.Test.Name == "" {
			continue
		}
		if strings.Contains(d.macro, "SCENARIO") {
			d.Test.Name = "Scenario: " + d.Test.Name
		}
		d.Test.Runner = catch2Name
		found = append(found, d)
	}
	return found
}

var cases = kit.Outline[definition]{All: shownCases, Meant: casesNamed}

// shownCases leaves out the hidden ones, since naming one would run it.
func shownCases(_ kit.Project, src *kit.Source, _ flake.Test) []definition {
	hidden := func(d definition) bool { return strings.Contains(d.args.Of(d.Text), "[.") }
	return slices.DeleteFunc(casesIn(src), hidden)
}

func casesNamed(_ kit.Project, src *kit.Source, t flake.Test) (found []definition) {
	for _, d := range casesIn(src) {
		// A template's cases are "name - type".
		if strings.Contains(d.macro, "TEMPLATE") && strings.HasPrefix(t.Name, d.Test.Name+" - ") {
			d.Test.Name = t.Name
		}
		if len(t.Suite) == 0 && (d.Test.Name == t.Name || d.Test.Name == "Scenario: "+t.Name) {
			found = append(found, d)
		}
	}
	return found
}

func locateCatch(p kit.Project, t flake.Test) ([]flake.Test, error) {
	needle, _, _ := strings.Cut(strings.TrimPrefix(t.Name, "Scenario: "), " ")
	needle, _, _ = strings.Cut(strings.ReplaceAll(needle, `\`, `"`), `"`)
	return cases.Locate(p, t, kit.Search{Among: sources, Match: mayHoldTests(p, t), Needle: needle})
}

func listCatch(p kit.Project, t flake.Test) ([]flake.Test, error) { return listBeside(p, t, cases) }

func catchSeeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if seeding, ok := p.SourceSeeding(t, by, listCatch); ok {
		return seeding
	}
	return kit.Seeding{
		Supported: true, Order: true, Values: true, Alone: true,
		HowToLog: "`--rng-seed time` prints `Randomness seeded to:`; seed random values from `Catch::rngSeed()`.",
	}
}

func catchCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	var flags []string
	if names := list.Map(spec.Chosen(), func(t flake.Test) string { return specEscapes.Replace(t.Name) }); names != nil {
		flags = append(flags, strings.Join(names, ","))
	}
	if spec.OwnSeed() != "" {
		if _, err := strconv.ParseUint(spec.Seed.Value, 10, 32); err != nil {
			return kit.Command{}, kit.Refusal("Catch2 takes a decimal seed of at most 32 bits")
		}
		flags = append(flags, "--order", "rand", seedFlag, spec.Seed.Value)
	}
	// The durations are all that shows a pass by name.
	if spec.Scratch != "" {
		flags = append(flags, "--durations", "yes")
	}
	if usesBazel(p, spec.Test) {
		return bazel.Start(p, spec, flags)
	}
	c, ok := direct(p, spec)
	if t := spec.Test; !ok && (t.Wrapper == ctestName || len(c.Args) > 0) {
		return viaCTest(p, spec, cmp.Or(t.Target, t.Name)), nil
	} else if !ok {
		// The program that the log named, where CMake usually puts it.
		target := "tests"
		if plainTarget().MatchString(t.Target) {
			target = t.Target
		}
		c = p.Launch(spec, ".", buildFolder+"/"+target)
	}
	c.Add(flags...)
	return c, nil
}

// quarantineCatch hides the case, which every version of Catch2 can do.
func quarantineCatch(d definition, t flake.Test, note kit.Note) ([]kit.Change, error) {
	name, end := d.nameEnd()
	tags, tagged := d.tags()
	switch {
	case strings.Contains(d.macro, "TEMPLATE") && t.Name != name:
		return nil, kit.Refusal("one type of a template test cannot be hidden alone; name the test without its type")
	case tagged:
		return d.Quarantine(note).Replace(kit.Span{From: tags.From - 1, To: tags.From}, `"[.]`).Changes()
	case d.SkipSpace(end) != d.args.To:
		return nil, kit.Refusal("the case's tags are not a plain string")
	}
	return d.Quarantine(note).Inline(end, `, "[.]"`).Changes()
}

// pinCatchSeed gives Catch2 its own seed, in the CTest entry of its program.
func pinCatchSeed(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	e, ok := entryOf(p, t)
	if !ok {
		return nil, kit.Refusal("no add_test was found that could set the seed; use " + seedFlag + " " + seed.Value +
			" where CI runs the program")
	}
	if i := slices.Index(e.call.args, seedFlag); i >= 0 && i+1 < len(e.call.args) {
		return e.Pin(seed, note).Replace(e.call.spans[i+1], seed.Value).Changes()
	}
	program := 1
	if e.call.args[0] == "NAME" {
		program = min(slices.Index(e.call.args, "COMMAND")+1, len(e.call.args)-1)
	}
	after := e.call.spans[program].To
	return e.Pin(seed, note).Inline(after, " "+seedFlag+" "+seed.Value).Changes()
}

func catchMarks(p kit.Project, d definition, t flake.Test) ([]kit.Mark, error) {
	marks := d.Marks(d.Span)
	if tags, ok := d.tags(); ok {
		if m, ok := tags.Match(hidingTag(), d.Text); ok {
			undo := kit.Splice{Span: m.Span}
			if m.Text(0) == "[." {
				undo.Text = "["
			}
			marks = append(marks, d.TheirSkip(undo.Span, undo)...)
		}
	}
	return slices.Concat(marks, d.theirSkip("SKIP"), programMarks(p, t)), nil
}
