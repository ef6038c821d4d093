package gather

import (
	"context"
	"strings"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// maxReverts bounds a chain of reverts of reverts.
const maxReverts = 10

// RevertOf holds the change that undid the one with a name from issue.ChangeNames.
func RevertOf(name string) store.Value[policy.Fix] { return store.Value[policy.Fix](name) }

// findFixes looks up the changes that the thread and its timeline point to. A known fix outlasts a failed look-up.
func (r Reader) findFixes(ctx context.Context, s *Snapshot, events []github.TimelineEvent) {
	rec := &s.Record
	candidates, found := rec.FixCandidates(s.Requests, r.FullName, events, r.own(ctx, s))
	for _, c := range candidates {
		var err error
		change := c.Word()
		if c.Pull != 0 {
			change, err = r.mergedPull(ctx, c, &found)
		} else if c.Commit != "" {
			change, err = r.fixingCommit(ctx, c, rec.Number)
		}
		if s.note(err) && c.Remedy == "" && change.Commit != "" {
			change, err = r.afterReverts(ctx, change)
			s.note(err)
		}
		found.Add(c, change)
	}
	if found.Pulls = list.Distinct(found.Pulls); len(s.Failed) == 0 || rec.Thread.Fix.At.IsZero() {
		rec.Thread.Changes = found
	}
}

// mergedPull returns a pull request as a change once it is on the default branch. An open one is a proposed fix.
func (r Reader) mergedPull(ctx context.Context, c issue.FixCandidate, found *issue.Changes) (policy.Fix, error) {
	found.Pulls = append(found.Pulls, c.Pull)
	pull, err := r.GitHub.Pull(ctx, c.Pull)
	switch {
	case github.Absent(err):
		return c.Word(), nil
	case err == nil && pull.State == github.Open && c.Remedy == "":
		found.ProposedFix, found.OpenLinkedPR = pull.Number, true
		return policy.Fix{}, nil
	case err != nil || !pull.Merged:
		return policy.Fix{}, err
	}
	merged := policy.Fix{At: pull.MergedAt, PR: c.Pull, Commit: pull.MergeCommit}
	if pull.BaseRef == r.DefaultBranch {
		return merged, nil
	}
	// Its base may be a branch that was merged in turn, or the default branch's former name.
	return r.ifLanded(ctx, merged)
}

// fixingCommit returns a commit as a change if it says, or is said, to be the fix.
func (r Reader) fixingCommit(ctx context.Context, c issue.FixCandidate, number int) (policy.Fix, error) {
	commit, err := r.GitHub.Commit(ctx, c.Commit)
	if github.Absent(err) || github.Refused(err) {
		return c.Word(), nil
	} else if err != nil {
		return c.Word(), err
	}
	subject, body, _ := strings.Cut(commit.Message, "\n")
	if c.SaidAt.IsZero() && !issue.Fixes(subject, body, number) {
		return policy.Fix{}, nil
	}
	return r.ifLanded(ctx, policy.Fix{At: commit.At, Commit: commit.SHA})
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
