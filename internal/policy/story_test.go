package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
)

// floorPasses is the streak needed when no rate has been measured.
const floorPasses = 1058

func on(days float64) time.Time {
	return time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(days * float64(day)))
}

func usualFailure() *flake.Failure { return new(flake.Describe("AssertionError: the list is empty")) }
func otherFailure() *flake.Failure {
	return new(flake.Describe("ImportError: no module named widgets"))
}

// story builds the facts of an issue that a stranger opened on day 0. Its runs go to its last test.
type story struct {
	Facts
	cfg config.Repo
}

func newStory() *story {
	s := &story{Facts: Facts{TrackedAt: on(0), Open: true}, cfg: config.Default()}
	s.addTest()
	return s
}

func (s *story) addTest() {
	s.Tests = append(s.Tests, Test{Found: true, Reports: []Report{{At: on(0), Failure: usualFailure()}}})
}

func (s *story) test() *Test { return &s.Tests[len(s.Tests)-1] }

// run adds runs from an ordinary Linux build of the default branch, one build and commit a day.
func (s *story) run(days float64, outcome flake.Outcome, count int, changes ...func(*Run)) {
	r := Run{
		At: on(days), Outcome: outcome, Count: count, Source: flake.FromActions, Platform: "linux", OnDefault: true,
		Build: fmt.Sprint("build ", days), Commit: fmt.Sprint("commit ", days), URL: fmt.Sprint("https://ci.example/", days),
	}
	if outcome == flake.Failed {
		r.Failure = usualFailure()
	}
	if s.Fix.Commit != "" {
		r.HasFix, r.LacksFix = !r.At.Before(s.Fix.At), r.At.Before(s.Fix.At)
	}
	for _, change := range changes {
		change(&r)
	}
	s.test().Runs = append(s.test().Runs, r)
}

func (s *story) pass(days float64, count int, changes ...func(*Run)) {
	s.run(days, flake.Passed, count, changes...)
}
func (s *story) fail(days float64, changes ...func(*Run)) { s.run(days, flake.Failed, 1, changes...) }
func (s *story) fix(days float64)                         { s.Fix = Fix{At: on(days), PR: 7, Commit: "fix"} }
func (s *story) report(r Report)                          { s.test().Reports = append(s.test().Reports, r) }

func (s *story) remedy(kind flake.Remedy, days float64) {
	s.test().Remedies = append(s.test().Remedies, Remedy{Kind: kind, Since: on(days), Ours: true, Liftable: true})
	s.pr(PR{Remedy: kind, State: PRMerged, At: on(days)})
}
func (s *story) pr(pr PR) { s.test().PRs = append(s.test().PRs, pr) }

func (s *story) canSweep(reach ...flake.Platform) {
	s.Sweeps.Available, s.Sweeps.Reach = true, slices.Concat(reach, []flake.Platform{"linux"})
}

func (s *story) decide(days float64) Decision { return Decide(s.Facts, s.cfg, on(days)) }

func swept(r *Run)      { r.Source, r.Scope, r.Build = flake.FromSweep, flake.Suite, "sweep of "+r.Build }
func alone(r *Run)      { swept(r); r.Scope = flake.Alone }
func onBranch(r *Run)   { r.OnDefault = false }
func oldCommit(r *Run)  { r.HasFix, r.LacksFix = false, true }
func unfamiliar(r *Run) { r.Failure = otherFailure() }

func platform(p flake.Platform) func(*Run) { return func(r *Run) { r.Platform = p } }
func seeded(value string) func(*Run)       { return func(r *Run) { r.Seed.Value = value } }
func replayOf(value string) func(*Run) {
	return func(r *Run) { swept(r); r.Seed.Value, r.Replay = value, true }
}
func lasting(seconds float64) func(*Run) { return func(r *Run) { r.Seconds = seconds } }

// summary names a decision's actions, such as "close fixed" or "apply pin, sweep".
func summary(d Decision) string {
	var parts []string
	for _, a := range d.Actions {
		detail := string(a.Remedy)
		if a.Kind == Close {
			detail = string(d.Ending)
		}
		if len(a.Targets) > 1 {
			detail += fmt.Sprint(" for ", len(a.Targets))
		}
		parts = append(parts, strings.TrimSpace(string(a.Kind)+" "+detail))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

type storyCase struct {
	name string
	tell func(*story)
	want string
}

// checkStories decides each case on one day, after the part of the story that they share.
func checkStories(t *testing.T, days float64, shared func(*story), cases []storyCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			s := newStory()
			shared(s)
			c.tell(s)
			if d := s.decide(days); summary(d) != c.want {
				t.Errorf("got %q, want %q\n%+v", summary(d), c.want, d)
			}
		})
	}
}

func nothingMore(*story) {}
