package handlers_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
)

// flaky is one of the shop's tests, and how often it fails until it is fixed.
type flaky struct {
	file, name, message string
	linux, windows      float64
	// The days on which things happen to it; 0 is never, but for reported.
	reported, quarantined, fixed int
	sweep                        int
}

func (f flaky) id() string { return "tests/" + f.file + "::" + f.name }

func flakies() []flaky {
	return []flaky{
		{
			file: "test_cart.py", name: "test_discount_rounding", linux: .2, windows: .3, quarantined: 13, fixed: 24, sweep: 30,
			message: "AssertionError: assert 17.99 == 18.0",
		},
		{
			file: "test_checkout.py", name: "test_payment_retry", linux: .16, windows: .2,
			message: "TimeoutError: the gateway gave no answer within 5 seconds",
		},
		{
			file: "test_stock.py", name: "test_last_item_sold_once", linux: .12, windows: .12, quarantined: 18, sweep: 20,
			message: "AssertionError: assert -1 == 0",
		},
		{
			file: "test_export.py", name: "test_invoice_cleanup", windows: .14, reported: 8,
			message: "PermissionError: [WinError 32] the file is in use by another process",
		},
		{
			file: "test_search.py", name: "test_ranking_is_stable", linux: .15, fixed: 8, sweep: 150,
			message: "AssertionError: assert ['mug', 'cup'] == ['cup', 'mug']",
		},
		{
			file: "test_mail.py", name: "test_receipt_is_sent", linux: .03, reported: 16,
			message: "ConnectionRefusedError: [Errno 111] Connection refused",
		},
	}
}

func shopFiles() map[string]string {
	files := map[string]string{
		"pytest.ini":         "[pytest]\n",
		"requirements.txt":   "pytest\npytest-randomly\n",
		config.Path:          "automatic:\n  pin: false\n  quarantine: false\n  sweep: false\n  lift: false\n",
		".github/CODEOWNERS": "tests/test_c* @acme/checkout\ntests/test_s* @acme/catalog\n",
	}
	for _, f := range flakies() {
		files["tests/"+f.file] = "import shop\n\n\ndef " + f.name + "():\n    assert shop.works()\n"
	}
	return files
}

func (w *world) report(f flaky) *sandbox.Issue {
	w.t.Helper()
	issue := w.shop.OpenIssue(admin, f.name+" is flaky",
		"It fails now and then, and passes on a re-run.\n\n```\nUsing --randomly-seed=1234\n"+
			"=================================== FAILURES ===================================\n"+
			"________________________________ "+f.name+" _________________________________\n"+
			"E       "+f.message+"\n"+
			"=========================== short test summary info ============================\n"+
			"FAILED "+f.id()+" - "+f.message+"\n```\n")
	w.settle()
	return issue
}

// build completes a real Actions run in which the given tests fail, or all pass.
func (w *world) build(failing ...flaky) {
	w.t.Helper()
	w.clock.Advance(time.Minute)
	var cases strings.Builder
	job := sandbox.Job{Name: "test", Conclusion: "success"}
	for _, f := range flakies() {
		inside := ""
		for _, failed := range failing {
			if failed == f {
				inside, job.Conclusion = fmt.Sprintf(`<failure message=%q>E       %[1]s</failure>`, f.message), "failure"
			}
		}
		module := strings.TrimSuffix(f.file, ".py")
		fmt.Fprintf(&cases, `<testcase classname="tests.%s" name=%q time="0.1">%s</testcase>`, module, f.name, inside)
	}
	now := w.clock.Now().Format(time.RFC3339)
	report := fmt.Sprintf(`<testsuite name="pytest" timestamp=%q>%s</testsuite>`, now, cases.String())
	w.shop.CompleteRun(sandbox.RunOptions{}, sandbox.Result{
		Jobs:      []sandbox.Job{job},
		Artifacts: []sandbox.Artifact{{Name: "junit", Files: map[string]string{"junit.xml": report}}},
	})
	w.settle()
}

func (w *world) merge(pull *sandbox.Pull) {
	w.t.Helper()
	if _, err := pull.Merge(admin); err != nil {
		w.t.Fatal(err)
	}
	w.settle()
}

// month plays a month in the shop. People act through the sandbox; the many runs go straight to the store.
func (w *world) month() {
	w.t.Helper()
	random, issues := rand.New(rand.NewPCG(7, 7)), map[flaky]*sandbox.Issue{}
	for today := range 30 {
		for _, f := range flakies() {
			switch today {
			case f.reported:
				issues[f] = w.report(f)
			case 0:
			case f.quarantined:
				issues[f].Comment(admin, "/flaky quarantine")
				w.settle()
				pulls := w.shop.Pulls()
				w.merge(pulls[len(pulls)-1])
			case f.fixed:
				w.merge(w.shop.OpenPull(sandbox.PullOptions{
					By: admin, Title: "Fix " + f.name, Body: fmt.Sprint("Refs #", issues[f].Number),
					Branch: f.name, Files: map[string]string{f.name + ".txt": "fixed\n"},
				}))
			case f.quarantined - 1:
				w.search(issues[f], proof.Reproduction{
					Reproduced: true, Recipe: recipe.Plain, Scope: flake.Suite, Count: proof.Count{Runs: 60, Failed: 11},
					Passed: 139, Compared: true, Command: "flaketender sweep --test " + f.id(),
					Tried: []proof.Tried{
						{Recipe: recipe.Plain, Scope: flake.Alone, Count: proof.Count{Runs: 60}},
						{Recipe: "load", Scope: flake.Alone, Count: proof.Count{Runs: 30}},
					},
				})
			case f.fixed + 4:
				w.prove(f, issues[f])
			}
		}
		batch := store.Batch{Digest: strconv.Itoa(today)}
		builds := 5 + random.IntN(6)
		if weekday := w.clock.Now().Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			builds = 2
		}
		for _, f := range flakies() {
			if today >= f.reported {
				test := flake.Test{ID: f.id(), Runner: "pytest", File: "tests/" + f.file, Name: f.name}
				batch.Tests = append(batch.Tests, store.TestRuns{Test: test, Runs: w.dayOfRuns(f, today, builds, random)})
			}
		}
		if _, err := w.srv.Store.AddBatch(w.t.Context(), w.shop.ID, batch); err != nil {
			w.t.Fatal(err)
		}
		if today < 29 {
			w.clock.Advance(day)
		}
	}
	w.clock.Advance(5 * time.Hour)
	issues[flakies()[1]].Assign(admin, "maintainer")
	w.build()
}

// prove stores a contrast on Linux in which a test's fix held, if it has one.
func (w *world) prove(f flaky, reported *sandbox.Issue) {
	w.t.Helper()
	if f.fixed == 0 {
		return
	}
	w.swept(reported, issue.Task{Key: "contrast", Result: &sweep.Result{Contrast: &proof.Contrast{
		Verdict: proof.Fixed, Recipe: recipe.Plain, Scope: flake.Suite, Compared: true, Seconds: 24,
		Before: proof.Side{Count: proof.Count{Runs: 118, Failed: 20}},
		After:  proof.Side{Count: proof.Count{Runs: 122}, Commit: w.shop.Head("main")},
	}}})
}

// stage says what has happened to the test by a day.
func (f flaky) stage(today int) (quarantined, fixed, swept bool) {
	quarantined, fixed = f.quarantined > 0 && today >= f.quarantined, f.fixed > 0 && today >= f.fixed
	return quarantined, fixed, quarantined || fixed && today < f.fixed+4
}

func (w *world) dayOfRuns(f flaky, today, builds int, random *rand.Rand) (runs []policy.Run) {
	quarantined, fixed, swept := f.stage(today)
	count, head := builds, w.shop.Head("main")
	if swept {
		count += f.sweep
	}
	for n := range count {
		for system, rate := range []float64{f.linux, f.windows} {
			run := policy.Run{
				At: w.clock.Now().Add(time.Duration(n+1) * time.Minute), Outcome: flake.Passed, Count: 1,
				Commit: head, OnDefault: true, Platform: []flake.Platform{"linux", "windows"}[system],
				Scope: flake.Suite, Source: flake.FromActions, Build: fmt.Sprint(today, "-", n),
			}
			if n >= builds {
				run.Source, run.Build = flake.FromSweep, fmt.Sprint("sweep-", today)
			}
			switch {
			case quarantined && n < builds:
				run.Outcome = flake.Skipped
			case !fixed && random.Float64() < rate:
				run.Outcome, run.Failure = flake.Failed, new(flake.Describe("E       "+f.message))
				run.Seed.Value = strconv.Itoa(1234 + 2711*random.IntN(3))
				run.URL = fmt.Sprintf("%s/acme/shop/actions/runs/%d%03d", w.sb.WebURL(), today+1, n)
			case fixed && n >= builds && n < builds+3:
				run.Replay, run.Seed.Value = true, strconv.Itoa(1234+2711*(n-builds))
			}
			runs = append(runs, run)
		}
	}
	return runs
}
