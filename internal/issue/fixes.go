package issue

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/triage"
)

const (
	// maxFixCandidates bounds the pull requests and commits looked up for one issue. The latest are kept.
	maxFixCandidates = 10
	// unknownRemedy marks a change that is no fix, and is not known to pin or skip either.
	unknownRemedy flake.Remedy = "unknown"
)

// FixCandidate is a change, or a word of one, that may have fixed the test.
type FixCandidate struct {
	Pull   int
	Commit string
	// SaidAt is set when a maintainer called it the fix, or a remedy.
	SaidAt time.Time
	// Remedy is set when it is known only to hide the failure.
	Remedy flake.Remedy
}

// Changes is what pull requests and commits have done about an issue.
type Changes struct {
	Fix          policy.Fix `json:"fix,omitzero"`
	ProposedFix  int        `json:"proposed_fix,omitempty"`
	OpenLinkedPR bool       `json:"open_linked_pr,omitempty"`
	// Pulls are the pull requests whose changes matter to the issue.
	Pulls []int `json:"pulls,omitempty"`
	// SaidRemedies are pins and skips known only from what people said.
	SaidRemedies []policy.Remedy `json:"mitigations,omitempty"`
}

// FixCandidates lists the changes to look up, from maintainers' words and the timeline of an
// issue in a repository, with what the timeline shows by itself. own tells the bot from everybody else.
func (r Record) FixCandidates(
	requests Requests, repo string, events []github.TimelineEvent, own func(github.User) bool,
) ([]FixCandidate, Changes) {
	var found Changes
	candidates := slices.Concat(requests.fixedBy, r.Thread.saidChanges())
	for _, event := range events {
		switch ref := event.Source; {
		case ref != nil && r.isAbout(*ref, repo) && !own(ref.Author):
			found.Pulls = append(found.Pulls, ref.Number)
			found.OpenLinkedPR = found.OpenLinkedPR || ref.State == github.Open
			declined := ref.State != github.Open && ref.MergedAt.IsZero()
			if !declined && Fixes(ref.Title, ref.Body, r.Number) {
				candidates = append(candidates, FixCandidate{Pull: ref.Number})
			}
		case event.Commit != "" && strings.EqualFold(cmp.Or(event.CommitRepo, repo), repo) && !own(event.Actor):
			candidates = append(candidates, FixCandidate{Commit: event.Commit})
		}
	}
	return list.Filter(mergeCandidates(candidates), func(c FixCandidate) bool { return !r.opened(c.Pull) }), found
}

func (r Record) opened(pull int) bool {
	return pull != 0 && slices.ContainsFunc(r.PRs, func(pr RemedyPR) bool { return pr.Number == pull })
}

// isAbout tells a pull request for this issue from one whose checks only hit the flake:
// a comment that says so, the bot's own too, leaves the same cross-reference.
func (r Record) isAbout(ref github.Reference, repo string) bool {
	if !ref.IsPull || !strings.EqualFold(ref.Repo, repo) {
		return false
	}
	namesTest := slices.ContainsFunc(r.Thread.Report.Tests, func(t triage.Named) bool {
		return t.Test.Name != "" && strings.Contains(ref.Title, t.Test.Name)
	})
	return namesTest || slices.Contains(References(ref.Title+"\n"+ref.Body), r.Number)
}

// saidChanges lists what people with triage rights said.
func (t Thread) saidChanges() (said []FixCandidate) {
	for _, s := range t.Report.Statements {
		switch post := t.Posts[s.Post]; {
		case !post.Trusted:
		case s.Claim == triage.Fix:
			said = append(said, FixCandidate{Pull: s.Number, Commit: s.Commit, SaidAt: post.At})
		case s.Claim == triage.Mitigation:
			said = append(said, FixCandidate{Pull: s.Number, SaidAt: post.At, Remedy: cmp.Or(s.Remedy, unknownRemedy)})
		}
	}
	return said
}

// mergeCandidates joins those of one change. A word that it is a remedy beats its own title.
func mergeCandidates(candidates []FixCandidate) []FixCandidate {
	var merged []FixCandidate
	for _, c := range candidates {
		n := slices.IndexFunc(merged, func(m FixCandidate) bool {
			return m.Pull == c.Pull && m.Commit == c.Commit && (m.Remedy == "") == (c.Remedy == "")
		})
		if n < 0 {
			merged = append(merged, c)
		} else {
			merged[n].SaidAt = clock.Earliest(merged[n].SaidAt, c.SaidAt)
		}
	}
	kept := list.Filter(merged, func(c FixCandidate) bool {
		overrules := func(m FixCandidate) bool { return m.Pull == c.Pull && m.Remedy != "" && !c.SaidAt.After(m.SaidAt) }
		return c.Remedy != "" || c.Pull == 0 || !slices.ContainsFunc(merged, overrules)
	})
	return kept[max(0, len(kept)-maxFixCandidates):]
}

// Word is all that is known of a change that cannot be looked up.
func (c FixCandidate) Word() policy.Fix { return policy.Fix{At: c.SaidAt, PR: c.Pull} }

// Add files a candidate that turned out to be a change, as the fix or as a remedy.
func (found *Changes) Add(c FixCandidate, change policy.Fix) {
	switch {
	case change.At.IsZero(), c.Remedy == unknownRemedy:
	case c.Remedy != "":
		found.SaidRemedies = append(found.SaidRemedies, policy.Remedy{Kind: c.Remedy, Since: change.At, PR: c.Pull})
	default:
		found.Fix = laterFix(found.Fix, change)
	}
}

// laterFix prefers a change that is named to a word that names none, and then the later.
func laterFix(a, b policy.Fix) policy.Fix {
	named := func(f policy.Fix) bool { return f.Commit != "" || f.PR != 0 }
	var second bool
	switch {
	case a.At.IsZero():
		second = true
	case named(a) != named(b):
		second = named(b)
	case a.Commit != "" && a.Commit == b.Commit:
		second = a.PR == 0 // A pull request stands for its own commits.
	default:
		second = cmp.Or(b.At.Compare(a.At), b.PR-a.PR) > 0
	}
	if second {
		return b
	}
	return a
}
