package bot_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
)

func (w *world) token() string {
	w.t.Helper()
	_, secret, err := w.srv.Store.CreateToken(w.t.Context(), w.repo.ID, "ci")
	if err != nil {
		w.t.Fatal(err)
	}
	return secret
}

func (w *world) upload(token string, build bot.Build, body string) bot.Receipt {
	w.t.Helper()
	receipt, err := w.srv.Bot().TakeResults(w.t.Context(), token, build, strings.NewReader(body))
	if err != nil {
		w.t.Fatal(err)
	}
	w.step()
	return receipt
}

// runPlan plays a machine outside Actions.
func (w *world) runPlan(token, platform string) sweep.Plan {
	w.t.Helper()
	plan, err := w.srv.Bot().PlanSweep(w.t.Context(), token, platform)
	if err != nil {
		w.t.Fatal(err)
	}
	if len(plan.Tasks) > 0 {
		report, err := json.Marshal(w.scriptedReport(plan, w.repo.Head("")))
		if err != nil {
			w.t.Fatal(err)
		}
		w.upload(token, bot.Build{Commit: w.repo.Head(""), Branch: "main", Platform: platform}, string(report))
	}
	return plan
}

func (w *world) passes(issue *sandbox.Issue) int {
	w.t.Helper()
	return w.record(issue).Status.Tests[0].Evidence.Streaks[0].Passes
}

func TestTheSameUploadCountsOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue, token, report := w.reportDiscount(), w.token(), w.cartReport(nil)
	build := bot.Build{Commit: w.repo.Head(""), Branch: "origin/main", URL: "https://ci.example.org/1"}
	if receipt := w.upload(token, build, report); receipt.Duplicate || receipt.Passed != 3 {
		t.Errorf("first receipt = %+v", receipt)
	}
	if receipt := w.upload(token, build, report); !receipt.Duplicate {
		t.Errorf("second receipt = %+v", receipt)
	}
	build.Fork = true
	w.upload(token, build, w.cartReport(nil))
	if got := w.passes(issue); got != 1 {
		t.Errorf("%d passes, want 1", got)
	}
}

func zipOf(t *testing.T, entries int, content string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for n := range entries {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("../report-%d.xml", n)})
		if err == nil {
			_, err = file.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestBadUploads(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	token, good := w.token(), bot.Build{Commit: w.repo.Head(""), Branch: "main"}
	whole := zipOf(t, 1, w.cartReport(nil))
	for name, c := range map[string]struct {
		token string
		build bot.Build
		body  string
		want  error
	}{
		"an unknown token":     {"flkt_nothing", good, whole, bot.ErrBadToken},
		"no commit":            {token, bot.Build{Branch: "main"}, whole, bot.ErrBadInput},
		"a cut-off archive":    {token, good, whole[:len(whole)/2], bot.ErrBadInput},
		"too many entries":     {token, good, zipOf(t, 20001, ""), bot.ErrTooLarge},
		"a newer sweep report": {token, good, `{"format": 99, "plan": "x"}`, bot.ErrBadInput},
		"a whole archive":      {token, good, whole, nil},
	} {
		if _, err := w.srv.Bot().TakeResults(t.Context(), c.token, c.build, strings.NewReader(c.body)); !errors.Is(err, c.want) {
			t.Errorf("%s: error = %v, want %v", name, err, c.want)
		}
	}
	report := w.cartReport(nil)
	if receipt := w.upload(token, good, report[:len(report)-40]); len(receipt.Problems) == 0 {
		t.Errorf("a cut-off report gave %+v", receipt)
	}
}

func TestATokenReachesOnlyItsOwnRepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	other := w.sb.Install("globex").CreateRepo("shop", sandbox.RepoOptions{Files: cartProject()})
	w.step()
	_, token, err := w.srv.Store.CreateToken(t.Context(), other.ID, "ci")
	if err != nil {
		t.Fatal(err)
	}
	w.upload(token, bot.Build{Commit: w.repo.Head(""), Branch: "main"}, w.cartReport(nil))
	if plan := w.runPlan(token, "linux"); len(plan.Tasks) > 0 || w.passes(issue) > 0 {
		t.Errorf("another installation got plan %+v, and gave %d passes", plan, w.passes(issue))
	}
}

func TestAPlanHoldsNoMoreTasksThanASweepTakes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "automatic:\n  sweep: false\n"})
	issue, token := w.reportDiscount(), w.token()
	for n := range sweep.MaxTasks + 1 {
		task := store.Task{Task: sweep.Task{Issue: issue.Number, Runs: 1}, Key: fmt.Sprint("task-", n), Platform: "linux"}
		if err := w.srv.Store.QueueTask(t.Context(), w.repo.ID, task); err != nil {
			t.Fatal(err)
		}
	}
	for _, want := range []int{sweep.MaxTasks, 1} {
		if plan, err := w.srv.Bot().PlanSweep(t.Context(), token, "linux"); err != nil || len(plan.Tasks) != want {
			t.Errorf("%d tasks, want %d: %v", len(plan.Tasks), want, err)
		}
	}
}
