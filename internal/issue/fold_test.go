package issue

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/triage"
)

// on is noon of a day in March.
func on(n int) time.Time { return time.Date(2026, time.March, n, 12, 0, 0, 0, time.UTC) }

func same[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// said turns each line into an accepted command, a day after the last.
func said(lines ...string) (commands []Command) {
	for n, line := range lines {
		c := CommandsIn(github.Comment{ID: int64(n), Body: "/flaky " + line, CreatedAt: on(n + 1)})[0]
		c.Settle(NotRefused)
		commands = append(commands, c)
	}
	return commands
}

var (
	theBot = github.User{Login: "flaketender[bot]", Bot: true}
	person = github.User{Login: "maintainer"}
)

func isTheBot(u github.User) bool { return u == theBot }

func TestWhoMayGiveACommand(t *testing.T) {
	for name, c := range map[string]struct {
		line    string
		role    github.Role
		earlier int
		exempt  bool
		want    Refusal
	}{
		"anybody may ask":                  {line: "status"},
		"a stranger may not hold":          {line: "hold", want: Denied},
		"a triager may":                    {line: "hold", role: github.RoleTriage},
		"but not sweep":                    {line: "sweep", role: github.RoleTriage, want: Denied},
		"an author may re-run":             {line: "rerun", exempt: true},
		"a slip is told before the rights": {line: "hold forever", want: Mistyped},
		"a stranger's eleventh":            {line: "help", earlier: 10, want: TooMany},
		"a triager's eleventh":             {line: "help", role: github.RoleTriage, earlier: 10},
		"anybody's hundred and first":      {line: "help", role: github.RoleWrite, earlier: 100, want: TooMany},
	} {
		given := said(c.line)[0]
		given.Role = c.role
		same(t, name, given.Judge(c.earlier, c.exempt), c.want)
	}
}

func TestWhetherCommandsTrackAnIssue(t *testing.T) {
	for name, c := range map[string]struct {
		lines []string
		want  *bool
	}{
		"a question says nothing":       {[]string{"status", "help"}, nil},
		"nor does a re-run":             {[]string{"rerun"}, nil},
		"a maintainer's command tracks": {[]string{"hold"}, new(true)},
		"but not after a dismissal":     {[]string{"not", "hold"}, new(false)},
		"naming a test does":            {[]string{"not", "test TestA"}, new(true)},
		"the last word wins":            {[]string{"", "not"}, new(false)},
	} {
		same(t, name, RequestsOf(said(c.lines...)).Track, c.want)
	}
	refused := said("")
	refused[0].Settle(Denied)
	same(t, "a refused command", RequestsOf(refused).Track, nil)
}

func TestUnholdEndsEveryEarlierHold(t *testing.T) {
	for name, c := range map[string]struct {
		lines                []string
		reopened             int
		wantHold, wantReopen bool
	}{
		"held":                {[]string{"hold 3"}, 1, true, true},
		"unheld":              {[]string{"hold 3", "unhold"}, 1, false, false},
		"held again":          {[]string{"unhold", "hold"}, 1, true, false},
		"reopened afterwards": {[]string{"hold", "unhold"}, 9, false, true},
	} {
		known := Known{Requests: RequestsOf(said(c.lines...))}
		known.Record.Thread.ReopenedAt = on(c.reopened)
		facts := known.Facts(config.Default(), on(10))
		same(t, name, []bool{!facts.Hold.At.IsZero(), !facts.ReopenedAt.IsZero()}, []bool{c.wantHold, c.wantReopen})
	}
}

func TestWhatACloseMeans(t *testing.T) {
	closedBy := func(u github.User, day int) github.TimelineEvent {
		return github.TimelineEvent{Kind: github.EventClosed, Actor: u, At: on(day)}
	}
	relapse := []github.TimelineEvent{
		closedBy(theBot, 1), {Kind: github.EventReopened, Actor: theBot, At: on(2)}, closedBy(person, 9),
	}
	ours, fixedSince := Record{Ending: policy.Fixed, EndingChange: 1}, Record{}
	fixedSince.Thread.Fix.At = on(5)
	for name, c := range map[string]struct {
		rec    Record
		reason string
		events []github.TimelineEvent
		want   policy.Closure
		byRole bool
	}{
		"the bot's own":            {rec: ours, events: relapse[:1], want: policy.Closure{Ending: policy.Fixed}},
		"a person's, after that":   {rec: ours, events: relapse, want: policy.Closure{Again: true}},
		"which a new fix explains": {rec: fixedSince, events: relapse},
		"a duplicate":              {reason: github.Duplicate, want: policy.Closure{Ending: policy.Duplicate}},
		"not planned, by a person": {reason: github.NotPlanned, events: relapse[2:], byRole: true},
		"by a stale bot": {
			reason: github.NotPlanned, events: []github.TimelineEvent{closedBy(github.User{Login: "stale", Bot: true}, 9)},
		},
		"by a deleted account": {
			reason: github.NotPlanned, events: []github.TimelineEvent{closedBy(github.User{}, 9)},
			want: policy.Closure{NotPlanned: true},
		},
	} {
		live := github.Issue{State: github.Closed, StateReason: c.reason}
		got, byRole := c.rec.Closure(live, StateChangesOf(c.events, isTheBot))
		same(t, name, got, c.want)
		same(t, name+": by role", byRole, c.byRole)
	}
}

func TestWhenAReportedFailureHappened(t *testing.T) {
	rec := Record{
		Thread: Thread{Posts: map[int]Post{0: {At: on(1)}, 1: {At: on(9)}}},
		Links:  map[string]LinkedLog{"old": {State: LinkRead, EndedAt: on(4)}, "unread": {State: LinkPending}},
	}
	for name, c := range map[string]struct {
		sighting triage.Sighting
		want     int
	}{
		"when it was posted":             {triage.Sighting{}, 9},
		"when its build ended":           {triage.Sighting{Links: []string{"old"}}, 4},
		"unless another may be later":    {triage.Sighting{Links: []string{"old", "unread"}}, 9},
		"talk of the past is no failure": {triage.Sighting{Recalled: true}, 1},
		"nor is a bare link to a pass":   {triage.Sighting{Unsaid: true, Links: []string{"old"}}, 1},
		"but an unread one may be":       {triage.Sighting{Unsaid: true, Links: []string{"unread"}}, 9},
	} {
		c.sighting.Post = 1
		same(t, name, rec.failedAt(c.sighting), on(c.want))
	}
}

func TestWhichLabelsAreMissing(t *testing.T) {
	for name, c := range map[string]struct {
		repoLabel       string
		has, seen, want []string
	}{
		"a new issue":                {want: []string{"flaky", "test"}},
		"the repository's own":       {repoLabel: "kind/flake", want: []string{"kind/flake", "test"}},
		"the issue's own":            {repoLabel: "kind/flake", has: []string{"Flaky test"}, want: []string{"test"}},
		"in another letter case":     {has: []string{"Flaky", "TEST"}},
		"one that was taken off":     {has: []string{"flaky"}, seen: []string{"flaky", "test"}},
		"nor under a different name": {seen: []string{"kind/flake"}, want: []string{"test"}},
	} {
		wanted := WantedLabels(config.Default(), c.repoLabel, c.has)
		same(t, name, Record{LabelsSeen: c.seen}.MissingLabels(wanted, c.has), c.want)
	}
}

func TestWhatTasksSayOfSweeps(t *testing.T) {
	lost := func(sweep string, day int) Task { return Task{State: TaskLost, Sweep: sweep, EndedAt: on(day)} }
	done := Task{State: TaskDone, At: on(3), EndedAt: on(3), Platform: "linux", Result: &sweep.Result{Seconds: 90}}
	linux := new(flake.Platform("linux"))
	for name, c := range map[string]struct {
		tasks    Tasks
		machines Machines
		want     policy.Sweeps
	}{
		"one that answered": {tasks: Tasks{done}, want: policy.Sweeps{LastAt: on(3), IssueSeconds: 90, Ended: 1}},
		"one that is running": {
			tasks: Tasks{{Task: sweep.Task{Seconds: 61}, State: TaskRunning, Weight: 2}},
			want:  policy.Sweeps{Pending: true, IssueSeconds: 240},
		},
		"but of a pull request": {tasks: Tasks{{State: TaskRunning, PR: 7}}},
		"one lost sweep":        {tasks: Tasks{lost("a", 2), lost("a", 2)}, want: policy.Sweeps{Ended: 2}},
		"two wait for the schedule": {
			tasks: Tasks{lost("a", 2), lost("b", 2)}, want: policy.Sweeps{Ended: 2, Pending: true},
		},
		"until it fires": {
			tasks: Tasks{lost("a", 2), lost("b", 2)}, machines: Machines{TickedAt: on(3)},
			want: policy.Sweeps{Ended: 2, Ticked: true},
		},
		"a machine that asks": {machines: Machines{Asking: linux}, want: policy.Sweeps{Asking: linux, Ticked: true}},
		"but not within the hour": {
			tasks: Tasks{done}, machines: Machines{Asking: linux},
			want: policy.Sweeps{Asking: linux, LastAt: on(3), IssueSeconds: 90, Ended: 1},
		},
	} {
		same(t, name, c.tasks.facts(c.machines, on(1), on(3)), c.want)
	}
}

func TestAPullRequestsChecksAddUp(t *testing.T) {
	flaked := func(day int) Check { return Check{At: on(day), Failed: []FailedTest{{ID: "a", Issue: 1}}} }
	var checks Checks
	for _, step := range []struct {
		what, name, commit string
		check              Check
		news, onlyFlakes   bool
	}{
		{"a pass before any failure", "unit", "1", Check{At: on(1)}, false, false},
		{"a known flake", "unit", "1", flaked(2), true, true},
		{"and a job that broke", "lint", "1", Check{At: on(2), Unexplained: true}, true, false},
		{"a new commit starts afresh", "unit", "2", flaked(4), true, true},
		{"the old commit's, heard late", "lint", "1", Check{At: on(3), Unexplained: true}, false, true},
		{"a re-run that passed", "unit", "2", Check{At: on(5)}, true, false},
	} {
		news := checks.Add(step.name, step.commit, step.check)
		same(t, step.what, []bool{news, checks.Sum(config.Default()).OnlyFlakes()}, []bool{step.news, step.onlyFlakes})
	}
}
