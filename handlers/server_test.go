package handlers_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
	"github.com/flaketender/flaketender/internal/server"
	"github.com/flaketender/flaketender/internal/server/servertest"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/store/storetest"
	"github.com/flaketender/flaketender/internal/testenv/database"
)

// send takes a request made by httptest to a real server.
func send(t *testing.T, s *server.Server, r *http.Request, status int) string {
	t.Helper()
	r.RequestURI, r.URL.Scheme, r.URL.Host = "", "http", strings.TrimPrefix(s.URL(), "http://")
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != status {
		t.Fatalf("%s: %s, want %d; %v\n%s", r.URL.Path, reply.Status, status, err, body)
	}
	return string(body)
}

func TestLostDatabaseGives503(t *testing.T) {
	sb := sandboxtest.New(t, sandbox.Options{})
	s := servertest.Start(t, sb, server.Options{})
	repo := sb.Install("acme").CreateRepo("widgets", sandbox.RepoOptions{})
	servertest.Settle(t, sb, s)
	send(t, s, get("/readyz"), http.StatusOK)
	if err := s.Store.Close(); err != nil {
		t.Fatal(err)
	}
	repo.OpenIssue("ann", "TestCheckout is flaky", "")
	sandboxtest.Settle(t, sb)
	all := sb.Deliveries()
	if all[0].Status != http.StatusAccepted || all[len(all)-1].Status != http.StatusServiceUnavailable {
		t.Errorf("GitHub saw %+v", all)
	}
	send(t, s, uploadRequest("/api/sweeps/plan", nil), http.StatusServiceUnavailable)
	awaitReadiness(t, s, http.StatusServiceUnavailable)
	send(t, s, get("/healthz"), http.StatusOK)
	send(t, s, get("/metrics"), http.StatusOK)
}

// awaitReadiness asks until /readyz gives a status.
func awaitReadiness(t *testing.T, s *server.Server, status int) {
	t.Helper()
	for ; ; time.Sleep(50 * time.Millisecond) {
		r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL()+"/readyz", nil)
		if err != nil {
			t.Fatal(err)
		}
		reply, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		if reply.Body.Close(); reply.StatusCode == status {
			return
		}
	}
}

func TestLockedDatabaseGives503AndTheWebhookIsAskedForAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.clock.Advance(time.Minute)
	w.settle()
	unlock := database.Lock(t, w.settings.DatabaseURL)
	issue := w.shop.OpenIssue(admin, "TestCheckout is flaky", "It passes on a re-run.")
	send(t, w.srv, get("/readyz"), http.StatusServiceUnavailable)
	sandboxtest.Settle(t, w.sb)
	// Like GitHub, the sandbox logs no status for an answer that comes too late.
	if all := w.sb.Deliveries(); all[len(all)-1].Status != http.StatusServiceUnavailable {
		t.Errorf("GitHub saw %+v", all[len(all)-1])
	}
	unlock()
	awaitReadiness(t, w.srv, http.StatusOK)
	w.clock.Advance(time.Minute)
	w.settle()
	if len(issue.AppComments()) != 1 {
		t.Errorf("a minute later:\n%s", issue.Transcript())
	}
}

func TestWebhookOfAnySizeOrFormIsWorkedOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for name, encode := range map[string]func(string) string{
		"form":  func(payload string) string { return url.Values{"payload": {payload}}.Encode() },
		"large": func(payload string) string { return payload + strings.Repeat(" ", 1<<20) },
	} {
		var issue *sandbox.Issue
		sent := w.sb.Capture(func() { issue = w.shop.OpenIssue(admin, "test_"+name+" is flaky", "50% a+b & é") })[0]
		r := webhook(w.settings.WebhookSecret, encode(string(sent.Body)))
		r.Header.Set("X-GitHub-Delivery", name)
		send(t, w.srv, r, http.StatusAccepted)
		if w.settle(); len(issue.AppComments()) != 1 {
			t.Errorf("%s:\n%s", name, issue.Transcript())
		}
	}
}

func TestMetricsAreGuardedAndDocumented(t *testing.T) {
	sb := sandboxtest.New(t, sandbox.Options{})
	settings := servertest.Settings(t, sb)
	settings.MetricsToken = "scraper"
	s := servertest.Start(t, sb, server.Options{Settings: settings})
	sb.Install("acme").CreateRepo("widgets", sandbox.RepoOptions{}).OpenIssue("ann", "TestCheckout is flaky", "")
	servertest.Settle(t, sb, s)
	send(t, s, webhook("a wrong secret", "{}"), http.StatusUnauthorized)

	send(t, s, get("/metrics"), http.StatusUnauthorized)
	scrape := get("/metrics")
	scrape.Header.Set("Authorization", "Bearer scraper")
	metrics := send(t, s, scrape, http.StatusOK)
	for _, line := range []string{
		`flaketender_http_requests_total{code="401",route="POST /api/github/webhooks"} 1`,
		`flaketender_queue_jobs{state="failed"} 0`,
		`flaketender_github_requests_total{code="201",method="POST"}`,
	} {
		if !strings.Contains(metrics, line) {
			t.Errorf("no %s", line)
		}
	}
	docs, _ := os.ReadFile("../docs/operations.md")
	for _, match := range regexp.MustCompile(`# TYPE (flaketender_\w+)`).FindAllStringSubmatch(metrics, -1) {
		if !strings.Contains(string(docs), "`"+match[1]+"`") {
			t.Errorf("docs/operations.md lacks %s", match[1])
		}
	}
}

func TestStopFinishesAWebhookThatIsArriving(t *testing.T) {
	sb := sandboxtest.New(t, sandbox.Options{})
	settings := servertest.Settings(t, sb)
	s := servertest.Start(t, sb, server.Options{Settings: settings})
	repo := sb.Install("acme").CreateRepo("widgets", sandbox.RepoOptions{})
	issue := sb.Capture(func() { repo.OpenIssue("ann", "TestCheckout is flaky", "") })[0]

	address := strings.TrimPrefix(s.URL(), "http://")
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "POST /api/github/webhooks HTTP/1.1\r\nHost: test\r\nExpect: 100-continue\r\nContent-Length: %d\r\n"+
		"X-GitHub-Delivery: late\r\nX-GitHub-Event: issues\r\nX-Hub-Signature-256: %s\r\n\r\n",
		len(issue.Body), issue.Signature)
	replies := bufio.NewReader(conn)
	expect := func(status int) {
		t.Helper()
		reply, err := http.ReadResponse(replies, nil)
		if err != nil || reply.Body.Close() != nil || reply.StatusCode != status {
			t.Fatalf("got %v, %v; want %d", reply, err, status)
		}
	}
	expect(http.StatusContinue)

	stopped := make(chan error)
	go func() { stopped <- s.Stop(t.Context()) }()
	for {
		another, err := net.Dial("tcp", address)
		if err != nil {
			break
		}
		another.Close()
	}
	if _, err := conn.Write(issue.Body); err != nil {
		t.Fatal(err)
	}
	expect(http.StatusAccepted)
	if err := <-stopped; err != nil {
		t.Fatal(err)
	}
	if has, err := storetest.OpenAt(t, settings.DatabaseURL, store.Options{}).HasDelivery(t.Context(), "late"); !has {
		t.Errorf("the delivery was acknowledged and is not stored: %v", err)
	}
}
