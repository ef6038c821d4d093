package effect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/templates"
)

// OpenPull opens a pull request once, unless it has no changes.
type OpenPull struct {
	Text    templates.RemedyPR
	Base    string
	Changes []kit.Change
	// Refused holds the tests of an automatic one that could not be edited, so that they are not tried again.
	Refused []issue.RemedyPR
}

func (e OpenPull) apply(ctx context.Context, s step) error {
	if e.Text.AskedBy != "" {
		return e.open(ctx, s)
	}
	// The lock keeps two issues from taking the repository's last place for an automatic pull request.
	return s.Locked(ctx, "remedies", func(ctx context.Context) error {
		open, err := s.Store.Watches(ctx, s.ID, issue.WatchAutomaticPR)
		if err != nil || !e.Text.Lift && len(open) >= s.Config.Remedies.MaxOpen {
			return err
		}
		err = e.open(ctx, s)
		s.rec.PRs = slices.Concat(s.rec.PRs, e.Refused)
		return errors.Join(err, s.checkpoint(ctx))
	})
}

func (e OpenPull) open(ctx context.Context, s step) error {
	if len(e.Changes) == 0 {
		return nil
	}
	return s.once(ctx, s.action, func(tried time.Time) (err error) {
		pull, found := github.Pull{}, false
		if !tried.IsZero() {
			pull, found, err = s.GitHub.PullForBranch(ctx, e.branch(s.action))
		}
		if !found && err == nil {
			pull, err = e.push(ctx, s)
		}
		if err != nil {
			return err
		}
		pr := issue.RemedyPR{
			PR:  policy.PR{Number: pull.Number, Remedy: e.Text.Remedy, Lift: e.Text.Lift, At: s.Now()},
			Key: s.action.Key, Automatic: e.Text.AskedBy == "",
			Tests: list.Map(e.Text.Tests, func(t templates.RemedyTest) flake.Test { return t.Test }),
		}
		pr.Unannounced = len(s.Config.PullRequests.Labels)+len(s.Config.PullRequests.Reviewers) > 0
		pr.Follow(pull)
		s.rec.PRs = append(slices.Clip(s.rec.PRs), pr)
		return s.checkpoint(ctx)
	})
}

func (e OpenPull) push(ctx context.Context, s step) (pull github.Pull, err error) {
	branch := e.branch(s.action)
	changes := list.Map(e.Changes, func(c kit.Change) github.Change {
		return github.Change{Path: c.Path, Content: c.Content, Delete: c.Content == nil}
	})
	if _, err := s.write().PushBranch(ctx, branch, e.Base, e.Text.CommitMessage(), changes); err != nil {
		return pull, err
	}
	err = s.create(ctx, s.action, func() (err error) {
		body := templates.Marked(s.action.Key, e.Text.Body())
		pull, err = s.write().CreatePull(ctx, branch, s.DefaultBranch, e.Text.Title(), body)
		return err
	})
	return pull, err
}

func (e OpenPull) branch(action issue.Action) string {
	verb := string(e.Text.Remedy)
	if e.Text.Lift {
		verb = "un" + verb
	}
	return fmt.Sprintf("%s%s-%d-%.6s", github.BranchPrefix, verb, action.Number, digest.Of(action.Key))
}

// Withdraw closes one of the bot's pull requests.
type Withdraw struct{ Number int }

func (e Withdraw) apply(ctx context.Context, s step) error {
	return s.repeatable(ctx, s.action, func() error {
		pr := s.pull(e.Number)
		// Stored first: a lift that is found closed must never be taken for a maintainer's refusal.
		pr.Withdrawn = true
		if err := s.checkpoint(ctx); err != nil {
			return err
		}
		if err := s.write().ClosePull(ctx, e.Number); err != nil {
			return err
		}
		pr.State, pr.At = policy.PRClosed, s.Now()
		return nil
	})
}

func (s step) pull(number int) *issue.RemedyPR {
	return &s.rec.PRs[slices.IndexFunc(s.rec.PRs, func(pr issue.RemedyPR) bool { return pr.Number == number })]
}

// Announce gives one of the bot's pull requests the labels and reviewers of the config. A refusal is final.
type Announce struct{ Number int }

func (e Announce) apply(ctx context.Context, s step) error {
	return s.repeatable(ctx, s.action, func() error {
		var labelling, asking error
		if labels := s.Config.PullRequests.Labels; len(labels) > 0 {
			labelling = s.write().AddLabels(ctx, e.Number, labels...)
		}
		if err := github.UnlessOutOfReach(labelling); err != nil {
			return err
		}
		if reviewers := s.Config.PullRequests.Reviewers; len(reviewers) > 0 {
			asking = s.write().RequestReview(ctx, e.Number, reviewers)
		}
		if err := github.UnlessOutOfReach(asking); err != nil {
			return err
		}
		s.pull(e.Number).Unannounced = false
		return errors.Join(github.UnlessAbsent(labelling), github.UnlessAbsent(asking))
	})
}

// DeleteBranch deletes the branch of one of the bot's pull requests that has ended. A refusal is final.
type DeleteBranch struct{ Number int }

func (e DeleteBranch) apply(ctx context.Context, s step) error {
	return s.repeatable(ctx, s.action, func() error {
		err := s.write().DeletePullBranch(ctx, e.Number)
		if github.UnlessOutOfReach(err) == nil {
			s.pull(e.Number).Branch = ""
		}
		return github.UnlessAbsent(err)
	})
}
