package handlers_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

func TestBuildsBecomeHarmAndThenAgeOut(t *testing.T) {
	w := newWorld(t)
	cart, checkout := flakies()[0], flakies()[1]
	w.report(cart)
	w.report(checkout).Assign(admin, reader)
	w.build(checkout)
	w.build()
	w.clock.Advance(day)
	w.build(checkout, cart)

	v := w.visitor()
	v.bearer = w.sb.Token(reader)
	summary := func() (rows []string) {
		for _, r := range fetch[dashboard.Ranking](v, shopPath).Tests {
			rows = append(rows, fmt.Sprintf("#%d %s harm %d of %d, %d/%d runs, %d days, %s",
				r.Issue, r.State, r.Harm, r.FailedBuilds, r.Failures, r.Runs, len(r.Days), r.Owners))
		}
		return rows
	}
	want := "#2 failing harm 2 of 2, 2/3 runs, 2 days, [@reader]; " +
		"#1 failing harm 1 of 1, 1/3 runs, 2 days, [@acme/checkout]"
	if got := strings.Join(summary(), "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	report := fetch[dashboard.Detail](v, shopPath+"/issues/2")
	lanes := report.Timeline.Lanes
	if len(lanes) != 1 || lanes[0].Platform != "linux" || lanes[0].Total != (dashboard.Counts{Passed: 1, Failed: 2}) {
		t.Errorf("the timeline has %+v", lanes)
	}
	if report.Test().Test.ID != checkout.id() || report.Summary.Harm != 2 ||
		report.Seeds[0].Value != "1234" || report.Actions[len(report.Actions)-1].Kind != "label" {
		t.Errorf("the report is %+v", report)
	}

	w.clock.Advance(29 * day)
	rows := fetch[dashboard.Ranking](v, shopPath).Tests
	if rows[0].Harm != 1 || rows[0].FailedBuilds != 2 || len(rows[0].Days) != 1 {
		t.Errorf("once the first day is too old: %+v", rows[0])
	}
}

func TestAClosedTestsTrendShowsItsLaterPasses(t *testing.T) {
	w := newWorld(t)
	cart := flakies()[0]
	rec := w.report(cart)
	w.report(flakies()[1])
	w.build(cart)
	w.build()
	rec.Close(admin, "completed")
	w.settle()
	w.clock.Advance(day)
	w.build()
	w.build()

	v, today := w.signIn(reader), w.clock.Now().Truncate(day)
	want := []issue.Day{{Date: today.Add(-day), Passed: 1, Failed: 1, Builds: 1}, {Date: today, Passed: 2}}
	for _, row := range []dashboard.Row{
		fetch[dashboard.Ranking](v, shopPath+"?state=closed").Tests[0],
		fetch[dashboard.Detail](v, shopPath+"/issues/1").Summary,
	} {
		if diff := cmp.Diff(want, row.Days); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTheFormShowsTheOwnerHoweverItWasTyped(t *testing.T) {
	w := newWorld(t)
	w.report(flakies()[0])
	w.settle()
	v := w.signIn(reader)
	v.sees(shopPath+"?owner=Acme/checkout", http.StatusOK, `value="@acme/checkout" selected`)
	v.sees(shopPath+"?owner=none", http.StatusOK, `value="none" selected`)
}

func TestAddressesThatAreWrongOrUntidy(t *testing.T) {
	w := newWorld(t)
	w.report(flakies()[0])
	w.report(flakies()[1]).Comment(admin, "/flaky not")
	w.settle()
	v := w.signIn(reader)
	for _, c := range []struct {
		rest, says string
		status     int
	}{
		{"?sort=worst", "give one of [harm rate", http.StatusBadRequest},
		{"?state=%00", "give one of [open", http.StatusBadRequest},
		{"?page=0", "give a number", http.StatusBadRequest},
		{"?page=99999999999999999999", "give a number", http.StatusBadRequest},
		{"?page=2", "acme/shop", http.StatusOK},
		{"?q=%ff%00%25&state=ALL", "acme/shop", http.StatusOK},
		{"/issues/2", "comment /flaky", http.StatusNotFound},
		{"/issues/-1", "comment /flaky", http.StatusNotFound},
		{"/issues/99999999999", "comment /flaky", http.StatusNotFound},
		{"/issues/1?test=2", "from 1 to 1", http.StatusNotFound},
	} {
		v.sees(shopPath+c.rest, c.status, c.says)
		if data := v.sees("/api"+shopPath+c.rest, c.status, c.says); data.Header.Get("Content-Type") != "application/json" {
			t.Errorf("%s as JSON has the headers %v", c.rest, data.Header)
		}
	}
	redirects := map[string]string{
		shopPath + "/": shopPath, shopPath + "/issues": shopPath,
		shopPath + "/issues/1/": shopPath + "/issues/1", "/repos": "/",
	}
	for address, want := range redirects {
		if got := v.get(address, http.StatusOK).Request.URL.Path; got != want {
			t.Errorf("%s leads to %s, want %s", address, got, want)
		}
	}
	v.sees("/repos/acme", http.StatusNotFound, "no page at this address")
	for _, path := range []string{"/api", "/api/", "/api/repos/acme", "/api/repos/acme/shop/tokens"} {
		v.sees(path, http.StatusNotFound, `{"error":"There is no page`)
	}
	v.sees("/api/results", http.StatusMethodNotAllowed, `{"error":"This address takes POST`)
	v.post(shopPath, nil, http.StatusMethodNotAllowed)
	v.get("/repos/acme/%00%ff", http.StatusNotFound)
}

func TestPagesLoadNothingFromElsewhereAndAreNotCached(t *testing.T) {
	w := newWorld(t)
	w.report(flakies()[0])
	w.build(flakies()[0])
	v := w.signIn(admin)
	loads := regexp.MustCompile(`(?:<link [^>]*href|src)="([^"]*)"`)
	inline := regexp.MustCompile(`<style|<script>| style=| on[a-z]+=|ZgotmplZ`)
	for _, path := range []string{"/", shopPath, shopPath + "/issues/1", shopPath + "/tokens"} {
		p := v.get(path, http.StatusOK)
		policy := p.Header.Get("Content-Security-Policy")
		strict := strings.Contains(policy, "default-src 'none'") && strings.Contains(policy, "form-action 'self'")
		if !strict || strings.Contains(policy, "unsafe") || p.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s has the headers %v", path, p.Header)
		}
		if found := inline.FindString(p.text); found != "" {
			t.Errorf("%s holds %q, which the policy blocks", path, found)
		}
		for _, match := range loads.FindAllStringSubmatch(p.text, -1) {
			if !strings.HasPrefix(match[1], "/assets/") {
				t.Fatalf("%s loads %s", path, match[1])
			}
			v.get(match[1], http.StatusOK)
		}
	}
	if data := v.get("/api"+shopPath, http.StatusOK); data.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("JSON has the headers %v", data.Header)
	}
}

func TestTheDocsNameEveryFilterAndOrder(t *testing.T) {
	docs, err := os.ReadFile("../docs/dashboard.md")
	if err != nil {
		t.Fatal(err)
	}
	names := fmt.Sprint(dashboard.Filters(), dashboard.Sorts())
	for name := range strings.FieldsSeq(strings.NewReplacer("[", "", "]", "").Replace(names)) {
		if !strings.Contains(string(docs), "`"+name+"`") {
			t.Errorf("docs/dashboard.md lacks %s", name)
		}
	}
}

// multiply stores copies of issue 1 up to a number, each with a month of runs. One in ten days breaks a build.
func (w *world) multiply(issues int) {
	w.t.Helper()
	w.report(flakies()[0])
	w.build(flakies()[0])
	first, _, err := w.srv.Store.Issue(w.t.Context(), w.shop.ID, 1)
	if err != nil {
		w.t.Fatal(err)
	}
	var saves errgroup.Group
	saves.SetLimit(64)
	for number := 2; number <= issues; number++ {
		rec, test := first, first.Status.Tests[0]
		test.Test.ID, test.Days = fmt.Sprint(test.Test.ID, "_", number), nil
		for n := range issue.RecentDays {
			d := issue.Day{Date: issue.FirstRecentDay(w.clock.Now()).Add(time.Duration(n) * day), Passed: 20}
			if (n+number)%10 == 0 {
				d.Failed, d.Builds = 1+number%7, 1+number%7
			}
			test.Days = append(test.Days, d)
		}
		rec.Number, rec.DueAt, rec.Status.Tests = number, time.Time{}, []issue.TestStatus{test}
		saves.Go(func() error { return w.srv.Store.SaveIssue(w.t.Context(), w.shop.ID, rec, nil) })
	}
	if err := saves.Wait(); err != nil {
		w.t.Fatal(err)
	}
}

func TestNextLinksReachEveryTestOnce(t *testing.T) {
	w := newWorld(t)
	const issues = 2*dashboard.PageSize + 3
	w.multiply(issues)
	v, seen := w.signIn(reader), map[string]int{}
	link, next := regexp.MustCompile(`href="`+shopPath+`/issues/(\d+)"`), regexp.MustCompile(`rel="next" href="([^"]*)"`)
	pages := 0
	for address := []string{"", shopPath + "?sort=rate&state=" + string(policy.Failing)}; address != nil; pages++ {
		p := v.sees(strings.ReplaceAll(address[1], "&amp;", "&"), http.StatusOK, `value="rate" selected`, "of 103 tests")
		for _, match := range link.FindAllStringSubmatch(p.text, -1) {
			seen[match[1]]++
		}
		address = next.FindStringSubmatch(p.text)
	}
	if pages != 3 || len(seen) != issues {
		t.Errorf("%d pages listed %d tests", pages, len(seen))
	}
}

func BenchmarkDashboard(b *testing.B) {
	w := newWorld(b)
	w.multiply(10_000)
	v := w.signIn(reader)
	pages := [][2]string{
		{"home", "/"}, {"repository", shopPath},
		{"search", shopPath + "?q=rounding_99&sort=name"}, {"test", shopPath + "/issues/1"},
	}
	for _, c := range pages {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				v.get(c[1], http.StatusOK)
			}
		})
	}
}
