package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/templates"
)

// verify contrasts a pull request, or else the fix, or else the head, with the code before it.
// Once that is proved, it checks the head.
func (p *planner) verify(c issue.Command, tests []int) result {
	var asked issue.Change
	if c.PR != 0 {
		if _, stop := p.pullToSweep(c.PR); stop != nil {
			return *stop
		}
		var stop *result
		if asked, stop = lookUp(p, p.s.Changes, gather.Change{Pull: c.PR}); stop != nil {
			return *stop
		} else if asked.Fix.Commit == "" && asked.Proposal.Head == "" {
			return refuse(templates.NothingToVerify(c.PR))
		}
	}
	return p.queue(c, tests, func(test int, machine policy.Machine) issue.Task {
		evidence, facts := p.assessed.Decision.Tests[test], p.assessed.Facts.Tests[test]
		var r policy.SweepRequest
		switch fix := cmp.Or(asked.Fix, facts.Fix); {
		case asked.Proposal.Head != "":
			r = evidence.Contrast(asked.Proposal.Base, asked.Proposal.Head)
			r.PR = c.PR
		case c.PR == 0 && evidence.HeadCheck != nil:
			r = *evidence.HeadCheck
		case fix.Commit != "" && !fix.Reverted:
			r = evidence.Contrast(fix.Before(), fix.Commit)
		default:
			r = evidence.Contrast(evidence.OldCommit, "")
			r.BeforeAt = evidence.OldAt
		}
		return p.newTask(test, machine, r)
	})
}

// forward passes /flaky verify on from a pull request to the issues that it names.
func (p *planner) forward(c issue.Command) (r result) {
	if p.s.Pull.HeadRepoID != p.s.Repo.ID {
		return refuse(templates.ForkPR)
	}
	numbers, stop := lookUp(p, p.s.Concerned, gather.Concerned{})
	switch {
	case stop != nil:
		return *stop
	case len(numbers) == 0:
		return refuse(templates.NamesNoIssue)
	}
	c.PR, c.OnPull = p.s.Pull.Number, true
	for _, number := range numbers {
		r.effects = append(r.effects, onCommand(c, fmt.Sprint("-", number), "", effect.Forward{Issue: number, Command: c}))
	}
	return r
}

// commentOnProposals keeps one comment on each pull request that has been contrasted.
func (p *planner) commentOnProposals() {
	contrasts := list.Filter(p.s.Tasks, func(t issue.Task) bool { return t.PR != 0 && t.Contrasts() && t.Result != nil })
	for _, pull := range list.Distinct(list.Map(contrasts, func(t issue.Task) int { return t.PR })) {
		own := issue.Tasks(list.Filter(contrasts, func(t issue.Task) bool { return t.PR == pull }))
		asked := slices.ContainsFunc(own, func(t issue.Task) bool { return t.Command != "" })
		key := fmt.Sprint("contrast-", p.Record.Number, "-", pull)
		text := templates.PullContrast(p.Record.Number, own.OfLatestCommit())
		if (asked || p.cfg.Automatic.PRComment) && p.Record.PullComments[pull].Text != digest.Of(text) && !p.halted() {
			write := effect.SetPullComment{Pull: pull, Text: text}
			p.do(optional(newEffect(key, "pull_comment", "The test was run before and after the pull request.", write)))
		}
	}
}
