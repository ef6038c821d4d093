package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/sweep"
)

// remedyFlags are what the four commands that edit a checkout share.
type remedyFlags struct {
	testFlags
	note kit.Note
}

// edited is their JSON.
type edited struct {
	Test    flake.Test `json:"test"`
	Changed []string   `json:"changed"`
	Deleted []string   `json:"deleted"`
	// Unconfirmed is true if the edit goes by a name that only a run can show to be a test's.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// remedy returns the changes for a test, and says what they do.
type remedy func(workingTree, flake.Test) ([]kit.Change, effect, error)

type effect struct {
	said        string
	unconfirmed bool
}

// added returns our mark of a kind, as the changes leave it.
func added(w workingTree, t flake.Test, changes []kit.Change, kind flake.Remedy) kit.Mark {
	w.project.Tree = kit.Overlay(w.project.Tree, changes)
	marks, _ := runner.Marks(w.project, t) // The edit has found it already, or is refused.
	mark, _ := kit.First(marks, func(m kit.Mark) bool { return m.Ours && m.Remedy == kind && !m.Gate })
	return mark
}

// unconfirmed is the effect of an edit that does nothing unless a run gives some test the name.
func unconfirmed(what string, t flake.Test) effect {
	return effect{"Added " + what + " that applies only if a test runs as " + t.ID + ". The bug remains.\n" +
		"Only a run can show that there is such a test, so check the name against a report.", true}
}

func (a *app) remedyCommand(use, short string, f *remedyFlags, change remedy) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.edit(cmd, f, change) }
	f.addTo(cmd)
	cmd.Flags().StringVar(&f.note.IssueURL, "issue", "", "the URL of the test's issue")
	return cmd
}

func (a *app) edit(cmd *cobra.Command, f *remedyFlags, change remedy) error {
	if f.note.IssueURL != f.note.URL() {
		return fmt.Errorf("--issue %q is not a plain URL; give one like https://github.com/OWNER/REPO/issues/1",
			f.note.IssueURL)
	}
	// A gate file can name a test that the source does not.
	w, err := openWorkingTree(f.repo)
	if err != nil {
		return err
	}
	test, notFound := f.find(w)
	if notFound != nil && !errors.Is(notFound, runner.ErrNotFound) {
		return notFound
	}
	changes, does, err := change(w, test)
	switch {
	case errors.Is(err, runner.ErrNotFound) && notFound != nil:
		return fmt.Errorf("%w; a generated test can be quarantined with --mode gate", notFound)
	case err != nil:
		return fmt.Errorf("%s: %w", test.ID, err)
	}
	if err := context.Cause(cmd.Context()); err != nil {
		return fmt.Errorf("%w; nothing was changed", err)
	}
	if err := kit.Apply(w.root, changes); err != nil {
		return err
	}
	result := edited{Test: test, Changed: []string{}, Deleted: []string{}, Unconfirmed: does.unconfirmed}
	var text strings.Builder
	for _, c := range changes {
		if c.Content == nil {
			result.Deleted = append(result.Deleted, c.Path)
			fmt.Fprintln(&text, "deleted", c.Path)
		} else {
			result.Changed = append(result.Changed, c.Path)
			fmt.Fprintln(&text, "wrote", c.Path)
		}
	}
	return a.print(cmd, result, text.String()+does.said+"\n")
}

func (a *app) pinCommand() *cobra.Command {
	var f remedyFlags
	var seed seedFlags
	var cmd *cobra.Command
	pin := func(w workingTree, t flake.Test) ([]kit.Change, effect, error) {
		seeds, err := seed.seeds()
		if err != nil {
			return nil, effect{}, err
		}
		if len(seeds) != 1 {
			return nil, effect{}, errors.New("give one --seed that passes; `flaketender sweep --diagnose` proves one")
		}
		if seeds[0].By == "" {
			seeds[0].By = sweep.InstalledSeeder(cmd.Context(), w.root, w.project, t)
		}
		changes, err := runner.Pin(w.project, t, seeds[0], f.note)
		if err != nil {
			return nil, effect{}, err
		}
		what := t.ID
		if mark := added(w, t, changes, flake.Pin); mark.Unconfirmed {
			return changes, unconfirmed("a pin to seed "+seeds[0].Value, t), nil
		} else if mark.SuiteWide {
			what = "every test in the suite"
		}
		return changes, effect{said: fmt.Sprintf("Pinned %s to seed %s. The bug remains.", what, seeds[0].Value)}, nil
	}
	cmd = a.remedyCommand("pin --test ID --seed S", "Fix a test's seed in the working tree", &f, pin)
	seed.addTo(cmd, "a seed with which the test passes")
	return cmd
}

func (a *app) quarantineCommand() *cobra.Command {
	var f remedyFlags
	var mode string
	quarantine := func(w workingTree, t flake.Test) ([]kit.Change, effect, error) {
		if mode == "" {
			mode = w.config.Remedies.Mode
		}
		changes, err := runner.Quarantine(w.project, t, strings.ToLower(mode), f.note)
		if !strings.EqualFold(mode, runner.ModeGate) {
			if err == nil && added(w, t, changes, flake.Quarantine).Unconfirmed {
				return changes, unconfirmed("a skip", t), nil
			}
			return changes, effect{said: t.ID + " is now skipped. The bug remains."}, err
		}
		said := "Nothing is skipped, and `flaketender gate` lets " + t.ID + " fail. The bug remains."
		if !t.Resolved {
			said += "\nIt was not found in the source, so check the name against a report."
		}
		return changes, effect{said: said}, err
	}
	const short = "Keep a test from failing the build, in the working tree"
	cmd := a.remedyCommand("quarantine --test ID", short, &f, quarantine)
	cmd.Flags().StringVar(&mode, "mode", "", "skip or gate (default: the config's, else skip)")
	cmd.Flags().StringVar(&f.note.Reason, "reason", "", "a few words for the skip message")
	return cmd
}

func (a *app) liftCommand(kind flake.Remedy) *cobra.Command {
	name := string(kind)
	lift := func(w workingTree, t flake.Test) ([]kit.Change, effect, error) {
		changes, err := runner.Lift(w.project, t, kind)
		return changes, effect{said: "Lifted the " + name + " of " + t.ID + "."}, err
	}
	return a.remedyCommand("un"+name+" --test ID", "Take a test's "+name+" out of the working tree", &remedyFlags{}, lift)
}
