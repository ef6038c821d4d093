package plan

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/triage"
)

var now = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)

// reported is a new flaky issue, as it has just been read, with a maintainer's commands in one comment.
func reported(t *testing.T, commands string) *gather.Snapshot {
	t.Helper()
	local := gather.Local{Config: config.Default(), Project: config.Default().Project(nil)}
	thread := triage.Thread{Title: "tests/test_cart.py::test_discount is flaky", Posts: []triage.Post{{}}}
	s := local.Issue(t.Context(), thread, now)
	s.Pace.Off, s.Machines.WorkflowUnread = false, false
	s.Commands = issue.CommandsIn(github.Comment{ID: 5, Body: commands, CreatedAt: now})
	for n := range s.Commands {
		s.Commands[n].Settle(issue.NotRefused)
	}
	s.Requests = issue.RequestsOf(s.Commands)
	local.Answer(s, Issue(s, Progress{}, now).Questions)
	return s
}

// play plans until there is nothing more to do, as if every effect worked but for some. It lists each pass.
func play(t *testing.T, s *gather.Snapshot, failing map[string]error) (passes string, last Plan) {
	t.Helper()
	var all []string
	for again := true; again && len(all) < 20; {
		before := digest.Of(s.Record)
		if last = Issue(s, last.Progress, now); digest.Of(s.Record) != before {
			t.Fatal("planning changed the snapshot")
		}
		keys := list.Map(last.Questions, func(q gather.Question) string { return fmt.Sprintf("%T", q) })
		s.Record, again = last.Record, last.Again
		for _, e := range last.Effects {
			keys, last.Outcomes[e.Key] = append(keys, e.Key), effect.Outcome{Err: failing[e.Key], Optional: e.Optional}
			if failing[e.Key] != nil {
				again = true
				break
			}
		}
		all = append(all, strings.Join(keys, " "))
	}
	return strings.Join(all, ", "), last
}

func TestTheOrderOfAVisit(t *testing.T) {
	down, refusal := errors.New("502"), &github.MissingPermission{Name: "issues"}
	stale := func(s *gather.Snapshot) { s.Record.Subjects[0].Source.RemovedAt = now }
	for name, c := range map[string]struct {
		commands string
		change   func(*gather.Snapshot)
		failing  map[string]error
		want     string
		retried  bool
	}{
		"a new report": {want: "label status, save"},
		"commands follow the first answer": {
			commands: "/flaky hold\n/flaky help", want: "label status, command-5-0, reply-5 save",
		},
		"a label holds nothing up": {
			commands: "/flaky help", failing: map[string]error{"label": down},
			want: "label, status, reply-5 save", retried: true,
		},
		"the comment does": {
			commands: "/flaky help", failing: map[string]error{"status": down}, want: "label status, save", retried: true,
		},
		"a refusal is an answer": {
			commands: "/flaky close", failing: map[string]error{"command-5-0": refusal},
			want: "label status, command-5-0, reply-5 save",
		},
		"an automatic close": {change: stale, want: "label status, close-1772442000-0, save"},
		"waits for a failed look-up": {
			change: func(s *gather.Snapshot) { stale(s); s.Failed = []error{down} },
			want:   "label status, save", retried: true,
		},
		"and for a fresh reading": {
			change: func(s *gather.Snapshot) { stale(s); s.Live, s.Record.Comment.ID = nil, 9 }, want: "gather.Reading",
		},
		"which an edit does not": {
			change: func(s *gather.Snapshot) { s.Live, s.Record.Comment.ID = nil, 9 }, want: "edit-1772409600 save",
		},
		"an edit is asked for": {commands: "/flaky quarantine", want: "label status, gather.Edit"},
		"an old issue takes a place first": {
			change: func(s *gather.Snapshot) { s.Record.Backlog = true }, want: "first-look, label status, save",
		},
		"or is put back": {
			change: func(s *gather.Snapshot) { s.Record.Backlog, s.Repo.Config.Close.BacklogPerDay = true, 0 }, want: "save",
		},
		"an unrelated issue leaves no record": {change: func(s *gather.Snapshot) { s.Record = issue.Record{} }},
	} {
		s := reported(t, c.commands)
		if c.change != nil {
			c.change(s)
		}
		got, last := play(t, s, c.failing)
		if got != c.want || (last.Err != nil) != c.retried || last.Record.Thread.Partial != (c.retried || c.failing != nil) {
			t.Errorf("%s: got %q and %v, want %q", name, got, last.Err, c.want)
		}
	}
}

func TestEveryCommandHasAHandler(t *testing.T) {
	for _, entry := range command.Table {
		if handlers[entry.Name].run == nil {
			t.Errorf("%s has none", entry.Usage)
		}
	}
}
