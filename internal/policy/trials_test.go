package policy

import (
	"testing"

	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
)

func reproducedThenFixed(s *story) {
	s.canSweep()
	s.search(0, 10)
	s.fix(1)
	s.push(1, "fix")
}

func TestWhatContrastsProve(t *testing.T) {
	contrasts := func(counts ...[2]int) func(*story) {
		return func(s *story) {
			for n, c := range counts {
				s.contrast(float64(2+n), c[0], c[1])
			}
		}
	}
	checkStories(t, 6, reproducedThenFixed, []storyCase{
		{"none yet", nothingMore, "sweep"},
		{"ten failures of the old code", contrasts([2]int{10, 0}), "close fixed"},
		{"nine", contrasts([2]int{9, 0}), "sweep"},
		{"pooled", contrasts([2]int{6, 0}, [2]int{4, 0}), "close fixed"},
		{"a failure of the new code is not forgotten", contrasts([2]int{3, 1}, [2]int{20, 0}), ""},
		{"rarer", contrasts([2]int{40, 1}), ""},
		{"no better", contrasts([2]int{10, 10}), ""},
		{"the old code never fails", contrasts([2]int{0, 0}, [2]int{0, 0}), ""},
		{"an earlier change mended it", contrasts([2]int{0, 0}, [2]int{20, 0}), "close no_longer_failing"},
		{"of a pull request", func(s *story) { s.contrast(2, 20, 0, func(c *Contrast) { c.PR = 7 }) }, "sweep"},
		{"of an earlier fix", func(s *story) { s.contrast(2, 20, 0, func(c *Contrast) { c.Of = "earlier" }) }, "sweep"},
	})
}

func TestAProofIsCheckedOnTheHead(t *testing.T) {
	checkStories(t, 10, func(s *story) { provedFix(s); s.push(2, "later") }, []storyCase{
		{"not yet", nothingMore, "sweep"},
		{"too few trials", func(s *story) { s.pass(9, 3, paused) }, "sweep"},
		{"enough", func(s *story) { s.pass(9, 30, paused) }, "close fixed"},
		{"plain ones", func(s *story) { s.pass(9, 3000, alone) }, "sweep"},
		{"the head has moved again", func(s *story) { s.pass(9, 30, paused); s.push(9.5, "revert") }, "sweep"},
		{"it fails there", func(s *story) { s.pass(9, 30, paused); s.fail(9, paused) }, ""},
	})
}

func TestAClosedIssuesFixIsProved(t *testing.T) {
	plainly := func(c *Contrast) { c.Recipe = recipe.Plain }
	closedByTheMerge := func(s *story) { reproducedThenFixed(s); s.Open, s.Closed.At = false, on(1) }
	checkStories(t, 6, closedByTheMerge, []storyCase{
		{"at once", nothingMore, "sweep"},
		{"in silence", func(s *story) { s.contrast(2, 20, 0) }, ""},
		{"plain runs still fail", func(s *story) { s.contrast(2, 10, 10, plainly) }, "reopen"},
		{"only provoked ones do", func(s *story) { s.contrast(2, 10, 10) }, ""},
		{"its quarantine is lifted", func(s *story) { s.remedy("quarantine", 0.5); s.contrast(2, 20, 0) }, "lift quarantine"},
		{"a close of the first release stands", func(s *story) { s.Settled = true }, ""},
		{"unless it left a quarantine", func(s *story) { s.Settled = true; s.remedy("quarantine", 0.5) }, "sweep"},
	})
}

func TestARefutedCloseIsNotRepeatedWithoutANewFix(t *testing.T) {
	s := newStory()
	s.Refuted = true
	s.flaky(20)
	s.clean(20, 60)
	if d := s.decide(60); d.Ending != "" {
		t.Errorf("it ends as %s", d.Ending)
	}
	s.setFix(Fix{At: on(20)})
	if d := s.decide(60); d.Ending != Fixed {
		t.Errorf("after a fix it ends as %q", d.Ending)
	}
}

func TestARefutationIsShown(t *testing.T) {
	s := newStory()
	reproducedThenFixed(s)
	s.contrast(2, 10, 9)
	if e := s.decide(6).Tests[0]; !e.FailedAfterFix || e.Refutation.Verdict != proof.NotFixed || e.State != Failing {
		t.Errorf("%+v", e)
	}
}
