package policy

import (
	"slices"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
)

const (
	minute = 60
	// fixReserve is the share of an issue's minutes that is kept for proving a fix.
	fixReserve = 0.5
	// leastSweep is the fewest seconds worth starting a CI job for.
	leastSweep = 60
)

// Machine is where sweeps can run, and what that costs.
type Machine struct {
	Platform flake.Platform `json:"platform,omitempty"`
	// Weight is how many minutes are billed for one of its own.
	Weight int `json:"weight"`
	// Setup is the seconds allowed for what a job there does besides its trials.
	Setup int `json:"setup,omitempty"`
}

// MachineFor picks the first machine that can clear a failure on a platform.
func MachineFor(machines []Machine, failed flake.Platform) (Machine, bool) {
	n := slices.IndexFunc(machines, func(m Machine) bool { return covers(m.Platform, failed) })
	if n < 0 {
		return Machine{}, false
	}
	return machines[n], true
}

// Minutes is how long a job may take whose trials may take so many seconds.
func (m Machine) Minutes(seconds int) int { return (seconds + m.Setup + minute - 1) / minute }

// Price is the most seconds that are billed for such a job.
func (m Machine) Price(seconds int) int { return m.Minutes(seconds) * minute * max(1, m.Weight) }

// LeastPrice is the price of the shortest job that is worth starting.
func (m Machine) LeastPrice() int { return m.Price(leastSweep) }

// Buys is the seconds of trials that so many billed ones pay for, and whether those are worth a job.
func (m Machine) Buys(billed int) (seconds int, enough bool) {
	seconds = billed/max(1, m.Weight)/minute*minute - m.Setup
	return seconds, seconds >= leastSweep
}

// SecondsPerDay is a repository's budget for sweeps, as it is billed.
func SecondsPerDay(cfg config.Repo) int { return cfg.Sweep.MinutesPerDay * minute }

func (s *subject) issueSecondsLeft(forFix bool) int {
	share := 1.0
	if !forFix {
		share -= fixReserve
	}
	return int(share*float64(s.cfg.Sweep.MinutesPerIssue*minute)) - s.facts.Sweeps.IssueSeconds
}

// beyondBudget is true when the issue's minutes cannot be expected to finish a contrast.
func (s *subject) beyondBudget(g ground) bool {
	left, _ := g.machine.Buys(s.issueSecondsLeft(true))
	daily, _ := g.machine.Buys(SecondsPerDay(*s.cfg))
	return g.way.ContrastSeconds(g.failuresLeft()) > float64(left) || trialsToStart*g.way.secondsPerRun() > float64(daily)
}

// fitBudgets gives each sweep what it asks for or what is left, and drops those for which that is too little.
func (d *decider) fitBudgets(due []want) (fitted []want) {
	perDay, spent := SecondsPerDay(*d.cfg), 0
	for _, w := range due {
		least := max(leastSweep, min(w.least, w.request.Seconds))
		ever, _ := w.machine.Buys(min(perDay, w.issueSecondsLeft(w.forFix)))
		today, _ := w.machine.Buys(min(perDay-d.facts.Sweeps.TodaySeconds, w.issueSecondsLeft(w.forFix)) - spent)
		switch {
		case ever < leastSweep:
			// Only a sweep that a close waits for is worth asking for more.
			w.OutOfBudget = w.OutOfBudget || w.urgent
		case today < min(least, ever):
			d.before(Tomorrow(d.now))
		default:
			w.request.Platform, w.request.Seconds = w.machine.Platform, min(w.request.Seconds, today)
			spent += w.machine.Price(w.request.Seconds)
			fitted = append(fitted, w)
		}
	}
	return fitted
}
