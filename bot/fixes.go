package bot

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

// maxLeads bounds the pull requests and commits looked up for one issue. The latest are kept.
const maxLeads = 10

// lead is a change, or a word of one, that may have fixed the test.
type lead struct {
	pull   int
	commit string
	// saidAt is set when a maintainer called it the fix.
	saidAt time.Time
	// hides is set when it is known to be a mitigation.
	hides flake.Remedy
}

// findFixes looks up the changes that the thread and its timeline point to.
func (i *issue) findFixes(ctx context.Context, events []github.TimelineEvent) {
	leads := saidLeads(i.rec.Thread, i.wishes)
	var found store.Thread
	for _, event := range events {
		switch ref := event.Source; {
		case ref != nil && ref.IsPull && strings.EqualFold(ref.Repo, i.FullName) && isAbout(ref.Issue, i.rec) && !i.self(ctx, ref.Author):
			found.Pulls = append(found.Pulls, ref.Number)
			found.OpenLinkedPR = found.OpenLinkedPR || ref.State == github.Open
			if purposeOf(ref.Title, ref.Body, i.rec.Number) == toFix && (ref.State == github.Open || !ref.MergedAt.IsZero()) {
				leads = append(leads, lead{pull: ref.Number})
			}
		case event.Commit != "" && (event.CommitRepo == "" || strings.EqualFold(event.CommitRepo, i.FullName)) && !i.self(ctx, event.Actor):
			leads = append(leads, lead{commit: event.Commit})
		}
	}
	before := i.trouble
	for _, l := range mergeLeads(leads) {
		i.follow(ctx, l, &found)
	}
	if t := &i.rec.Thread; before == nil && i.trouble == nil || t.Fix.At.IsZero() {
		t.Fix, t.ProposedFix, t.OpenLinkedPR, t.Pulls, t.Mitigations = found.Fix, found.ProposedFix, found.OpenLinkedPR, distinct(found.Pulls), found.Mitigations
	}
}

// isAbout tells a pull request for this issue from one whose checks only hit the flake:
// a comment that says so, the bot's own too, leaves the same cross-reference.
func isAbout(pull github.Issue, rec store.Issue) bool {
	namesTest := slices.ContainsFunc(rec.Thread.Report.Tests, func(t triage.Named) bool { return t.Test.Name != "" && strings.Contains(pull.Title, t.Test.Name) })
	return namesTest || slices.Contains(referencedNumbers(pull.Title+"\n"+pull.Body), rec.Number)
}

// saidLeads lists what people with triage rights said.
func saidLeads(t store.Thread, w wishes) []lead {
	leads := slices.Clone(w.fixedBy)
	for _, s := range t.Report.Statements {
		switch post := t.Posts[s.Post]; {
		case !post.Trusted:
		case s.Claim == triage.Fix:
			leads = append(leads, lead{pull: s.Number, commit: s.Commit, saidAt: post.At})
		case s.Claim == triage.Mitigation && s.Remedy != "":
			leads = append(leads, lead{pull: s.Number, saidAt: post.At, hides: s.Remedy})
		case s.Claim == triage.Mitigation:
			leads = append(leads, lead{pull: s.Number, saidAt: post.At, hides: unknownRemedy})
		}
	}
	return leads
}

// unknownRemedy marks a change that is no fix, and is not known to pin or skip either.
const unknownRemedy flake.Remedy = "unknown"

// mergeLeads joins the leads to one change. A word that it is a mitigation beats its own title.
func mergeLeads(leads []lead) []lead {
	var merged []lead
	for _, l := range leads {
		n := slices.IndexFunc(merged, func(m lead) bool {
			return m.pull == l.pull && m.commit == l.commit && (m.hides == "") == (l.hides == "")
		})
		if n < 0 {
			merged = append(merged, l)
		} else {
			merged[n].saidAt = clock.Earliest(merged[n].saidAt, l.saidAt)
		}
	}
	merged = filter(merged, func(l lead) bool {
		return l.hides != "" || l.pull == 0 || !slices.ContainsFunc(merged, func(m lead) bool {
			return m.pull == l.pull && m.hides != "" && !l.saidAt.After(m.saidAt)
		})
	})
	return merged[max(0, len(merged)-maxLeads):]
}

func (i *issue) follow(ctx context.Context, l lead, found *store.Thread) {
	fix := policy.Fix{At: l.saidAt, PR: l.pull}
	switch {
	case slices.ContainsFunc(i.rec.PRs, func(pr store.RemedyPR) bool { return l.pull != 0 && pr.Number == l.pull }):
		return
	case l.pull != 0:
		found.Pulls = append(found.Pulls, l.pull)
		pull, err := i.gh.Pull(ctx, l.pull)
		switch {
		case absent(err):
			// All that is known is the maintainer's word.
		case !i.note(err):
			return
		case pull.State == github.Open && l.hides == "":
			found.ProposedFix, found.OpenLinkedPR = pull.Number, true
			return
		case !pull.Merged || !i.landed(ctx, pull):
			return
		default:
			fix.At, fix.Commit = pull.MergedAt, pull.MergeCommit
		}
	case l.commit != "":
		fix = i.fixingCommit(ctx, l)
	}
	if l.hides == "" && fix.Commit != "" {
		fix = i.afterReverts(ctx, fix)
	}
	l.conclude(fix, found)
}

// landed reports whether a merged pull request is on the default branch. Its base
// may be a branch that was merged in turn, or the default branch's former name.
func (i *issue) landed(ctx context.Context, pull github.Pull) bool {
	if pull.BaseRef == i.DefaultBranch {
		return true
	}
	holds, err := i.gh.Contains(ctx, i.DefaultBranch, pull.MergeCommit)
	return i.note(unlessAbsent(err)) && holds
}

// conclude files a change as the fix, or as a mitigation.
func (l lead) conclude(fix policy.Fix, found *store.Thread) {
	switch {
	case fix.At.IsZero(), l.hides == unknownRemedy:
	case l.hides != "":
		found.Mitigations = append(found.Mitigations, policy.Stopgap{Remedy: l.hides, Since: fix.At, PR: l.pull})
	default:
		found.Fix = laterFix(found.Fix, fix)
	}
}

// fixingCommit returns a commit as a fix if it is on the default branch and says, or is said, to be one.
func (i *issue) fixingCommit(ctx context.Context, l lead) policy.Fix {
	word := policy.Fix{At: l.saidAt}
	commit, err := i.gh.Commit(ctx, l.commit)
	if absent(err) || refused(err) || !i.note(err) {
		return word
	}
	subject, body, _ := strings.Cut(commit.Message, "\n")
	if l.saidAt.IsZero() && purposeOf(subject, body, i.rec.Number) != toFix {
		return policy.Fix{}
	}
	merged, err := i.gh.Contains(ctx, i.DefaultBranch, commit.SHA)
	if !i.note(unlessAbsent(err)) || !merged {
		return policy.Fix{}
	}
	return policy.Fix{At: commit.At, Commit: commit.SHA}
}

// laterFix prefers a change that was seen to merge to a word that names none, and then the later.
// A pull request stands for its own commits.
func laterFix(a, b policy.Fix) policy.Fix {
	named := func(f policy.Fix) bool { return f.Commit != "" || f.PR != 0 }
	switch {
	case a.At.IsZero(), named(b) && !named(a):
		return b
	case named(a) && !named(b), a.Commit != "" && a.Commit == b.Commit && a.PR != 0:
		return a
	case b.At.After(a.At), b.At.Equal(a.At) && b.PR > a.PR, b.Commit != "" && a.Commit == b.Commit:
		return b
	default:
		return a
	}
}
