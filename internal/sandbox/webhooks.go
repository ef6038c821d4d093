package sandbox

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"
)

// Webhook is a signed delivery.
type Webhook struct {
	GUID, Event, Action string
	Body                []byte
	Signature           string
}

// Request returns the webhook as GitHub would post it to an address.
func (w Webhook) Request(ctx context.Context, url string) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(w.Body))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"GitHub-Hookshot/sandbox"},
		"X-Github-Event": {w.Event}, "X-Github-Delivery": {w.GUID}, "X-Hub-Signature-256": {w.Signature},
	}
	return req, nil
}

// Disorder gives the chance, from 0 to 1, of each mishap to a webhook.
type Disorder struct {
	Drop      float64 // it is logged as failed, and can be redelivered
	Duplicate float64
	Reorder   float64 // it is kept back until a later one has gone, or until Settle
}

// Delivery is a row of the delivery log: one attempt.
type Delivery struct {
	ID                  int64
	GUID, Event, Action string
	At                  time.Time
	Status              int // 0 if no answer came
	Redelivery          bool
	hook                *hook
}

// hook is a webhook before it is encoded, which is done outside the lock.
type hook struct {
	guid, name   string
	payload      *wireEvent
	installation int64
	repo         *int64
	redelivery   bool
	dropped      bool
}

type hooks struct {
	url      string
	disorder Disorder
	random   *rand.Rand
	held     bool
	sending  bool
	queue    []*hook
	late     []*hook
	captured *[]*hook
	log      []Delivery
}

// SetWebhookURL says where webhooks go. While it is empty, none are made.
func (s *Sandbox) SetWebhookURL(url string) {
	defer s.lock()()
	s.hooks.url = url
}

// SetDisorder applies to webhooks from now on. By default each is sent once, in order.
func (s *Sandbox) SetDisorder(d Disorder) {
	defer s.lock()()
	s.hooks.disorder = d
}

// Hold queues webhooks without sending them.
func (s *Sandbox) Hold() {
	defer s.lock()()
	s.hooks.held = true
}

// Release ends a Hold.
func (s *Sandbox) Release() {
	defer s.lock()()
	s.hooks.held = false
	s.changed.Broadcast()
}

// Capture runs a function and returns the webhooks that it caused, unsent and unlogged: for a load generator, or to
// set things up without telling the App. Those for the App's own writes go out as usual.
func (s *Sandbox) Capture(act func()) []Webhook {
	var captured []*hook
	divert := func(to *[]*hook) {
		defer s.lock()()
		s.hooks.captured = to
	}
	divert(&captured)
	act()
	divert(nil)
	return convert(captured, s.sign)
}

// Settle waits until no dispatched workflow is running and every webhook that
// is not held has had its answer.
func (s *Sandbox) Settle(ctx context.Context) error {
	defer context.AfterFunc(ctx, s.wake)()
	defer s.lock()()
	for h := &s.hooks; s.busy(); s.changed.Wait() {
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("%d webhooks and %d workflows are pending: %w", len(h.queue), s.running, err)
		}
		if len(h.queue) == 0 && len(h.late) > 0 {
			h.queue, h.late = h.late, nil
			slices.Reverse(h.queue)
			s.changed.Broadcast()
		}
	}
	return nil
}

// SettleWith waits until neither the sandbox nor the App, whose own wait is appIdle, has anything left to do.
func (s *Sandbox) SettleWith(ctx context.Context, appIdle func(context.Context) error) error {
	for {
		if err := s.Settle(ctx); err != nil {
			return err
		}
		delivered := len(s.Deliveries())
		if err := appIdle(ctx); err != nil {
			return err
		}
		// A webhook answered just now may have left a job that appIdle missed.
		if s.Idle() && len(s.Deliveries()) == delivered {
			return nil
		}
	}
}

// Idle reports whether Settle would return at once.
func (s *Sandbox) Idle() bool {
	defer s.lock()()
	return !s.busy()
}

func (s *Sandbox) busy() bool {
	h := &s.hooks
	queued := !h.held && len(h.queue)+len(h.late) > 0
	return s.closing.Err() == nil && (s.running > 0 || h.sending || queued)
}

// Deliveries returns the delivery log, oldest first.
func (s *Sandbox) Deliveries() []Delivery {
	defer s.lock()()
	return slices.Clone(s.hooks.log)
}

// emit builds a payload only if someone will get it.
func (s *Sandbox) emit(name, by string, in *Installation, repo *int64, build func() *wireEvent) {
	h := &s.hooks
	capture := h.captured != nil && by != s.bot()
	if !capture && h.url == "" {
		return
	}
	guid := fmt.Sprintf("%08x-0000-4000-8000-%012x", uint32(s.options.Seed), s.nextID())
	one := hook{guid: guid, name: name, payload: build(), installation: in.ID, repo: repo}
	one.payload.Sender = s.wireUser(by)
	if capture {
		*h.captured = append(*h.captured, &one)
		return
	}
	if h.roll(h.disorder.Duplicate) {
		h.enqueue(one)
	}
	h.enqueue(one)
	s.changed.Broadcast()
}

func (h *hooks) roll(chance float64) bool { return chance > 0 && h.random.Float64() < chance }

func (h *hooks) enqueue(one hook) {
	one.dropped = h.roll(h.disorder.Drop)
	if h.roll(h.disorder.Reorder) {
		h.late = append(h.late, &one)
		return
	}
	slices.Reverse(h.late)
	h.queue, h.late = append(append(h.queue, &one), h.late...), nil
}

func (s *Sandbox) sign(h *hook) Webhook {
	w := Webhook{GUID: h.guid, Event: h.name, Action: h.payload.Action, Body: encode(h.payload)}
	mac := hmac.New(sha256.New, []byte(webhookSecret))
	mac.Write(w.Body)
	w.Signature = "sha256=" + hex.EncodeToString(mac.Sum(nil))
	if s.options.OnWebhook != nil {
		s.options.OnWebhook(w)
	}
	return w
}

// deliver sends the queue, one webhook at a time, until the sandbox closes.
func (s *Sandbox) deliver() {
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	defer s.lock()()
	for h := &s.hooks; s.closing.Err() == nil; {
		if h.held || len(h.queue) == 0 {
			s.changed.Wait()
			continue
		}
		next, url, status := h.queue[0], h.url, 0
		h.queue, h.sending = h.queue[1:], true
		if !next.dropped {
			s.mu.Unlock()
			status = s.post(transport, url, s.sign(next))
			s.mu.Lock()
		}
		h.log = append(h.log,
			Delivery{s.nextID(), next.guid, next.name, next.payload.Action, s.now(), status, next.redelivery, next})
		h.sending = false
		s.changed.Broadcast()
	}
}

func (s *Sandbox) post(transport http.RoundTripper, url string, w Webhook) (status int) {
	ctx, cancel := context.WithTimeout(s.closing, requestTimeout)
	defer cancel()
	req, err := w.Request(ctx, url)
	if err != nil {
		return 0
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body) // only to keep the connection
	return resp.StatusCode
}
