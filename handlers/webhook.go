package handlers

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"github.com/flaketender/flaketender/internal/input"
)

const (
	// maxWebhookBytes is GitHub's own cap on a payload.
	maxWebhookBytes = 25 << 20
	maxLabelSize    = 128
)

type webhooks struct {
	Options
	room *room
}

func newWebhooks(o Options) *webhooks { return &webhooks{o, newRoom(webhookMemory, webhookDisk)} }

func (h *webhooks) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	guid, event := r.Header.Get("X-GitHub-Delivery"), r.Header.Get("X-GitHub-Event")
	refused := h.accept(r, guid, event)
	delivery := slog.String("delivery", guid[:min(len(guid), maxLabelSize)])
	kind := slog.String("event", event[:min(len(event), maxLabelSize)])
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
		return &refusal{http.StatusUnauthorized,
			"X-Hub-Signature-256 is missing or malformed; set a webhook secret in the App's settings"}
	}
	body := h.room.hold(r.ContentLength)
	defer body.release()
	if refused := h.readSigned(r, body, signature); refused != nil {
		return refused
	}
	if !isLabel(guid) || !isLabel(event) {
		return &refusal{http.StatusBadRequest, "X-GitHub-Delivery or X-GitHub-Event is missing or malformed"}
	}
	return h.store(r.Context(), guid, event, body.reader())
}

func (h *webhooks) store(ctx context.Context, guid, event string, body *io.SectionReader) *refusal {
	switch err := h.Bot.Receive(ctx, guid, event, body); {
	case errors.Is(err, input.ErrBad):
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

func (h *webhooks) readSigned(r *http.Request, body *heldBody, signature []byte) *refusal {
	mac := hmac.New(sha256.New, []byte(h.Settings.WebhookSecret))
	// The buffer is small, as each slow sender keeps one.
	size, err := io.CopyBuffer(io.MultiWriter(body, mac), io.LimitReader(r.Body, maxWebhookBytes+1), make([]byte, 8<<10))
	switch {
	case size > maxWebhookBytes:
		return webhookTooLarge()
	case errors.Is(err, errNoRoom):
		h.Log.ErrorContext(r.Context(), "could not hold a webhook", "error", err)
		return &refusal{http.StatusServiceUnavailable, errNoRoom.Error()}
	case err != nil:
		return &refusal{http.StatusBadRequest, "the body was cut off"}
	case !hmac.Equal(mac.Sum(nil), signature):
		return &refusal{http.StatusUnauthorized, "the signature is wrong; WEBHOOK_SECRET must match the App's webhook secret"}
	}
	return nil
}

// isLabel accepts a short run of printable ASCII.
func isLabel(value string) bool {
	unprintable := func(r rune) bool { return r < ' ' || r > '~' }
	return value != "" && len(value) <= maxLabelSize && !strings.ContainsFunc(value, unprintable)
}
