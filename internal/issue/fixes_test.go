package issue

import (
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/triage"
)

func TestWhichOfTwoChangesIsTheFix(t *testing.T) {
	word, pull := policy.Fix{At: on(9)}, policy.Fix{At: on(2), PR: 7, Commit: "a"}
	for name, c := range map[string]struct{ winner, loser policy.Fix }{
		"any over none":                  {word, policy.Fix{}},
		"a named one over a later word":  {pull, word},
		"the later":                      {policy.Fix{At: on(3), Commit: "b"}, pull},
		"a pull request over its commit": {pull, policy.Fix{At: on(3), Commit: "a"}},
		"the higher number at one time":  {policy.Fix{At: on(2), PR: 8, Commit: "b"}, pull},
	} {
		for _, order := range [][]policy.Fix{{c.winner, c.loser}, {c.loser, c.winner}} {
			same(t, name, laterFix(laterFix(policy.Fix{}, order[0]), order[1]), c.winner)
		}
	}
}

func TestWhichChangesAreLookedUp(t *testing.T) {
	const repo = "acme/shop"
	mention := func(change func(*github.Reference)) []github.TimelineEvent {
		ref := github.Reference{Repo: repo, Issue: github.Issue{
			Number: 7, IsPull: true, State: github.Open, Author: person, Title: "Fix the flaky test", Body: "Refs #1",
		}}
		change(&ref)
		return []github.TimelineEvent{{Source: &ref}}
	}
	plain := mention(func(*github.Reference) {})
	skips := triage.Statement{Post: 1, Claim: triage.Mitigation, Number: 7, Remedy: flake.Quarantine}
	for name, c := range map[string]struct {
		events     []github.TimelineEvent
		statements []triage.Statement
		commands   []string
		want       []FixCandidate
	}{
		"a pull request for the issue": {events: plain, want: []FixCandidate{{Pull: 7}}},
		"not one that only hit it":     {events: mention(func(r *github.Reference) { r.Body = "" })},
		"nor one that disowns it":      {events: mention(func(r *github.Reference) { r.Body = "#1 is unrelated." })},
		"nor one that was declined":    {events: mention(func(r *github.Reference) { r.State = github.Closed })},
		"nor another repository's":     {events: mention(func(r *github.Reference) { r.Repo = "acme/fork" })},
		"nor the bot's own":            {events: mention(func(r *github.Reference) { r.Author = theBot })},
		"a commit, but not a fork's": {
			events: []github.TimelineEvent{{Commit: "a"}, {Commit: "b", CommitRepo: "acme/fork"}},
			want:   []FixCandidate{{Commit: "a"}},
		},
		"a stranger's word is nothing": {statements: []triage.Statement{{Claim: triage.Fix, Number: 7}}},
		"a maintainer's beats a title": {
			events: plain, statements: []triage.Statement{skips},
			want: []FixCandidate{{Pull: 7, SaidAt: on(1), Remedy: flake.Quarantine}},
		},
		"and a later command beats that": {
			statements: []triage.Statement{skips}, commands: []string{"status", "fixed-by #7"},
			want: []FixCandidate{{Pull: 7, SaidAt: on(2)}, {Pull: 7, SaidAt: on(1), Remedy: flake.Quarantine}},
		},
	} {
		rec := Record{Number: 1, Thread: Thread{
			Posts: map[int]Post{0: {At: on(1)}, 1: {At: on(1), Trusted: true}}, Report: triage.Report{Statements: c.statements},
		}}
		got := rec.FixCandidates(RequestsOf(said(c.commands...)), repo, Leads{}, c.events, isTheBot)
		same(t, name, got, c.want)
	}
}

func TestARevertIsStoredUnderTheNamesOfWhatItUndoes(t *testing.T) {
	fix := ChangeNames(policy.Fix{PR: 7, Commit: "0123456789abcdef"})
	for text, want := range map[string][]string{
		"Reverts acme/shop#7": fix[:1],
		"reverts #7":          fix[:1],
		"Revert it\n\nThis reverts commit 0123456789ab": fix[1:],
		"Reverts acme/other#7":                          nil,
		"Nothing reverts #7":                            nil,
	} {
		same(t, text, Reverted(text, "acme/shop"), want)
	}
}
