package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/store"
)

func (i *issue) quarantine(ctx context.Context, o order, tests []int) (outcome, error) {
	gate := cmp.Or(o.Mode, i.cfg.Remedies.Mode) == runner.ModeGate
	return i.proposeFor(ctx, o, proposal{tests: tests, RemedyPR: message.RemedyPR{Remedy: flake.Quarantine, Gate: gate, Why: o.Text}})
}

func (i *issue) lift(ctx context.Context, o order, tests []int) (outcome, error) {
	remedy := flake.Quarantine
	if o.Name == command.Unpin {
		remedy = flake.Pin
	}
	marked := filter(tests, func(n int) bool { return slices.ContainsFunc(i.rec.Subjects[n].Source.Stopgaps, ofRemedy(remedy)) })
	switch {
	case len(marked) > 0:
		return i.proposeFor(ctx, o, proposal{tests: marked, RemedyPR: message.RemedyPR{Remedy: remedy, Lift: true}})
	case slices.ContainsFunc(i.rec.Thread.Mitigations, ofRemedy(remedy)):
		return answer(message.LiftNoted)
	default:
		return refuse(message.NothingToLift)
	}
}

// pin takes the given seed, else one that is known to pass, else waits for a sweep to find one.
func (i *issue) pin(ctx context.Context, o order, tests []int) (outcome, error) {
	p := proposal{seeds: map[int]flake.Seed{}, RemedyPR: message.RemedyPR{Remedy: flake.Pin}}
	for _, n := range tests {
		seed := i.goodSeed(n)
		if o.Seed != "" {
			if seed = i.seedFor(n, o.Seed); i.knownToFail(n, seed) {
				return refuse(message.FailingSeed)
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
		return outcome{answer: message.FindingSeed, state: store.CommandWaiting}, nil
	}
	if len(asked) > 0 {
		return refuse(message.NeedSeed)
	}
	if reason, err := i.whyNoPin(ctx, tests); reason != nil || err != nil {
		return outcome{answer: reason, state: store.CommandRefused}, err
	}
	result, err := i.sweepOnCommand(ctx, o, tests)
	if err != nil || result.state == store.CommandRefused {
		return outcome{answer: message.NeedSeed, state: store.CommandRefused}, err
	}
	return outcome{answer: message.FindingSeed, state: store.CommandWaiting}, nil
}

// whyNoPin spares a sweep for a seed when none of the tests has a place for one.
func (i *issue) whyNoPin(ctx context.Context, tests []int) (message.Message, error) {
	tree, _, err := i.tree(ctx)
	if tree == nil {
		return message.NeedSeed, err
	}
	trial := proposal{tests: tests, seeds: map[int]flake.Seed{}, RemedyPR: message.RemedyPR{Remedy: flake.Pin}}
	for _, n := range tests {
		trial.seeds[n] = i.seedFor(n, "1")
	}
	changes, refusals, err := i.edit(tree, &trial)
	if len(changes) > 0 {
		return nil, err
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
		if run.Passed() && run.Seed.Value != "" {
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
			return answer(message.AlreadyOpen{Number: pr.Number})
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

func explain(p proposal, refusals []refusal) message.Several {
	var answers message.Several
	for _, r := range refusals {
		_, ambiguous := errors.AsType[*runner.Ambiguous](r.err)
		switch {
		case errors.Is(r.err, runner.ErrMarked):
			answers = append(answers, message.InPlace)
		case p.Lift:
			answers = append(answers, message.CannotLift{Test: r.test, Reason: r.err.Error()})
		case errors.Is(r.err, runner.ErrNotFound) && !ambiguous && p.Remedy == flake.Pin:
			answers = append(answers, message.NotFound{Test: r.test})
		default:
			answers = append(answers, message.NoSafeEdit{Test: r.test, Remedy: p.Remedy, Reason: r.err.Error()})
		}
	}
	return answers
}
