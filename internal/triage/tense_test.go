package triage_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/triage"
)

func TestAFailureIsRecalledOnlyWhenThePostLooksBack(t *testing.T) {
	t.Parallel()
	const log = "\n\n```\nFAILED tests/test_cart.py::test_discount - AssertionError: 1 != 2\n```\n"
	for text, want := range map[string]bool{
		"This is how it failed before the fix:":         true,
		"Fixed by #2. The cause was rounding:":          true,
		"If I revert the fix, it fails again:":          true,
		"The original log, for posterity:":              true,
		"":                                              false,
		"For the record, it failed on main today:":      false,
		"This was fixed in #2, but here it is:":         false,
		"Wasn't this fixed by #2?":                      false,
		"It failed before the fix and it still fails:":  false,
		"It fails both with and without the fix:":       false,
		"The fix was reverted, and now it fails again:": false,
		"Same as the original failure, seen again:":     false,
	} {
		report := triage.Read(triage.Thread{Title: "test_discount is flaky", Posts: []triage.Post{{}, {Body: text + log}}},
			triage.Options{})
		sightings := report.Tests[0].Sightings
		if last := sightings[len(sightings)-1]; last.Post != 1 || last.Recalled != want {
			t.Errorf("%q gives %+v, want recalled: %t", text, last, want)
		}
	}
}
