package issue_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

func march(day int) time.Time { return time.Date(2026, time.March, day, 0, 0, 0, 0, time.UTC) }

func TestDaysCountEachBrokenBuildOnce(t *testing.T) {
	lateInTheWest := time.Date(2026, time.March, 30, 20, 0, 0, 0, time.FixedZone("", -8*60*60))
	runs := []policy.Run{
		{At: march(1), Outcome: flake.Passed, Count: 9},
		{At: march(2), Outcome: flake.Passed, Count: 4},
		{At: march(2), Outcome: flake.Passed, Count: 50, Replay: true},
		{At: march(2), Outcome: flake.Passed, Count: 1, Failure: &flake.Failure{Message: "passed on a retry"}},
		{At: march(3), Outcome: flake.Skipped, Count: 1},
		{At: march(4), Outcome: flake.Failed, Count: 1, Outage: true},
		{At: lateInTheWest, Outcome: flake.Passed, Count: 1},
	}
	counted := []policy.Run{
		{At: march(2), Count: 1, Build: "a", Platform: "linux"},
		{At: march(2), Count: 1, Build: "a", Platform: "macos"},
		{At: march(2), Count: 1, Build: "b"},
		{At: march(5), Count: 1, Build: "b"},
		{At: march(5), Count: 6, Build: "c", Source: flake.FromSweep},
		{At: march(5), Count: 5, Build: "c", Source: flake.FromSweep, Replay: true},
	}
	want := []issue.Day{
		{Date: march(2), Passed: 4, Failed: 3, Builds: 2}, {Date: march(5), Failed: 7}, {Date: march(31), Passed: 1},
	}
	if diff := cmp.Diff(want, issue.Days(runs, counted)); diff != "" {
		t.Error(diff)
	}
}

func TestEntries(t *testing.T) {
	two := issue.Status{State: policy.Failing, Tests: []issue.TestStatus{
		{Test: flake.Test{ID: "a"}, Evidence: policy.Evidence{State: policy.Failing}, Owners: []string{"@acme/web"}},
		{Test: flake.Test{ID: "b"}, Evidence: policy.Evidence{State: policy.Quarantined}, Remedies: []policy.Remedy{
			{Kind: flake.Quarantine, Since: march(9)}, {Kind: flake.Pin, Since: march(3)},
		}},
	}}
	assigned := []string{"@maintainer"}
	for name, c := range map[string]struct {
		view    issue.Status
		heading issue.Heading
		want    []issue.Entry
	}{
		"no test": {
			issue.Status{State: policy.NeedsTest, Failures: []issue.Failure{{Reports: 2}, {Reports: 1}}},
			issue.Heading{Open: true},
			[]issue.Entry{{State: policy.NeedsTest, Reports: 3}},
		},
		"each test has its own state": {two, issue.Heading{Open: true}, []issue.Entry{
			{Position: 1, Test: "a", State: policy.Failing, Owners: []string{"@acme/web"}},
			{Position: 2, Test: "b", State: policy.Quarantined, Remedy: flake.Pin, RemedySince: march(3)},
		}},
		"a close and an assignee speak for all": {two, issue.Heading{Assignees: []string{"maintainer"}}, []issue.Entry{
			{Position: 1, Test: "a", State: policy.Closed, Ending: policy.ByPerson, Owners: assigned, Assigned: true},
			{
				Position: 2, Test: "b", State: policy.Closed, Ending: policy.ByPerson, Owners: assigned, Assigned: true,
				Remedy: flake.Pin, RemedySince: march(3),
			},
		}},
	} {
		if diff := cmp.Diff(c.want, c.view.Entries(c.heading)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
