package bot

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

const (
	knownFlakesKey = "known-flakes"
	// authorReruns is how many re-runs a day a pull request's author may ask for without write access.
	authorReruns = 3
)

func pullName(number int) string { return "pull/" + strconv.Itoa(number) }

// answerOnPull carries out the commands on a pull request, where only help and rerun mean anything.
func (r *repository) answerOnPull(ctx context.Context, number int) error {
	return r.locked(ctx, pullName(number), func(ctx context.Context) error {
		orders, err := r.orders(ctx, number)
		if err != nil || !slices.ContainsFunc(orders, func(o order) bool { return o.unanswered }) {
			return err
		}
		if err := r.needSetup(ctx, setupMaxAge); err != nil {
			return err
		}
		pull, err := r.gh.Pull(ctx, number)
		if err != nil {
			return unlessAbsent(err)
		}
		roles := map[string]github.Role{}
		for n, o := range orders {
			if o.unanswered {
				if err := r.admit(ctx, &orders[n], roles, o.Name == command.Rerun && o.Author == pull.Author.Login); err != nil {
					return err
				}
			}
		}
		return r.answerCommands(ctx, number, orders, func(ctx context.Context, o order) (outcome, error) {
			switch o.Name {
			case command.Help:
				return answer(message.Help)
			case command.Rerun:
				return r.rerunPull(ctx, o, pull, roles[o.Author] >= github.RoleWrite)
			default:
				return refuse(message.OnlyOnIssues)
			}
		})
	})
}

// pullChecks is what the builds of a pull request's head have shown, by workflow or job.
type pullChecks struct {
	Commit  string                `json:"commit"`
	At      time.Time             `json:"at"`
	Checks  map[string]pullResult `json:"checks"`
	Comment store.StatusComment   `json:"comment,omitzero"`
}

type pullResult struct {
	Failed []message.FailedTest `json:"failed,omitempty"`
	// Unexplained is true when something failed with no failed test to show for it.
	Unexplained bool      `json:"unexplained,omitempty"`
	CanRerun    bool      `json:"can_rerun,omitempty"`
	At          time.Time `json:"at"`
}

// notePullResult stores one check's result on a pull request, and has its comment brought up to date.
func (r *repository) notePullResult(ctx context.Context, number int, check, commit string, result pullResult) error {
	return r.locked(ctx, pullName(number)+"/checks", func(ctx context.Context) error {
		var checks pullChecks
		if err := r.store.Value(ctx, r.ID, pullName(number), &checks); err != nil {
			return err
		}
		green := len(result.Failed) == 0 && !result.Unexplained
		late := result.At.Before(checks.Checks[check].At) || checks.Commit != commit && result.At.Before(checks.At)
		if late || green && checks.Checks == nil {
			return nil
		}
		if checks.Commit != commit {
			checks.Commit, checks.Checks = commit, map[string]pullResult{}
		}
		checks.At, checks.Checks[check] = clock.Latest(checks.At, result.At), result
		if err := r.store.SetValue(ctx, r.ID, pullName(number), checks); err != nil {
			return err
		}
		return r.store.Enqueue(ctx, r.job(jobPullComment, number))
	})
}

// judgeFailures says of each failed test whether it is a known flake failing in a known way.
// A failure that only this commit has shown is not known.
func (r *repository) judgeFailures(ctx context.Context, failed []flake.Run, commit string) ([]message.FailedTest, error) {
	var tests []message.FailedTest
	names := r.namesakes(ctx)
	for _, run := range failed {
		test := message.FailedTest{ID: run.Test.ID}
		if run.Failure != nil {
			test.Message = run.Failure.Message
		}
		watches, err := r.issuesMatching(ctx, names, run.Test, flake.Identical)
		if err != nil {
			return nil, err
		}
		for _, w := range filter(watches, func(w store.Watch) bool { return w.Open }) {
			known, err := r.failuresKnownOn(ctx, names, w.Number, run.Test, commit)
			if err != nil {
				return nil, err
			}
			if !test.Familiar {
				test.Issue, test.Familiar = w.Number, policy.Matches(known, run.Failure)
			}
		}
		tests = append(tests, test)
	}
	return tests, nil
}

func (r *repository) failuresKnownOn(ctx context.Context, names *namesakes, number int, test flake.Test, exceptCommit string) ([]*flake.Failure, error) {
	rec, _, err := r.store.Issue(ctx, r.ID, number)
	if err != nil {
		return nil, err
	}
	var reports []policy.Report
	for _, s := range rec.Subjects {
		if names.match(s.Test, test) == flake.Identical {
			reports = append(reports, reportsOf(s.Sightings)...)
		}
	}
	history, err := r.historyOf(ctx, names, test, store.Matches{})
	runs := filter(history.Runs, func(run policy.Run) bool {
		return !run.Outage && !run.Unsure && (run.OnDefault || run.CanPass()) && run.Commit != exceptCommit
	})
	return knownFailures(reports, runs), err
}

// commentOnPull keeps one comment on a pull request. It is first posted only when every failed test is a tracked flake.
func (r *repository) commentOnPull(ctx context.Context, number int) error {
	return r.locked(ctx, pullName(number)+"/checks", func(ctx context.Context) error {
		var checks pullChecks
		if err := r.store.Value(ctx, r.ID, pullName(number), &checks); err != nil {
			return err
		}
		var all pullResult
		for _, name := range slices.Sorted(maps.Keys(checks.Checks)) {
			check := checks.Checks[name]
			all.Failed = distinct(append(all.Failed, check.Failed...))
			all.Unexplained, all.CanRerun = all.Unexplained || check.Unexplained, all.CanRerun || check.CanRerun
		}
		body := templates.Marked(knownFlakesKey, templates.Body(message.KnownFlakes{Tests: all.Failed, Unexplained: all.Unexplained, CanRerun: all.CanRerun}))
		worthSaying := len(all.Failed) > 0 && !all.Unexplained && !slices.ContainsFunc(all.Failed, func(t message.FailedTest) bool { return t.Issue == 0 })
		if checks.Comment.Text == fingerprint(body) || checks.Comment.ID == 0 && !worthSaying {
			return nil
		}
		action := store.Action{Number: number, Key: knownFlakesKey, Kind: "pull_comment", Reason: "The pull request's checks hit known flaky tests."}
		err := r.repeatable(ctx, action, func() (err error) {
			checks.Comment.ID, err = r.writePullComment(ctx, action, checks.Comment.ID, body)
			return err
		})
		if err != nil && !refused(err) && !absent(err) {
			return err
		}
		checks.Comment.Text = fingerprint(body)
		return r.store.SetValue(ctx, r.ID, pullName(number), checks)
	})
}

func (r *repository) writePullComment(ctx context.Context, action store.Action, id int64, body string) (int64, error) {
	if id == 0 {
		comments, err := r.gh.Comments(ctx, action.Number)
		comment, found, findErr := r.findComment(ctx, comments, knownFlakesKey)
		if err = errors.Join(err, findErr); err != nil {
			return 0, err
		}
		if !found {
			comment, err = r.postComment(ctx, action, body)
			return comment.ID, err
		}
		id = comment.ID
	}
	return id, r.gh.UpdateComment(ctx, id, body)
}
