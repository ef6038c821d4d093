package gather

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// maxReverts bounds a chain of reverts of reverts.
const maxReverts = 10

// RevertOf holds the change that undid the one with a name from issue.ChangeNames.
func RevertOf(name string) store.Value[policy.Fix] { return store.Value[policy.Fix](name) }

// maxLeads is how many of the pull requests that have named an issue are remembered.
const maxLeads = 10

func leadsOf(number int) store.Value[[]int] {
	return store.Value[[]int]("leads/" + strconv.Itoa(number))
}

// NoteLead remembers that a pull request is about an issue. Not every token is shown that in the timeline.
func (r Reader) NoteLead(ctx context.Context, number int, pull github.Pull) error {
	rec, _, err := r.Store.Issue(ctx, r.ID, number)
	if err != nil || !rec.Tracked() || !rec.IsAbout(issue.Purpose{Title: pull.Title, Body: pull.Body}) {
		return err
	}
	if own, err := r.IsSelf(ctx, pull.Author); own || err != nil {
		return err
	}
	return r.Locked(ctx, string(leadsOf(number)), func(ctx context.Context) error {
		leads, err := leadsOf(number).Get(ctx, r.Store, r.ID)
		if err != nil || slices.Contains(leads, pull.Number) {
			return err
		}
		return leadsOf(number).Set(ctx, r.Store, r.ID, append(leads[max(0, len(leads)+1-maxLeads):], pull.Number))
	})
}

func (r Reader) leads(ctx context.Context, s *Snapshot, events []github.TimelineEvent) (leads issue.Leads) {
	var err error
	leads.Naming, err = leadsOf(s.Record.Number).Get(ctx, r.Store, r.ID)
	s.note(err)
	if slices.ContainsFunc(events, func(e github.TimelineEvent) bool { return e.Kind == github.EventConnected }) {
		// A server or a token that cannot be asked must not hold up every decision.
		if leads.Linked, err = r.GitHub.LinkedPulls(ctx, s.Record.Number); !r.Surveying() {
			s.note(github.UnlessOutOfReach(err))
		}
	}
	return leads
}

// findChanges looks up those that the thread and its timeline point to.
func (r Reader) findChanges(ctx context.Context, s *Snapshot, events []github.TimelineEvent) (changes []issue.Change) {
	for _, c := range s.Record.FixCandidates(s.Requests, r.FullName, r.leads(ctx, s, events), events, r.own(ctx, s)) {
		var err error
		change := c.Word()
		if c.Pull != 0 {
			change, err = r.pullChange(ctx, c)
		} else if c.Commit != "" {
			change, err = r.commitChange(ctx, c)
		}
		if s.note(err) && c.Remedy == "" && change.Fix.Commit != "" {
			change.Fix, err = r.afterReverts(ctx, change.Fix)
			s.note(err)
		}
		changes = append(changes, change)
	}
	return changes
}

// pullChange returns a pull request as a fix once it is on the default branch. An open one is a proposal.
func (r Reader) pullChange(ctx context.Context, c issue.FixCandidate) (issue.Change, error) {
	pull, err := r.GitHub.Pull(ctx, c.Pull)
	if github.Absent(err) {
		return c.Word(), nil
	}
	change := issue.Change{FixCandidate: c, Purpose: issue.Purpose{Title: pull.Title, Body: pull.Body}}
	if err != nil || pull.State != github.Open && !pull.Merged {
		return change, err
	}
	if change.Paths, err = r.GitHub.PullFiles(ctx, c.Pull); github.UnlessOutOfReach(err) != nil {
		return change, err
	}
	if pull.Merged {
		change.Fix, err = r.merged(ctx, pull)
	} else {
		change.Proposal, err = r.proposal(ctx, pull)
	}
	return change, err
}

// proposal gives no commits of a fork, whose code is never swept.
func (r Reader) proposal(ctx context.Context, pull github.Pull) (policy.Proposal, error) {
	if pull.HeadRepoID != r.ID {
		return policy.Proposal{PR: pull.Number}, nil
	}
	base, err := r.GitHub.MergeBase(ctx, pull.BaseRef, pull.HeadSHA)
	if err != nil {
		return policy.Proposal{PR: pull.Number}, github.UnlessAbsent(err)
	}
	return policy.Proposal{PR: pull.Number, Base: base, Head: pull.HeadSHA}, nil
}

func (r Reader) merged(ctx context.Context, pull github.Pull) (policy.Fix, error) {
	fix := policy.Fix{At: pull.MergedAt, PR: pull.Number, Commit: pull.MergeCommit}
	commit, err := r.GitHub.Commit(ctx, fix.Commit)
	if github.UnlessOutOfReach(err) != nil {
		return policy.Fix{}, err
	}
	fix.Parent = cmp.Or(commit.Parents...)
	// After a rebase the commit is only the last of the pull request's. GitHub ends a squash's title with the number.
	title, _, _ := strings.Cut(commit.Message, "\n")
	if len(commit.Parents) == 1 && pull.Commits > 1 && !slices.Contains(issue.References(title), pull.Number) {
		fix.Parent = fix.Commit + "~" + strconv.Itoa(pull.Commits)
	}
	if pull.BaseRef == r.DefaultBranch {
		return fix, nil
	}
	// Its base may be a branch that was merged in turn, or the default branch's former name.
	return r.ifLanded(ctx, fix)
}

// commitChange returns a commit as a fix once it is on the default branch.
func (r Reader) commitChange(ctx context.Context, c issue.FixCandidate) (issue.Change, error) {
	commit, err := r.GitHub.Commit(ctx, c.Commit)
	if github.Absent(err) || github.Refused(err) {
		return c.Word(), nil
	} else if err != nil {
		return c.Word(), err
	}
	change := issue.Change{FixCandidate: c}
	change.Title, change.Body, _ = strings.Cut(commit.Message, "\n")
	change.Fix, err = r.ifLanded(ctx, policy.Fix{At: commit.At, Commit: commit.SHA, Parent: cmp.Or(commit.Parents...)})
	return change, err
}

func (r Reader) ifLanded(ctx context.Context, change policy.Fix) (policy.Fix, error) {
	if holds, err := r.GitHub.Contains(ctx, r.DefaultBranch, change.Commit); err != nil || !holds {
		return policy.Fix{}, github.UnlessAbsent(err)
	}
	return change, nil
}

// afterReverts returns the last change that undid a fix or brought it back, else the fix.
func (r Reader) afterReverts(ctx context.Context, fix policy.Fix) (_ policy.Fix, err error) {
	for range maxReverts {
		var revert policy.Fix
		for _, name := range issue.ChangeNames(fix) {
			if revert.Commit == "" && err == nil {
				revert, err = RevertOf(name).Get(ctx, r.Store, r.ID)
			}
		}
		if revert.Commit == "" {
			break
		}
		revert.At, revert.Reverted = clock.Latest(revert.At, fix.At), !fix.Reverted
		fix = revert
	}
	return fix, err
}
