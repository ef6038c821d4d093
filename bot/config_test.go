package bot_test

import (
	"slices"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/sandbox"
)

func (w *world) configure(repo *sandbox.Repo, text string) {
	w.t.Helper()
	repo.Push(sandbox.Push{Message: "Configure", Files: map[string]string{config.Path: text}})
	w.step()
}

func TestConfigComesFromTheRepositoryElseItsOrganisation(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	labels := func(want ...string) {
		t.Helper()
		if got := w.reportDiscount().State().Labels; !slices.Equal(got, want) {
			t.Errorf("labels = %v, want %v", got, want)
		}
	}
	labels("flaky", "test")
	shared := w.install.CreateRepo(".github", sandbox.RepoOptions{Files: map[string]string{"README.md": "Acme"}})
	w.configure(shared, "labels:\n  flaky: wobbly\n")
	labels("test", "wobbly")
	w.configure(w.repo, "labels:\n  test: ''\n")
	labels("flaky")
	files := map[string]string{config.Path: "labels:\n  flaky: other\n"}
	w.repo.Push(sandbox.Push{Branch: "next", Message: "Try", Files: files})
	labels("flaky")
}

func TestABadConfigIsReportedOnceAndTheLastGoodOneStays(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "labels:\n  flaky: wobbly\n"})
	w.configure(w.repo, "labels:\n  flaky: shaky\nclose:\n  quiet_dais: 5\n")
	w.commit()
	w.days(2)
	if n := len(w.repo.Issues()); n != 1 {
		t.Fatalf("%d issues, want 1", n)
	}
	report := w.repo.Issues()[0]
	w.contains(report.State().Body, "line 4", "quiet_days", "last good version")
	if labels := w.reportDiscount().State().Labels; !slices.Contains(labels, "wobbly") {
		t.Errorf("labels = %v", labels)
	}
	w.configure(w.repo, "close:\n  quiet_days: 5\n")
	w.expect(report, "completed")
}

func TestADryRunRecordsAndWritesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: "dry_run: true\n"})
	reported := w.reportDiscount()
	w.say(reported, maintainer, "/flaky quarantine\n/flaky help")
	w.failBuilds(3)
	w.days(2)
	if writes := w.sb.Calls().Writes(); len(writes) > 0 {
		t.Errorf("a dry run wrote:\n%s", writes)
	}
	actions, err := w.srv.Store.Actions(t.Context(), w.repo.ID, reported.Number)
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []string{"label", "comment", "sweep", "apply", "reply"} {
		explained := func(a issue.Action) bool { return a.Kind == kind && a.State == issue.DryRun && a.Reason != "" }
		if !slices.ContainsFunc(actions, explained) {
			t.Errorf("no %s among %+v", kind, actions)
		}
	}
	w.configure(w.repo, "dry_run: false\n")
	w.contains(w.status(reported), discountID)
}

func TestAutomaticActionsCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	off := "automatic:\n  label: false\n  comment: false\n  sweep: false\n  quarantine: false\n  close_stale: false\n"
	w := newWorld(t, scene{sweeps: true, config: off})
	w.reportDiscount()
	w.failBuilds(3)
	w.wait(100 * day)
	if writes := w.sb.Calls().Writes(); len(writes) > 0 {
		t.Errorf("the bot wrote:\n%s", writes)
	}
}
