package handlers_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/testenv/browser"
)

// enter opens a page, and signs in on the way.
func (w *world) enter(tab *browser.Tab, login, path string) int {
	w.t.Helper()
	tab.Visit(w.srv.URL() + path)
	tab.Shows("Sign in with GitHub")
	tab.Follow(".button.primary")
	tab.Type("#login", login)
	return tab.Follow("#submit")
}

// TestDashboardInABrowser also takes the picture in the docs.
func TestDashboardInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newWorld(t)
	w.install.CreateRepo("website", sandbox.RepoOptions{Roles: map[string]string{admin: "admin"}})
	w.month()

	tab.Visit(w.srv.URL())
	tab.Inspect("sign-in")
	w.enter(tab, admin, "/")
	tab.Shows("acme/shop", "5 open issues", "1 closed", "acme/website", "No flaky test has been reported")
	tab.Inspect("home")

	tab.Follow(`a[href="` + shopPath + `"]`)
	tab.Shows("test_payment_retry", "Failing", "@maintainer", "Quarantined", "for 11 days", "@acme/catalog", "No owner")
	if !tab.OnAPhonesFirstScreen(".tests tbody tr td") {
		t.Error("on a phone, the worst test and its harm are below the first screen")
	}
	tab.Shows("broken builds")
	tab.Inspect("repository")
	listed := func(want ...string) {
		t.Helper()
		got := tab.Texts(".tests tbody th a")
		for n, id := range got {
			_, got[n], _ = strings.Cut(id, "::test_")
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the list is %v, want %v", got, want)
		}
	}
	listed("payment_retry", "discount_rounding", "last_item_sold_once", "invoice_cleanup", "receipt_is_sent")
	tab.Follow(`th a[href$="sort=name"]`)
	listed("discount_rounding", "payment_retry", "invoice_cleanup", "receipt_is_sent", "last_item_sold_once")
	tab.Follow(`.tiles a[href$="state=verified"]`)
	listed("ranking_is_stable")

	// A search tells of the closed tests that it hides, and is kept on the way to them.
	tab.Visit(w.srv.URL() + shopPath + "?q=ranking")
	tab.Shows("No open test matches", "Show 1 closed test")
	tab.Follow("#other-states")
	listed("ranking_is_stable")
	tab.Visit(w.srv.URL() + shopPath + "?q=_is_")
	listed("receipt_is_sent")
	tab.Follow("#other-states")
	listed("ranking_is_stable", "receipt_is_sent")
	tab.Visit(w.srv.URL() + shopPath + "?owner=@gone")
	if owner := tab.Texts("#owner :checked"); fmt.Sprint(owner) != "[@gone]" {
		t.Errorf("the form has the owner %q", owner)
	}

	// From here to the test's page by the keyboard alone.
	tab.Visit(w.srv.URL() + shopPath)
	tab.TabTo("#q")
	tab.Press("no such test")
	tab.Submit(kb.Enter)
	tab.Shows("No test matches")
	tab.Inspect("no-match")
	tab.TabTo(".empty a")
	tab.Submit(kb.Enter)
	tab.TabTo("#q")
	tab.Press("DISCOUNT")
	tab.Submit(kb.Enter)
	listed("discount_rounding")
	tab.TabTo(".tests tbody a")
	tab.Submit(kb.Enter)

	tab.Shows("its fix is not yet verified", "Linux", "Windows", "Passes in a row on Windows",
		"Quarantined for 16 days", "assert 17.99 == 18.0", "Passes now", "Labelled the issue",
		"What makes it fail", "0 of 122", "runs it without its quarantine")
	tab.Inspect("test")
	tab.Picture("test-top", 1200, 1150)
	if marks := strings.Join(tab.Texts("svg.chart text.mark"), ", "); marks != "Quarantined #7, Fix #10" {
		t.Errorf("the chart marks %q", marks)
	}
	tab.TabTo("#run-table summary")
	tab.Press(kb.Enter)
	tab.Shows("Fix #10 on 2026-03-26", "Skipped")
	tab.Inspect("test-table")

	tab.TabTo("#reproduce .copy")
	tab.Press(kb.Enter)
	copied, shown := tab.Clipboard("#reproduce .copy"), tab.Texts("#reproduce pre")[0]
	if copied != shown || !strings.Contains(copied, "test_discount_rounding") {
		t.Errorf("copied %q, where the page shows %q", copied, shown)
	}

	tab.Visit(w.srv.URL() + shopPath + "/issues/4")
	tab.Shows("Fixed by", "Evidence of a fix", "Closed the issue")
	tab.Inspect("test-closed")
	tab.Visit(w.srv.URL() + "/repos/acme/website")
	tab.Shows("No flaky tests yet", "flaketender init")
	tab.Inspect("empty")
}

func TestAPrivateRepositoryIsRefusedInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newWorld(t)
	w.report(flakies()[0])
	const test = shopPath + "/issues/1"
	if status := w.enter(tab, stranger, test); status != http.StatusNotFound {
		t.Errorf("a stranger gets %d", status)
	}
	tab.Shows("Repository not found")
	tab.Inspect("refused")
	tab.Follow(".button.primary")
	tab.Shows("No repositories yet")
	tab.Inspect("no-repositories")

	tab.Follow("#sign-out")
	w.enter(tab, reader, test)
	tab.Shows(flakies()[0].id(), "No runs yet")
	tab.Inspect("test-new")
	if cookies := tab.Evaluate("document.cookie"); cookies != "" {
		t.Errorf("a script can read %q", cookies)
	}
}

func TestNamesHoldingHTMLStayTextInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newWorld(t)
	const markup = `<img id=made src=x onerror="document.title='ran'"></code></svg><script>document.title='ran'</script>`
	f := flakies()[0]
	f.name, f.message = f.name+"["+markup+"]", "ValueError: "+markup+strings.Repeat("wide", 50)
	issue := w.report(f)
	issue.Edit(admin, "Flaky test "+markup, issue.State().Body)
	issue.Comment(admin, "/flaky test "+flakies()[1].id())
	w.shop.OpenIssue(admin, "CI is flaky "+markup, "Some test fails now and then, and passes on a re-run.", "flaky")
	w.settle()

	w.enter(tab, admin, "/")
	for n, path := range []string{"", "/issues/1", "/issues/2", "?q=" + strings.ReplaceAll(markup, " ", "+")} {
		tab.Visit(w.srv.URL() + shopPath + path)
		tab.Shows(markup)
		tab.Inspect(fmt.Sprint("markup-", n))
		if made := tab.Texts("#made, body script"); len(made) > 0 || tab.Evaluate("document.title") == "ran" {
			t.Errorf("%s made elements of a name: %q", path, made)
		}
	}
	tab.Visit(w.srv.URL() + shopPath + "/issues/1")
	if name := tab.Texts("h1")[0]; name != f.id() {
		t.Errorf("the test is called %q", name)
	}
	tab.Follow(`.siblings a:not([aria-current])`)
	if name := tab.Texts("h1")[0]; name != flakies()[1].id() {
		t.Errorf("the second test is called %q", name)
	}
}

func TestTokensInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newWorld(t)
	w.enter(tab, admin, shopPath)
	tab.Follow("#tokens")
	tab.Type("#name", "<b>jenkins</b>")
	tab.FollowTwice("#create")
	tab.Shows("not shown again", "<b>jenkins</b>", "never used")
	tab.Inspect("tokens")
	tab.Click("#secret .copy")
	ci := w.visitor()
	ci.bearer = tab.Clipboard("#secret .copy")
	ci.post("/api/sweeps/plan", nil, http.StatusOK)

	tab.Reload()
	tab.Shows("last used just now")
	if text := tab.Texts("body")[0]; strings.Contains(text, ci.bearer) || len(tab.Texts(".revoke")) != 1 {
		t.Errorf("after a reload:\n%s", text)
	}
	tab.Type("#name", "<b>jenkins</b>")
	tab.Follow("#create")
	tab.Shows("A token has this name already")

	tab.Click(".revoke")
	tab.Shows("cannot be undone")
	tab.Inspect("tokens-revoke")
	ci.post("/api/sweeps/plan", nil, http.StatusOK)
	tab.Follow(".confirm button")
	tab.Shows("None yet")
	ci.post("/api/sweeps/plan", nil, http.StatusUnauthorized)
}

func TestSigningInFromTwoTabsInABrowser(t *testing.T) {
	first, w := browser.Open(t), newWorld(t)
	first.Visit(w.srv.URL() + "/auth/login?next=" + shopPath)
	second := first.Another()
	w.enter(second, admin, shopPath+"/tokens")
	first.Raise()
	first.Follow("#submit")
	first.Shows("Sign out", "No flaky tests yet")
	second.Raise()
	second.Type("#name", "jenkins")
	second.Follow("#create")
	second.Shows("not shown again")
}

func TestAWrongAddressInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newWorld(t)
	for path, want := range map[string]string{"/api/foo": "application/json", "/foo": "text/html"} {
		if status, kind := tab.Visit(w.srv.URL()+path), tab.Evaluate("document.contentType"); status != http.StatusNotFound ||
			kind != want {
			t.Errorf("%s gives %d as %s", path, status, kind)
		}
		tab.Shows("There is no page at this address")
	}
	tab.Visit(w.srv.URL() + "/foo")
	tab.Inspect("not-found")
}
