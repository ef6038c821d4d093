package runner

import (
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestAGeneratorsSeedNeverGoesToTheRunnersShuffle(t *testing.T) {
	p := monorepo()
	add, cart := mustFind(t, p, "TestAdd"), mustFind(t, p, "adds 1.5 items")
	java := flake.Test{Runner: "maven", Suite: []string{"UserTest"}, Name: "toJson"}
	p.Tree.(kit.MapTree)["api/User.java"], p.Tree.(kit.MapTree)["core/a.cc"] = "", ""
	configured := monorepo()
	configured.Tree.(kit.MapTree)["web/src/cart.test.ts"] += "const seed = process.env.CART_SEED\n"
	for _, c := range []struct {
		project            kit.Project
		test               flake.Test
		by, replay, caveat string
	}{
		{p, add, flake.ByRapid, " -rapid.seed=4242", ""},
		{p, java, flake.ByNonDex, ":nondex -DnondexSeed=4242", ""},
		{p, flake.Test{Runner: "gtest", Suite: []string{"A"}, Name: "B"}, flake.ByRapidCheck, "seed=4242", ""},
		{configured, cart, "fast-check", "CART_SEED=4242 ", ""},
		{p, cart, "fast-check", "", "fc.assert"},
		{p, java, "jqwik", "", "@Property"},
		{p, add, flake.ByTest, "", "the test's own generator"},
	} {
		seed := flake.Seed{Value: "4242", By: c.by}
		r := Reproduce(c.project, c.test, Failing{Seeds: []flake.Seed{seed}})
		replay := strings.Join(r.Replay, "\n")
		if !strings.Contains(replay, c.replay) || (replay == "") != (c.replay == "") ||
			!strings.Contains(r.Caveat, c.caveat) || r.Repeat == "" {
			t.Errorf("%s: got %+v", c.by, r)
		}
		if lines := replay + r.Repeat; strings.Contains(lines, "shuffle") || strings.Contains(lines, "random") {
			t.Errorf("%s: shuffles: %s", c.by, lines)
		}
		if changes, err := Pin(c.project, c.test, seed, kit.Note{}); c.replay == "" && err == nil {
			t.Errorf("%s: pinned as %v", c.by, changes)
		}
	}
}

func TestAGeneratorsSeedIsReadFromTheFailure(t *testing.T) {
	const property = "FAIL a.test.js\n  ● sort › sorts\n\n    Property failed after 2 tests\n    { seed: -15, path: " +
		"\"1:0\", endOnFailure: true }\n\nSeed:        "
	for log, want := range map[string]flake.Seed{
		property + "8\nTests:       1 failed, 1 total\n":   {Value: "-15", By: "fast-check"},
		property + "-15\nTests:       1 failed, 1 total\n": {Value: "-15"},
		"-test.shuffle 3\n--- FAIL: TestA (0.00s)\n    a_test.go:9: [rapid] failed after 3 tests: no\n" +
			"        To reproduce, specify -run=\"TestA\" -rapid.seed=77\nFAIL\n": {Value: "77", By: flake.ByRapid},
	} {
		var got flake.Seed
		if ReadText(log, func(run flake.Run) { got = run.Seed }); got != want {
			t.Errorf("got %v, want %v from\n%s", got, want, log)
		}
	}
}
