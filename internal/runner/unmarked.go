package runner

import (
	"strconv"

	"github.com/flaketender/flaketender/internal/flake"
)

// SweepLine writes the `flaketender sweep` that runs a test until it fails, under a recipe if one is given, and
// starting with the first of the seeds.
func SweepLine(t flake.Test, o Failing, under string, runs int) string {
	words := []string{"flaketender", "sweep", "--test", t.ID}
	add := func(flag, value string) {
		if value != "" {
			words = append(words, flag, value)
		}
	}
	add("--runner", t.Runner)
	add("--under", under)
	add("--scope", string(o.Scope))
	if o.Narrow && o.Scope == flake.Suite {
		words = append(words, "--narrow")
	}
	if len(o.Seeds) > 0 && o.Seeds[0].Value != "" {
		words = append(words, "--seed="+o.Seeds[0].Value)
		add("--seed-by", o.Seeds[0].By)
	}
	return Words(append(words, "--runs", strconv.Itoa(runs), "--fail-fast")...)
}

// Unmarked is Reproduce for a test with a pin or a skip, under which the runner's own command would pass.
// A sweep takes those out, in a copy.
func Unmarked(t flake.Test, o Failing, under string) Repro {
	var repro Repro
	seeds := o.Seeds
	for n, seed := range seeds {
		if o.Seeds = seeds[n:]; CheckSeed(seed) == nil {
			repro.Replay = append(repro.Replay, SweepLine(t, o, under, repeatRounds))
		}
	}
	o.Seeds = nil
	repro.Repeat = SweepLine(t, o, under, repeatRounds)
	return repro
}

// Line is the first command to try, or "".
func (r Repro) Line() string {
	if len(r.Replay) > 0 {
		return r.Replay[0]
	}
	return r.Repeat
}
