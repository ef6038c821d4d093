package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/testjob"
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

// handler carries out a command. A nil run means that being stored as a fact, in wishes, is all that it does.
type handler struct {
	needs need
	run   func(i *issue, ctx context.Context, o order, tests []int) (outcome, error)
}

var handlers = map[command.Name]handler{
	command.Help:         {anyIssue, (*issue).help},
	command.Setup:        {anyIssue, (*issue).setupWorkflow},
	command.Status:       {trackedIssue, (*issue).status},
	command.Repro:        {namedTests, (*issue).reproduce},
	command.Track:        {anyIssue, nil},
	command.Not:          {anyIssue, nil},
	command.Test:         {trackedIssue, nil},
	command.Drop:         {trackedIssue, (*issue).dropped},
	command.Seed:         {namedTests, nil},
	command.Hold:         {trackedIssue, nil},
	command.Unhold:       {trackedIssue, nil},
	command.FixedBy:      {trackedIssue, nil},
	command.Duplicate:    {trackedIssue, (*issue).closeAsDuplicate},
	command.Close:        {trackedIssue, (*issue).closeOnCommand},
	command.Rerun:        {anyIssue, (*issue).rerunLinked},
	command.Sweep:        {foundTests, (*issue).sweepOnCommand},
	command.Bisect:       {foundTests, (*issue).sweepOnCommand},
	command.Pin:          {foundTests, (*issue).pin},
	command.Quarantine:   {foundTests, (*issue).quarantine},
	command.Unpin:        {foundTests, (*issue).lift},
	command.Unquarantine: {foundTests, (*issue).lift},
}

func (i *issue) carryOut(ctx context.Context, o order) (outcome, error) {
	h := handlers[o.Name]
	var tests []int
	if h.needs >= trackedIssue && !i.rec.Tracked() {
		return refuse(message.NotTracked)
	}
	if h.needs >= namedTests {
		if len(i.rec.Subjects) == 0 {
			return refuse(message.NoTest)
		}
		if tests = pick(i.rec.Subjects, o.Test); len(tests) == 0 || o.Test != "" && len(tests) > 1 {
			return refuse(i.whichTest())
		}
	}
	if h.run == nil {
		return outcome{}, i.record(ctx, done(o.action(i.rec.Number, "command"), i.dryRun()))
	}
	return h.run(i, ctx, o, tests)
}

func (i *issue) whichTest() message.Message {
	var tests []flake.Test
	for _, s := range i.rec.Subjects {
		tests = append(tests, s.Test)
	}
	if len(tests) == 0 {
		return message.NoTest
	}
	return message.WhichTest{Tests: tests}
}

func (*issue) help(context.Context, order, []int) (outcome, error) { return answer(message.Help) }

func (i *issue) status(_ context.Context, o order, _ []int) (outcome, error) {
	view := i.rec.Status
	if o.Test != "" {
		picked := pick(i.rec.Subjects, o.Test)
		if len(picked) != 1 {
			return refuse(i.whichTest())
		}
		view.Tests = view.Tests[picked[0] : picked[0]+1]
	}
	return answer(message.Status{Issue: view})
}

// dropped refuses a name that the issue never had, which would otherwise be a silent no-op.
func (i *issue) dropped(ctx context.Context, o order, _ []int) (outcome, error) {
	before := i.wishes
	before.edits = filter(before.edits, func(c store.Command) bool { return c.Name != command.Drop })
	if len(pick(carryOver(subjectsOf(i.rec, before, i.duplicates), i.earlier), o.Test)) == 0 {
		return refuse(i.whichTest())
	}
	return outcome{}, i.record(ctx, done(o.action(i.rec.Number, "command"), i.dryRun()))
}

func (i *issue) reproduce(ctx context.Context, o order, tests []int) (outcome, error) {
	var shown []status.Test
	for _, n := range tests {
		test := i.rec.Status.Tests[n]
		if o.Seed != "" {
			subject := i.rec.Subjects[n]
			subject.ReproKey = ""
			test.Seeds = []flake.Seed{i.seedFor(n, o.Seed)}
			test.Repro = i.repro(ctx, &subject, failingOf(test))
		}
		shown = append(shown, test)
	}
	return answer(message.Repro{Tests: shown})
}

// seedFor gives a typed seed the variable or flag that set the test's others.
func (i *issue) seedFor(test int, value string) flake.Seed {
	by := seedSetter(i.rec.Subjects[test])
	for _, seed := range i.decision.Tests[test].Seeds {
		by = cmp.Or(by, seed.By)
	}
	return flake.Seed{Value: value, By: by}
}

func (i *issue) setupWorkflow(ctx context.Context, _ order, _ []int) (outcome, error) {
	options := templates.WorkflowOptions{MinutesPerDay: i.cfg.Sweep.MinutesPerDay, Enterprise: strings.HasSuffix(i.server.GitHubAPIURL, "/api/v3")}
	tree, _, err := i.tree(ctx)
	if err != nil {
		return outcome{}, err
	}
	if tree != nil {
		// A workflow with fewer steps filled in is still an answer.
		options.Job, _, _ = testjob.Find(tree)
		tree.reads = 0
		options.Runners, _ = runner.Detect(i.project(tree))
	}
	return answer(message.Setup{Path: i.workflowPath(), Workflow: templates.Workflow(options)})
}

// closeOnCommand records a maintainer's call beside the evidence. It is "fixed" for the bot only if runs show it.
func (i *issue) closeOnCommand(ctx context.Context, o order, _ []int) (outcome, error) {
	c := closing{ending: policy.ByPerson, reason: github.Completed, comment: message.ClosingOnCommand{Issue: i.rec.Status, Login: o.Author, As: o.Text}}
	switch o.Text {
	case "wontfix":
		c.ending, c.reason = policy.Accepted, github.NotPlanned
	case "gone":
		c.ending, c.reason = policy.Gone, github.NotPlanned
	}
	return outcome{}, i.closeFor(ctx, o, c)
}

func (i *issue) closeAsDuplicate(ctx context.Context, o order, _ []int) (outcome, error) {
	original, err := i.gh.Issue(ctx, o.Number)
	if err != nil {
		return outcome{}, err
	}
	view := status.Issue{Ending: policy.Duplicate, DuplicateOf: o.Number}
	c := closing{ending: policy.Duplicate, reason: github.Duplicate, comment: message.Closing{Issue: view}, original: original.ID}
	if err := i.closeFor(ctx, o, c); err != nil {
		return outcome{}, err
	}
	if err := i.checkpoint(ctx); err != nil {
		return outcome{}, err
	}
	return outcome{}, i.store.Enqueue(ctx, i.job(jobIssue, o.Number))
}

func (i *issue) closeFor(ctx context.Context, o order, c closing) error {
	action := o.action(i.rec.Number, string(policy.Close))
	alreadyDone := slices.ContainsFunc(i.actions, func(a store.Action) bool { return a.Key == action.Key && a.State == store.Done })
	if !i.rec.Thread.Open {
		// It is closed already, and the command says why.
		i.rec.Ending, i.rec.EndingTurn, i.rec.Thread.Closed.Ending = c.ending, i.rec.Thread.Turns, c.ending
	} else if !alreadyDone {
		if err := i.close(ctx, action, c); err != nil {
			return err
		}
	}
	return i.assess(ctx)
}
