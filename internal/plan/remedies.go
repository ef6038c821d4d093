package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/templates"
)

// proposal is a pull request to be made. Its text has no tests yet.
type proposal struct {
	templates.RemedyPR
	targets []policy.Target
}

// refusal says why a test is left out of a pull request.
type refusal struct {
	test flake.Test
	err  error
}

// edit returns the pull request for those of its tests that can be edited safely.
func (p *planner) edit(pr proposal) (write effect.OpenPull, refusals []refusal, stop *result) {
	q := gather.Edit{Remedy: pr.Remedy, Lift: pr.Lift, Gate: pr.Gate, Why: pr.Why}
	for _, t := range pr.targets {
		q.Tests = append(q.Tests, gather.EditTest{Test: p.Record.Subjects[t.Test].Test, Seed: t.Seed})
	}
	edited, stop := lookUp(p, p.s.Edits, q)
	if stop != nil {
		return write, nil, stop
	}
	pr.Issue, pr.Config = p.Record.Number, p.cfg
	for n, t := range pr.targets {
		if err := edited.Tests[n].Refusal; err != nil {
			refusals = append(refusals, refusal{q.Tests[n].Test, err})
			continue
		}
		test := templates.RemedyTest{
			TestStatus: p.Record.Status.Tests[t.Test], Seed: t.Seed.Value, SuiteWide: edited.Tests[n].SuiteWide,
			Builds: t.Builds,
		}
		test.SeedPasses, test.SeedRuns = seedRecord(p.assessed.Decision.Tests[t.Test].Chosen, t.Seed)
		pr.Tests = append(pr.Tests, test)
	}
	return effect.OpenPull{Text: pr.RemedyPR, Base: edited.Base, Changes: edited.Changes}, refusals, nil
}

// seedRecord counts a seed's passes, with the last place that saw one. A seed that ever failed has none.
func seedRecord(runs []policy.Run, seed flake.Seed) (passes int, url string) {
	for _, run := range runs {
		switch {
		case run.Seed.Value != seed.Value:
		case run.Failed():
			return 0, ""
		case run.Passed():
			passes, url = passes+run.Count, run.URL
		}
	}
	return passes, url
}

func (p *planner) automaticRemedy(a policy.Action) effect.Write {
	write, refusals, stop := p.edit(proposal{targets: a.Targets, RemedyPR: templates.RemedyPR{
		Remedy: a.Remedy, Lift: a.Kind == policy.Lift, Gate: p.cfg.Remedies.Mode == runner.ModeGate, Reason: a.Reason,
		Unproved: a.Unproved,
	}})
	if stop != nil {
		p.refused = p.refused || stop.state == issue.CommandRefused
		return nil
	}
	for _, r := range refusals {
		write.Refused = append(write.Refused, issue.RemedyPR{
			PR:  policy.PR{Remedy: a.Remedy, Lift: a.Kind == policy.Lift, State: policy.PRRefused, At: p.now},
			Key: a.Key, Tests: []flake.Test{r.test}, Automatic: true, Refusal: r.err.Error(),
		})
	}
	return write
}

func targets(tests []int) []policy.Target {
	return list.Map(tests, func(n int) policy.Target { return policy.Target{Test: n} })
}

func (p *planner) quarantine(c issue.Command, tests []int) result {
	gate := cmp.Or(c.Mode, p.cfg.Remedies.Mode) == runner.ModeGate
	return p.propose(c, proposal{templates.RemedyPR{Remedy: flake.Quarantine, Gate: gate, Why: c.Text}, targets(tests)})
}

func (p *planner) lift(c issue.Command, tests []int) result {
	remedy := flake.Quarantine
	if c.Name == command.Unpin {
		remedy = flake.Pin
	}
	marked := list.Filter(tests, func(n int) bool {
		return slices.ContainsFunc(p.Record.Subjects[n].Source.Remedies, issue.OfKind(remedy))
	})
	switch {
	case len(marked) > 0:
		return p.propose(c, proposal{templates.RemedyPR{Remedy: remedy, Lift: true}, targets(marked)})
	case slices.ContainsFunc(p.Record.Thread.SaidRemedies, issue.OfKind(remedy)):
		return answer(templates.LiftNoted)
	default:
		return refuse(templates.NothingToLift)
	}
}

func (p *planner) propose(c issue.Command, pr proposal) result {
	for _, earlier := range p.Record.PRs {
		leftOut := func(t policy.Target) bool { return !earlier.Edits(p.Record.Subjects[t.Test]) }
		alike := earlier.State == policy.PROpen && earlier.Remedy == pr.Remedy && earlier.Lift == pr.Lift
		if earlier.Key == c.Key() {
			return result{}
		} else if alike && !slices.ContainsFunc(pr.targets, leftOut) {
			return answer(templates.AlreadyOpen(earlier.Number))
		}
	}
	pr.AskedBy = c.Author
	write, refusals, stop := p.edit(pr)
	switch {
	case stop != nil:
		return *stop
	case len(refusals) == len(pr.targets):
		return refuse(pr.explain(refusals))
	}
	kind := map[bool]policy.Kind{false: policy.Apply, true: policy.Lift}[pr.Lift]
	return result{effects: []effect.Effect{onCommand(c, "", string(kind), write)}, reply: pr.explain(refusals)}
}

func (pr proposal) explain(refusals []refusal) string {
	return templates.Reply(list.Map(refusals, func(r refusal) string {
		_, ambiguous := errors.AsType[*runner.Ambiguous](r.err)
		switch {
		case errors.Is(r.err, runner.ErrMarked):
			return templates.InPlace
		case pr.Lift:
			return templates.CannotLift(r.test, r.err.Error())
		case errors.Is(r.err, runner.ErrNotFound) && !ambiguous && pr.Remedy == flake.Pin:
			return templates.NotFound(r.test)
		default:
			return templates.NoSafeEdit(r.test, pr.Remedy, r.err.Error())
		}
	})...)
}
