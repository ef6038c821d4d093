package handlers_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/upload"
)

const (
	listing = "/installation/repositories"
	// lab is in every word of an upload.
	lab = "hiddenlab"
)

// newPublicWorld is newWorld with a shop that is public.
func newPublicWorld(t *testing.T, adjust ...func(*config.Server)) *world {
	t.Helper()
	return newWorldOn(t, sandbox.Options{}, false, adjust...)
}

// upload sends one run of a test from a CI system that the public cannot see.
func (w *world) upload(f flaky, fails bool) {
	w.t.Helper()
	w.clock.Advance(time.Minute)
	_, token, err := w.srv.Store.CreateToken(w.t.Context(), w.shop.ID, lab)
	if err != nil {
		w.t.Fatal(err)
	}
	report := `<testsuite name="pytest" timestamp=%q><testcase classname="tests.%s" name=%q>%s</testcase></testsuite>`
	failure := map[bool]string{true: `<failure message="OSError: ` + lab + ` is down"/>`}[fails]
	now := w.clock.Now().Format(time.RFC3339)
	build := upload.Build{
		Commit: w.shop.Head("main"), Branch: "main", URL: "https://" + lab + ".invalid/" + now, Job: lab, Platform: "macos",
	}
	body := strings.NewReader(fmt.Sprintf(report, now, strings.TrimSuffix(f.file, ".py"), f.name, failure))
	if _, err := w.srv.Bot().TakeResults(w.t.Context(), token, build, body); err != nil {
		w.t.Fatal(err)
	}
	w.settle()
}

func (p page) lacks(t *testing.T, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(p.text, phrase) {
			t.Errorf("%s shows %q:\n%s", p.Request.URL.Path, phrase, p.text)
		}
	}
}

// closedToVisitors checks that the shop answers as a repository that does not exist.
func (w *world) closedToVisitors() {
	w.t.Helper()
	v := w.visitor()
	for _, rest := range []string{"", "?sort=wrong", "/issues/1", "/issues/9"} {
		shop, none := v.get(shopPath+rest, http.StatusUnauthorized), v.get("/repos/acme/none"+rest, http.StatusUnauthorized)
		shop.Header.Del("Date")
		none.Header.Del("Date")
		renamed := strings.ReplaceAll(shop.text, "%2Fshop", "%2Fnone")
		if renamed != none.text || fmt.Sprint(shop.Header) != fmt.Sprint(none.Header) {
			w.t.Errorf("%s: the answers differ:\n%v\n%s\n%v\n%s", rest, shop.Header, shop.text, none.Header, none.text)
		}
	}
}

func TestAVisitorSeesAPublicRepositoryAndNothingAroundIt(t *testing.T) {
	w := newPublicWorld(t)
	w.install.CreateRepo("secret", sandbox.RepoOptions{Private: true})
	cart := flakies()[0]
	w.report(cart)
	w.build()
	w.build(cart)
	w.unsure(7, "Odd failure")

	v := w.visitor()
	for _, p := range []page{
		v.sees(shopPath, http.StatusOK, cart.name, "broken build"),
		v.sees("/repos/ACME/Shop/issues/1", http.StatusOK, cart.message, "Runs per day", "Reproduce it"),
	} {
		p.lacks(t, "acme/secret", "/tokens", "/api/", "What the bot did", "Odd failure", "csrf")
		if p.Header.Get("Cache-Control") != "no-store" || len(p.Cookies()) > 0 {
			t.Errorf("the headers are %v", p.Header)
		}
	}
	v.get("/", http.StatusOK).lacks(t, "acme")
	for _, path := range []string{
		shopPath + "/tokens", shopPath + "/issues/7", shopPath + "/issues/1?test=2", "/repos/acme/secret",
		"/api/repos", "/api" + shopPath, "/api" + shopPath + "/issues/1",
	} {
		v.get(path, http.StatusUnauthorized)
	}
	v.post(shopPath+"/tokens", nil, http.StatusUnauthorized)
}

func TestAVisitorSeesOfUploadsOnlyWhatTheCommentSays(t *testing.T) {
	w := newPublicWorld(t)
	cart, v := flakies()[0], w.visitor()
	reported := w.report(cart)
	w.upload(cart, false)
	w.upload(cart, true)
	w.upload(cart, false)
	w.clock.Advance(day)
	w.settle()
	w.upload(cart, false)
	if text := reported.Transcript(); !strings.Contains(text, "1 of 3 runs") {
		t.Fatalf("the comment does not lag behind:\n%s", text)
	}
	w.signIn(reader).sees(shopPath+"/issues/1", http.StatusOK, "1 of 4 runs", lab, "macOS")
	for _, path := range []string{shopPath, shopPath + "/issues/1"} {
		v.sees(path, http.StatusOK, cart.name, "1 of 3 runs").lacks(t, "1 of 4", lab, "macOS", "<svg", "last failed")
	}

	// A pass does not wake a closed issue, so its record has not heard of this upload.
	mail := flakies()[5]
	w.report(mail).Close(admin, "completed")
	w.report(flakies()[1])
	w.upload(mail, false)
	w.signIn(reader).sees(shopPath+"/issues/2", http.StatusOK, "macOS")
	v.sees(shopPath+"/issues/2", http.StatusOK, mail.name).lacks(t, "macOS", "<svg")
	v.sees(shopPath+"?state=closed", http.StatusOK, mail.name).lacks(t, "<svg")
}

func TestAVisitorSeesNothingOfADryRun(t *testing.T) {
	w := newPublicWorld(t)
	cart, checkout, v := flakies()[0], flakies()[1], w.visitor()
	w.report(cart)
	w.shop.Push(sandbox.Push{By: admin, Message: "Try it", Files: map[string]string{config.Path: "dry_run: true\n"}})
	w.settle()
	w.report(checkout)
	w.build()
	w.build(cart, checkout)

	w.signIn(reader).sees(shopPath, http.StatusOK, checkout.name, ">Failing</span>")
	v.sees(shopPath, http.StatusOK, cart.name, ">Reported</span>").lacks(t, checkout.name, ">Failing</span>")
	v.sees(shopPath+"/issues/1", http.StatusOK, "Reported").lacks(t, "Failing", "Dry run", "sweep")
	v.get(shopPath+"/issues/2", http.StatusUnauthorized)
}

func TestARepositoryClosesWithNoWebhook(t *testing.T) {
	for name, change := range map[string]func(*world){
		"private":    func(w *world) { w.shop.SetVisibility("private") },
		"internal":   func(w *world) { w.shop.SetVisibility("internal") },
		"issues off": func(w *world) { w.shop.SwitchOffIssues() },
		"no answer":  func(w *world) { w.sb.FailAll(sandbox.ServerError, http.MethodGet, listing) },
		"uninstalled": func(w *world) {
			w.sb.Capture(w.install.Uninstall)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newPublicWorld(t)
			w.report(flakies()[0])
			w.visitor().get(shopPath+"/issues/1", http.StatusOK)
			change(w)
			w.clock.Advance(recheck)
			w.closedToVisitors()
		})
	}
}

func TestOnlyGitHubComOpensToVisitors(t *testing.T) {
	for name, w := range map[string]*world{
		"enterprise": newWorldOn(t, sandbox.Options{Enterprise: true}, false),
		"private":    newWorld(t),
	} {
		w.report(flakies()[0])
		w.sb.ResetCalls()
		w.closedToVisitors()
		if calls := w.sb.Calls(); len(calls) > 0 {
			t.Errorf("%s: visitors cost API calls:\n%s", name, calls)
		}
	}
}

func TestVisitorsShareOneLookUp(t *testing.T) {
	w := newPublicWorld(t)
	w.install.CreateRepo("website", sandbox.RepoOptions{})
	w.report(flakies()[0])
	crowd := func(status, wantCalls int) {
		t.Helper()
		w.clock.Advance(recheck)
		w.settle()
		w.sb.ResetCalls()
		var visits errgroup.Group
		for _, path := range slices.Repeat([]string{shopPath, shopPath + "/issues/1", "/repos/acme/website"}, 10) {
			visits.Go(func() error {
				reply, err := http.Get(w.srv.URL() + path)
				if err == nil && (reply.Body.Close() != nil || reply.StatusCode != status) {
					err = fmt.Errorf("%s: %s", path, reply.Status)
				}
				return err
			})
		}
		if err, calls := visits.Wait(), w.sb.Calls(); err != nil || len(calls) != wantCalls {
			t.Errorf("%v, after these calls:\n%s", err, calls)
		}
	}
	crowd(http.StatusOK, 1)
	const attempts = 3
	w.sb.FailAll(sandbox.ServerError, http.MethodGet, listing)
	crowd(http.StatusUnauthorized, attempts)
	w.sb.Recover()
	crowd(http.StatusOK, 1)
}

func TestPublicPagesNeedNoClientID(t *testing.T) {
	w := newPublicWorld(t, func(s *config.Server) { s.ClientID, s.ClientSecret = "", "" })
	w.report(flakies()[0])
	w.visitor().sees(shopPath, http.StatusOK, flakies()[0].name)
}

func TestAnEarlierReleasesIssueOpensOnceItIsDecidedAgain(t *testing.T) {
	w := newPublicWorld(t)
	w.report(flakies()[0])
	rec, _, err := w.srv.Store.Issue(t.Context(), w.shop.ID, 1)
	if rec.Comment.Says, rec.Shape, rec.DueAt = nil, "", w.clock.Now().Add(time.Hour); err == nil {
		err = w.srv.Store.SaveIssue(t.Context(), w.shop.ID, rec, rec.Watches())
	}
	if err != nil {
		t.Fatal(err)
	}
	w.visitor().get(shopPath+"/issues/1", http.StatusUnauthorized)
	w.clock.Advance(time.Hour)
	w.settle()
	w.visitor().sees(shopPath+"/issues/1", http.StatusOK, "Reproduce it")
}

func TestAVisitorSeesNothingOfASweepOnAnotherCI(t *testing.T) {
	w := newPublicWorld(t)
	found := paused()
	task := issue.Task{Key: "search", URL: "https://" + lab + ".invalid/1", Result: &sweep.Result{Reproduction: &found}}
	w.swept(w.report(flakies()[0]), task)
	w.signIn(reader).sees(shopPath+"/issues/1", http.StatusOK, "What makes it fail")
	w.visitor().sees(shopPath+"/issues/1", http.StatusOK, "needs a sign-in").lacks(t, "What makes it fail", lab)
}
