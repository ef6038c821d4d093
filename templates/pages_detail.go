package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
)

// testView uses the status comment's words wherever that has some.
type testView dashboard.TestPage

// Verdict is the status comment's headline and next step, in Markdown.
func (p testView) Verdict() string {
	w := writer{Status: p.Status}
	return paragraphs(w.verdict(), w.history(), w.next())
}

// Diagnosis is what is known of the cause, in Markdown.
func (p testView) Diagnosis() string {
	test := p.Test()
	return sentences(saidKinds(test), cause(test.Finding), writer{Status: p.Status}.advice(test.Advice), related(test))
}

// CommandNote explains the commands, in Markdown.
func (p testView) CommandNote() string {
	test := p.Test()
	if !hasCommand(test) {
		return writer{Status: p.Status}.noCommand(test)
	}
	return sentences("Run from the repository's root.", pastMarks(test), seedAdvice(test), plain(test.Repro.Caveat))
}

// commandGroup is commands with one purpose.
type commandGroup struct {
	Label string
	Lines []string
}

// commands groups the commands that show the failure again.
func (p testView) commands() []commandGroup {
	repro, found := p.Test().Repro, cmp.Or(p.Test().Reproduction, &proof.Reproduction{})
	return slices.DeleteFunc([]commandGroup{
		{"This made it fail in " + count(found.Failed) + " of " + plural(found.Runs, "run"), []string{found.Command}},
		{"Replay a failing seed", repro.Replay},
		{"Repeat until it fails", []string{repro.Repeat}},
		{"Without flaketender, once you have taken the " + marks(p.Test()) + " out", []string{p.Test().OwnCommand}},
	}, func(g commandGroup) bool { return strings.Join(g.Lines, "") == "" })
}

func (p testView) remedyNote(remedies []policy.Remedy) string {
	return sentences(some(remedies, maxListed, func(remedy policy.Remedy) string {
		seed := when(remedy.Seed != "", " to seed "+remedy.Seed)
		return fmt.Sprintf("%s%s for %s.", remedied(remedy.Kind), seed, since(remedy.Since, p.Now))
	})...)
}

// pullLink is a pull request that bears on the test.
type pullLink struct {
	Number  int
	Purpose string
	State   badge
}

// pulls lists the fix and the bot's own pull requests.
func (p testView) pulls() (pulls []pullLink) {
	states := map[policy.PRState]badge{
		policy.PROpen: {"Open", "info"}, policy.PRMerged: {"Merged", "good"}, policy.PRClosed: {"Closed", "plain"},
	}
	for _, pr := range p.Test().PRs {
		purpose := either(pr.Lift, "takes out the ", "adds a ") + mark(pr.Remedy)
		pulls = append(pulls, pullLink{pr.Number, purpose, states[pr.State]})
	}
	fix := pullLink{p.Status.Fix.PR, "is the fix", badge{"Said to be merged", "plain"}}
	if p.Status.Fix.Commit != "" {
		fix.State = states[policy.PRMerged]
	}
	pulls = append(pulls, fix, pullLink{p.Status.ProposedFix, "is a proposed fix", badge{"Not merged", "plain"}})
	return slices.DeleteFunc(pulls, func(l pullLink) bool { return l.Number == 0 })
}

// VisibleActions is the actions worth reading. It leaves out the daily edits of the status
// comment, and a comment that only announces another action.
func (p testView) VisibleActions() []dashboard.Action {
	announced := map[string]bool{}
	for _, a := range p.Actions {
		announced[a.Reason] = announced[a.Reason] || a.Kind != "comment"
	}
	return list.Filter(p.Actions, func(a dashboard.Action) bool {
		routine := a.Kind == "edit" || a.Kind == "comment" && announced[a.Reason]
		return a.State != "done" || !routine
	})
}
