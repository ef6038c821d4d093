package policy

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
)

// Need is one condition for closing an issue as verified.
type Need struct {
	Kind NeedKind `json:"kind"`
	Met  bool     `json:"met"`
	// Have and Goal are set for a need that is counted.
	Have int `json:"have,omitempty"`
	Goal int `json:"goal,omitempty"`
	// Platform and Unreachable are those of a Streak.
	Platform    flake.Platform `json:"platform,omitempty"`
	Unreachable bool           `json:"unreachable,omitempty"`
	// Until is set for a need that time alone will meet.
	Until time.Time `json:"until,omitzero"`
}

// NeedKind is the sort of a Need.
type NeedKind string

// The kinds of need.
const (
	// NeedPasses is a streak on one platform where the test failed.
	NeedPasses NeedKind = "passes"
	// NeedReplays is a pass under each seed that failed.
	NeedReplays NeedKind = "replays"
	NeedQuiet   NeedKind = "quiet"
	// NeedRunning is that builds have not stopped running the test, which would leave its passes out of date.
	NeedRunning NeedKind = "running"
	// NeedWorkingSweep is a pass after a sweep in which the test never passed.
	NeedWorkingSweep NeedKind = "working_sweep"
	// NeedSweep is the sweep that follows a stranger's report.
	NeedSweep    NeedKind = "sweep"
	NeedNoRemedy NeedKind = "no_remedy"
	NeedNoHold   NeedKind = "no_hold"
)

// needs lists what a close takes. A need that seldom arises is listed only while it is unmet.
func (s *subject) needs() (needs []Need) {
	for _, k := range s.Streaks {
		needs = append(needs, Need{
			Kind: NeedPasses, Met: k.Passes >= s.Needed, Have: k.Passes, Goal: s.Needed,
			Platform: k.Platform, Unreachable: k.Unreachable,
		})
	}
	if seeds, left := len(s.Seeds), len(s.Unreplayed); seeds > 0 {
		needs = append(needs, Need{Kind: NeedReplays, Met: left == 0, Have: max(0, seeds-left), Goal: seeds})
	}
	needs = append(needs, Need{Kind: NeedQuiet, Met: s.QuietUntil.IsZero(), Until: s.QuietUntil})
	// A skip that the source shows is a remedy to lift.
	if s.Missing || s.Skipped && len(s.Remedies) == 0 {
		needs = append(needs, Need{Kind: NeedRunning})
	}
	if s.SetupBroken != "" && !s.lastPassAt.After(s.lastSweepOn("").at) {
		needs = append(needs, Need{Kind: NeedWorkingSweep})
	}
	if s.AwaitsSweep {
		needs = append(needs, Need{Kind: NeedSweep})
	}
	needs = append(needs, Need{Kind: NeedNoRemedy, Met: len(s.Remedies) == 0})
	if s.held() {
		needs = append(needs, Need{Kind: NeedNoHold, Until: s.decision.HeldUntil})
	}
	return needs
}

// met reports whether every need is met, but for those of some kinds.
func (s *subject) met(except ...NeedKind) bool {
	return !slices.ContainsFunc(s.Needs, func(n Need) bool { return !n.Met && !slices.Contains(except, n.Kind) })
}

// verified is true when the runs are in, so that only a remedy or a hold can stand in the way.
func (s *subject) verified() bool { return s.met(NeedNoRemedy, NeedNoHold) }
