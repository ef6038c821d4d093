package bot

import (
	"slices"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

// maxSubjects bounds the work for one issue. More tests than this at once are an outage, not a flake.
const maxSubjects = 20

// subjectsOf lists an issue's tests: those that it was filed for, those that its
// thread and its duplicates name, and then what maintainers added and dropped.
func subjectsOf(rec store.Issue, w wishes, duplicates []store.Issue) []store.Subject {
	var subjects []store.Subject
	for _, test := range rec.Filed {
		subjects = withSubject(subjects, store.Subject{Named: test})
	}
	for _, named := range rec.Thread.Report.Tests {
		subjects = withSubject(subjects, store.Subject{Named: named.Test, Kinds: named.Kinds, GoodSeeds: named.GoodSeeds, Sightings: weighed(named.Sightings, rec)})
	}
	for _, duplicate := range duplicates {
		for _, s := range duplicate.Subjects {
			subjects = withSubject(subjects, store.Subject{Named: s.Named, Kinds: s.Kinds, GoodSeeds: s.GoodSeeds, Sightings: s.Sightings})
		}
	}
	for _, c := range w.edits {
		subjects = edited(carryOver(subjects, rec.Subjects), c)
	}
	return first(subjects, maxSubjects)
}

func withSubject(subjects []store.Subject, s store.Subject) []store.Subject {
	n := slices.IndexFunc(subjects, func(other store.Subject) bool {
		return flake.Same(other.Named, s.Named) && !flake.PathsDiffer(other.Named, s.Named)
	})
	if n < 0 {
		return append(subjects, s)
	}
	subjects[n].Named = runner.Identify(flake.Merge(subjects[n].Named, s.Named))
	absorb(&subjects[n], s)
	return subjects
}

func absorb(into *store.Subject, s store.Subject) {
	into.Sightings = slices.Concat(into.Sightings, s.Sightings)
	into.Kinds = distinct(slices.Concat(into.Kinds, s.Kinds))
	into.GoodSeeds = distinct(slices.Concat(into.GoodSeeds, s.GoodSeeds))
}

func edited(subjects []store.Subject, c store.Command) []store.Subject {
	picked := pick(subjects, c.Test)
	switch {
	case c.Name == command.Drop:
		for _, n := range slices.Backward(picked) {
			subjects = slices.Delete(subjects, n, n+1)
		}
	case c.Name != command.Seed:
		if !slices.ContainsFunc(subjects, func(s store.Subject) bool { return s.Test.ID == c.Test }) {
			subjects = withSubject(subjects, store.Subject{Named: runner.Parse(c.Test, "")})
		}
	default:
		for _, n := range picked {
			addSeed(&subjects[n], c)
		}
	}
	return subjects
}

// addSeed lets a maintainer's word replace what the thread said of a seed.
func addSeed(s *store.Subject, c store.Command) {
	seed := flake.Seed{Value: c.Seed, By: seedSetter(*s)}
	same := func(other flake.Seed) bool { return other.Value == seed.Value }
	s.GoodSeeds = slices.DeleteFunc(slices.Clone(s.GoodSeeds), same)
	if !c.Good {
		// It tells of a seed, not of a new failure, so it takes the time of the first report.
		at := c.At
		for _, sighting := range s.Sightings {
			at = clock.Earliest(at, sighting.At)
		}
		s.Sightings = append(slices.Clip(s.Sightings), store.Sighting{Sighting: triage.Sighting{Seeds: []flake.Seed{seed}}, At: at, Trusted: true})
		return
	}
	s.GoodSeeds = append(s.GoodSeeds, seed)
	s.Sightings = slices.Clone(s.Sightings)
	for n := range s.Sightings {
		s.Sightings[n].Seeds = slices.DeleteFunc(slices.Clone(s.Sightings[n].Seeds), same)
	}
}

// seedSetter returns what set the seeds that the thread logged.
func seedSetter(s store.Subject) string {
	for _, sighting := range s.Sightings {
		for _, seed := range sighting.Seeds {
			if seed.By != "" {
				return seed.By
			}
		}
	}
	return ""
}

// pick returns the indexes of the tests that a typed name means. No name means all.
func pick(subjects []store.Subject, name string) []int {
	var exact, loose []int
	typed := runner.Parse(name, "")
	for n, s := range subjects {
		switch {
		case name == "", s.Test.ID == name, s.Named.ID == name:
			exact = append(exact, n)
		case s.Named.Name == name, s.Test.Name == name, flake.Same(s.Named, typed), flake.Same(s.Test, typed),
			flake.Same(s.Test, runner.Parse(name, s.Test.Runner)):
			// A path that is longer than the repository's own is another file's.
			if !s.Test.Resolved || !flake.PathsDiffer(s.Test, typed) || len(typed.File) < len(s.Test.File) {
				loose = append(loose, n)
			}
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}

// carryOver gives each test what earlier readings learnt of it in the repository.
func carryOver(subjects, earlier []store.Subject) []store.Subject {
	for n := range subjects {
		s := &subjects[n]
		s.Test, s.Source, s.Repro, s.ReproKey = s.Named, store.Source{}, runner.Repro{}, ""
		if at := slices.IndexFunc(earlier, func(e store.Subject) bool { return fingerprint(e.Named) == fingerprint(s.Named) }); at >= 0 {
			e := earlier[at]
			s.Test, s.Source, s.Repro, s.ReproKey = e.Test, e.Source, e.Repro, e.ReproKey
		} else if at := slices.IndexFunc(earlier, func(e store.Subject) bool { return flake.Same(e.Named, s.Named) }); at >= 0 {
			// The thread now says more, or less. The test is looked for again, and
			// not finding it under the new name does not show that it was removed.
			s.Source = earlier[at].Source
			s.Source.Commit, s.Source.Found = "", false
			if len(s.Source.Formerly) > 0 {
				s.Test = earlier[at].Test
			}
		}
	}
	return subjects
}

// mergeResolved joins the names that turned out to mean one test.
func mergeResolved(subjects []store.Subject) []store.Subject {
	var merged []store.Subject
	for _, s := range subjects {
		n := slices.IndexFunc(merged, func(m store.Subject) bool { return s.Test.Resolved && m.Test.Resolved && flake.Same(m.Test, s.Test) })
		if n < 0 {
			merged = append(merged, s)
		} else {
			absorb(&merged[n], s)
		}
	}
	return merged
}
