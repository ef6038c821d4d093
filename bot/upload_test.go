package bot_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/internal/archive/archivetest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/upload"
)

func (w *world) token() string {
	w.t.Helper()
	_, secret, err := w.srv.Store.CreateToken(w.t.Context(), w.repo.ID, "ci")
	if err != nil {
		w.t.Fatal(err)
	}
	return secret
}

func (w *world) upload(token string, build upload.Build, body string) upload.Receipt {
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
		build := upload.Build{Commit: w.repo.Head(""), Branch: "main", Platform: flake.Platform(platform)}
		w.upload(token, build, string(report))
	}
	return plan
}

// passes counts those that are kept for an issue's test, and streak those that count toward its close.
func (w *world) passes(issue *sandbox.Issue) (n int) {
	w.t.Helper()
	for _, d := range w.record(issue).Status.Tests[0].Days {
		n += d.Passed
	}
	return n
}

func (w *world) streak(issue *sandbox.Issue) int {
	w.t.Helper()
	return w.record(issue).Status.Tests[0].Evidence.Streaks[0].Passes
}

func TestTheSameUploadCountsOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue, token, report := w.reportDiscount(), w.token(), w.cartReport(nil)
	build := upload.Build{Commit: w.repo.Head(""), Branch: "origin/main", URL: "https://ci.example.org/1"}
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

func TestBadUploads(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	token, good := w.token(), upload.Build{Commit: w.repo.Head(""), Branch: "main"}
	whole := archivetest.Zip("../report.xml", w.cartReport(nil))
	for name, c := range map[string]struct {
		token string
		build upload.Build
		body  string
		want  error
	}{
		"an unknown token":  {"flkt_nothing", good, whole, bot.ErrBadToken},
		"no commit":         {token, upload.Build{Branch: "main"}, whole, input.ErrBad},
		"a cut-off archive": {token, good, whole[:len(whole)/2], input.ErrBad},
		"too many entries": {
			token, good, archivetest.Zip(slices.Repeat([]string{"a.xml", ""}, 20001)...), input.ErrTooLarge,
		},
		"a newer sweep report": {token, good, `{"format": 99, "plan": "x"}`, input.ErrBad},
		"a whole archive":      {token, good, whole, nil},
	} {
		_, err := w.srv.Bot().TakeResults(t.Context(), c.token, c.build, strings.NewReader(c.body))
		if !errors.Is(err, c.want) {
			t.Errorf("%s: error = %v, want %v", name, err, c.want)
		}
	}
	report := w.cartReport(nil)
	if receipt := w.upload(token, good, report[:len(report)-40]); len(receipt.Problems) == 0 {
		t.Errorf("a cut-off report gave %+v", receipt)
	}
}

func TestAnUploadWithNoTestIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	token, build := w.token(), upload.Build{Commit: w.repo.Head(""), Branch: "main"}
	const (
		trx  = `<?xml version="1.0"?><TestRun><Results><UnitTestResult outcome="Failed"/></Results></TestRun>`
		page = "<html><body><h1>502 Bad Gateway</h1><hr></body></html>"
		npm  = "npm error Missing script: \"test\"\n"
	)
	for body, want := range map[string]string{
		trx: "have the runner write JUnit XML", page: "not a JUnit report", npm: "names no test", "": "it is empty",
		"<testsuites/>": "names no test", "<testsuite><testca": "cut off", "F\x00A\x00I\x00L\x00": "save it as UTF-8",
		archivetest.Zip(): "the archive is empty", archivetest.Zip("a.trx", trx, "npm.log", npm): "a.trx: this is not",
	} {
		_, err := w.srv.Bot().TakeResults(t.Context(), token, build, strings.NewReader(body))
		if !errors.Is(err, input.ErrBad) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: want %q, got %v", body, want, err)
		}
	}
	issue := w.reportDiscount()
	mixed := archivetest.Tar("npm.log", npm, "shot.png", "\x89PNG\x00\x00\x00",
		"a.xml.gz", archivetest.Gzip(w.cartReport(nil)))
	if receipt := w.upload(token, build, mixed); receipt.Passed != 3 || len(receipt.Problems) > 0 || w.passes(issue) != 1 {
		t.Errorf("a report among other files gave %+v", receipt)
	}
}

// history gives the counts of test_discount's runs in order, and "missing" if it is taken to be absent.
func (w *world) history() string {
	w.t.Helper()
	history, err := w.srv.Store.History(w.t.Context(), w.repo.ID, runner.Parse(discountID, ""))
	if err != nil {
		w.t.Fatal(err)
	}
	var rows []string
	for _, run := range history.Runs {
		rows = append(rows, fmt.Sprint(run.Count, " ", run.Outcome))
	}
	if !history.MissingSince.IsZero() {
		rows = append(rows, "missing")
	}
	return strings.Join(rows, ", ")
}

func TestAnIncompleteReportGivesOnlyItsFailures(t *testing.T) {
	t.Parallel()
	for name, send := range map[string]func(w *world, files ...string){
		"upload": func(w *world, files ...string) {
			receipt := w.upload(w.token(), upload.Build{Commit: w.repo.Head(""), Branch: "main"}, archivetest.Zip(files...))
			if whole := len(files) == 2 && strings.HasSuffix(files[1], "</testsuites>"); !whole {
				want := fmt.Sprintf("but %d of the passes are no evidence", receipt.Uncounted)
				w.contains(strings.Join(receipt.Problems, "\n"), want)
			}
		},
		"artifact": func(w *world, files ...string) {
			w.repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{
				Jobs:      []sandbox.Job{{Name: "test"}},
				Artifacts: []sandbox.Artifact{{Name: "junit", Raw: []byte(archivetest.Zip(files...))}},
			})
			w.step()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{})
			w.reportDiscount()
			expect := func(want string, files ...string) {
				t.Helper()
				w.clock.Advance(time.Minute)
				if send(w, files...); w.history() != want {
					t.Fatalf("the history is %q, want %q", w.history(), want)
				}
			}
			cut := func(discount string) string {
				whole := w.cartReport(map[string]string{"test_discount": discount, "test_shipping": "lost"})
				report, _, _ := strings.Cut(whole, "lost")
				return report
			}
			without := func() string { return w.cartReport(map[string]string{"test_discount": absent}) }
			expect("", "a.xml", cut(passes))
			expect("", "a.xml", cut(skips))
			expect("", "a.xml", without(), "b.xml", "<testsuite><testca")
			expect("", "a.xml", without(), "b.xml", "")
			expect("1 failed", "a.xml", cut(discountError))
			expect("1 failed, 1 passed", "a.xml", w.cartReport(nil), "b.xml", cut(passes))
			expect("1 failed, 1 passed, missing", "a.xml", without())
		})
	}
}

func TestAJobLogThatIsCutGivesOnlyItsFailures(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "ci:\n  megabytes_per_run: 1\n"})
	w.reportDiscount()
	const start = "=== test session starts ===\n"
	const passed, failed = discountID + " PASSED [ 50%]\n", discountID + " FAILED [ 50%]\n"
	pastTheBudget := "=== 1 failed in 0.1s ===\n" + strings.Repeat("uploading\n", 110_000)
	for _, log := range []string{start + passed, start + failed + pastTheBudget} {
		job := sandbox.Job{Name: "test", Conclusion: "failure", Log: log}
		w.repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{Jobs: []sandbox.Job{job}})
		w.step()
	}
	if got := w.history(); got != "1 failed" {
		t.Errorf("the history is %q", got)
	}
}

func TestRepeatedRunsAreStoredAsCounts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	w.reportDiscount()
	const pass = `<testcase classname="tests.test_cart" name="test_discount"/>`
	failure := strings.Replace(pass, "/>", "><failure>E   "+discountError+"</failure></testcase>", 1)
	suite := func(cases string) string {
		return fmt.Sprintf(`<testsuite name="pytest" tests="%d">%s</testsuite>`, strings.Count(cases, "<testcase"), cases)
	}
	suites := suite(strings.Repeat(pass, 2000)) + suite(failure) + suite(strings.Repeat(pass, 3))
	report := "<testsuites>" + suites + "</testsuites>"
	w.upload(w.token(), upload.Build{Commit: w.repo.Head(""), Branch: "main"}, report)
	if got := w.history(); got != "2000 passed, 1 failed, 3 passed" {
		t.Errorf("the history is %.200q", got)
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
	w.upload(token, upload.Build{Commit: w.repo.Head(""), Branch: "main"}, w.cartReport(nil))
	if plan := w.runPlan(token, "linux"); len(plan.Tasks) > 0 || w.passes(issue) > 0 {
		t.Errorf("another installation got plan %+v, and gave %d passes", plan, w.passes(issue))
	}
}

func TestAPlanHoldsNoMoreTasksThanASweepTakes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{config: "automatic:\n  sweep: false\n"})
	number, token := w.reportDiscount().Number, w.token()
	for n := range sweep.MaxTasks + 1 {
		task := issue.Task{Task: sweep.Task{Issue: number, Runs: 1}, Key: fmt.Sprint("task-", n), Platform: "linux"}
		if err := w.srv.Store.QueueTask(t.Context(), w.repo.ID, task, 3600); err != nil {
			t.Fatal(err)
		}
	}
	for _, want := range []int{sweep.MaxTasks, 1} {
		if plan, err := w.srv.Bot().PlanSweep(t.Context(), token, "linux"); err != nil || len(plan.Tasks) != want {
			t.Errorf("%d tasks, want %d: %v", len(plan.Tasks), want, err)
		}
	}
}
