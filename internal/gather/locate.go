package gather

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// locate finds a test on the default branch, with its pins and skips. A search
// that fails or is cut short changes nothing: it never means "absent".
func (r Reader) locate(ctx context.Context, number int, s *issue.Subject, said []policy.Remedy) error {
	head, err := r.Head(ctx)
	if err != nil || head == "" || s.Source.Commit == head && !s.Source.Vague {
		return err
	}
	names, err := r.namesFor(ctx, number, *s)
	// With the same source, only a fuller name can tell more.
	if err != nil || s.Source.Commit == head && len(names) == 1 {
		return err
	}
	src, err := r.sourceAt(ctx, head)
	if err != nil {
		return err
	}
	found, err := r.find(src, names, s.SeedSetter())
	if err == nil && found.NotThere && s.Source.Found {
		found, err = r.followMove(ctx, src, *s, found)
	}
	if err == nil {
		s.NoteSearch(found, said, r.Now())
	}
	return err
}

// namesFor lists what to look for: the test where it was last found and
// then anywhere, or else as a sweep, CI and people name it.
func (r Reader) namesFor(ctx context.Context, number int, s issue.Subject) ([]flake.Test, error) {
	test := s.Test
	if test.Resolved {
		moved := test
		moved.Resolved, moved.Line = false, 0
		return []flake.Test{test, moved}, nil
	}
	if s.Source.Likely && test.File == "" {
		tasks, err := r.Store.Tasks(ctx, r.ID, number)
		placed := test
		if placed.File = issue.Tasks(tasks).FileOf(s); placed.File != "" || err != nil {
			return []flake.Test{placed, test}, err
		}
	}
	namesakes := r.Namesakes(ctx)
	history, err := namesakes.History(ctx, test, issue.Matches{})
	names := []flake.Test{test}
	if history.Named.ID != test.ID {
		names = []flake.Test{runner.Identify(history.Named), test}
	}
	return names, cmp.Or(err, namesakes.Err())
}

// find looks for the first of some names that the source has.
func (r Reader) find(src source, names []flake.Test, seedBy string) (found issue.Search, err error) {
	err = src.search(func(t *tree) {
		project := r.Config.Project(t)
		found = issue.Search{Commit: src.commit, Truncated: src.truncated, Files: t.read}
		err := runner.ErrNotFound
		for _, name := range names {
			if errors.Is(err, runner.ErrNotFound) {
				found.Test, err = runner.Resolve(project, name)
			}
		}
		found.Likely = errors.Is(err, kit.ErrPartial)
		found.Vague = found.Likely || errors.As(err, new(*runner.Ambiguous))
		if err == nil {
			found.Marks, err = runner.Marks(project, found.Test)
		}
		if found.Found, found.NotThere = err == nil, errors.Is(err, runner.ErrNotFound); found.Found {
			found.Pinnable, found.Owners = pinnable(project, found.Test, seedBy), ownersOf(project, found.Test.File)
			found.Retries = runner.Retries(project, found.Test)
		}
	})
	return found, err
}

// followMove looks for a test that is not where it was: in the files that have changed since, or under a new name.
// A namesake that was there before is another test.
func (r Reader) followMove(ctx context.Context, src source, s issue.Subject, lost issue.Search) (issue.Search, error) {
	before, err := r.sourceAt(ctx, s.Source.Commit)
	if err != nil {
		return lost, github.UnlessAbsent(err)
	}
	changed := src
	changed.paths = list.Filter(src.paths, func(path string) bool { return src.files[path].SHA != before.files[path].SHA })
	name := flake.Test{Runner: s.Test.Runner, Suite: s.Test.Suite, Name: s.Test.Name, Params: s.Test.Params}
	var hits []flake.Test
	err = errors.Join(
		changed.search(func(t *tree) { hits = allNamed(r.Config.Project(t), name) }),
		before.search(func(t *tree) {
			hits = list.Filter(hits, func(hit flake.Test) bool { return isNew(r.Config.Project(t), before, hit) })
		}),
	)
	if err == nil && len(hits) == 0 {
		hits, err = r.renamed(before, src, s.Test)
	}
	if err != nil || len(hits) != 1 {
		return lost, err
	}
	// The whole tree says how it is run in its new place.
	found, err := r.find(src, hits, s.SeedSetter())
	found.Moved = true
	return found, err
}

func (r Reader) renamed(before, now source, test flake.Test) (hits []flake.Test, err error) {
	oldErr := before.search(func(old *tree) {
		err = now.search(func(t *tree) {
			if hit, found := runner.Renamed(r.Config.Project(old), r.Config.Project(t), test); found {
				hits = append(hits, hit)
			}
		})
	})
	return hits, errors.Join(oldErr, err)
}

func allNamed(project kit.Project, name flake.Test) []flake.Test {
	test, err := runner.Resolve(project, name)
	if several, ok := errors.AsType[*runner.Ambiguous](err); ok {
		return several.Tests
	} else if err != nil {
		return nil
	}
	return []flake.Test{test}
}

func isNew(project kit.Project, before source, test flake.Test) bool {
	if _, existed := before.files[test.File]; !existed {
		return true
	}
	_, err := runner.Resolve(project, test)
	return errors.Is(err, runner.ErrNotFound)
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
	wide := func(m kit.Mark) bool { return m.Ours && m.Remedy == flake.Pin && m.SuiteWide }
	return err != nil || slices.ContainsFunc(marks, wide)
}
