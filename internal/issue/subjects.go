package issue

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/triage"
)

// maxSubjects bounds the work for one issue. More tests than this at once are an outage, not a flake.
const maxSubjects = 20

// ListSubjects lists an issue's tests: those that it was filed for, those that its thread and its duplicates
// name, and then what maintainers added and dropped. Each keeps what earlier readings learnt of it.
func (r Record) ListSubjects(requests Requests, duplicates []Record) (subjects []Subject) {
	for _, test := range r.Filed {
		subjects = withSubject(subjects, Subject{Named: test})
	}
	for _, named := range r.Thread.Report.Tests {
		subjects = withSubject(subjects, Subject{
			Named: named.Test, Kinds: named.Kinds, GoodSeeds: named.GoodSeeds, Sightings: r.weigh(named.Sightings),
			Guessed: named.Guessed,
		})
	}
	for _, duplicate := range duplicates {
		for _, s := range duplicate.Subjects {
			subjects = withSubject(subjects, Subject{
				Named: s.Named, Kinds: s.Kinds, GoodSeeds: s.GoodSeeds, Sightings: s.Sightings, Guessed: s.Guessed,
			})
		}
	}
	for _, c := range requests.edits {
		subjects = edited(carryOver(subjects, r.Subjects), c)
	}
	return carryOver(list.First(subjects, maxSubjects), r.Subjects)
}

func withSubject(subjects []Subject, s Subject) []Subject {
	n := slices.IndexFunc(subjects, func(other Subject) bool {
		return flake.Same(other.Named, s.Named) && !flake.PathsDiffer(other.Named, s.Named)
	})
	if n < 0 {
		return append(subjects, s)
	}
	subjects[n].Named = runner.Identify(flake.Merge(subjects[n].Named, s.Named))
	absorb(&subjects[n], s)
	return subjects
}

func absorb(into *Subject, s Subject) {
	into.Sightings, into.Guessed = slices.Concat(into.Sightings, s.Sightings), into.Guessed && s.Guessed
	into.Kinds = list.Distinct(slices.Concat(into.Kinds, s.Kinds))
	into.GoodSeeds = list.Distinct(slices.Concat(into.GoodSeeds, s.GoodSeeds))
}

func edited(subjects []Subject, c Command) []Subject {
	picked := Pick(subjects, c.Test)
	switch {
	case c.Name == command.Drop:
		for _, n := range slices.Backward(picked) {
			subjects = slices.Delete(subjects, n, n+1)
		}
	case c.Name != command.Seed:
		if !slices.ContainsFunc(subjects, func(s Subject) bool { return s.Test.ID == c.Test }) {
			subjects = withSubject(subjects, Subject{Named: runner.Parse(c.Test, "")})
		}
	default:
		for _, n := range picked {
			addSeed(&subjects[n], c)
		}
	}
	return subjects
}

// addSeed lets a maintainer's word replace what the thread said of a seed.
func addSeed(s *Subject, c Command) {
	seed := flake.Seed{Value: c.Seed, By: s.SeedSetter()}
	same := func(other flake.Seed) bool { return other.Value == seed.Value }
	s.GoodSeeds = slices.DeleteFunc(slices.Clone(s.GoodSeeds), same)
	if !c.Good {
		// Naming a seed is no new failure, so it must not restart the count of passes.
		said := Sighting{Sighting: triage.Sighting{Seeds: []flake.Seed{seed}}, At: s.firstSighting(c.At), Trusted: true}
		s.Sightings = append(slices.Clip(s.Sightings), said)
		return
	}
	s.GoodSeeds = append(s.GoodSeeds, seed)
	s.Sightings = slices.Clone(s.Sightings)
	for n := range s.Sightings {
		s.Sightings[n].Seeds = slices.DeleteFunc(slices.Clone(s.Sightings[n].Seeds), same)
	}
}

// firstSighting returns the time of the first, or latest if that is earlier.
func (s Subject) firstSighting(latest time.Time) time.Time {
	for _, sighting := range s.Sightings {
		latest = clock.Earliest(latest, sighting.At)
	}
	return latest
}

// Runnable returns the test to build commands for. There are none for a guess that the repository does not
// bear out, or for a test that it lacks.
func (s Subject) Runnable() flake.Test {
	if s.Guessed && !s.Test.Resolved || s.Source.Missing {
		return flake.Test{ID: s.Test.ID}
	}
	return s.Test
}

// ReportedSeeds lists the seeds that people said the test fails under.
func (s Subject) ReportedSeeds() (seeds []flake.Seed) {
	for _, sighting := range s.Sightings {
		seeds = append(seeds, sighting.Seeds...)
	}
	return list.Distinct(seeds)
}

// Reported lists how the test is known to fail, for a sweep to tell that from what it provokes.
func (s Subject) Reported(evidence policy.Evidence) []flake.Failure {
	const most = 5
	known := list.Map(FailuresIn(s.Sightings, evidence.Counted), func(f *flake.Failure) flake.Failure {
		return flake.Failure{Kind: f.Kind, Message: f.Message, Signature: f.Signature, Generic: f.Generic, Place: f.Place}
	})
	return list.First(list.DistinctBy(known, func(f flake.Failure) string { return f.Signature + f.Place }), most)
}

// SeedSetter returns what set the seeds that the thread logged.
func (s Subject) SeedSetter() string {
	return cmp.Or(list.Map(s.ReportedSeeds(), func(seed flake.Seed) string { return seed.By })...)
}

// Pick returns the indexes of the tests that a typed name means. No name means all.
func Pick(subjects []Subject, name string) []int {
	var exact, loose []int
	for n, s := range subjects {
		switch {
		case name == "", s.Test.ID == name, s.Named.ID == name:
			exact = append(exact, n)
		case s.answersTo(name):
			loose = append(loose, n)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}

func (s Subject) answersTo(name string) bool {
	typed := runner.Parse(name, "")
	// A path that is longer than the repository's own is another file's.
	if s.Test.Resolved && flake.PathsDiffer(s.Test, typed) && len(typed.File) >= len(s.Test.File) {
		return false
	}
	sameName := s.Named.Name == name || s.Test.Name == name
	return sameName || flake.Same(s.Named, typed) || flake.Same(s.Test, typed) ||
		flake.Same(s.Test, runner.Parse(name, s.Test.Runner))
}

// carryOver gives each test what earlier readings learnt of it in the repository.
func carryOver(subjects, earlier []Subject) []Subject {
	for n := range subjects {
		s := &subjects[n]
		s.Test, s.Source, s.Repro, s.ReproKey = s.Named, Source{}, runner.Repro{}, ""
		exact := slices.IndexFunc(earlier, func(e Subject) bool { return digest.Of(e.Named) == digest.Of(s.Named) })
		same := slices.IndexFunc(earlier, func(e Subject) bool { return flake.Same(e.Named, s.Named) })
		switch {
		case exact >= 0:
			e := earlier[exact]
			s.Test, s.Source, s.Repro, s.ReproKey = e.Test, e.Source, e.Repro, e.ReproKey
		case same >= 0:
			// The thread now says more, or less. The test is looked for again, and
			// not finding it under the new name does not show that it was removed.
			s.Source = earlier[same].Source
			s.Source.Commit, s.Source.Found = "", false
			if len(s.Source.Formerly) > 0 {
				s.Test = earlier[same].Test
			}
		}
	}
	return subjects
}

// MergeResolved joins the names that turned out to mean one test.
func MergeResolved(subjects []Subject) (merged []Subject) {
	for _, s := range subjects {
		n := slices.IndexFunc(merged, func(m Subject) bool {
			return s.Test.Resolved && m.Test.Resolved && flake.Same(m.Test, s.Test)
		})
		if n < 0 {
			merged = append(merged, s)
		} else {
			absorb(&merged[n], s)
		}
	}
	return merged
}
