package policy

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
)

// These limits stop a fault or a bad config from closing or filing en masse. No config raises them.
const (
	breakerCloses = 25
	breakerIssues = 10
)

// The names of a repository's daily allowances. They are stored.
const (
	backlogAllowance = "backlog"
	closeAllowance   = "close"
	fileAllowance    = "file"
)

// Allowance is a number of places a day. An issue that holds one may use it all day.
type Allowance struct {
	Name  string
	Limit int
}

// BacklogAllowance paces the first comments, the warnings and the closes on old issues.
func BacklogAllowance(cfg config.Repo) Allowance {
	return Allowance{backlogAllowance, cfg.Close.BacklogPerDay}
}

// FilingAllowance paces the issues that are filed from CI.
func FilingAllowance(cfg config.Repo) Allowance {
	return Allowance{fileAllowance, min(cfg.CI.IssuesPerDay, breakerIssues)}
}

// Pace is how much of today's allowances is left for an issue.
type Pace struct {
	// Off lifts every limit, for a survey of the whole backlog.
	Off bool
	// Backlog is true for an issue older than the installation.
	Backlog bool
	// Taken counts the places that are gone, in each allowance where the issue holds none.
	Taken map[string]int
}

// Allows reports whether the issue holds a place today, or one is free.
func (p Pace) Allows(a Allowance) bool { return p.Off || p.Taken[a.Name] < a.Limit }

// Tomorrow is when the allowances are new.
func Tomorrow(now time.Time) time.Time { return now.UTC().Truncate(day).Add(day) }

// pace gives an action the allowances that it draws on, and reports whether all have room.
func (d *decider) pace(a *Action) bool {
	pace := d.facts.Pace
	if pace.Off {
		return true
	}
	if pace.Backlog && (a.Kind == Close || a.Kind == WarnStale) {
		a.Allowances = append(a.Allowances, BacklogAllowance(*d.cfg))
	}
	breakers := map[Kind]Allowance{Close: {closeAllowance, breakerCloses}, Refile: {fileAllowance, breakerIssues}}
	if breaker, limited := breakers[a.Kind]; limited {
		a.Allowances = append(a.Allowances, breaker)
	}
	full := slices.IndexFunc(a.Allowances, func(a Allowance) bool { return !pace.Allows(a) })
	if full < 0 {
		return true
	}
	if a.Allowances[full].Name != backlogAllowance {
		d.decision.Breaker = append(d.decision.Breaker, *a)
	}
	d.before(Tomorrow(d.now))
	return false
}
