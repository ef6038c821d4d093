package ruby

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxMinitestSeed is the largest seed that the SEED variable passes on unchanged.
const maxMinitestSeed = 0xFFFE

func minitestSeeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if s, ok := p.VariableSeeding(t, by); ok && s.By != "SEED" {
		return s
	}
	// All tests draw from one stream, so not even a value failure survives running alone.
	return kit.Seeding{
		Supported: true, Order: true, Values: true, Max: maxMinitestSeed,
		HowToLog: "Keep the line `Run options: --seed` that minitest prints first.",
	}
}

// filter is a pattern for "Class#method" that matches these tests and no others.
func filter(p kit.Project, tests []flake.Test) string {
	var names []string
	for _, t := range tests {
		name := regexp.QuoteMeta(t.Name)
		if specNumber().MatchString(t.Name) && !needsNumber(p, t) {
			name = `test_\d+_` + regexp.QuoteMeta(unnumbered(t.Name))
		}
		switch class := regexp.QuoteMeta(strings.Join(t.Suite, "::")); {
		case class == "":
			names = append(names, "#"+name+"$")
		case t.Resolved && !specNumber().MatchString(t.Name):
			names = append(names, "^"+class+"#"+name+"$")
		default:
			names = append(names, "(?:^|::)"+class+"#"+name+"$")
		}
	}
	return "/" + strings.Join(names, "|") + "/"
}

// needsNumber reports whether a spec is to be picked by its counter, which may be stale or miscounted.
func needsNumber(p kit.Project, t flake.Test) bool {
	if !t.Resolved {
		return false
	}
	m, err := minitests.Open(p, t)
	return err == nil && (m.isCounted() || m.guardName(t) == t.Name)
}

// loadTests starts the command that loads a run's files.
func loadTests(p kit.Project, spec kit.Spec) kit.Command {
	t := spec.Test
	dir := projectDir(p, t.File)
	files := spec.Files(dir)
	// The order of classes depends on which are loaded, so tests from several files need them all.
	if len(files) > 1 || spec.Whole {
		files = nil
	}
	if p.HasCommand(t.File) || p.Has(path.Join(dir, "bin/rails")) {
		c := p.Launch(spec, dir, "bin/rails", "test")
		c.Add(files...)
		return c
	}
	all, c := suiteOf(p, dir, t), launch(p, spec, "ruby")
	c.Add(list.Map(all.libs, func(lib string) string { return "-I" + lib })...)
	if len(files) == 1 {
		c.Add(files[0])
	} else {
		c.Add("-e", all.loader(), "--")
	}
	return c
}

func minitestCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	c := loadTests(p, spec)
	if chosen := spec.InOrder(); len(chosen) > 0 && spec.Test.Name == "" {
		return c, kit.Refusal("minitest selects a test by its name, not its line")
	} else if len(chosen) > 0 {
		c.Add("-n", filter(p, chosen))
	}
	c.Option("--seed", spec.OwnSeed())
	if spec.Scratch != "" {
		// Rails' parallel workers would mix up the lines that name each test.
		c.Add("--verbose")
		c.Env = append(c.Env, "PARALLEL_WORKERS=1")
	}
	return c, nil
}

func pinMethod(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	if line, ok := p.PinLine(t, seed); ok {
		m, err := minitests.Editable(p, t)
		if err != nil {
			return nil, err
		}
		return m.Pin(seed, note).FirstStatement(m.Body, line).Changes()
	}
	if s := minitestSeeding(p, t, seed.By); s.By != "" {
		return pinVariable(p, t, s.By, seed, note)
	}
	if n, err := strconv.Atoi(seed.Value); err != nil || n < 0 || n > maxMinitestSeed {
		return nil, kit.Refusal(fmt.Sprintf("minitest's SEED variable takes only seeds from 0 to %d", maxMinitestSeed))
	}
	return pinVariable(p, t, "SEED", seed, note)
}
