package policy

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
)

const stories = 1500

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

// randomStory returns a story and the day on which to decide it. No two of its runs share a time.
func randomStory(random *rand.Rand) (*story, float64) {
	s := newStory()
	sometimes := func(change func()) {
		if random.IntN(5) == 0 {
			change()
		}
	}
	days := func() float64 { return 20 * random.Float64() }
	if random.IntN(2) == 0 {
		s.fix(days() / 2)
	}
	s.canSweep(pick[flake.Platform](random, "windows", "linux+gpu"))
	s.Sweeps.Ticked = random.IntN(2) == 0
	s.Sweeps.TodaySeconds, s.Sweeps.IssueSeconds = random.IntN(35*minute), random.IntN(320*minute)
	sometimes(func() { s.Hold.At = on(days()) })
	sometimes(func() { s.Open, s.Closed.At = false, on(days()) })
	for i := range 1 + random.IntN(4)/3 {
		if i > 0 {
			s.addTest()
		}
		sometimes(func() { s.remedy(pick(random, flake.Pin, flake.Quarantine), days()) })
		sometimes(func() { seedDecides(s) })
		sometimes(func() { s.search(days(), pick(random, 0, 10)) })
		for range random.IntN(3) {
			s.contrast(10+days()/2, pick(random, 0, 6, 20, 20), pick(random, 0, 0, 0, 1, 10))
		}
		sometimes(func() {
			s.report(Report{
				At: on(days()), Trusted: random.IntN(2) == 0,
				Platform: pick[flake.Platform](random, "", "windows"), Seeds: []flake.Seed{{Value: "1"}},
			})
		})
		quirks := []func(*Run){
			swept, alone, paused, onBranch, job("other"), platform("windows"), platform(""), replayOf("1"),
			lasting(3), func(r *Run) { r.Pinned = true },
		}
		for range random.IntN(16) {
			change := func(r *Run) { sometimes(func() { pick(random, quirks...)(r) }) }
			outcome := pick(random, flake.Passed, flake.Passed, flake.Passed, flake.Passed, flake.Failed, flake.Skipped)
			switch outcome {
			case flake.Failed:
				s.fail(days(), change, change)
			default:
				s.run(days(), outcome, 1+random.IntN(900), change, change)
			}
		}
	}
	return s, 20 + days()
}

func forStories(t *testing.T, check func(s *story, days float64, random *rand.Rand) error) {
	t.Helper()
	for seed := range uint64(stories) {
		random := rand.New(rand.NewPCG(1, seed))
		s, days := randomStory(random)
		if err := check(s, days, random); err != nil {
			t.Fatalf("story %d: %v", seed, err)
		}
	}
}

func shuffled[T any](random *rand.Rand, items []T) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func TestOrderAndRepetitionChangeNothing(t *testing.T) {
	forStories(t, func(s *story, days float64, random *rand.Rand) error {
		want := s.decide(days)
		for i := range s.Tests {
			test := &s.Tests[i]
			var split []Run
			for _, r := range test.Runs {
				rest := r
				r.Count, rest.Count = r.Count/2, r.Count-r.Count/2
				split = append(split, r, rest)
			}
			test.Runs = shuffled(random, split)
			test.Reports = shuffled(random, slices.Repeat(test.Reports, 2))
			test.PRs = slices.Repeat(test.PRs, 2)
		}
		if diff := cmp.Diff(want, s.decide(days), cmpopts.IgnoreFields(Evidence{}, "Chosen")); diff != "" {
			return fmt.Errorf("the decision changed:\n%s", diff)
		}
		return nil
	})
}

// oldCodeFailed counts its failures in the contrasts that the new code passed.
func oldCodeFailed(contrasts []Contrast) (failures int) {
	for _, c := range contrasts {
		if c.After.Failed == 0 {
			failures += c.Before.Failed
		}
	}
	return failures
}

// The stories' builds span too few days for a count.
func TestNoVerifiedCloseWithoutAProof(t *testing.T) {
	closes := 0
	forStories(t, func(s *story, days float64, _ *rand.Rand) error {
		if d := s.decide(days); !s.Open || !d.Ending.Verified() {
			return nil
		}
		closes++
		held := !s.Hold.At.IsZero() && on(days-30).Before(s.Hold.At)
		for _, test := range s.Tests {
			last := slices.MaxFunc(append(test.Contrasts, Contrast{}), func(a, b Contrast) int { return a.At.Compare(b.At) })
			failedSince := slices.ContainsFunc(test.Runs, func(r Run) bool {
				return r.ordinary() && r.OnDefault && r.Failed() && r.At.After(last.At)
			})
			if oldCodeFailed(test.Contrasts) < proof.LeastFailures || failedSince || len(test.Remedies) > 0 || held {
				return fmt.Errorf("closed: %+v", s.Facts)
			}
		}
		return nil
	})
	if closes < stories/50 {
		t.Errorf("only %d stories closed, which tests too little", closes)
	}
}

func TestActionsKeepToTheBudgetsAndHaveDistinctKeys(t *testing.T) {
	wellFormed := regexp.MustCompile(`^[a-z0-9-]+$`)
	forStories(t, func(s *story, days float64, _ *rand.Rand) error {
		d, billed, keys := s.decide(days), 0, map[string]bool{}
		for _, a := range d.Actions {
			if keys[a.Key] || !wellFormed.MatchString(a.Key) || a.Reason == "" {
				return fmt.Errorf("action %+v", a)
			}
			keys[a.Key] = true
			if o := a.Sweep; o != nil {
				billed += Machine{}.Price(o.Seconds)
				if o.Seconds < leastSweep || billed > min(30*minute-s.Sweeps.TodaySeconds, 300*minute-s.Sweeps.IssueSeconds) {
					return fmt.Errorf("request %+v with %+v", o, s.Sweeps)
				}
			}
		}
		if !d.Wake.IsZero() && !d.Wake.After(on(days)) {
			return fmt.Errorf("it wakes in the past, at %v", d.Wake)
		}
		return nil
	})
}

func TestNothingHappensBeforeWake(t *testing.T) {
	forStories(t, func(s *story, days float64, _ *rand.Rand) error {
		s.Sweeps.Ticked = false
		d := s.decide(days)
		later := on(days + 400)
		if !d.Wake.IsZero() {
			later = d.Wake.Add(-1)
		}
		if then := Decide(s.Facts, s.cfg, later); len(d.Actions) == 0 && len(then.Actions) > 0 {
			return fmt.Errorf("%s is due before the wake at %v", summary(then), d.Wake)
		}
		return nil
	})
}

func BenchmarkDecide(b *testing.B) {
	for _, rows := range []int{1000, 10000} {
		s := newStory()
		s.canSweep()
		for i := range rows {
			days, seed := float64(i/100), seeded(fmt.Sprint(i))
			if i%20 == 0 {
				s.fail(days, swept, seed)
			} else {
				s.pass(days, 1, swept, seed)
			}
		}
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				s.decide(200)
			}
		})
	}
}
