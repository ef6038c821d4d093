package plan

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/templates"
)

// pin takes the given seed, else one that is known to pass, else waits for a sweep to find one.
func (p *planner) pin(c issue.Command, tests []int) result {
	pr := proposal{RemedyPR: templates.RemedyPR{Remedy: flake.Pin}}
	for _, n := range tests {
		seed := p.goodSeed(n)
		if c.Seed != "" {
			if seed = p.seedFor(n, c.Seed); p.knownToFail(n, seed) {
				return refuse(templates.FailingSeed)
			}
		}
		if seed.Value != "" {
			pr.targets = append(pr.targets, policy.Target{Test: n, Seed: seed})
		}
	}
	switch asked := p.s.Tasks.AskedBy(c.Key()); {
	case len(pr.targets) > 0:
		return p.propose(c, pr)
	case slices.ContainsFunc(asked, issue.Task.Unfinished):
		return result{reply: templates.FindingSeed, state: issue.CommandWaiting}
	case len(asked) > 0:
		return refuse(templates.NeedSeed)
	default:
		return p.findSeed(c, tests)
	}
}

// findSeed sweeps for a good seed, unless none of the tests has a place for one.
func (p *planner) findSeed(c issue.Command, tests []int) result {
	trial := proposal{RemedyPR: templates.RemedyPR{Remedy: flake.Pin}}
	for _, n := range tests {
		trial.targets = append(trial.targets, policy.Target{Test: n, Seed: p.seedFor(n, "1")})
	}
	write, refusals, stop := p.edit(trial)
	if stop != nil {
		return *stop
	}
	if len(write.Changes) == 0 {
		return refuse(trial.explain(refusals))
	}
	r := p.sweep(c, tests)
	if r.state == issue.CommandRefused {
		return refuse(templates.NeedSeed)
	}
	return result{effects: r.effects, reply: templates.FindingSeed, state: issue.CommandWaiting}
}

func (p *planner) knownToFail(test int, seed flake.Seed) bool {
	failing := slices.Concat(p.Record.Subjects[test].ReportedSeeds(), p.assessed.Decision.Tests[test].Seeds)
	return p.assessed.Facts.Tests[test].Finding.Cause != flake.ByChance &&
		slices.ContainsFunc(failing, func(s flake.Seed) bool { return s.Value == seed.Value })
}

// goodSeed prefers a seed that experiment proved, then one that somebody or some run saw pass.
func (p *planner) goodSeed(test int) flake.Seed {
	finding := p.assessed.Facts.Tests[test].Finding
	candidates := append([]flake.Seed{finding.GoodSeed}, p.Record.Subjects[test].GoodSeeds...)
	for _, run := range slices.Backward(p.assessed.Decision.Tests[test].Chosen) {
		if run.Passed() && run.Seed.Value != "" && !finding.PinFails {
			candidates = append(candidates, run.Seed)
		}
	}
	for _, seed := range candidates {
		if seed.Value != "" && !p.knownToFail(test, seed) {
			return seed
		}
	}
	return flake.Seed{}
}
