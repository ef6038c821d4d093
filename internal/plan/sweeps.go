package plan

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/templates"
)

const (
	// askedRuns is the size of a sweep whose command gives none.
	askedRuns = 100
	// askedReplays is how often a seed that a command names is replayed.
	askedReplays = 10
	// bisectSeconds allows for a build of each commit, or many runs of a suite.
	bisectSeconds = 3600
)

// newTask is the sweep of one of the issue's tests on a machine.
func (p *planner) newTask(test int, machine policy.Machine, r policy.SweepRequest) issue.Task {
	s, evidence := p.Record.Subjects[test], p.assessed.Decision.Tests[test]
	task := sweep.Task{
		Issue: p.Record.Number, Test: s.Test, SeedBy: p.seedFor(test, "").By, Runs: r.Runs, Seconds: r.Seconds,
		Replay: r.Replay, Scope: r.Scope, Narrow: r.Narrow || p.assessed.Failing[test].Narrow, Diagnose: r.Diagnose,
		Reproduce: r.Reproduce, Under: r.Under, FailFast: r.FailFast,
		Before: r.Before, BeforeAt: r.BeforeAt, After: r.After, Failures: r.Failures,
		// Once the failing seeds have been replayed, only this keeps the trials shuffled.
		Seeded: len(evidence.Seeds) > 0,
	}
	if len(s.GoodSeeds) > 0 {
		task.Prove = s.GoodSeeds[0]
	}
	if task.Reproduce || task.Contrasts() {
		task.Like, task.Kinds = s.Reported(evidence), s.Kinds
	}
	queued := issue.Task{
		Task: task, Platform: machine.Platform, Weight: machine.Weight, Setup: machine.Setup, PR: r.PR,
		Job: p.Record.FailedJob(s, evidence.Counted, machine.Platform),
	}
	if r.PR != 0 {
		queued.Commit = r.After
	}
	return queued
}

func (p *planner) automaticSweep(a policy.Action) effect.Write {
	n := slices.IndexFunc(p.s.Machines.Reach, func(m policy.Machine) bool { return m.Platform == a.Sweep.Platform })
	task := p.newTask(a.Test, p.s.Machines.Reach[n], *a.Sweep)
	if !p.canRun(task) || slices.ContainsFunc(p.s.Tasks, func(t issue.Task) bool { return t.Key == a.Key }) {
		return nil
	}
	return effect.QueueTask{Task: task, Dispatch: !p.s.Visit.Batched}
}

// canRun is false of a given commit on a machine outside Actions, which sweeps what it has checked out.
func (p *planner) canRun(t issue.Task) bool {
	return t.Commit == "" || p.s.Repo.RunsOn[t.Platform] != ""
}

// sweep queues the tasks of /flaky sweep, reproduce or bisect, or of a pin that needs a seed.
func (p *planner) sweep(c issue.Command, tests []int) result {
	commit, stop := p.pullToSweep(c.PR)
	if stop != nil {
		return *stop
	}
	return p.queue(c, tests, func(test int, machine policy.Machine) issue.Task {
		task := p.askedTask(c, test, machine)
		task.PR, task.Commit = c.PR, commit
		return task
	})
}

// queue gives each test a task on each of its machines.
func (p *planner) queue(c issue.Command, tests []int, newTask func(int, policy.Machine) issue.Task) result {
	known := list.Filter(tests, func(n int) bool { return p.assessed.Decision.Tests[n].Known })
	var tasks []issue.Task
	for _, n := range known {
		for _, machine := range p.machinesFor(n, c.Name != command.Bisect && c.Name != command.Pin) {
			tasks = append(tasks, newTask(n, machine))
		}
	}
	switch tasks = list.Filter(tasks, p.canRun); {
	case len(p.s.Tasks.AskedBy(c.Key())) > 0:
		return result{}
	case len(known) == 0:
		return refuse(templates.NotFound(p.Record.Subjects[tests[0]].Test))
	case len(tasks) == 0:
		return refuse(templates.NoSweeps)
	}
	return p.afford(c, tasks)
}

// afford shares what is left of the day among some tasks. One on a dear machine does not hold up the others.
func (p *planner) afford(c issue.Command, tasks []issue.Task) (r result) {
	left := policy.SecondsPerDay(p.cfg) - p.s.Machines.SecondsToday
	var afforded []issue.Task
	for n, task := range tasks {
		share, machine := max(0, left)/(len(tasks)-n), task.Machine()
		seconds, enough := machine.Buys(share)
		if !enough {
			r.reply = templates.TooFewMinutes(machine, share)
			continue
		}
		task.Command, task.Seconds = c.Key(), min(seconds, task.Seconds)
		afforded, left = append(afforded, task), left-machine.Price(task.Seconds)
	}
	if len(afforded) == 0 {
		return refuse(r.reply)
	}
	if r.reply != "" {
		r.reply = templates.SomeRunsStarted + r.reply
	}
	for n, task := range afforded {
		write := effect.QueueTask{Task: task, Dispatch: n == len(afforded)-1}
		r.effects = append(r.effects, onCommand(c, "-"+strconv.Itoa(n), string(policy.Sweep), write))
	}
	return r
}

// pullToSweep returns the commit of a pull request whose code may be run, or says why it may not.
func (p *planner) pullToSweep(number int) (string, *result) {
	if number == 0 {
		return "", nil
	}
	switch pull, stop := lookUp(p, p.s.Pulls, gather.Pull{Number: number}); {
	case stop != nil:
		return "", stop
	case pull.Number == 0:
		return "", new(refuse(templates.NoSuchPull(number)))
	case pull.HeadRepoID != p.s.Repo.ID:
		return "", new(refuse(templates.ForkPR))
	default:
		return pull.HeadSHA, nil
	}
}

func (p *planner) askedTask(c issue.Command, test int, machine policy.Machine) issue.Task {
	evidence := p.assessed.Decision.Tests[test]
	if c.Name == command.Reproduce {
		return p.newTask(test, machine, evidence.Search())
	}
	task := p.newTask(test, machine, policy.SweepRequest{Scope: evidence.Scope})
	// The seeds that a close still waits for go first, so that sweeps on command can get through them all.
	task.Replay = list.First(issue.DistinctSeeds(slices.Concat(evidence.Unreplayed, evidence.Seeds)), issue.MaxReplays)
	switch {
	case c.Name == command.Bisect:
		task.Bisect, task.Good, task.Runs = true, c.Text, askedRuns
		if task.Replay = list.First(slices.Concat(task.Replay, p.assessed.Failing[test].Seeds), 1); c.Seed != "" {
			task.Replay = []flake.Seed{p.seedFor(test, c.Seed)}
		}
		if way := evidence.Way; way != nil && way.Recipe.Provokes() {
			task.Under, task.Runs = way.Recipe, 0
		}
	case c.Seed != "":
		task.Runs = cmp.Or(c.Runs, askedReplays)
		task.Replay = slices.Repeat([]flake.Seed{p.seedFor(test, c.Seed)}, min(task.Runs, askedRuns))
	case c.PR != 0:
		task.Runs = cmp.Or(c.Runs, askedRuns+len(task.Replay))
	default:
		task.Runs = cmp.Or(c.Runs, askedRuns)
		task.Diagnose = p.assessed.Facts.Tests[test].Finding.Cause == "" || c.Name == command.Pin
	}
	if task.Seconds = evidence.SecondsFor(task.Runs); task.Bisect {
		task.Seconds = max(task.Seconds, bisectSeconds)
	}
	return task
}

// machinesFor picks a machine for each platform where the test failed, or for the first.
func (p *planner) machinesFor(test int, all bool) (machines []policy.Machine) {
	for _, streak := range p.assessed.Decision.Tests[test].Streaks {
		if machine, ok := policy.MachineFor(p.s.Machines.Reach, streak.Platform); ok {
			machines = append(machines, machine)
		}
	}
	if !all {
		return list.First(machines, 1)
	}
	return list.Distinct(machines)
}

// answerSweeps tells whoever asked what came of a sweep that the status comment does not show.
func (p *planner) answerSweeps() {
	said := p.s.Actions.Keys(issue.Done, issue.DryRun)
	for _, asker := range list.NonEmpty(list.Map(p.s.Tasks, func(t issue.Task) string { return t.Command })) {
		tasks, key := p.s.Tasks.AskedBy(asker), asker+"-answer"
		if said[key] || slices.ContainsFunc(tasks, issue.Task.Unfinished) || !p.mayDecide() {
			continue
		}
		if text := templates.Reply(list.Map(tasks, p.sweepAnswer)...); text != "" {
			p.do(newEffect(key, "reply", "The runs that somebody asked for have ended.", effect.Say{Text: text}))
		}
	}
}

func (p *planner) sweepAnswer(t issue.Task) string {
	switch {
	case t.State == issue.TaskLost:
		return templates.SweepLost(t.Problem)
	case t.Bisect:
		return templates.Bisected(*t.Result)
	case t.Reproduce:
		return templates.Searched(*t.Result)
	case t.Contrasts() && t.PR == 0:
		return templates.Contrasted(*t.Result, t.URL)
	case t.PR != 0 && !t.Contrasts():
		return templates.SweptPR(t.PR, *t.Result)
	default:
		return ""
	}
}
