package bot_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
)

// outage stands between the server and the sandbox. While it lasts, reads that match get a canned answer.
type outage struct {
	reads  *regexp.Regexp
	status int
	body   string
	over   atomic.Bool
}

func (o *outage) settings(t *testing.T) func(*config.Server) {
	return func(s *config.Server) {
		api, err := url.Parse(s.GitHubAPIURL)
		if err != nil {
			t.Fatal(err)
		}
		proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(api) }}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if o.over.Load() || r.Method != http.MethodGet || !o.reads.MatchString(r.URL.Path) {
				proxy.ServeHTTP(w, r)
				return
			}
			w.WriteHeader(o.status)
			_, _ = w.Write([]byte(o.body))
		}))
		t.Cleanup(server.Close)
		s.GitHubAPIURL = server.URL
	}
}

func TestOptionalLookUpsHoldUpNoAnswer(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusNotFound, http.StatusBadGateway} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			t.Parallel()
			reads := regexp.MustCompile(`/timeline$|/git/|/labels$|/workflows/|/commits/|/app/|/installation/|/issues$`)
			o := &outage{reads: reads, status: status}
			w := newWorld(t, scene{settings: o.settings(t)})
			issue := w.reportDiscount()
			w.contains(w.status(issue), "pytest "+discountID)
			if labels := issue.State().Labels; !slices.Equal(labels, []string{"flaky", "test"}) {
				t.Errorf("labels = %v", labels)
			}
			_, reply := w.say(issue, triager, "/flaky hold\n/flaky repro 7")
			w.contains(reply, "pytest "+discountID, "seed")
			w.contains(w.status(issue), "Held")
			if status == http.StatusNotFound {
				return
			}

			// What needs the source waits for it, and is not told that the test is missing.
			if reaction, reply := w.say(issue, maintainer, "/flaky quarantine"); reaction+reply != "" {
				t.Errorf("answered with %q and %q", reaction, reply)
			}
			w.lacks(w.status(issue), "add the sweep workflow")
			o.over.Store(true)
			w.wait(7 * time.Hour)
			w.onlyOpenPull()
			w.contains(w.status(issue), "review #2")
		})
	}
}

func TestAnIssueIsAnsweredBeforeAReadFindsIt(t *testing.T) {
	t.Parallel()
	o := &outage{reads: regexp.MustCompile(`/issues/\d+$`), status: http.StatusNotFound}
	w := newWorld(t, scene{settings: o.settings(t)})
	w.contains(w.status(w.reportDiscount()), discountID)
}

func TestADeliveryOutweighsAnOlderListOfRepositories(t *testing.T) {
	t.Parallel()
	reads := regexp.MustCompile(`/installation/repositories$`)
	o := &outage{reads: reads, status: http.StatusOK, body: `{"total_count": 0, "repositories": []}`}
	o.over.Store(true)
	w := newWorld(t, scene{settings: o.settings(t)})
	o.over.Store(false)
	w.days(1)
	if repo, _, err := w.srv.Store.Repo(t.Context(), w.repo.ID); err != nil || repo.Active() {
		t.Fatalf("the list removed nothing: %+v, %v", repo, err)
	}
	o.over.Store(true)
	if comment := w.status(w.reportDiscount()); !strings.Contains(comment, discountID) {
		t.Error(comment)
	}
}

func TestASweepWaitsUntilItsWorkflowCanBeRead(t *testing.T) {
	t.Parallel()
	o := &outage{reads: regexp.MustCompile(`/workflows/`), status: http.StatusBadGateway}
	w := newWorld(t, scene{sweeps: true, config: "automatic:\n  sweep: false\n", settings: o.settings(t)})
	if reaction, reply := w.say(w.reportDiscount(), maintainer, "/flaky sweep 5"); reaction+reply != "" {
		t.Errorf("answered with %q and %q", reaction, reply)
	}
	o.over.Store(true)
	w.wait(time.Hour)
	if n := len(w.sweeps()); n != 1 {
		t.Errorf("%d sweeps, want 1", n)
	}
}
