package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/sweep"
)

func (a *app) reproduceCommand() *cobra.Command {
	var f trialFlags
	cmd := &cobra.Command{
		Use:   "reproduce --test ID",
		Short: "Make a flaky test fail, and print a command that does so again",
		Long: "Make a flaky test fail, and print a command that does so again.\n" +
			"It tries recipes, such as many copies at once or random pauses, and keeps the mildest that works.\n" +
			"The exit code is 1 if the test failed, and 0 if it did not.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, result, err := f.run(cmd, sweep.Task{Reproduce: true})
			if err != nil {
				return err
			}
			found, text := result.Reproduction, ""
			if len(found.Tried) > 0 {
				text = describeReproduction(result)
			}
			switch err := a.print(cmd, found, text); {
			case err != nil:
				return err
			case found.Reproduced:
				return errTestsFailed
			case found.Reason != "":
				return errors.New(result.Test.ID + ": " + found.Reason)
			}
			return nil
		},
	}
	f.addTo(cmd, sweep.ReproduceBudget)
	f.addLike(cmd)
	return cmd
}

func describeReproduction(r sweep.Result) string {
	found := r.Reproduction
	var text strings.Builder
	switch {
	case found.Reproduced:
		fmt.Fprintf(&text, "%s failed %s %s", r.Test.ID, describeCount(found.Count), under(found.Recipe, found.Scope))
		if found.Recipe != recipe.Plain || found.Scope != flake.Alone {
			fmt.Fprintf(&text, ", and %s plain", describeCount(found.Plain))
		}
		fmt.Fprintf(&text, ".\n\n    %s\n\n%s\n", describeFailure(*found.Failure), found.Hint)
		if found.Seed.Value != "" {
			fmt.Fprintf(&text, "It failed every time under the seed %s.\n", found.Seed.Value)
		}
		text.WriteString(comparison(found.Compared))
		fmt.Fprintf(&text, "\nTo see it again:\n\n    %s\n", found.Command)
	case len(found.Tried) == 0:
		return r.Test.ID + ": " + found.Reason + "\n"
	default:
		how := "fail"
		if found.Compared {
			how = "fail as reported"
		}
		fmt.Fprintf(&text, "%s did not %s in %d runs, in %.0fs. Tried:\n\n", r.Test.ID, how, found.Runs, r.Seconds)
		describeTries(&text, found)
	}
	return text.String() + describeOthers(found.Others) + describeUndone(r)
}

func describeTries(text *strings.Builder, found *proof.Reproduction) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	for _, tried := range found.Tried {
		where := map[flake.Scope]string{flake.Alone: "alone", flake.Suite: "in its file"}[tried.Scope]
		if tried.Whole {
			where = "in the project"
		}
		fmt.Fprintf(table, "    %s\t%s\t%d\n", tried.Recipe, where, tried.Runs)
	}
	table.Flush()
	if len(found.LeftOut) > 0 {
		text.WriteString("\nLeft out:\n\n")
	}
	for _, why := range list.Distinct(list.Map(found.LeftOut, func(l proof.LeftOut) string { return l.Why })) {
		alike := list.Filter(found.LeftOut, func(l proof.LeftOut) bool { return l.Why == why })
		names := list.Distinct(list.Map(alike, func(l proof.LeftOut) string { return string(l.Recipe) }))
		// A reason that names its part needs no list.
		if first, _, _ := strings.Cut(why, " "); !slices.Contains(recipe.Names(), first) {
			why = strings.Join(names, ", ") + ": " + why
		}
		fmt.Fprintf(text, "    %s\n", why)
	}
}

func under(r recipe.Recipe, scope flake.Scope) string {
	words := "under " + string(r)
	if !r.Provokes() {
		words = "with no recipe"
	}
	if scope == flake.Suite {
		return words + " in its suite"
	}
	return words
}

func describeCount(c proof.Count) string {
	if c.Failed == 0 {
		return fmt.Sprintf("0 of %d runs", c.Runs)
	}
	return fmt.Sprintf("%d of %d runs (%.3g%%)", c.Failed, c.Runs, 100*float64(c.Failed)/float64(c.Runs))
}

func describeFailure(f flake.Failure) string {
	if f.Place == "" {
		return f.Message
	}
	return f.Place + ": " + f.Message
}

func comparison(compared bool) string {
	if compared {
		return "This is the reported failure.\n"
	}
	return "There was no log to compare it with; --like takes one.\n"
}

func describeOthers(others []proof.Other) string {
	var text strings.Builder
	for i, other := range others {
		if i == 0 {
			text.WriteString("\nIt also failed in other ways:\n\n")
		}
		fmt.Fprintf(&text, "    %s (%d×, first %s)\n", describeFailure(other.Failure), other.Times, under(other.Recipe, ""))
	}
	return text.String()
}

func describeUndone(r sweep.Result) string {
	if len(r.Undone) == 0 {
		return ""
	}
	return "Ran in a scratch copy, without its skip or pin in " + strings.Join(r.Undone, " and ") + "\n"
}
