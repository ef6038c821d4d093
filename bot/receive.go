package bot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"runtime/debug"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// largePayload is more than nearly every webhook has. Reading and storing
	// one takes several times its size, so larger ones take turns.
	largePayload = 256 << 10
	// largeKey marks the job of such a delivery.
	largeKey = "large"
	// These leave time to answer within GitHub's 10 s. They are apart, or in a
	// crowd each turn would go to a webhook with no time left to use it.
	turnTimeout  = 3 * time.Second
	storeTimeout = 5 * time.Second
)

// inTurn runs work while no other large payload is read or stored, and then gives its memory back.
func (b *Bot) inTurn(ctx context.Context, large bool, work func() error) error {
	if !large {
		return work()
	}
	if err := b.largeTurn.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("wait for other large webhooks: %w", err)
	}
	defer b.largeTurn.Release(1)
	defer debug.FreeOSMemory()
	return work()
}

// Receive stores a webhook whose signature has been checked. Once it returns
// nil, the delivery takes effect even if the process dies.
func (b *Bot) Receive(ctx context.Context, guid, name string, body *io.SectionReader) error {
	waiting, cancel := context.WithTimeout(ctx, turnTimeout)
	defer cancel()
	err := b.inTurn(waiting, body.Size() > largePayload, func() error { return b.receive(ctx, guid, name, body) })
	if err != nil && !errors.Is(err, ErrBadInput) {
		b.refusedWebhook.Store(true)
	}
	return err
}

// readPayload unwraps the JSON from a body that was sent as a form. It goes by
// the body, which is signed, and not by Content-Type, which is not.
func readPayload(body *io.SectionReader) ([]byte, error) {
	text := make([]byte, body.Size())
	if _, err := io.ReadFull(body, text); err != nil || !bytes.HasPrefix(text, []byte("payload=")) {
		return text, err
	}
	form, err := url.ParseQuery(string(text))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadInput, err)
	}
	return []byte(form.Get("payload")), nil
}

func (b *Bot) receive(ctx context.Context, guid, name string, body *io.SectionReader) error {
	payload, err := readPayload(body)
	if err != nil {
		return err
	}
	event, err := github.PeekEvent(name, payload)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrBadInput, err)
	}
	if event.InstallationID == 0 || !b.server.Allows(event.Account) {
		b.log.DebugContext(ctx, "ignoring a delivery from no allowed installation", "delivery", guid, "account", event.Account)
		return nil
	}
	urgent := event.Comment != nil && !event.Sender.Bot && strings.Contains(strings.ToLower(event.Comment.Body), command.Prefix)
	job := store.Job{Kind: jobDelivery, Installation: event.InstallationID, Urgent: urgent}
	if body.Size() > largePayload {
		job.Key = largeKey
	}
	delivery := store.Delivery{GUID: guid, Event: name, Installation: event.InstallationID, Payload: payload}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	_, err = b.store.SaveDelivery(ctx, delivery, job)
	return err
}

func (b *Bot) deliver(ctx context.Context, job store.Job) error {
	if job.Key != largeKey {
		return b.deliverStored(ctx, job)
	}
	// A large event stays in memory while GitHub is asked, which must not keep others from being stored.
	return b.store.Lock(ctx, "large delivery", func(ctx context.Context) error { return b.deliverStored(ctx, job) })
}

func (b *Bot) deliverStored(ctx context.Context, job store.Job) error {
	var event github.Event
	err := b.inTurn(ctx, job.Key == largeKey, func() error {
		delivery, err := b.store.Delivery(ctx, job.Delivery)
		if err == nil && delivery.Payload != nil {
			event, err = github.ParseEvent(delivery.Event, delivery.Payload)
		}
		return err
	})
	if finished := event.Name == ""; finished || err != nil {
		return err
	}
	if err := b.onEvent(ctx, event, job); err != nil {
		return err
	}
	return b.store.FinishDelivery(ctx, job.Delivery)
}

func (b *Bot) onEvent(ctx context.Context, event github.Event, job store.Job) error {
	if strings.HasPrefix(event.Name, "installation") {
		return b.onInstallation(ctx, event)
	}
	if event.Repo.ID == 0 {
		return nil
	}
	repo, err := b.learnRepo(ctx, event)
	if err != nil {
		return err
	}
	return b.inRepository(ctx, repo, job, func(r *repository) error {
		switch {
		case event.Issue != nil:
			return r.onIssue(ctx, event)
		case event.Pull != nil:
			if own, err := r.isSelf(ctx, event.Sender); own || err != nil {
				return err
			}
			return r.onPull(ctx, *event.Pull)
		case event.Push != nil:
			return r.onPush(ctx, *event.Push)
		case event.Run != nil && event.Action == "completed":
			return r.onRun(ctx, *event.Run)
		default:
			return nil
		}
	})
}
