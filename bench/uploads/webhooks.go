package main

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flaketender/flaketender/bench/internal/rig"
	"github.com/flaketender/flaketender/internal/sandbox"
)

const (
	// webhookBytes leaves room under GitHub's cap of 25 MB for the rest of a payload.
	webhookBytes = 24 << 20
	// pushedCommits is the most that GitHub lists.
	pushedCommits = 2048
	// resendAfter is the wait after a 503.
	resendAfter = 15 * time.Second
)

// A burst is a kind of large webhook, of which many arrive at once.
type burst struct {
	name     string
	webhooks int
	// grow makes the payload of a push larger.
	grow   func(push []byte) []byte
	forged bool
}

var bursts = []burst{
	{name: "webhooks with many files", webhooks: 24, grow: manyFiles(webhookBytes)},
	{name: "webhooks with long messages", webhooks: 24, grow: longMessages},
	{name: "webhooks sent as forms", webhooks: 24, grow: func(push []byte) []byte {
		return []byte(url.Values{"payload": {string(manyFiles(webhookBytes * 2 / 3)(push))}}.Encode())
	}},
	{name: "webhooks with a wrong signature", webhooks: 24, grow: longMessages, forged: true},
	{name: "webhooks of 250 KB", webhooks: 500, grow: func(push []byte) []byte {
		return withCommits(push, 1, commit{Message: strings.Repeat("x", 240<<10)})
	}},
}

type commit struct {
	Message  string   `json:"message"`
	Modified []string `json:"modified"`
}

// withCommits adds a last field, which takes the place of the payload's own.
func withCommits(push []byte, count int, each commit) []byte {
	text, _ := json.Marshal(each) // Strings always encode.
	commits := bytes.Repeat(append(text, ','), count)
	fields := bytes.TrimSuffix(bytes.TrimSpace(push), []byte("}"))
	return fmt.Appendf(nil, `%s,"commits":[%s]}`, fields, commits[:len(commits)-1])
}

func manyFiles(size int) func([]byte) []byte {
	const path = "services/checkout/src/prices/part%04d.py"
	var each commit
	for n := range size / pushedCommits / (len(path) + len(`"",`)) {
		each.Modified = append(each.Modified, fmt.Sprintf(path, n))
	}
	return func(push []byte) []byte { return withCommits(push, pushedCommits, each) }
}

func longMessages(push []byte) []byte {
	return withCommits(push, pushedCommits, commit{Message: strings.Repeat("x", webhookBytes/pushedCommits)})
}

// measure gives a burst a server of its own, and counts the work on its webhooks too.
func (b burst) measure(ctx context.Context, dir string, o options) (f figures, err error) {
	err = f.watch(ctx, dir, o, func(ctx context.Context, w *world) (err error) {
		f.bytes, err = w.sendBurst(ctx, b)
		return err
	})
	return f, err
}

// sendBurst returns the size of one webhook.
func (w *world) sendBurst(ctx context.Context, b burst) (int, error) {
	push := w.sb.Capture(func() { w.repo.Push(sandbox.Push{Files: map[string]string{"README.md": "A shop."}}) })[0]
	push.Body = b.grow(push.Body)
	want := http.StatusUnauthorized
	if !b.forged {
		mac := hmac.New(sha256.New, []byte(w.sb.Credentials().WebhookSecret))
		mac.Write(push.Body)
		push.Signature, want = fmt.Sprintf("sha256=%x", mac.Sum(nil)), http.StatusAccepted
	}
	group, ctx := errgroup.WithContext(ctx)
	for n := range b.webhooks {
		webhook := push
		webhook.GUID = fmt.Sprint("large-", n)
		group.Go(func() error { return w.deliver(ctx, webhook, want) })
	}
	return len(push.Body), group.Wait()
}

// deliver sends a webhook again after a 503, as GitHub does when the App asks.
func (w *world) deliver(ctx context.Context, webhook sandbox.Webhook, want int) error {
	return rig.Await(ctx, resendAfter, func() (bool, error) {
		request, err := webhook.Request(ctx, w.server.URL+rig.WebhookPath)
		if err != nil {
			return false, err
		}
		request.Close = true
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return false, err
		}
		defer reply.Body.Close()
		if reply.StatusCode != want && reply.StatusCode != http.StatusServiceUnavailable {
			return false, fmt.Errorf("a webhook got %s", reply.Status)
		}
		return reply.StatusCode == want, nil
	})
}
