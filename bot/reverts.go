package bot

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// A revert seldom names the issue, so it is known by what git and GitHub write in it.
var (
	revertsCommit = regexp.MustCompile(`(?m)^This reverts commit ([0-9a-f]{7,64})\b`)
	revertsPull   = regexp.MustCompile(`(?mi)^Reverts ([\w.-]+/[\w.-]+)?#(\d{1,9})\b`)
)

// maxReverts bounds a chain of reverts of reverts.
const maxReverts = 10

// changeNames lists the names under which a revert of a change is stored.
func changeNames(change policy.Fix) []string {
	const shortCommit = 7
	var names []string
	if change.PR != 0 {
		names = append(names, "reverted/#"+strconv.Itoa(change.PR))
	}
	if len(change.Commit) >= shortCommit {
		names = append(names, "reverted/"+change.Commit[:shortCommit])
	}
	return names
}

// noteReverts stores what a change to the default branch undoes, and wakes the issues that it had fixed.
func (r *repository) noteReverts(ctx context.Context, revert policy.Fix, text string) error {
	var names []string
	for _, m := range revertsCommit.FindAllStringSubmatch(text, maxReferences) {
		names = append(names, changeNames(policy.Fix{Commit: m[1]})...)
	}
	for _, m := range revertsPull.FindAllStringSubmatch(text, maxReferences) {
		if number, err := strconv.Atoi(m[2]); err == nil && (m[1] == "" || strings.EqualFold(m[1], r.FullName)) {
			names = append(names, changeNames(policy.Fix{PR: number})...)
		}
	}
	for _, name := range names {
		if err := r.store.SetValue(ctx, r.ID, name, revert); err != nil {
			return err
		}
		watches, err := r.store.Watchers(ctx, r.ID, store.WatchFix, name)
		if err != nil {
			return err
		}
		if err := r.lookAgain(ctx, issuesOf(watches)); err != nil {
			return err
		}
	}
	return nil
}

func (r *repository) noteRevertingPull(ctx context.Context, pull github.Pull) error {
	if !pull.Merged || pull.BaseRef != r.DefaultBranch {
		return nil
	}
	return r.noteReverts(ctx, policy.Fix{At: pull.MergedAt, PR: pull.Number, Commit: pull.MergeCommit}, pull.Body)
}

// afterReverts returns the last change that undid a fix or brought it back, else the fix.
func (i *issue) afterReverts(ctx context.Context, fix policy.Fix) policy.Fix {
	for range maxReverts {
		var revert policy.Fix
		for _, name := range changeNames(fix) {
			if revert.Commit == "" {
				i.note(i.store.Value(ctx, i.ID, name, &revert))
			}
		}
		if revert.Commit == "" {
			break
		}
		revert.At, revert.Reverted = clock.Latest(revert.At, fix.At), !fix.Reverted
		fix = revert
	}
	return fix
}
