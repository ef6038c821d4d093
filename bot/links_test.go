package bot_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/sandbox"
)

const discountLog = "FAILED " + discountID + " - " + discountError + "\n=== 1 failed, 2 passed in 0.1s ===\n"

func TestLinkedActionsLogsAreRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	job := sandbox.Job{Name: "test", Labels: []string{"windows-latest"}, Conclusion: "failure", Log: discountLog}
	result := sandbox.Result{Jobs: []sandbox.Job{job}}
	run, old := w.repo.CompleteRun(sandbox.RunOptions{}, result), w.repo.CompleteRun(sandbox.RunOptions{}, result)
	old.Expire()
	w.step()

	status := w.status(w.open(stranger, "Flaky test in CI", run.State().URL))
	w.contains(status, discountID, discountError, "on Windows", "```powershell")
	w.contains(w.status(w.open(stranger, "Another flaky test", old.State().URL)), "has expired", "/flaky test ID")
	w.contains(w.status(w.open(stranger, "Flaky test, log attached", w.sb.Attach("ci.log", discountLog))), discountID)
}

func TestJenkinsIsReadOnlyWhereTheOperatorAllows(t *testing.T) {
	t.Parallel()
	jenkins := func() (*httptest.Server, *atomic.Int32) {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1); r.Header.Get("Authorization") != "" {
				t.Error("a token reached Jenkins")
			}
			if r.URL.Path != "/job/shop/41/consoleText" {
				http.NotFound(w, r)
				return
			}
			fmt.Fprint(w, discountLog)
		}))
		t.Cleanup(server.Close)
		return server, &requests
	}
	allowed, reads := jenkins()
	other, strayReads := jenkins()
	w := newWorld(t, scene{settings: func(s *config.Server) { s.LogHosts = []string{allowed.Listener.Addr().String()} }})

	console := other.URL + "/job/shop/41/console"
	w.contains(w.status(w.open(stranger, "Flaky test in CI", console)), "cannot read the linked log")
	issue := w.open(stranger, "Flaky test in CI", allowed.URL+"/job/shop/41/console")
	w.say(issue, stranger, "Any news?")
	w.contains(w.status(issue), discountID, discountError)
	if reads.Load() != 1 || strayReads.Load() != 0 {
		t.Errorf("%d reads of the allowed host and %d of the other, want 1 and 0", reads.Load(), strayReads.Load())
	}
}
