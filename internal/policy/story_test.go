package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
)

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
	s.Tests = append(s.Tests, Test{
		Found: true, Head: "first", HeadAt: on(0), Reports: []Report{{At: on(0), Failure: usualFailure()}},
	})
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
	if fix := s.test().Fix; fix.Commit != "" {
		r.HasFix, r.LacksFix = !r.At.Before(fix.At), r.At.Before(fix.At)
	}
	for _, change := range changes {
		change(&r)
	}
	if r.Everyday() {
		s.test().Runs = append(s.test().Runs, r)
	} else {
		s.test().Aside = append(s.test().Aside, r)
	}
}

func (s *story) pass(days float64, count int, changes ...func(*Run)) {
	s.run(days, flake.Passed, count, changes...)
}
func (s *story) fail(days float64, changes ...func(*Run)) { s.run(days, flake.Failed, 1, changes...) }
func (s *story) fix(days float64)                         { s.setFix(Fix{At: on(days), PR: 7, Commit: "fix"}) }
func (s *story) setFix(fix Fix)                           { s.Fix, s.test().Fix = fix, fix }
func (s *story) report(r Report)                          { s.test().Reports = append(s.test().Reports, r) }

func (s *story) remedy(kind flake.Remedy, days float64) {
	s.test().Remedies = append(s.test().Remedies, Remedy{Kind: kind, Since: on(days), Ours: true, Liftable: true})
	s.pr(PR{Remedy: kind, State: PRMerged, At: on(days)})
}
func (s *story) pr(pr PR) { s.test().PRs = append(s.test().PRs, pr) }

func (s *story) canSweep(more ...flake.Platform) {
	s.Sweeps.Machines = list.Map(slices.Concat([]flake.Platform{"linux"}, more), func(p flake.Platform) Machine {
		return Machine{Platform: p, Weight: 1}
	})
}

// flaky has a job fail one build in ten on each day up to one.
func (s *story) flaky(until int, changes ...func(*Run)) {
	for days := range until {
		s.pass(float64(days)+0.1, 9, changes...)
		s.fail(float64(days)+0.2, changes...)
	}
}

// clean has a job pass 20 builds on each day from one up to another.
func (s *story) clean(from, until int, changes ...func(*Run)) {
	for days := from; days < until; days++ {
		s.pass(float64(days)+0.5, 20, changes...)
	}
}

func (s *story) sweptOn(days float64) Swept {
	s.Sweeps.LastAt = on(days)
	return Swept{At: on(days), Platform: "linux", Commit: s.test().Head}
}

// search adds one in which pauses failed so many of 50 trials of a second each.
func (s *story) search(days float64, failed int) {
	found := Search{Swept: s.sweptOn(days)}
	found.Count, found.Passed, found.Seconds = proof.Count{Runs: 50, Failed: failed}, 50-failed, 50
	if found.Compared, found.Complete = true, true; failed > 0 {
		found.Reproduced, found.Recipe, found.Scope, found.Failure = true, "pause", flake.Alone, usualFailure()
	}
	s.test().Searches = append(s.test().Searches, found)
}

// contrast adds one of the fix, or else of the head, with 100 trials a side under pauses.
func (s *story) contrast(days float64, oldFailed, newFailed int, changes ...func(*Contrast)) {
	c := Contrast{Swept: s.sweptOn(days), Of: s.test().Fix.Commit}
	c.Recipe, c.Scope, c.Compared, c.Seconds = "pause", flake.Alone, true, 200
	c.Before.Count, c.Before.Failure = proof.Count{Runs: 100, Failed: oldFailed}, usualFailure()
	c.After.Count, c.After.Commit = proof.Count{Runs: 100, Failed: newFailed}, c.Commit
	c.Verdict, c.Reason = proof.Judge(c.Before, c.After, false)
	for _, change := range changes {
		change(&c)
	}
	s.test().Contrasts = append(s.test().Contrasts, c)
}

// provedFix has a recipe work on day 0, a fix merge on day 1, and a contrast prove it.
func provedFix(s *story) {
	s.canSweep()
	s.search(0, 10)
	s.fix(1)
	s.push(1, "fix")
	s.contrast(1.1, 20, 0)
}

func (s *story) push(days float64, commit string) { s.test().Head, s.test().HeadAt = commit, on(days) }

func (s *story) decide(days float64) Decision { return Decide(s.Facts, s.cfg, on(days)) }

func swept(r *Run)      { r.Source, r.Scope, r.Build = flake.FromSweep, flake.Suite, "sweep of "+r.Build }
func alone(r *Run)      { swept(r); r.Scope = flake.Alone }
func paused(r *Run)     { alone(r); r.Recipe = "pause" }
func onBranch(r *Run)   { r.OnDefault = false }
func oldCommit(r *Run)  { r.HasFix, r.LacksFix = false, true }
func unfamiliar(r *Run) { r.Failure = otherFailure() }

func platform(p flake.Platform) func(*Run) { return func(r *Run) { r.Platform = p } }
func job(name string) func(*Run)           { return func(r *Run) { r.Job = name } }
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
