package handlers_test

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/handlers"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/upload"
)

const secret = "the webhook secret"

// recorder is a bot that notes what reaches it, and fails as told.
type recorder struct {
	calls []string
	err   error
}

func (b *recorder) Receive(_ context.Context, guid, event string, body *io.SectionReader) error {
	payload, err := io.ReadAll(body)
	b.calls = append(b.calls, fmt.Sprintf("%s %s %s", guid, event, payload))
	return errors.Join(err, b.err)
}

func (b *recorder) TakeResults(
	_ context.Context, token string, build upload.Build, body io.Reader,
) (upload.Receipt, error) {
	size, err := io.Copy(io.Discard, body)
	b.calls = append(b.calls, fmt.Sprintf("%s %s %s %s %s %s pr=%d fork=%t size=%d",
		token, build.Commit, build.Branch, build.URL, build.Platform, build.Job, build.PR, build.Fork, size))
	return upload.Receipt{Cases: 3}, errors.Join(err, b.err)
}

func (b *recorder) PlanSweep(_ context.Context, token, platform string) (sweep.Plan, error) {
	b.calls = append(b.calls, token+" "+platform)
	return sweep.Plan{ID: "p1"}, b.err
}

func routes(b handlers.Bot, secret string, log io.Writer) http.Handler {
	logger := slog.New(slog.NewTextHandler(log, nil))
	return handlers.New(handlers.Options{Settings: config.Server{WebhookSecret: secret}, Bot: b, Log: logger})
}

func answer(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func sign(secret, body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func webhook(secret, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/api/github/webhooks", strings.NewReader(body))
	r.Header.Set("X-GitHub-Delivery", "guid-1")
	r.Header.Set("X-GitHub-Event", "issues")
	r.Header.Set("X-Hub-Signature-256", sign(secret, body))
	return r
}

// endless is a body of any length that takes no memory.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestWebhookReachesTheBotWholeAndLeavesNoFile(t *testing.T) {
	spool := t.TempDir()
	t.Setenv("TMPDIR", spool)
	b := new(recorder)
	h := routes(b, secret, io.Discard)
	for _, body := range []string{"", "{}", strings.Repeat("0123456789é", 100_000)} {
		for _, length := range []int{len(body), -1} {
			b.calls = nil
			answer(h, webhook("another secret", body))
			r := webhook(secret, body)
			r.ContentLength = int64(length)
			if w := answer(h, r); w.Code != http.StatusAccepted || len(b.calls) != 1 || b.calls[0] != "guid-1 issues "+body {
				t.Errorf("%.40s: status %d, the bot got %.80q", body, w.Code, b.calls)
			}
		}
	}
	if left, err := os.ReadDir(spool); len(left) > 0 || err != nil {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestSlowSendersKeepNoWebhookWaiting(t *testing.T) {
	h := routes(forgetful{}, secret, io.Discard)
	var senders sync.WaitGroup
	t.Cleanup(senders.Wait)
	// Between them they announce more than all the memory and all the disk that webhooks may use.
	for n := range 200 {
		body, sender := io.Pipe()
		defer sender.Close()
		r := webhook("another secret", "")
		r.Body, r.ContentLength = body, []int64{256 << 10, 25 << 20}[n%2]
		senders.Go(func() { answer(h, r) })
		if _, err := sender.Write([]byte("{")); err != nil {
			t.Fatal(err)
		}
	}
	for _, size := range []int{12 << 10, 1 << 20} {
		if w := answer(h, webhook(secret, strings.Repeat("x", size))); w.Code != http.StatusAccepted {
			t.Errorf("%d bytes: %d %s", size, w.Code, w.Body)
		}
	}
}

func TestWebhookThatIsRefusedNeverReachesTheBot(t *testing.T) {
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	const signature = "X-Hub-Signature-256"
	for name, c := range map[string]struct {
		secret string
		change func(*http.Request)
		status int
	}{
		"unsigned":                {secret, header(signature, ""), 401},
		"another secret":          {secret, header(signature, sign("other", "{}")), 401},
		"another body":            {secret, header(signature, sign(secret, "{} ")), 401},
		"short signature":         {secret, header(signature, sign(secret, "{}")[:21]), 401},
		"no secret, and signed":   {"", func(*http.Request) {}, 401},
		"no secret, and unsigned": {"", header(signature, ""), 401},
		"no delivery id":          {secret, header("X-GitHub-Delivery", ""), 400},
		"long delivery id":        {secret, header("X-GitHub-Delivery", strings.Repeat("a", 500)), 400},
		"no event":                {secret, header("X-GitHub-Event", ""), 400},
		"says it is too large":    {secret, func(r *http.Request) { r.ContentLength = 26 << 20 }, 413},
		"never ends": {
			secret, func(r *http.Request) { r.ContentLength, r.Body = -1, io.NopCloser(endless{}) }, 413,
		},
		"not a POST": {secret, func(r *http.Request) { r.Method = http.MethodPut }, 405},
	} {
		b, r := new(recorder), webhook(c.secret, "{}")
		c.change(r)
		if w := answer(routes(b, c.secret, io.Discard), r); w.Code != c.status || len(b.calls) > 0 {
			t.Errorf("%s: status %d, want %d; the bot got %q", name, w.Code, c.status, b.calls)
		}
	}
}

func TestWebhookIsAcknowledgedOnlyOnceStored(t *testing.T) {
	for err, status := range map[error]int{
		nil: 202, fmt.Errorf("%w: not JSON", input.ErrBad): 400, errors.New("db.internal: disk full"): 503,
	} {
		var log bytes.Buffer
		w := answer(routes(&recorder{err: err}, secret, &log), webhook(secret, `{"private":"words"}`))
		if w.Code != status || strings.Contains(w.Body.String(), "db.internal") {
			t.Errorf("%v: %d %s", err, w.Code, w.Body)
		}
		text := log.String()
		if !strings.Contains(text, "delivery=guid-1") || strings.Contains(text, secret) || strings.Contains(text, "private") {
			t.Errorf("%v: the log is\n%s", err, text)
		}
	}
}

type forgetful struct{ handlers.Bot }

func (forgetful) Receive(context.Context, string, string, *io.SectionReader) error { return nil }

func BenchmarkWebhook(b *testing.B) {
	body := strings.Repeat("x", 12<<10)
	h, r := routes(forgetful{}, secret, io.Discard), webhook(secret, body)
	w, reader := httptest.NewRecorder(), new(strings.Reader)
	r.Body = io.NopCloser(reader)
	b.ReportAllocs()
	for b.Loop() {
		reader.Reset(body)
		h.ServeHTTP(w, r)
	}
}
