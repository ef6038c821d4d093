package bot_test

import (
	"log/slog"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
)

const (
	dryRun         = "dry_run: true\n"
	typo           = "close:\n  quite_days: 3\n"
	otherConfig    = ".github/flaketender.yaml"
	contentsOfPath = "/contents/{path}"
)

// tempt gives the bot every reason to write, and returns the issue and the writes since the last ResetCalls.
func (w *world) tempt() (*sandbox.Issue, sandbox.Calls) {
	w.t.Helper()
	issue := w.reportDiscount()
	w.say(issue, maintainer, "/flaky quarantine\n/flaky sweep")
	w.failBuilds(2)
	w.wait(time.Hour)
	return issue, w.sb.Calls().Writes()
}

func TestABadConfigThatMayAskForADryRunAllowsOneNotice(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ first, organisations, later string }{
		"never read well":          {first: typo},
		"after none":               {later: typo},
		"after the organisation's": {organisations: "labels: {test: t}\n", later: typo},
		"turns bad":                {first: "labels: {test: t}\n", later: dryRun + typo},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true, config: c.first})
			if c.organisations != "" {
				org := w.install.CreateRepo(".github", sandbox.RepoOptions{Files: map[string]string{"a": "a"}})
				w.configure(org, c.organisations)
			}
			if c.later != "" {
				w.configure(w.repo, c.later)
			}
			w.configure(w.repo, c.later+c.first+"\tworse: 1\n")
			issue, writes := w.tempt()
			if len(writes) != 1 {
				t.Fatalf("want only the notice, got:\n%s", writes)
			}
			notice := w.repo.Issues()[0]
			w.contains(notice.State().Body, "quite_days", "nothing else is written")

			w.configure(w.repo, dryRun)
			w.expect(notice, "open")
			w.configure(w.repo, "dry_run: false\n")
			w.expect(notice, "completed")
			w.contains(w.status(issue), discountID)
		})
	}
}

func TestAChangedConfigThatIsNotServedStopsAllWrites(t *testing.T) {
	t.Parallel()
	for _, fault := range []sandbox.Fault{sandbox.ServerError, sandbox.Forbidden, sandbox.NotFound} {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true, log: slog.New(slog.DiscardHandler)})
			w.reportDiscount()
			w.sb.FailAll(fault, http.MethodGet, contentsOfPath)
			w.sb.ResetCalls()
			w.configure(w.repo, "labels: {flaky: wobbly}\n")
			issue, writes := w.tempt()
			if len(writes) > 0 {
				t.Fatalf("the bot wrote under the old settings:\n%s", writes)
			}
			w.sb.Recover()
			w.wait(2 * time.Hour)
			if labels := issue.State().Labels; !slices.Contains(labels, "wobbly") || len(w.botPulls()) == 0 {
				t.Errorf("the work was not taken up again:\n%s", w.repo.Transcript())
			}
		})
	}
}

func TestTheConfigMayEndInYaml(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]string{"alone": "", "beside the other": "dry_run: false\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{sweeps: true, config: first})
			w.push("Configure", otherConfig, dryRun)
			w.step()
			if _, writes := w.tempt(); len(writes) > 0 {
				t.Errorf("a dry run wrote:\n%s", writes)
			}
		})
	}
}

func TestASweepThatWasQueuedWaitsForTheDryRunToEnd(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true, config: "automatic: {sweep: false}\n", log: slog.New(slog.DiscardHandler)})
	issue := w.reportDiscount()
	w.sb.FailAll(sandbox.SecondaryLimit, http.MethodPost, "/dispatches")
	w.say(issue, maintainer, "/flaky sweep")
	w.configure(w.repo, dryRun)
	w.sb.Recover()
	w.wait(10 * time.Minute)
	if n := len(w.sweeps()); n > 0 {
		t.Fatalf("a dry run sent %d sweeps", n)
	}
	w.configure(w.repo, "automatic: {sweep: false}\n")
	if n := len(w.sweeps()); n != 1 {
		t.Errorf("%d sweeps after the dry run, want 1", n)
	}
}
