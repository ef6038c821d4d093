package flake

import "testing"

func TestAPassOnARetryIsAFailure(t *testing.T) {
	for _, c := range []struct {
		run  Run
		want Outcome
	}{
		{Run{Outcome: Passed}, Passed},
		{Run{Outcome: Passed, Flaky: true}, Failed},
		{Run{Outcome: Passed, Failure: &Failure{}}, Failed},
		{Run{Outcome: Failed}, Failed},
		{Run{Outcome: Skipped}, Skipped},
		{Run{Outcome: Skipped, Flaky: true}, Failed},
		{Run{Outcome: NotRun}, NotRun},
	} {
		if r := c.run; r.verdict() != c.want || r.Failed() != (c.want == Failed) || r.Passed() != (c.want == Passed) {
			t.Errorf("%+v has the verdict %s, want %s", r, r.verdict(), c.want)
		}
	}
}
