package exunit

import (
	_ "embed"
	"path/filepath"
	"strconv"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// formatter is loaded into ExUnit by sweeps.
//
//go:embed formatter.exs
var formatter string

func seeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if s, ok := p.VariableSeeding(t, by); ok {
		return s
	}
	// Each test's own seed comes from the run's and its name, so its values are the same alone.
	return kit.Seeding{
		Supported: true, Order: true, Values: true, Alone: true,
		HowToLog: "Keep the line with the seed that `mix test` prints first or last.",
	}
}

func command(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	c := p.Launch(spec, p.NearestDir(t.File, "mix.exs"), "mix", "test")
	chosen, files := spec.InOrder(), spec.Files(c.Dir)
	if len(chosen) == 1 && t.Line > 0 && byLine(p, t) {
		c.Add(files[0] + ":" + strconv.Itoa(t.Line))
	} else {
		c.Add(files...)
		for _, t := range chosen {
			c.Add("--only", "test:"+function(t))
		}
	}
	c.Flag("--seed", spec.OwnSeed())
	switch {
	case spec.Scratch == "":
	case c.Args[0] == "mix":
		report := filepath.Join(spec.Scratch, "exunit")
		c.Files, c.Reports = map[string]string{"formatter.exs": formatter}, report+"-*.xml"
		c.Env = append(c.Env, "FLAKETENDER_REPORT="+report)
		c.Args = append([]string{"elixir", "-r", filepath.Join(spec.Scratch, "formatter.exs"), "-S"}, c.Args...)
		c.Add("--formatter", "ExUnit.CLIFormatter", "--formatter", "Flaketender.Formatter")
	default:
		c.Add("--trace") // A project's own launcher leaves no way to load the formatter.
	}
	return c, nil
}

// byLine reports whether a test's line picks it out. A line that has gone stale
// runs the test above, so a logged one is used only if there is no name.
func byLine(p kit.Project, t flake.Test) bool {
	if !t.Resolved {
		return t.Name == ""
	}
	_, err := outline.Editable(p, t)
	return err == nil
}
