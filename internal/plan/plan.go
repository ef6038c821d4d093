// Package plan turns a snapshot of an issue into its new record and the effects that
// bring GitHub in line with it. It is pure: it asks for what it lacks, and writes nothing.
package plan

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// Plan is what one pass wants. It holds either questions or effects.
type Plan struct {
	Record    issue.Record
	Questions []gather.Question
	Effects   []effect.Effect
	// Again is true when the effects change the facts, so that the rest needs another pass.
	Again bool
	// Err is what has failed in the visit, for which the job is tried again. A refusal is no failure.
	Err error
	Progress
}

// Progress is what the earlier passes of a visit have done. No effect is planned twice.
type Progress struct {
	Outcomes effect.Outcomes
	// results holds what each command came to, by its key, so that later commands cannot change its answer.
	results map[string]result
}

// planner makes one Plan.
type planner struct {
	Plan
	s   *gather.Snapshot
	cfg config.Repo
	now time.Time
	// assessed is set for a tracked issue.
	assessed issue.Assessment
	// comeBack is when to look again, apart from what the policy asks.
	comeBack time.Time
	// refused is true when GitHub refused a write, which is tried again after job.RetryAfter.
	refused bool
}

func newPlanner(s *gather.Snapshot, past Progress, now time.Time) *planner {
	p := &planner{s: s, cfg: s.Repo.Config, now: now}
	p.Record, p.Outcomes, p.results = s.Record, effect.Outcomes{}, map[string]result{}
	maps.Copy(p.Outcomes, past.Outcomes)
	maps.Copy(p.results, past.results)
	p.Err = errors.Join(s.Failed...)
	for _, key := range slices.Sorted(maps.Keys(p.Outcomes)) {
		if err := p.Outcomes[key].Err; !github.Refused(err) {
			p.Err = errors.Join(p.Err, err)
		} else if !errors.Is(err, github.ErrLocked) {
			p.refused = true
		}
	}
	return p
}

// Issue plans the next pass over an issue.
func Issue(s *gather.Snapshot, past Progress, now time.Time) Plan {
	p := newPlanner(s, past, now)
	switch {
	case s.Gone:
		// The record stays, as a 404 may be a passing loss of access.
		p.Record.Gone = true
	case s.Waiting:
		p.lookAgainAt(policy.Tomorrow(now))
	case !s.Record.Tracked():
		// The labels go first: once /flaky not is answered, nothing says to take a person's off.
		p.stages(p.deleteDoubles, p.removeLabels, p.runCommands, p.retireComment)
	default:
		p.stages(
			p.assess, p.readIfWriting, p.deleteDoubles, p.paceFirstLook, p.answerFirst, p.followLinks,
			p.runCommands, p.takeActions, p.answerSweeps, p.commentOnProposals, p.addLabels, p.updateComment,
			p.tendPulls,
		)
	}
	p.stages(p.save)
	return p.Plan
}

// Pull plans the next pass over the commands on a pull request.
func Pull(s *gather.Snapshot, past Progress, now time.Time) Plan {
	p := newPlanner(s, past, now)
	p.stages(p.runCommands)
	return p.Plan
}

// stages plans each in turn, until one needs an answer, changes the facts, or stops tracking the issue.
func (p *planner) stages(stages ...func()) {
	tracked := p.Record.Tracked()
	for _, stage := range stages {
		if len(p.Questions) > 0 || p.Again || p.Record.Tracked() != tracked {
			break
		}
		stage()
	}
	if len(p.Questions) > 0 {
		p.Effects, p.Again = nil, false
	}
}

func (p *planner) ask(q gather.Question) { p.Questions = append(p.Questions, q) }

// do adds the effects that have not been tried, and reports whether there were any.
func (p *planner) do(effects ...effect.Effect) bool {
	fresh := list.Filter(effects, func(e effect.Effect) bool { return !p.tried(e.Key) })
	p.Effects = append(p.Effects, fresh...)
	return len(fresh) > 0
}

func (p *planner) tried(key string) bool {
	_, tried := p.Outcomes[key]
	return tried
}

// halted is true once a write that others depend on has failed. Only the labels and the comment then go on.
func (p *planner) halted() bool {
	for _, outcome := range p.Outcomes {
		if outcome.Err != nil && !outcome.Optional && !github.Refused(outcome.Err) {
			return true
		}
	}
	return false
}

func (p *planner) lookAgainAt(t time.Time) { p.comeBack = clock.Earliest(p.comeBack, t) }

func newEffect(key, kind, reason string, write effect.Write) effect.Effect {
	return effect.Effect{Action: issue.Action{Key: key, Kind: kind, Reason: reason}, Write: write}
}

func (p *planner) save() {
	s, rec := p.s, &p.Record
	unfinished := p.Err != nil || p.refused
	if unfinished {
		p.lookAgainAt(p.now.Add(job.RetryAfter))
	}
	if p.lostTheBudget() {
		p.lookAgainAt(p.now.Add(time.Minute))
	}
	if s.Live != nil {
		rec.Thread.Partial = unfinished
	}
	rec.DueAt, rec.WantsSweep = p.comeBack, rec.WantsSweep && rec.Tracked()
	if rec.Tracked() {
		rec.DueAt = clock.Earliest(clock.Earliest(p.comeBack, p.assessed.Decision.Wake), rec.NextLinkTry(p.now))
	}
	// A record would bring the bot back for good to an unrelated issue on which something keeps failing.
	commanded := !s.Gone && len(s.Commands) > 0 && p.Err == nil
	if s.Stored || s.Waiting || s.Record.Kept() || commanded {
		p.do(newEffect("save", "", "", effect.Save{}))
	}
}
