package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

// proposal is a pull request to be made.
type proposal struct {
	message.RemedyPR
	// tests indexes the issue's subjects; seeds holds a pin's seed for each.
	tests []int
	seeds map[int]flake.Seed
}

// refusal says why a test is left out of a pull request.
type refusal struct {
	test flake.Test
	err  error
}

// remedyAutomatically opens one pull request for all the actions that are like this one.
func (i *issue) remedyAutomatically(ctx context.Context, record store.Action, action policy.Action, all []policy.Action) error {
	alike := filter(all, func(a policy.Action) bool { return a.Kind == action.Kind && a.Remedy == action.Remedy })
	if alike[0].Key != action.Key {
		return nil
	}
	p := proposal{seeds: map[int]flake.Seed{}, RemedyPR: message.RemedyPR{
		Remedy: action.Remedy, Lift: action.Kind == policy.Lift, Gate: i.cfg.Remedies.Mode == runner.ModeGate, Reason: action.Reason,
	}}
	for _, a := range alike {
		p.tests, p.seeds[a.Test] = append(p.tests, a.Test), a.Seed
	}
	// The policy's key counts tests, whose order an edit to the thread can change.
	record.Key = i.proposalKey(action.Key, action.Test)
	// The lock keeps two issues from taking the repository's last place for an automatic pull request.
	return i.locked(ctx, "remedies", func(ctx context.Context) error {
		open, err := i.store.Watches(ctx, i.ID, store.WatchAutomaticPR)
		if err != nil || !p.Lift && len(open) >= i.cfg.Remedies.MaxOpen {
			return err
		}
		refusals, err := i.propose(ctx, record, p)
		for _, r := range refusals {
			i.rec.PRs = append(i.rec.PRs, store.RemedyPR{
				PR:  policy.PR{Remedy: p.Remedy, Lift: p.Lift, State: policy.PRRefused, At: i.now()},
				Key: record.Key, Tests: []flake.Test{r.test}, Automatic: true, Refusal: r.err.Error(),
			})
		}
		return errors.Join(err, i.checkpoint(ctx))
	})
}

// proposalKey tells apart a pull request from one that the bot withdrew earlier.
func (i *issue) proposalKey(key string, test int) string {
	withdrawn := filter(i.rec.PRs, func(pr store.RemedyPR) bool { return pr.Withdrawn })
	return key + "-" + fingerprint(i.rec.Subjects[test].Test.ID, len(withdrawn))
}

// propose opens a pull request once, for those of its tests that can be edited safely.
func (i *issue) propose(ctx context.Context, action store.Action, p proposal) ([]refusal, error) {
	if slices.ContainsFunc(i.rec.PRs, func(pr store.RemedyPR) bool { return pr.Key == action.Key && pr.Number != 0 }) {
		return nil, nil
	}
	if err := i.forgetHead(ctx); err != nil {
		return nil, err
	}
	tree, base, err := i.tree(ctx)
	if tree == nil {
		return nil, cmp.Or(err, github.ErrNotFound)
	}
	changes, refusals, err := i.edit(tree, &p)
	if err != nil || len(changes) == 0 {
		return refusals, err
	}
	branch := i.branchFor(p, action.Key)
	return refusals, i.once(ctx, action, func(tried time.Time) error {
		pull, found := github.Pull{}, false
		if !tried.IsZero() {
			if pull, found, err = i.gh.PullForBranch(ctx, branch); err != nil {
				return err
			}
		}
		if !found {
			if _, err := i.gh.PushBranch(ctx, branch, base, templates.CommitMessage(p.RemedyPR), changes); err != nil {
				return err
			}
			if err := i.create(ctx, action, func() (err error) {
				pull, err = i.gh.CreatePull(ctx, branch, i.DefaultBranch, templates.Title(p.RemedyPR), templates.Marked(action.Key, templates.Body(p.RemedyPR)))
				return err
			}); err != nil {
				return err
			}
		}
		pr := store.RemedyPR{PR: policy.PR{Number: pull.Number, Remedy: p.Remedy, Lift: p.Lift, State: policy.PROpen, At: i.now()}, Key: action.Key, Automatic: p.AskedBy == ""}
		for _, t := range p.Tests {
			pr.Tests = append(pr.Tests, t.Test.Test)
		}
		i.rec.PRs = append(i.rec.PRs, withState(pr, pull))
		return i.checkpoint(ctx)
	})
}

func (i *issue) branchFor(p proposal, key string) string {
	const tagLength = 6
	verb := string(p.Remedy)
	if p.Lift {
		verb = "un" + verb
	}
	return fmt.Sprintf("%s%s-%d-%s", github.BranchPrefix, verb, i.rec.Number, fingerprint(key)[:tagLength])
}

// edit makes each test's change on top of the last, and fills in the proposal's description.
func (i *issue) edit(tree *remoteTree, p *proposal) (changes []github.Change, refusals []refusal, err error) {
	project, note := i.project(tree), kit.Note{IssueURL: i.issueURL(i.rec.Number), Reason: p.Why}
	p.Issue = i.rec.Number
	for _, n := range p.tests {
		tree.reads = 0
		test, described := i.rec.Subjects[n].Test, message.RemedyTest{Test: i.rec.Status.Tests[n]}
		var made []kit.Change
		switch {
		case p.Lift:
			made, err = runner.Lift(project, test, p.Remedy)
		case p.Remedy == flake.Pin:
			made, err = runner.Pin(project, test, p.seeds[n], note)
			described.Seed, described.SuiteWide = p.seeds[n].Value, err == nil && suiteWide(project, test, made)
			described.SeedPasses, described.SeedRuns = seedRecord(i.facts.Tests[n].Runs, p.seeds[n])
		case p.Gate:
			made, err = runner.Quarantine(project, test, runner.ModeGate, note)
		default:
			made, err = runner.Quarantine(project, test, runner.ModeSkip, note)
		}
		if tree.failure != nil {
			return nil, nil, tree.failure
		}
		if err != nil {
			refusals = append(refusals, refusal{test, err})
			continue
		}
		project.Tree, p.Tests = kit.Overlay(project.Tree, made), append(p.Tests, described)
		for _, change := range made {
			changes = slices.DeleteFunc(changes, func(c github.Change) bool { return c.Path == change.Path })
			changes = append(changes, github.Change{Path: change.Path, Content: change.Content, Delete: change.Content == nil})
		}
	}
	return changes, refusals, nil
}

// seedRecord counts a seed's passes, with the last place that saw one. A seed that ever failed has none.
func seedRecord(runs []policy.Run, seed flake.Seed) (passes int, url string) {
	for _, run := range runs {
		switch {
		case run.Seed.Value != seed.Value:
		case run.Failed():
			return 0, ""
		case run.Passed():
			passes, url = passes+run.Count, run.URL
		}
	}
	return passes, url
}
