package policy

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
)

// Need is one condition for closing an issue as verified.
type Need struct {
	Kind NeedKind `json:"kind"`
	Met  bool     `json:"met"`
	// Have and Goal are set for a need that is counted.
	Have int `json:"have,omitempty"`
	Goal int `json:"goal,omitempty"`
	// Platform is where it must be met. Job and Unreachable are those of a Streak.
	Platform    flake.Platform `json:"platform,omitempty"`
	Job         string         `json:"job,omitempty"`
	Unreachable bool           `json:"unreachable,omitempty"`
	// Until is set for a need that time alone will meet.
	Until time.Time `json:"until,omitzero"`
}

// NeedKind is the sort of a Need.
type NeedKind string

// The kinds of need.
const (
	// NeedWitness is some way to see the failure, without which no pass shows anything.
	NeedWitness NeedKind = "witness"
	// NeedContrast is failures of the old code beside none of the new.
	NeedContrast NeedKind = "contrast"
	// NeedPasses is a streak in one job where the test failed. NeedDays is the days on which those passes fall,
	// and NeedSpan the days from the first to the last.
	NeedPasses NeedKind = "passes"
	NeedDays   NeedKind = "days"
	NeedSpan   NeedKind = "span"
	// NeedReplays is a pass under each seed that failed.
	NeedReplays NeedKind = "replays"
	NeedQuiet   NeedKind = "quiet"
	// NeedHead is a run on the present head, which catches any revert.
	NeedHead NeedKind = "head"
	// NeedRunning is that builds have not stopped running the test, which would leave its passes out of date.
	NeedRunning NeedKind = "running"
	// NeedNewFix is a fix since somebody reopened the issue or asked that it stay open, or a close was refuted.
	NeedNewFix   NeedKind = "new_fix"
	NeedNoRetry  NeedKind = "no_retry"
	NeedNoRemedy NeedKind = "no_remedy"
	// NeedNoPull is that no linked pull request is open.
	NeedNoPull NeedKind = "no_pull"
	NeedNoHold NeedKind = "no_hold"
)

// needs lists what a close takes. A need that seldom arises is listed only while it is unmet.
func (s *subject) needs() (needs []Need) {
	onHead, contrasted := true, true
	for _, g := range s.grounds {
		needs = append(needs, g.needs(s)...)
		onHead = onHead && (g.proved() && g.onHead(s) || !g.proved() && g.count.onHead)
		contrasted = contrasted && g.proved()
	}
	shown := allMet(needs)
	if seeds, left := len(s.Seeds), len(s.Unreplayed); seeds > 0 {
		needs = append(needs, Need{Kind: NeedReplays, Met: left == 0, Have: max(0, seeds-left), Goal: seeds})
	}
	if until := s.quietEnds(contrasted); s.before(until) {
		s.QuietUntil = until
	}
	needs = append(needs, Need{Kind: NeedQuiet, Met: s.QuietUntil.IsZero(), Until: s.QuietUntil})
	if shown {
		needs = append(needs, Need{Kind: NeedHead, Met: onHead})
	}
	return append(needs, s.needsOfPeople()...)
}

// needs lists what one platform takes: a contrast where sweeps can make the test fail, and else a count.
func (g ground) needs(s *subject) []Need {
	contrast := Need{Kind: NeedContrast, Met: g.proved(), Goal: proof.LeastFailures, Platform: g.platform}
	contrast.Have = min(g.pooled.Before.Failed, contrast.Goal)
	switch {
	case g.proved(), g.stillShows(s):
	case len(g.countNeeds) > 0 && (allMet(g.countNeeds) || !g.mayContrast(s)):
		return g.countNeeds
	case !g.mayContrast(s):
		return []Need{{Kind: NeedWitness, Platform: g.platform, Unreachable: g.machine == nil}}
	}
	return []Need{contrast}
}

// mayContrast is true while sweeps can be expected to prove a fix.
func (g ground) mayContrast(s *subject) bool {
	return g.way != nil && g.machine != nil && g.brokenSetup == "" && !g.gaveUp() && !s.beyondBudget(g)
}

// quietEnds is when the quiet days do. A contrast speaks for itself, unless somebody has seen the failure since.
func (s *subject) quietEnds(contrasted bool) time.Time {
	until := afterDays(s.quietSince(), s.cfg.Close.QuietDays)
	provedFrom := s.Fix.At
	if contrasted && !s.fixStands() {
		provedFrom = s.grounds[0].attempts[0].At
	}
	if contrasted && !s.sightings.last.After(provedFrom) {
		return until
	}
	return clock.Latest(until, s.sightings.last.Add(s.sightings.spell))
}

// needsOfPeople lists what does not follow from runs.
func (s *subject) needsOfPeople() (needs []Need) {
	keptAt := s.keptOpenAt()
	for _, n := range []struct {
		kind  NeedKind
		unmet bool
	}{
		// A skip that the source shows is a remedy to lift.
		{NeedRunning, !s.facts.Disabling && (s.Missing || s.Skipped && len(s.Remedies) == 0)},
		{NeedNewFix, (s.facts.Refuted || !keptAt.IsZero()) && s.facts.Open && (!s.fixStands() || s.Fix.At.Before(keptAt))},
		{NeedNoRetry, s.Retry.Added},
		{NeedNoPull, s.facts.OpenLinkedPR && s.facts.Open},
	} {
		if n.unmet {
			needs = append(needs, Need{Kind: n.kind})
		}
	}
	needs = append(needs, Need{Kind: NeedNoRemedy, Met: len(s.Remedies) == 0})
	if s.held() {
		needs = append(needs, Need{Kind: NeedNoHold, Until: s.decision.HeldUntil})
	}
	return needs
}

func allMet(needs []Need, except ...NeedKind) bool {
	return !slices.ContainsFunc(needs, func(n Need) bool { return !n.Met && !slices.Contains(except, n.Kind) })
}

// lacks reports whether a need of some kind is unmet.
func (s *subject) lacks(kind NeedKind) bool {
	return slices.ContainsFunc(s.Needs, func(n Need) bool { return n.Kind == kind && !n.Met })
}

// proved is true when the runs are in, but for one on the head, so that only that or people can stand in the way.
func (s *subject) proved() bool {
	return allMet(s.Needs, NeedHead, NeedNewFix, NeedNoRemedy, NeedNoPull, NeedNoHold)
}
