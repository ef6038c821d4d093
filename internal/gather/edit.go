package gather

import (
	"context"
	"slices"
	"strconv"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Edit asks for the changes that apply or lift a remedy, at the tip of the default branch.
type Edit struct {
	Remedy     flake.Remedy
	Lift, Gate bool
	// Why is a person's reason, for the mark.
	Why   string
	Tests []EditTest
}

// EditTest is one test to edit, with a pin's seed.
type EditTest struct {
	Test flake.Test
	Seed flake.Seed
}

// Edited is the answer to an Edit. Tests matches its Tests by index.
type Edited struct {
	Base    string
	Changes []kit.Change
	Tests   []EditedTest
}

// EditedTest is what came of editing one test.
type EditedTest struct {
	// Refusal says why it is left out.
	Refusal error
	// SuiteWide is true of a pin that affects other tests too.
	SuiteWide bool
}

// answer makes each test's change on top of the last.
func (q Edit) answer(ctx context.Context, r Reader, s *Snapshot) error {
	if err := r.ForgetHead(ctx); err != nil {
		return err
	}
	src, err := r.source(ctx)
	edited := Edited{Base: src.commit, Tests: make([]EditedTest, len(q.Tests))}
	note := kit.Note{IssueURL: r.URL + "/issues/" + strconv.Itoa(s.Record.Number), Reason: q.Why}
	for n := 0; n < len(q.Tests) && err == nil; n++ {
		err = src.search(func(t *tree) {
			t.extra = kit.MaxHeirReads
			project := r.Config.Project(kit.Overlay(t, edited.Changes))
			made, refusal := q.edit(project, q.Tests[n], note)
			if edited.Tests[n].Refusal = refusal; refusal != nil {
				return
			}
			edited.Tests[n].SuiteWide = q.Remedy == flake.Pin && !q.Lift && suiteWide(project, q.Tests[n].Test, made)
			for _, change := range made {
				replaced := func(c kit.Change) bool { return c.Path == change.Path }
				edited.Changes = append(slices.DeleteFunc(edited.Changes, replaced), change)
			}
		})
	}
	s.Edits.add(s, q, edited, err)
	return nil
}

func (q Edit) edit(project kit.Project, t EditTest, note kit.Note) ([]kit.Change, error) {
	switch {
	case q.Lift:
		return runner.Lift(project, t.Test, q.Remedy)
	case q.Remedy == flake.Pin:
		return runner.Pin(project, t.Test, t.Seed, note)
	case q.Gate:
		return runner.Quarantine(project, t.Test, runner.ModeGate, note)
	default:
		return runner.Quarantine(project, t.Test, runner.ModeSkip, note)
	}
}
