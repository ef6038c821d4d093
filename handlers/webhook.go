package handlers

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/flaketender/flaketender/bot"
)

const (
	// maxWebhookBytes is GitHub's own cap on a payload.
	maxWebhookBytes = 25 << 20
	// smallWebhookBytes covers nearly every payload. Only maxLargeWebhooks
	// bigger ones are read at once, as a body must be held before it can be
	// verified.
	smallWebhookBytes = 256 << 10
	maxLargeWebhooks  = 4
	// storeTimeout leaves time to answer within GitHub's 10 s.
	storeTimeout = 9 * time.Second
	maxLabelSize = 128
)

type webhooks struct {
	Options
	scratch sync.Pool
	large   chan struct{}
}

// scratch is the memory that one request uses.
type scratch struct {
	body bytes.Buffer
	mac  hash.Hash
}

func newWebhooks(o Options) *webhooks {
	h := &webhooks{Options: o, large: make(chan struct{}, maxLargeWebhooks)}
	h.scratch.New = func() any { return &scratch{mac: hmac.New(sha256.New, []byte(o.Settings.WebhookSecret))} }
	return h
}

func (h *webhooks) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Spelt as Go stores them, which saves an allocation each.
	guid, event := r.Header.Get("X-Github-Delivery"), r.Header.Get("X-Github-Event")
	refused := h.accept(r, guid, event)
	delivery, kind := slog.String("delivery", guid[:min(len(guid), maxLabelSize)]), slog.String("event", event[:min(len(event), maxLabelSize)])
	if refused != nil {
		h.Log.LogAttrs(r.Context(), slog.LevelWarn, "webhook refused", delivery, kind,
			slog.Int("status", refused.status), slog.String("reason", refused.reason))
		writeError(w, refused.status, refused.reason)
		return
	}
	h.Log.LogAttrs(r.Context(), slog.LevelInfo, "webhook accepted", delivery, kind)
	w.WriteHeader(http.StatusAccepted)
}

func (h *webhooks) accept(r *http.Request, guid, event string) *refusal {
	digest, prefixed := strings.CutPrefix(r.Header.Get("X-Hub-Signature-256"), "sha256=")
	signature, err := hex.DecodeString(digest)
	switch {
	case h.Settings.WebhookSecret == "":
		return &refusal{http.StatusUnauthorized, "this server has no WEBHOOK_SECRET, so it accepts no webhook"}
	case r.ContentLength > maxWebhookBytes:
		return webhookTooLarge()
	case !prefixed || err != nil || len(signature) != sha256.Size:
		return &refusal{http.StatusUnauthorized, "X-Hub-Signature-256 is missing or malformed; set a webhook secret in the App's settings"}
	}
	ctx, cancel := context.WithTimeout(r.Context(), storeTimeout)
	defer cancel()
	if r.ContentLength < 0 || r.ContentLength > smallWebhookBytes {
		select {
		case h.large <- struct{}{}:
			defer func() { <-h.large }()
		case <-ctx.Done():
			return &refusal{http.StatusServiceUnavailable, "too many large webhooks are arriving at once"}
		}
	}
	s, _ := h.scratch.Get().(*scratch)
	defer h.recycle(s)
	if refused := s.readSigned(r, signature); refused != nil {
		return refused
	}
	if !isLabel(guid) || !isLabel(event) {
		return &refusal{http.StatusBadRequest, "X-GitHub-Delivery or X-GitHub-Event is missing or malformed"}
	}
	switch err := h.Bot.Receive(ctx, guid, event, payloadOf(s.body.Bytes())); {
	case errors.Is(err, bot.ErrBadInput):
		return &refusal{http.StatusBadRequest, err.Error()}
	case err != nil:
		h.Log.ErrorContext(ctx, "could not store a webhook", "delivery", guid, "error", err)
		return &refusal{http.StatusServiceUnavailable, "the delivery could not be stored"}
	}
	return nil
}

func webhookTooLarge() *refusal {
	return &refusal{http.StatusRequestEntityTooLarge, "the payload is over 25 MB"}
}

func (h *webhooks) recycle(s *scratch) {
	if s.body.Cap() <= smallWebhookBytes {
		s.body.Reset()
		s.mac.Reset()
		h.scratch.Put(s)
	}
}

func (s *scratch) readSigned(r *http.Request, signature []byte) *refusal {
	s.body.Grow(int(min(max(r.ContentLength, 0), smallWebhookBytes)) + bytes.MinRead)
	switch size, err := s.body.ReadFrom(io.LimitReader(r.Body, maxWebhookBytes+1)); {
	case size > maxWebhookBytes:
		return webhookTooLarge()
	case err != nil:
		return &refusal{http.StatusBadRequest, "the body was cut off"}
	}
	s.mac.Write(s.body.Bytes())
	if !hmac.Equal(s.mac.Sum(nil), signature) {
		return &refusal{http.StatusUnauthorized, "the signature is wrong; WEBHOOK_SECRET must match the App's webhook secret"}
	}
	return nil
}

// payloadOf unwraps the JSON from a body that was sent as a form. It goes by
// the body, which is signed, and not by Content-Type, which is not.
func payloadOf(body []byte) []byte {
	if bytes.HasPrefix(body, []byte("payload=")) {
		if form, err := url.ParseQuery(string(body)); err == nil {
			return []byte(form.Get("payload"))
		}
	}
	return body
}

// isLabel accepts a short run of printable ASCII.
func isLabel(value string) bool {
	return value != "" && len(value) <= maxLabelSize && !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
}
