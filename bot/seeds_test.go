package bot_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
)

func TestDrawnSeedsAreNotFailingSeedsWhereNoSeedDecides(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true})
	w.setBug(plainBug)
	w.sb.OnDispatch(func(d sandbox.Dispatch) sandbox.Result {
		report := w.scriptedReport(planOf(t, d), d.Inputs[sweep.InputRef])
		report.Results[0].Cause = flake.ByChance
		return sweepResult(t, report)
	})
	issue := w.open(triager, discountTitle, "It failed with seed 57. "+discountReport)
	w.contains(w.status(issue), "no seed or order decides it", "seed `57`", "replay of 1 failing seed")
}

func TestSweepsOnCommandGetThroughEveryFailingSeed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: "automatic:\n  sweep: false\n"})
	issue := w.reportDiscount()
	w.setBug(plainBug)
	w.say(issue, maintainer, "/flaky sweep 150")
	w.contains(w.status(issue), "replay of 15 failing seeds")
	w.mergeFix(issue)
	w.say(issue, maintainer, "/flaky sweep")
	w.say(issue, maintainer, "/flaky sweep")
	w.lacks(w.status(issue), "replay of")
}

func TestASeedThatNoCommandCanSetIsNamedAsWhatHoldsTheClose(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "automatic:\n  sweep: false\n", files: goCart()})
	issue := w.open(triager, "TestCart is flaky",
		"```\n--- FAIL: TestCart (0.00s)\n    cart_test.go:9: random seed: 17\nFAIL\n```")
	w.mergeFix(issue)
	w.contains(w.status(issue), "set `seed_variable`")
	w.say(issue, triager, "/flaky seed 17 good")
	w.lacks(w.status(issue), "set `seed_variable`", "replay")
}
