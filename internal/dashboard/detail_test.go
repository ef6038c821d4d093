package dashboard_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

func detail(view issue.Status, open bool, runs ...policy.Run) dashboard.Detail {
	return dashboard.NewDetail(dashboard.Facts{Issue: issue.Heading{Open: open}, Status: view, Runs: runs}, now)
}

func TestATimelineHoldsEveryRunAndMark(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Some are in the future, as from a machine whose clock is wrong.
		moment := rapid.Map(rapid.IntRange(-100, 24*3000), func(hours int) time.Time {
			return now.Add(-time.Duration(hours) * time.Hour)
		})
		runs := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) policy.Run {
			return policy.Run{
				At: moment.Draw(t, "at"), Count: rapid.IntRange(1, 500).Draw(t, "count"),
				OnDefault: rapid.Bool().Draw(t, "default"),
				Outcome:   rapid.SampledFrom([]flake.Outcome{flake.Passed, flake.Failed, flake.Skipped}).Draw(t, "outcome"),
				Platform:  rapid.SampledFrom([]flake.Platform{"", "linux", "linux+gpu"}).Draw(t, "platform"),
			}
		}), 1, 40).Draw(t, "runs")
		fix := moment.Draw(t, "fix")
		view := issue.Status{Tests: []issue.TestStatus{{}}, Fix: policy.Fix{At: fix}}
		timeline := detail(view, rapid.Bool().Draw(t, "open"), runs...).Timeline
		if timeline.Periods > 90 || fix.Before(timeline.From) || !fix.Before(timeline.To()) {
			t.Fatalf("%d periods from %s to %s, with a fix at %s", timeline.Periods, timeline.From, timeline.To(), fix)
		}
		missing := 0
		for _, r := range runs {
			missing += r.Count
		}
		for _, lane := range timeline.Lanes {
			for _, p := range lane.Periods {
				got, want := p.Passed+p.Failed+p.FailedElsewhere+p.Skipped, 0
				for _, r := range runs {
					if r.Platform == lane.Platform && !r.At.Before(p.From) && r.At.Before(p.From.Add(timeline.Step())) {
						want += r.Count
					}
				}
				if missing -= got; got != want {
					t.Fatalf("%+v holds %d runs, want %d", p, got, want)
				}
			}
		}
		if missing != 0 {
			t.Fatalf("%d runs are missing", missing)
		}
	})
}

func TestOnlyFailuresOnTheDefaultBranchAreShownAsFailed(t *testing.T) {
	r := detail(issue.Status{Tests: []issue.TestStatus{{}}}, true,
		policy.Run{At: now, Outcome: flake.Failed, Count: 1, OnDefault: true},
		policy.Run{At: now, Outcome: flake.Failed, Count: 2},
		policy.Run{At: now, Outcome: flake.Failed, Count: 4, OnDefault: true, Outage: true},
		policy.Run{At: now, Outcome: flake.Failed, Count: 8, OnDefault: true, Replay: true},
		policy.Run{At: now, Outcome: flake.NotRun, Count: 16, OnDefault: true},
		policy.Run{At: now, Outcome: flake.Passed, Count: 32, OnDefault: true, Failure: &flake.Failure{}},
		policy.Run{At: now, Outcome: flake.Passed, Count: 64, Failure: &flake.Failure{}},
	)
	if got := r.Timeline.Lanes[0].Total; got != (dashboard.Counts{Failed: 33, FailedElsewhere: 70}) {
		t.Errorf("the counts are %+v", got)
	}
}

func TestMarksAndSeeds(t *testing.T) {
	seed := func(value string) flake.Seed { return flake.Seed{Value: value} }
	r := detail(issue.Status{Fix: policy.Fix{At: ago(2), PR: 9}, Tests: []issue.TestStatus{{
		Remedies: []policy.Remedy{{Kind: flake.Quarantine, Since: ago(5)}},
		Lifted:   []policy.Period{{Remedy: flake.Pin, From: ago(20), To: ago(10)}},
		PRs: []policy.PR{
			{Number: 3, Remedy: flake.Pin, State: policy.PRClosed, At: ago(20)},
			{Number: 4, Remedy: flake.Pin, State: policy.PRMerged, At: ago(20).Add(-time.Minute)},
			{Number: 5, Remedy: flake.Pin, State: policy.PRMerged, At: ago(10), Lift: true},
		},
		Seeds:    []flake.Seed{seed("1"), seed("03")},
		Evidence: policy.Evidence{Seeds: []flake.Seed{seed("1"), seed("3")}, Unreplayed: []flake.Seed{seed("3")}},
		Finding:  flake.Finding{GoodSeed: seed("7"), BadSeed: seed("1")},
	}}}, true)
	if diff := cmp.Diff([]dashboard.Mark{
		{At: ago(20), Remedy: flake.Pin, PR: 4}, {At: ago(10), Remedy: flake.Pin, Lifted: true, PR: 5},
		{At: ago(5), Remedy: flake.Quarantine}, {At: ago(2), PR: 9},
	}, r.Timeline.Marks); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]dashboard.Seed{
		{Seed: seed("7"), State: dashboard.SeedGood}, {Seed: seed("3"), State: dashboard.SeedFailing},
		{Seed: seed("1"), State: dashboard.SeedReplayed}, {Seed: seed("03"), State: dashboard.SeedReported},
	}, r.Seeds); diff != "" {
		t.Error(diff)
	}
}
