package plan

import (
	"slices"

	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/templates"
)

// mayDecide is false while any fact is in doubt.
func (p *planner) mayDecide() bool {
	return len(p.s.Failed) == 0 && !p.waitsForWorkflow() && !p.halted()
}

func changesFacts(a policy.Action) bool { return a.Kind != policy.Sweep }

// takeActions turns the policy's actions into effects.
func (p *planner) takeActions() {
	if !p.mayDecide() {
		return
	}
	for _, a := range p.assessed.Decision.Breaker {
		p.do(newEffect(a.Key+"-breaker", string(a.Kind), "", effect.Breaker{}))
	}
	for _, a := range p.assessed.Decision.Actions {
		if p.tried(a.Key) {
			continue
		}
		if e := newEffect(a.Key, string(a.Kind), a.Reason, p.writeFor(a)); e.Write != nil {
			e.Allowances = a.Allowances
			p.do(e)
			p.Again = p.Again || changesFacts(a)
		}
	}
}

// lostTheBudget is true if another issue took the minutes for which a sweep was planned.
func (p *planner) lostTheBudget() bool {
	return slices.ContainsFunc(p.assessed.Decision.Actions, func(a policy.Action) bool {
		return a.Kind == policy.Sweep && p.Outcomes[a.Key].NoRoom
	})
}

// writeFor returns nil for an action that cannot be taken yet, or at all.
func (p *planner) writeFor(a policy.Action) effect.Write {
	status, decision := p.Record.Status, p.assessed.Decision
	switch a.Kind {
	case policy.Close:
		reason := map[bool]string{true: github.Completed, false: github.NotPlanned}[decision.Completed]
		return effect.Close{Ending: decision.Ending, Reason: reason, Comment: templates.Closing(status)}
	case policy.Reopen:
		return effect.Reopen{Comment: templates.Reopening(status, a)}
	case policy.Refile:
		if len(p.Record.Subjects) == 0 {
			return nil
		}
		test := p.Record.Subjects[a.Test].Test
		return effect.Refile{Test: test, Issue: templates.RefiledIssue(p.Record.Number, issue.Flake{Test: test, URL: a.URL})}
	case policy.WarnStale:
		return effect.Say{Text: templates.StaleWarning(status)}
	case policy.RemedyFailed:
		return effect.Say{Text: templates.RemedyFailed(status.Tests[a.Test], a)}
	case policy.Remind:
		return effect.Say{Text: templates.Reminder(status.Tests[a.Test], a)}
	case policy.Apply, policy.Lift:
		return p.automaticRemedy(a)
	case policy.Withdraw:
		return effect.Withdraw{Number: a.PR}
	default:
		return p.automaticSweep(a)
	}
}
