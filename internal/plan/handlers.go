package plan

import (
	"cmp"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/templates"
)

// need is what a command needs of the issue before it can be carried out.
type need int

const (
	anyIssue need = iota
	trackedIssue
	// namedTests are picked by the command's test=ID, or are all of the issue's.
	namedTests
	// foundTests have also been looked for in the source.
	foundTests
)

// handler carries out a command on the tests that it picked.
type handler struct {
	needs need
	run   func(p *planner, c issue.Command, tests []int) result
	// sweeps is true if it may need the sweep workflow, and onPulls if it also works on a pull request.
	sweeps, onPulls bool
}

var handlers = map[command.Name]handler{
	command.Help:         {needs: anyIssue, run: (*planner).help, onPulls: true},
	command.Setup:        {needs: anyIssue, run: (*planner).setup},
	command.Status:       {needs: trackedIssue, run: (*planner).status},
	command.Repro:        {needs: namedTests, run: (*planner).repro},
	command.Track:        {needs: anyIssue, run: (*planner).noted},
	command.Not:          {needs: anyIssue, run: (*planner).noted},
	command.Test:         {needs: trackedIssue, run: (*planner).noted},
	command.Drop:         {needs: trackedIssue, run: (*planner).drop},
	command.Seed:         {needs: namedTests, run: (*planner).noted},
	command.Hold:         {needs: trackedIssue, run: (*planner).noted},
	command.Unhold:       {needs: trackedIssue, run: (*planner).noted},
	command.FixedBy:      {needs: trackedIssue, run: (*planner).noted},
	command.Duplicate:    {needs: trackedIssue, run: (*planner).duplicate},
	command.Close:        {needs: trackedIssue, run: (*planner).close},
	command.Rerun:        {needs: anyIssue, run: (*planner).rerun, onPulls: true},
	command.Sweep:        {needs: foundTests, run: (*planner).sweep, sweeps: true},
	command.Reproduce:    {needs: foundTests, run: (*planner).sweep, sweeps: true},
	command.Verify:       {needs: foundTests, run: (*planner).verify, sweeps: true},
	command.Bisect:       {needs: foundTests, run: (*planner).sweep, sweeps: true},
	command.Pin:          {needs: foundTests, run: (*planner).pin, sweeps: true},
	command.Quarantine:   {needs: foundTests, run: (*planner).quarantine},
	command.Unpin:        {needs: foundTests, run: (*planner).lift},
	command.Unquarantine: {needs: foundTests, run: (*planner).lift},
}

func (p *planner) carryOut(c issue.Command) result {
	h, tests := handlers[c.Name], issue.Pick(p.Record.Subjects, c.Test)
	unclear := len(tests) == 0 || c.Test != "" && len(tests) > 1
	switch {
	case p.s.Pull != nil && c.Name == command.Verify:
		return p.forward(c)
	case p.s.Pull != nil && !h.onPulls:
		return refuse(templates.OnlyOnIssues)
	case h.needs >= trackedIssue && !p.Record.Tracked():
		return refuse(templates.NotTracked)
	case h.needs >= namedTests && unclear:
		return p.whichTest()
	}
	return h.run(p, c, tests)
}

func (p *planner) whichTest() result { return refuse(templates.WhichTest(p.Record.Status.Tests)) }

// noted is for a command that only states a fact, which issue.Requests has taken in.
func (*planner) noted(c issue.Command, _ []int) result {
	return result{effects: []effect.Effect{onCommand(c, "", "command", effect.Note{})}}
}

func (*planner) help(issue.Command, []int) result { return answer(templates.Help()) }

func (p *planner) setup(issue.Command, []int) result {
	options, stop := lookUp(p, p.s.Workflows, gather.Workflow{})
	if stop != nil {
		return *stop
	}
	return answer(templates.SetupReply(p.s.Repo.WorkflowPath, options))
}

func (p *planner) status(c issue.Command, tests []int) result {
	status := p.Record.Status
	if c.Test != "" {
		if len(tests) != 1 {
			return p.whichTest()
		}
		status.Tests = []issue.TestStatus{status.Tests[tests[0]]}
	}
	return answer(templates.StatusReply(status))
}

// drop refuses a name that the issue never had, which would otherwise be a silent no-op.
func (p *planner) drop(c issue.Command, _ []int) result {
	before := p.Record
	before.Subjects = p.s.Earlier
	if len(issue.Pick(before.ListSubjects(p.s.Requests.WithoutDrops(), p.s.Duplicates), c.Test)) == 0 {
		return p.whichTest()
	}
	return p.noted(c, nil)
}

func (p *planner) repro(c issue.Command, tests []int) result {
	shown := list.Map(tests, func(n int) issue.TestStatus {
		test, subject, failing := p.Record.Status.Tests[n], p.Record.Subjects[n], p.assessed.Failing[n]
		if c.Seed != "" {
			subject.ReproKey, failing.Seeds = "", []flake.Seed{p.seedFor(n, c.Seed)}
			p.updateRepro(&subject, failing)
			test.Seeds, test.Reproduction = failing.Seeds, nil
			test.SetCommands(subject.Repro, failing)
		}
		return test
	})
	if len(p.Questions) > 0 {
		return result{state: notYet}
	}
	return answer(templates.ReproReply(shown, p.Record.Status.HasLog))
}

// seedFor gives a typed seed the variable or flag that set the test's others.
func (p *planner) seedFor(test int, value string) flake.Seed {
	by := p.Record.Subjects[test].SeedSetter()
	for _, seed := range p.assessed.Decision.Tests[test].Seeds {
		by = cmp.Or(by, seed.By)
	}
	return flake.Seed{Value: value, By: by}
}

// close records a maintainer's call beside the evidence. It is "fixed" for the bot only if runs show it.
func (p *planner) close(c issue.Command, _ []int) result {
	write := effect.Close{Ending: policy.ByPerson, Reason: github.Completed}
	if ending, ok := map[string]policy.Ending{"wontfix": policy.Accepted, "gone": policy.Gone}[c.Text]; ok {
		write.Ending, write.Reason = ending, github.NotPlanned
	}
	write.Comment = templates.ClosingOnCommand(p.Record.Status, c.Author, c.Text)
	return p.closeFor(c, write)
}

func (p *planner) duplicate(c issue.Command, _ []int) result {
	r := p.closeFor(c, effect.Close{
		Ending: policy.Duplicate, Reason: github.Duplicate, Original: c.Original,
		Comment: templates.Closing(issue.Status{Ending: policy.Duplicate, DuplicateOf: c.Number}),
	})
	r.effects = append(r.effects, onCommand(c, "-original", "", effect.Wake{Issue: c.Number}))
	return r
}

func (p *planner) closeFor(c issue.Command, write effect.Close) result {
	if reopenedSince := p.Record.Thread.Open && p.s.Actions.Keys(issue.Done)[c.Key()]; reopenedSince {
		return result{}
	}
	return result{effects: []effect.Effect{onCommand(c, "", string(policy.Close), write)}}
}
