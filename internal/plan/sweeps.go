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
)

func (p *planner) newTask(test int) issue.Task {
	s := p.Record.Subjects[test]
	task := sweep.Task{
		Issue: p.Record.Number, Test: s.Test, SeedBy: p.seedFor(test, "").By, Narrow: p.assessed.Failing[test].Narrow,
		// Once the failing seeds have been replayed, only this keeps the trials shuffled.
		Seeded: len(p.assessed.Decision.Tests[test].Seeds) > 0,
	}
	if len(s.GoodSeeds) > 0 {
		task.Prove = s.GoodSeeds[0]
	}
	return issue.Task{Task: task}
}

func (p *planner) automaticSweep(a policy.Action) effect.Write {
	if slices.ContainsFunc(p.s.Tasks, func(t issue.Task) bool { return t.Key == a.Key }) {
		return nil
	}
	task, request := p.newTask(a.Test), a.Sweep
	task.Runs, task.Seconds, task.Replay, task.Scope = request.Runs, request.Seconds, request.Replay, request.Scope
	task.FailedOn, task.Diagnose, task.Platform = request.FailedOn, request.Diagnose, request.Platform
	return effect.QueueTask{Task: task, Dispatch: !p.s.Visit.Batched}
}

// sweep queues the tasks of /flaky sweep or bisect, or of a pin that needs a seed.
func (p *planner) sweep(c issue.Command, tests []int) (r result) {
	known := list.Filter(tests, func(n int) bool { return p.assessed.Decision.Tests[n].Known })
	left, enough := policy.TimeLeftToday(p.cfg, p.s.Machines.SecondsToday)
	switch {
	case len(p.s.Tasks.AskedBy(c.Key())) > 0:
		return result{}
	case !p.Record.Thread.Open:
		return refuse(templates.Closed)
	case len(known) == 0:
		return refuse(templates.NotFound(p.Record.Subjects[tests[0]].Test))
	case !enough && len(p.s.Machines.Reach) > 0:
		return refuse(templates.NoBudget)
	}
	commit, stop := p.pullToSweep(c.PR)
	if stop != nil {
		return *stop
	}
	tasks := p.askedTasks(c, known, commit)
	if len(tasks) == 0 {
		return refuse(templates.NoSweeps)
	}
	for n, task := range tasks {
		task.Seconds = int(left.Seconds()) / len(tasks)
		write := effect.QueueTask{Task: task, Dispatch: n == len(tasks)-1}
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

// askedTasks gives each test a task on each of its machines. Only Actions can sweep a given commit.
func (p *planner) askedTasks(c issue.Command, tests []int, commit string) (tasks []issue.Task) {
	for _, n := range tests {
		for _, platform := range p.machinesFor(n, c.Name == command.Sweep) {
			if commit == "" || p.s.Repo.RunsOn[platform] != "" {
				task := p.askedTask(c, n)
				task.Platform, task.Commit = platform, commit
				tasks = append(tasks, task)
			}
		}
	}
	return tasks
}

func (p *planner) askedTask(c issue.Command, test int) issue.Task {
	task, evidence := p.newTask(test), p.assessed.Decision.Tests[test]
	task.Command, task.PR, task.Scope = c.Key(), c.PR, evidence.Scope
	// The seeds that a close still waits for go first, so that sweeps on command can get through them all.
	task.Replay = list.First(issue.DistinctSeeds(slices.Concat(evidence.Unreplayed, evidence.Seeds)), issue.MaxReplays)
	switch {
	case c.Name == command.Bisect:
		task.Bisect, task.Good, task.Runs = true, c.Text, askedRuns
		if task.Replay = list.First(slices.Concat(task.Replay, p.assessed.Failing[test].Seeds), 1); c.Seed != "" {
			task.Replay = []flake.Seed{p.seedFor(test, c.Seed)}
		}
	case c.Seed != "":
		task.Runs = cmp.Or(c.Runs, askedReplays)
		task.Replay = slices.Repeat([]flake.Seed{p.seedFor(test, c.Seed)}, min(task.Runs, askedRuns))
	case c.PR != 0:
		task.Runs = cmp.Or(c.Runs, evidence.Needed+len(task.Replay))
	default:
		task.Runs = cmp.Or(c.Runs, askedRuns)
		task.Diagnose = p.assessed.Facts.Tests[test].Finding.Cause == "" || c.Name == command.Pin
	}
	return task
}

// machinesFor picks a machine for each platform where the test failed, or for the first.
func (p *planner) machinesFor(test int, all bool) (machines []flake.Platform) {
	for _, streak := range p.assessed.Decision.Tests[test].Streaks {
		able := list.Filter(p.s.Machines.Reach, func(m flake.Platform) bool { return m.Covers(streak.Platform) })
		machines = append(machines, list.First(able, 1)...)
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
			p.do(newEffect(key, "reply", "A sweep that somebody asked for has ended.", effect.Say{Text: text}))
		}
	}
}

func (p *planner) sweepAnswer(t issue.Task) string {
	switch {
	case t.State == issue.TaskLost:
		return templates.SweepLost(t.Problem)
	case t.Bisect:
		return templates.Bisected(*t.Result)
	case t.PR != 0:
		needed := p.cfg.Close.MinPasses
		swept := func(s issue.Subject) bool { return flake.Same(s.Test, t.Test) }
		if n := slices.IndexFunc(p.Record.Subjects, swept); n >= 0 {
			needed = p.assessed.Decision.Tests[n].Needed
		}
		return templates.SweptPR(t.PR, *t.Result, needed)
	default:
		return ""
	}
}
