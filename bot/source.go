package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/store"
)

// locate finds a test on the default branch, with its pins and skips. A search
// that fails or is cut short changes nothing: it never means "absent".
func (i *issue) locate(ctx context.Context, s *store.Subject) error {
	head, err := i.head(ctx)
	if err != nil || head == "" || s.Source.Commit == head {
		return err
	}
	tree, head, err := i.tree(ctx)
	if tree == nil {
		return err
	}
	seenInCI, err := i.nameInCI(ctx, s.Test)
	if err != nil {
		return err
	}
	project := i.project(tree)
	test, err := resolve(project, *s, seenInCI)
	if errors.Is(err, runner.ErrNotFound) && s.Source.Found && tree.failure == nil {
		if moved, found := i.followMove(ctx, tree, *s); found {
			test, err, s.Source.Formerly = moved, nil, append(slices.Clip(s.Source.Formerly), s.Test)
		}
	}
	var marks []kit.Mark
	if err == nil {
		marks, err = runner.Marks(project, test)
	}
	if tree.failure != nil {
		return tree.failure
	}
	source := &s.Source
	switch {
	case err == nil:
		s.Test, source.Found, source.Missing, source.RemovedAt = test, true, false, time.Time{}
		source.Pinnable = pinnable(project, test, seedSetter(*s))
		source.Owners = ownersOf(project, test.File)
		i.noteMarks(s, marks)
	case errors.Is(err, runner.ErrNotFound) && !tree.truncated:
		if source.Found {
			source.RemovedAt = i.now()
		}
		source.Found, source.Missing = false, true
		i.noteMarks(s, nil)
	}
	source.Commit, source.LookedAt, source.Files, source.Matches = head, i.now(), tree.read, nil
	return tree.failure
}

// nameInCI is the fullest name that builds gave a test which has not been found yet.
func (i *issue) nameInCI(ctx context.Context, test flake.Test) (flake.Test, error) {
	if test.Resolved {
		return test, nil
	}
	names := i.namesakes(ctx)
	history, err := i.historyOf(ctx, names, test, store.Matches{})
	return history.Named, cmp.Or(err, names.err())
}

// resolve tries the test where it was last found, and then, in case it moved, as people and CI name it.
func resolve(project kit.Project, s store.Subject, seenInCI flake.Test) (flake.Test, error) {
	names := []flake.Test{s.Test}
	if s.Test.Resolved {
		moved := s.Test
		moved.Resolved, moved.Line = false, 0
		names = append(names, moved)
	} else if seenInCI.ID != s.Test.ID {
		names = []flake.Test{runner.Identify(seenInCI), s.Test}
	}
	var err error
	for _, name := range names {
		var test flake.Test
		if test, err = runner.Resolve(project, name); !errors.Is(err, runner.ErrNotFound) {
			return test, err
		}
	}
	return s.Test, err
}

// pinnable tries a pin, to see whether it would be on the one test.
func pinnable(project kit.Project, test flake.Test, by string) bool {
	seeding := runner.Seeding(project, test, by)
	if !seeding.Supported || !seeding.Values {
		return false
	}
	changes, err := runner.Pin(project, test, flake.Seed{Value: "1", By: seeding.By}, kit.Note{})
	return err == nil && !suiteWide(project, test, changes)
}

func suiteWide(project kit.Project, test flake.Test, pin []kit.Change) bool {
	project.Tree = kit.Overlay(project.Tree, pin)
	marks, err := runner.Marks(project, test)
	return err != nil || slices.ContainsFunc(marks, func(m kit.Mark) bool { return m.Ours && m.Remedy == flake.Pin && m.SuiteWide })
}

// noteMarks turns the marks in the source into stopgaps, and remembers those that have gone.
func (i *issue) noteMarks(s *store.Subject, marks []kit.Mark) {
	source := &s.Source
	if source.LookedAt.IsZero() {
		source.OwnSeeds = ownSeeds(*s, marks, i.rec.Thread.Mitigations)
	}
	var gaps []policy.Stopgap
	for _, mark := range marks {
		// A person's skip that cannot be undone is mostly a conditional one. If it does skip the test, runs show that.
		partOfTest := !mark.Ours && (mark.Remedy == flake.Quarantine && mark.Undo == nil || mark.Remedy == flake.Pin && slices.Contains(source.OwnSeeds, mark.Seed))
		if partOfTest || slices.ContainsFunc(gaps, ofRemedy(mark.Remedy)) {
			continue
		}
		gap := policy.Stopgap{Remedy: mark.Remedy, Since: i.now(), Ours: mark.Ours, Liftable: mark.Undo != nil, Gate: mark.Gate, Seed: mark.Seed}
		if n := slices.IndexFunc(source.Stopgaps, ofRemedy(mark.Remedy)); n >= 0 {
			gap.Since, gap.PR = source.Stopgaps[n].Since, source.Stopgaps[n].PR
		}
		gaps = append(gaps, gap)
	}
	for _, old := range source.Stopgaps {
		if !slices.ContainsFunc(gaps, ofRemedy(old.Remedy)) {
			source.Lifted = append(source.Lifted, status.Period{Remedy: old.Remedy, From: old.Since, To: i.now()})
		}
	}
	source.Stopgaps = gaps
}

func ofRemedy(remedy flake.Remedy) func(policy.Stopgap) bool {
	return func(gap policy.Stopgap) bool { return gap.Remedy == remedy }
}

// ownSeeds picks, at the first look, the seeds that the test had when it flaked.
// A pin came later if somebody says so, or if the test failed under other seeds.
func ownSeeds(s store.Subject, marks []kit.Mark, mitigations []policy.Stopgap) []string {
	if slices.ContainsFunc(mitigations, ofRemedy(flake.Pin)) {
		return nil
	}
	failing := reportedSeeds(s)
	var own []string
	for _, mark := range marks {
		if mark.Remedy == flake.Pin && !mark.Ours && !slices.ContainsFunc(failing, func(seed flake.Seed) bool { return seed.Value != mark.Seed }) {
			own = append(own, mark.Seed)
		}
	}
	return own
}

func reportedSeeds(s store.Subject) []flake.Seed {
	var seeds []flake.Seed
	for _, sighting := range s.Sightings {
		seeds = append(seeds, sighting.Seeds...)
	}
	return distinct(seeds)
}

// stopgapsOf joins the marks in the source with the pull requests that brought
// them, and adds the mitigations that only people's words show.
func stopgapsOf(s store.Subject, rec store.Issue, w wishes) []policy.Stopgap {
	gaps := slices.Clone(s.Source.Stopgaps)
	for n, gap := range gaps {
		for _, pr := range rec.PRs {
			if gap.Ours && pr.Remedy == gap.Remedy && !pr.Lift && pr.State == policy.PRMerged && containsTest(pr.Tests, s.Test) {
				gaps[n].PR = pr.Number
			}
		}
	}
	for _, said := range rec.Thread.Mitigations {
		if n := slices.IndexFunc(gaps, ofRemedy(said.Remedy)); n >= 0 {
			if !gaps[n].Ours {
				gaps[n].PR, gaps[n].Since = said.PR, clock.Earliest(gaps[n].Since, said.Since)
			}
			continue
		}
		ended := !w.liftedAt[said.Remedy].Before(said.Since) || !s.Source.RemovedAt.IsZero() ||
			slices.ContainsFunc(s.Source.Lifted, func(p status.Period) bool { return p.Remedy == said.Remedy && p.To.After(said.Since) })
		if said.Unseen = true; !ended {
			gaps = append(gaps, said)
		}
	}
	return gaps
}
