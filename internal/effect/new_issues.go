package effect

import (
	"context"
	"fmt"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

// configNotice is the open issue about a bad config, with the key of that file.
const configNotice store.Value[notice] = "config-issue"

type notice struct {
	Key    string `json:"key"`
	Number int    `json:"number"`
}

// Refile opens an issue that follows this one, and tracks it.
type Refile struct {
	Issue templates.NewIssue
	Test  flake.Test
}

func (e Refile) apply(ctx context.Context, s step) error {
	return s.openIssue(ctx, s.action, e.Issue, func(number int) error { return s.adopt(ctx, number, e.Test) })
}

// File opens and tracks an issue for flakes with one cause, and reports whether the day had room for it.
func (w Writer) File(ctx context.Context, text templates.NewIssue, tests []flake.Test) (bool, error) {
	action := issue.Action{Key: issue.FiledKey(tests[0]), Kind: "file"}
	if room, err := w.reserve(ctx, action.Key, policy.FilingAllowance(w.Config)); !room {
		return false, err
	}
	action.Reason = "CI saw a failure and a pass on the same commit."
	err := w.openIssue(ctx, action, text, func(number int) error { return w.adopt(ctx, number, tests...) })
	for _, test := range tests[1:] {
		action.Key, action.Reason = issue.FiledKey(test), "It fails in the same way as another flake, and shares its issue."
		if err == nil {
			err = Note{}.apply(ctx, step{Writer: w, action: action})
		}
	}
	return true, err
}

// openIssue opens an issue once, and hands its number to keep before the action counts as done.
func (w Writer) openIssue(
	ctx context.Context, action issue.Action, text templates.NewIssue, keep func(number int) error,
) error {
	key := fmt.Sprintf("%s-%d", action.Key, action.Number)
	return w.once(ctx, action, func(tried time.Time) error {
		if !tried.IsZero() {
			if number, err := w.findIssue(ctx, key, tried); err != nil {
				return err
			} else if number != 0 {
				return keep(number)
			}
		}
		return w.create(ctx, action, func() error {
			opened, err := w.write().CreateIssue(ctx, text.Title, templates.Marked(key, text.Body), nil)
			if err != nil {
				return err
			}
			return keep(opened.Number)
		})
	})
}

func (w Writer) findIssue(ctx context.Context, key string, since time.Time) (int, error) {
	recent, err := w.GitHub.IssuesSince(ctx, github.All, since.Add(-job.ClockSlack))
	for _, live := range recent {
		if own, err := w.Wrote(ctx, key, live.Author, live.Body); own || err != nil {
			return live.Number, err
		}
	}
	return 0, err
}

// adopt tracks an issue that the bot has opened. Its tests are watched at once, so that none is filed twice.
func (w Writer) adopt(ctx context.Context, number int, tests ...flake.Test) error {
	return w.Locked(ctx, job.IssueLock(number), func(ctx context.Context) error {
		rec, _, err := w.Store.Issue(ctx, w.ID, number)
		if err != nil {
			return err
		}
		if len(rec.Filed) > 0 {
			return w.Enqueue(ctx, job.ReadIssue, number)
		}
		// In one commit: once its tests are watched, a retry has nothing to file and does not come here.
		rec = issue.NewFiled(number, tests, w.Now())
		return w.Store.SaveIssue(ctx, w.ID, rec, rec.Watches(), w.Job(job.ReadIssue, number))
	})
}

// ReportConfig keeps one issue open while the config is bad, and closes it after. Call it within WithSetup.
func (w Writer) ReportConfig(ctx context.Context) error {
	open, err := configNotice.Get(ctx, w.Store, w.ID)
	problem := w.Setup.Problem
	// A dry run leaves a notice as it is, so a file that was never read well gets only one.
	if stands := problem != nil && problem.Key == open.Key || open.Number != 0 && w.DryRun(); stands || err != nil {
		return err
	}
	if open.Number != 0 {
		action := issue.Action{Key: fmt.Sprintf("close-config-%d", open.Number), Kind: "close"}
		action.Reason = "The config that the issue reported has changed."
		if err := w.once(ctx, action, func(time.Time) error {
			return github.UnlessAbsent(w.write().CloseIssue(ctx, open.Number, github.Completed, 0))
		}); err != nil {
			return err
		}
	}
	if problem == nil {
		return configNotice.Delete(ctx, w.Store, w.ID)
	}
	// The notice is the one write that a bad file allows. A dry run that a good file asked for allows none.
	unheld := *w.Repo
	unheld.Setup.Held, unheld.Setup.Problem = false, nil
	action := issue.Action{Key: problem.Key, Kind: "report_config", Reason: problem.Path + ": " + problem.Error.Error()}
	text := templates.ConfigProblem(problem.Path, problem.Error, w.DryRun())
	return Writer{Repo: &unheld}.openIssue(ctx, action, text, func(number int) error {
		return configNotice.Set(ctx, w.Store, w.ID, notice{problem.Key, number})
	})
}
