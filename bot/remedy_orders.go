package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

func (i *issue) quarantine(ctx context.Context, o order, tests []int) (outcome, error) {
	gate := cmp.Or(o.Mode, i.cfg.Remedies.Mode) == runner.ModeGate
	return i.proposeFor(ctx, o, proposal{tests: tests, RemedyPR: templates.RemedyPR{Remedy: flake.Quarantine, Gate: gate, Why: o.Text}})
}

func (i *issue) lift(ctx context.Context, o order, tests []int) (outcome, error) {
	remedy := flake.Quarantine
	if o.Name == command.Unpin {
		remedy = flake.Pin
	}
	marked := filter(tests, func(n int) bool { return slices.ContainsFunc(i.rec.Subjects[n].Source.Stopgaps, ofRemedy(remedy)) })
	switch {
	case len(marked) > 0:
		return i.proposeFor(ctx, o, proposal{tests: marked, RemedyPR: templates.RemedyPR{Remedy: remedy, Lift: true}})
	case slices.ContainsFunc(i.rec.Thread.Mitigations, ofRemedy(remedy)):
		return answer(templates.ReplyLiftNoted)
	default:
		return refuse(templates.ReplyNothingToLift)
	}
}

// pin takes the given seed, else one that is known to pass, else waits for a sweep to find one.
func (i *issue) pin(ctx context.Context, o order, tests []int) (outcome, error) {
	p := proposal{seeds: map[int]flake.Seed{}, RemedyPR: templates.RemedyPR{Remedy: flake.Pin}}
	for _, n := range tests {
		seed := i.goodSeed(n)
		if o.Seed != "" {
			if seed = i.seedFor(n, o.Seed); i.knownToFail(n, seed) {
				return refuse(templates.ReplyFailingSeed)
			}
		}
		if seed.Value != "" {
			p.tests, p.seeds[n] = append(p.tests, n), seed
		}
	}
	if len(p.tests) > 0 {
		return i.proposeFor(ctx, o, p)
	}
	asked := filter(i.tasks, func(t store.Task) bool { return t.Order == o.key() })
	if slices.ContainsFunc(asked, unfinished) {
		return outcome{answer: templates.ReplyFindingSeed, state: store.CommandWaiting}, nil
	}
	if len(asked) > 0 {
		return refuse(templates.ReplyNeedSeed)
	}
	if reason, err := i.whyNoPin(ctx, tests); reason != "" || err != nil {
		return outcome{answer: reason, state: store.CommandRefused}, err
	}
	result, err := i.sweepOnCommand(ctx, o, tests)
	if err != nil || result.state == store.CommandRefused {
		return outcome{answer: templates.ReplyNeedSeed, state: store.CommandRefused}, err
	}
	return outcome{answer: templates.ReplyFindingSeed, state: store.CommandWaiting}, nil
}

// whyNoPin spares a sweep for a seed when none of the tests has a place for one.
func (i *issue) whyNoPin(ctx context.Context, tests []int) (string, error) {
	tree, _, err := i.tree(ctx)
	if tree == nil {
		return templates.ReplyNeedSeed, err
	}
	trial := proposal{tests: tests, seeds: map[int]flake.Seed{}, RemedyPR: templates.RemedyPR{Remedy: flake.Pin}}
	for _, n := range tests {
		trial.seeds[n] = i.seedFor(n, "1")
	}
	changes, refusals, err := i.edit(tree, &trial)
	if len(changes) > 0 {
		return "", err
	}
	return explain(trial, refusals), err
}

func (i *issue) knownToFail(test int, seed flake.Seed) bool {
	if i.facts.Tests[test].Finding.Cause == flake.ByChance {
		return false
	}
	failing := slices.Concat(reportedSeeds(i.rec.Subjects[test]), i.decision.Tests[test].Seeds)
	return slices.ContainsFunc(failing, func(s flake.Seed) bool { return s.Value == seed.Value })
}

// goodSeed prefers a seed that experiment proved, then one that somebody or some run saw pass.
func (i *issue) goodSeed(test int) flake.Seed {
	facts := i.facts.Tests[test]
	candidates := append([]flake.Seed{facts.Finding.GoodSeed}, i.rec.Subjects[test].GoodSeeds...)
	for _, run := range slices.Backward(facts.Runs) {
		if run.Outcome == flake.Passed && run.Failure == nil && run.Seed.Value != "" {
			candidates = append(candidates, run.Seed)
		}
	}
	for _, seed := range candidates {
		if seed.Value != "" && !i.knownToFail(test, seed) {
			return seed
		}
	}
	return flake.Seed{}
}

func (i *issue) proposeFor(ctx context.Context, o order, p proposal) (outcome, error) {
	for _, pr := range i.rec.PRs {
		covers := !slices.ContainsFunc(p.tests, func(n int) bool { return !containsTest(pr.Tests, i.rec.Subjects[n].Test) })
		if pr.State == policy.PROpen && pr.Remedy == p.Remedy && pr.Lift == p.Lift && pr.Key != o.key() && covers {
			return answer(templates.AlreadyOpen(pr.Number))
		}
	}
	p.AskedBy = o.Author
	kind := policy.Apply
	if p.Lift {
		kind = policy.Lift
	}
	refusals, err := i.propose(ctx, o.action(i.rec.Number, string(kind)), p)
	if err != nil {
		return outcome{}, err
	}
	if len(refusals) == len(p.tests) {
		return refuse(explain(p, refusals))
	}
	return outcome{answer: explain(p, refusals)}, i.assess(ctx)
}

func explain(p proposal, refusals []refusal) string {
	var answers []string
	for _, r := range refusals {
		_, ambiguous := errors.AsType[*runner.Ambiguous](r.err)
		switch {
		case errors.Is(r.err, runner.ErrMarked):
			answers = append(answers, templates.ReplyInPlace)
		case p.Lift:
			answers = append(answers, templates.CannotLift(r.test, r.err.Error()))
		case errors.Is(r.err, runner.ErrNotFound) && !ambiguous && p.Remedy == flake.Pin:
			answers = append(answers, templates.NotFound(r.test))
		default:
			answers = append(answers, templates.Refused(r.test, p.Remedy, r.err.Error()))
		}
	}
	return templates.Answers(distinct(answers))
}
