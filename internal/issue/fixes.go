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
	// Linked is true when it was set to close the issue, from the sidebar.
	Linked bool
	// Remedy is set when it is known only to hide the failure.
	Remedy flake.Remedy
}

// Leads are the pull requests that are known to name an issue or to be linked to it, apart from its timeline.
type Leads struct{ Naming, Linked []int }

// FixCandidates lists the changes to look up, from maintainers' words, the leads and the timeline of an
// issue in a repository. own tells the bot from everybody else.
func (r Record) FixCandidates(
	requests Requests, repo string, leads Leads, events []github.TimelineEvent, own func(github.User) bool,
) []FixCandidate {
	candidates := list.Map(leads.Naming, func(pull int) FixCandidate { return FixCandidate{Pull: pull} })
	for _, event := range events {
		switch ref := event.Source; {
		case ref != nil && ref.IsPull && strings.EqualFold(ref.Repo, repo) && !own(ref.Author):
			declined := ref.State != github.Open && ref.MergedAt.IsZero()
			if !declined && r.IsAbout(Purpose{Title: ref.Title, Body: ref.Body}) {
				candidates = append(candidates, FixCandidate{Pull: ref.Number})
			}
		case event.Commit != "" && strings.EqualFold(cmp.Or(event.CommitRepo, repo), repo) && !own(event.Actor):
			candidates = append(candidates, FixCandidate{Commit: event.Commit})
		}
	}
	for _, pull := range leads.Linked {
		candidates = append(candidates, FixCandidate{Pull: pull, Linked: true})
	}
	candidates = slices.Concat(candidates, requests.fixedBy, r.Thread.saidChanges())
	return mergeCandidates(list.Filter(candidates, func(c FixCandidate) bool { return !r.opened(c.Pull) }))
}

func (r Record) opened(pull int) bool {
	return pull != 0 && slices.ContainsFunc(r.PRs, func(pr RemedyPR) bool { return pr.Number == pull })
}

// IsAbout tells a pull request for this issue from one whose checks only hit the flake:
// a comment that says so, the bot's own too, leaves the same cross-reference.
func (r Record) IsAbout(p Purpose) bool {
	namesTest := slices.ContainsFunc(r.Thread.Report.Tests, func(t triage.Named) bool { return names(p.Title, t.Test) })
	return (namesTest || slices.Contains(References(p.text()), r.Number)) && !p.disowns(r.Number)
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
			merged[n].SaidAt, merged[n].Linked = clock.Earliest(merged[n].SaidAt, c.SaidAt), merged[n].Linked || c.Linked
		}
	}
	kept := list.Filter(merged, func(c FixCandidate) bool {
		overrules := func(m FixCandidate) bool { return m.Pull == c.Pull && m.Remedy != "" && !c.SaidAt.After(m.SaidAt) }
		return c.Remedy != "" || c.Pull == 0 || !slices.ContainsFunc(merged, overrules)
	})
	return kept[max(0, len(kept)-maxFixCandidates):]
}
