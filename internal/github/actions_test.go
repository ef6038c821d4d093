package github_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
)

func TestDispatch(t *testing.T) {
	for _, enterprise := range []bool{false, true} {
		t.Run(fmt.Sprint("enterprise=", enterprise), func(t *testing.T) {
			w, ctx := newWorld(t, sandbox.Options{Enterprise: enterprise}), t.Context()
			w.sb.OnDispatch(func(d sandbox.Dispatch) sandbox.Result {
				return sandbox.Result{Artifacts: []sandbox.Artifact{{Name: "report", Raw: []byte("runs: " + d.Inputs["runs"])}}}
			})
			id := must(w.repo.Writer().Dispatch(ctx, ".github/workflows/sweep.yml", "main", map[string]string{"nonce": "n1"}))
			equal(t, id == 0, enterprise)
			sandboxtest.Settle(t, w.sb)

			run := must(w.repo.Runs(ctx, github.RunFilter{Workflow: "sweep.yml", Event: "workflow_dispatch", Since: start}))[0]
			equal(t, []string{run.Title, run.Workflow, run.Conclusion, run.HeadSHA, run.Actor.Login},
				[]string{"sweep n1", "sweep.yml", "success", w.widgets.Head(""), botLogin})
			equal(t, must(w.repo.Run(ctx, max(id, run.ID))), run)
			equal(t, readAll(w.repo.Download(ctx, must(w.repo.Artifacts(ctx, run.ID))[0].ID)), "runs: 5")

			is(t, second(w.repo.Writer().Dispatch(ctx, "other.yml", "main", nil)), github.ErrNotFound)
			for _, inputs := range []map[string]string{
				nil, {"nonce": "n", "extra": "x"}, {"nonce": strings.Repeat("n", 65536)},
			} {
				equal(t, as[*github.APIError](t, second(w.repo.Writer().Dispatch(ctx, "sweep.yml", "main", inputs))).Status, 422)
			}
			equal(t, as[*github.APIError](t,
				second(w.repo.Writer().Dispatch(ctx, "sweep.yml", run.HeadSHA, map[string]string{"nonce": "n"}))).Status,
				422)
		})
	}
}

func TestJobsLogsAndReruns(t *testing.T) {
	w, ctx := newWorld(t, sandbox.Options{PageSize: 1}), t.Context()
	run := w.widgets.StartRun(sandbox.RunOptions{})
	equal(t, as[*github.APIError](t, w.repo.Writer().RerunFailedJobs(ctx, run.ID)).Status, 403)
	run.Complete(sandbox.Result{
		Jobs: []sandbox.Job{
			{Name: "linux", Duration: time.Minute},
			{Name: "windows", Labels: []string{"windows-2022"}, Conclusion: "failure", Log: "--- FAIL: TestA\n"},
		},
		Artifacts: []sandbox.Artifact{{Name: "junit", Files: map[string]string{"report.xml": "<testsuite/>"}}},
	})
	failed := must(w.repo.Jobs(ctx, run.ID, 1))[1]
	equal(t, []string{failed.Name, failed.Labels[0], failed.Conclusion}, []string{"windows", "windows-2022", "failure"})
	equal(t, must(w.repo.Job(ctx, failed.ID)), failed)
	equal(t, readAll(w.repo.JobLog(ctx, failed.ID)), "\uFEFF2026-03-02T09:00:00.0000000Z --- FAIL: TestA\n")
	artifact := must(w.repo.Artifacts(ctx, run.ID))[0]
	zipped := readAll(w.repo.Download(ctx, artifact.ID))
	equal(t, zipped[:2], "PK")
	equal(t, int64(len(zipped)), artifact.Size)

	w.clock.Advance(time.Hour)
	is(t, w.repo.Writer().RerunFailedJobs(ctx, run.ID), nil)
	run.Complete(sandbox.Result{Jobs: []sandbox.Job{{Name: "windows"}}})
	equal(t, must(w.repo.Run(ctx, run.ID)).Attempt, 2)
	equal(t, each(must(w.repo.Jobs(ctx, run.ID, 2)), func(j github.Job) time.Time { return j.StartedAt }),
		[]time.Time{start.Add(-time.Minute), start.Add(time.Hour)})

	w.clock.Advance(91 * 24 * time.Hour)
	equal(t, must(w.repo.Artifacts(ctx, run.ID))[0].Expired, true)
	is(t, second(w.repo.Download(ctx, artifact.ID)), github.ErrGone)
	is(t, second(w.repo.JobLog(ctx, failed.ID)), github.ErrGone)
}

func TestRunsOfPullsAndForks(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	own := w.widgets.OpenPull(sandbox.PullOptions{Title: "Own", Files: map[string]string{"a": "a"}})
	forked := w.widgets.OpenPull(sandbox.PullOptions{
		By: "outsider", Title: "Forked", Fork: w.widgets.Fork("outsider"), Branch: "main",
		Files: map[string]string{"b": "b"},
	})
	w.widgets.CompleteRun(sandbox.RunOptions{Pull: own}, sandbox.Result{Conclusion: "cancelled"})
	w.widgets.CompleteRun(sandbox.RunOptions{Pull: forked}, sandbox.Result{Conclusion: "failure"})

	list := func(f github.RunFilter) []string {
		return each(must(w.repo.Runs(t.Context(), f)), func(r github.Run) string {
			return fmt.Sprintf("%s %v %v", r.HeadBranch, r.Fork, r.Pulls)
		})
	}
	equal(t, list(github.RunFilter{}), []string{"main true []", "patch-1 false [1]"})
	equal(t, list(github.RunFilter{Limit: 1}), []string{"main true []"})
	equal(t, list(github.RunFilter{Status: "cancelled"}), []string{"patch-1 false [1]"})
	equal(t, list(github.RunFilter{HeadSHA: own.State().Head}), []string{"patch-1 false [1]"})
	equal(t, list(github.RunFilter{Since: start.Add(time.Second)}), nil)
}

func TestRunsPastTheCapOnFilteredLists(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.sb.SetWebhookURL("")
	const count = 1010
	for range count {
		w.widgets.StartRun(sandbox.RunOptions{})
		w.clock.Advance(time.Second)
	}
	equal(t, len(must(w.repo.Runs(t.Context(), github.RunFilter{Since: start}))), count)
}
