package sandboxtest

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error about %s", err, text)
	}
}

func TestTheCheckCanFail(t *testing.T) {
	description := loadDescription(t)
	exchanges := make(chan sandbox.Exchange, 2) // the token, then the comment
	sb := New(t, sandbox.Options{OnExchange: func(x sandbox.Exchange) { exchanges <- x }})
	in := sb.Install("acme")
	repo := in.CreateRepo("widgets", sandbox.RepoOptions{})
	hook := sb.Capture(func() { repo.OpenIssue("reporter", "Flaky", "") })[0]
	app, err := github.NewApp(ClientOptions(sb))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := app.Repo(in.ID, "acme/widgets").Writer().CreateComment(t.Context(), 1, "Hello"); err != nil {
		t.Fatal(err)
	}
	<-exchanges
	good := <-exchanges

	rename := func(body []byte, field string) []byte {
		return bytes.ReplaceAll(body, []byte(`"`+field+`":`), []byte(`"other":`))
	}
	for want, spoil := range map[string]func(*sandbox.Exchange){
		`"body" is missing`:      func(x *sandbox.Exchange) { x.RequestBody = rename(x.RequestBody, "body") },
		`"issue_url" is missing`: func(x *sandbox.Exchange) { x.Body = rename(x.Body, "issue_url") },
		"status is not":          func(x *sandbox.Exchange) { x.Status = http.StatusOK },
		"GitHub has no":          func(x *sandbox.Exchange) { x.Route += "/all" },
		"unknown query":          func(x *sandbox.Exchange) { x.Request.URL.RawQuery = "perpage=1" },
	} {
		x := good
		x.Request = good.Request.Clone(t.Context())
		spoil(&x)
		wantError(t, description.checkExchange(x), want)
	}

	wantError(t, description.checkWebhook(sandbox.Webhook{Event: "issues", Action: "mended", Body: hook.Body}),
		"GitHub has no")
	hook.Body = rename(hook.Body, "default_branch")
	wantError(t, description.checkWebhook(hook), `"default_branch" is missing`)
}

// failures stands in for a test, to see it fail.
type failures struct {
	testing.TB
	mu   sync.Mutex
	seen []string
}

func (f *failures) Errorf(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen = append(f.seen, fmt.Sprintf(format, args...))
}

func TestABreachFailsTheTest(t *testing.T) {
	loadDescription(t)
	test := &failures{TB: t}
	sb := New(test, sandbox.Options{})
	repo := sb.Install("acme").CreateRepo("widgets", sandbox.RepoOptions{Files: map[string]string{"a": ""}})
	sb.Capture(func() { repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{Conclusion: "no such conclusion"}) })
	client, err := github.NewClient(ClientOptions(sb), "")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := client.Repo("acme/widgets").IssuesSince(t.Context(), "no such state", time.Time{}); err != nil {
		t.Fatal(err)
	}
	test.mu.Lock()
	defer test.mu.Unlock()
	if len(test.seen) != 2 || !strings.Contains(test.seen[0], "conclusion") || !strings.Contains(test.seen[1], `"state"`) {
		t.Errorf("got %q", test.seen)
	}
}
