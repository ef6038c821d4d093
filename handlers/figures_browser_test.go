package handlers_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/testenv/browser"
	"github.com/flaketender/flaketender/internal/triage"
)

// unsure stores an issue that may be about a flaky test.
func (w *world) unsure(number int, title string) {
	w.t.Helper()
	rec := issue.Record{Number: number, Thread: issue.Thread{
		Title: title, URL: fmt.Sprint(w.sb.WebURL(), "/acme/shop/issues/", number), Open: true,
		Report: triage.Report{Verdict: triage.Verdict{
			Unsure: true, Reason: "It tells of a failed test, but not whether that fails every time.",
		}},
	}}
	if err := w.srv.Store.SaveIssue(w.t.Context(), w.shop.ID, rec, nil); err != nil {
		w.t.Fatal(err)
	}
}

// search stores a sweep that found a way to make a test fail.
func (w *world) search(reported *sandbox.Issue, found proof.Reproduction) {
	w.t.Helper()
	w.swept(reported, issue.Task{Key: "search", Result: &sweep.Result{Reproduction: &found}})
}

// swept stores a sweep of the head on Linux, and has the issue read.
func (w *world) swept(reported *sandbox.Issue, task issue.Task) {
	w.t.Helper()
	rec, _, err := w.srv.Store.Issue(w.t.Context(), w.shop.ID, reported.Number)
	if err != nil {
		w.t.Fatal(err)
	}
	now := w.clock.Now()
	task.Issue, task.Test = reported.Number, rec.Subjects[0].Test
	task.URL = cmp.Or(task.URL, w.sb.WebURL()+"/acme/shop/actions/runs/1")
	if task.Reproduce = task.Result.Contrast == nil; !task.Reproduce {
		task.After = rec.Status.Fix.Commit
	}
	task.State, task.At, task.EndedAt = issue.TaskDone, now, now
	task.Ran = policy.Swept{At: now, Platform: "linux", Commit: w.shop.Head("main"), URL: task.URL}
	id := fmt.Sprint(task.Key, reported.Number)
	if err := w.srv.Store.EndSweep(w.t.Context(), w.shop.ID, id, []issue.Task{task}, nil); err != nil {
		w.t.Fatal(err)
	}
	reported.Comment(admin, "Any news?")
	w.settle()
}

func TestThePageAndTheCommentAgreeInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newWorld(t)
	cart := flakies()[0]
	// This makes the bot read builds, so that it knows of the other test's failure before that is reported.
	w.report(flakies()[1])
	w.build(cart)
	w.clock.Advance(time.Hour)
	reported := w.report(cart)
	w.build()
	w.enter(tab, reader, shopPath+"/issues/2")
	tab.Shows("Not measured", "1 passed, 1 failed", "No failure here counts toward a rate")

	w.build(cart)
	for range 19 {
		w.build()
	}
	w.clock.Advance(day)
	w.settle()
	w.enter(tab, reader, shopPath+"/issues/2")
	tab.Shows("4.8%", "1 of 21 runs", "20 passed, 2 failed", "counts 21 of these runs, and leaves out 1 that failed",
		"The failure rate counts 1 failed run. That leaves out 1")
	if notes := tab.Texts("#comment-note"); len(notes) > 0 {
		t.Errorf("though the comment is up to date: %q", notes)
	}

	w.build()
	tab.Reload()
	tab.Shows("1 of 22 runs", "The status comment, last edited on 2026-03-03 10:22 UTC, has 1 of 21 runs")
	if text := reported.Transcript(); !strings.Contains(strings.ReplaceAll(text, `\`, ""), "1 of 21 runs (4.8%)") {
		t.Errorf("the comment has other figures:\n%s", text)
	}

	// A later failure moves the end of the quiet days, and the comment does not wait to say so.
	w.build(cart)
	tab.Reload()
	tab.Shows("Until 2026-03-06")
	if text := reported.Transcript(); !strings.Contains(text, "until 2026-03-06") {
		t.Errorf("the comment has another date:\n%s", text)
	}
	tab.Inspect("test-ahead")
}

func TestATestWithTwoIssuesCountsOnceInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newWorld(t)
	cart := flakies()[0]
	first := w.report(cart)
	w.build()
	w.build(cart)
	w.build(cart)
	w.clock.Advance(time.Hour)
	w.report(cart)

	w.enter(tab, reader, shopPath+"?state=all")
	once := func(issues string) {
		t.Helper()
		tab.Shows(issues)
		if tiles, rows := tab.Texts(".tiles .figure"), tab.Texts(".tests tbody tr"); fmt.Sprint(tiles) != "[1 2 0 0]" ||
			len(rows) != 1 {
			t.Errorf("the totals are %v, and the rows %q", tiles, rows)
		}
	}
	once("#1, also #2")
	tab.Visit(w.srv.URL() + shopPath + "/issues/2")
	tab.Inspect("test-second")
	if figures := tab.Texts(".tiles, svg.chart"); len(figures) > 0 {
		t.Errorf("the second issue has figures of its own: %q", figures)
	}
	tab.Follow("#same-as a")
	tab.Shows("2 of 3 runs")

	first.Close(admin, "not_planned")
	w.settle()
	tab.Visit(w.srv.URL() + shopPath + "?state=all")
	once("#2, also #1")
}

// paused is a search that made a test fail by pausing it.
func paused() proof.Reproduction {
	return proof.Reproduction{
		Reproduced: true, Recipe: "pause", Scope: flake.Alone, Count: proof.Count{Runs: 40, Failed: 14}, Passed: 145,
		Compared: true, Command: "flaketender sweep --under pause", Hint: recipe.Recipe("pause").Hint("5"),
		Tried: []proof.Tried{
			{Recipe: recipe.Plain, Scope: flake.Alone, Count: proof.Count{Runs: 90, Failed: 1}},
			{Recipe: "load", Scope: flake.Alone, Count: proof.Count{Runs: 30}},
			{Recipe: "pause", Scope: flake.Alone, Count: proof.Count{Runs: 10, Failed: 3}},
		},
	}
}

func TestWhatMakesATestFailInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newPublicWorld(t)
	reported := w.report(flakies()[1])
	w.search(reported, paused())
	w.clock.Advance(time.Hour)
	w.merge(w.shop.OpenPull(sandbox.PullOptions{
		By: admin, Title: "Wait for the gateway", Body: "Refs #1\n\nThis fixes the flaky test.", Branch: "wait",
		Files: map[string]string{"tests/test_checkout.py": shopFiles()["tests/test_checkout.py"] + "# waits\n"},
	}))
	w.clock.Advance(time.Hour)
	w.swept(reported, issue.Task{Key: "contrast", Result: &sweep.Result{Contrast: &proof.Contrast{
		Verdict: proof.NotFixed, Recipe: "pause", Scope: flake.Alone, Compared: true,
		Before: proof.Side{Count: proof.Count{Runs: 50, Failed: 20}},
		After:  proof.Side{Count: proof.Count{Runs: 48, Failed: 18}, Commit: w.shop.Head("main")},
	}}})

	tab.Visit(w.srv.URL() + shopPath + "/issues/1")
	tab.Shows("What makes it fail", "Alone, with random pauses", "look for a sleep or a time-out",
		"Before and after the fix", "Still fails", paused().Command)
	for selector, want := range map[string]string{
		"#attempts td":    "[14 of 40 35% 1 of 90 1.1% 0 of 30 0%]",
		"#comparisons td": "[20 of 50 40% 18 of 48 38%]",
	} {
		if got := fmt.Sprint(tab.Texts(selector)); got != want {
			t.Errorf("%s: %s, want %s", selector, got, want)
		}
	}
	tab.Inspect("test-trials")
}

func TestAVisitorInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newPublicWorld(t)
	secret := w.install.CreateRepo("secret", sandbox.RepoOptions{Private: true, Files: shopFiles()})
	secret.OpenIssue(admin, "test_discount_rounding is flaky", "It fails now and then, and passes on a re-run.")
	cart, mail := flakies()[0], flakies()[5]
	w.report(cart)
	w.report(mail)
	w.build()
	w.build(cart)
	w.upload(mail, true)
	w.unsure(9, "CI failed <b>again</b>")

	seen := map[string]string{}
	for _, name := range []string{"secret", "none"} {
		status := tab.Visit(w.srv.URL() + "/repos/acme/" + name + "/issues/1")
		seen[name] = fmt.Sprint(status, tab.Evaluate("document.title + document.body.innerText"))
	}
	if seen["secret"] != seen["none"] || !strings.Contains(seen["none"], "Sign in with GitHub") {
		t.Errorf("a private repository and none give %q", seen)
	}

	if status := tab.Visit(w.srv.URL() + shopPath); status != http.StatusOK || len(tab.Texts("#unsure")) > 0 {
		t.Errorf("status %d, with %q", status, tab.Texts("#unsure"))
	}
	tab.Shows(cart.name, mail.name, "Needs sign-in")
	tab.Inspect("visitor-repository")
	tab.Follow(".tests tbody a")
	tab.Shows(cart.message, "1 passed, 1 failed")
	tab.Inspect("visitor-test")
	tab.Visit(w.srv.URL() + shopPath + "/issues/2")
	tab.Shows("needs a sign-in")
	tab.Inspect("visitor-upload")
	tab.Follow("#thread")
	tab.Shows("simulated GitHub", mail.name)

	tab.Visit(w.srv.URL() + shopPath + "?sort=name&state=all")
	tab.Follow("#sign-in")
	tab.Follow("#submit")
	tab.Shows("may be about a flaky test", "#9 CI failed <b>again</b>", "whether that fails every time", "/flaky not")
	if got := tab.Evaluate(`location.search + " " + document.querySelector("#unsure a").pathname`); got !=
		"?sort=name&state=all /acme/shop/issues/9" {
		t.Errorf("after signing in: %s", got)
	}
	tab.Inspect("repository-unsure")
}
