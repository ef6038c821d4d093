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
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// largePayload is more than nearly every webhook has. Reading and storing
	// one takes several times its size, so larger ones take turns.
	largePayload = 256 << 10
	// smallInMemory bounds the bytes of the others that are read and not yet stored.
	smallInMemory = 8 << 20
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

// withRoom runs work once there is memory for a payload of that size.
func (b *Bot) withRoom(ctx context.Context, size int64, work func() error) error {
	if size > largePayload {
		return b.inTurn(ctx, true, work)
	}
	if err := b.smallRoom.Acquire(ctx, size); err != nil {
		return fmt.Errorf("wait for other webhooks: %w", err)
	}
	defer b.smallRoom.Release(size)
	return work()
}

// Receive stores a webhook whose signature has been checked. Once it returns
// nil, the delivery takes effect even if the process dies.
func (b *Bot) Receive(ctx context.Context, guid, name string, body *io.SectionReader) error {
	waiting, cancel := context.WithTimeout(ctx, turnTimeout)
	defer cancel()
	err := b.withRoom(waiting, body.Size(), func() error { return b.receive(ctx, guid, name, body) })
	if err != nil && !errors.Is(err, input.ErrBad) {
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
		return nil, fmt.Errorf("%w: %w", input.ErrBad, err)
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
		return fmt.Errorf("%w: %w", input.ErrBad, err)
	}
	if event.InstallationID == 0 || !b.server.Settings.Allows(event.Account) {
		b.log.DebugContext(ctx, "ignoring a delivery from no allowed installation",
			"delivery", guid, "account", event.Account)
		return nil
	}
	byPerson := event.Comment != nil && !event.Sender.Bot
	urgent := byPerson && strings.Contains(strings.ToLower(event.Comment.Body), command.Prefix)
	j := store.Job{Kind: job.Delivery, Installation: event.InstallationID, Urgent: urgent}
	if body.Size() > largePayload {
		j.Key = largeKey
	}
	delivery := store.Delivery{GUID: guid, Event: name, Installation: event.InstallationID, Payload: payload}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	_, err = b.store.SaveDelivery(ctx, delivery, j)
	return err
}

func (b *Bot) deliver(ctx context.Context, j store.Job) error {
	if j.Key != largeKey {
		return b.deliverStored(ctx, j)
	}
	// A large event stays in memory while GitHub is asked, which must not keep others from being stored.
	return b.store.Lock(ctx, "large delivery", func(ctx context.Context) error { return b.deliverStored(ctx, j) })
}

func (b *Bot) deliverStored(ctx context.Context, j store.Job) error {
	var event github.Event
	err := b.inTurn(ctx, j.Key == largeKey, func() error {
		delivery, err := b.store.Delivery(ctx, j.Delivery)
		if err == nil && delivery.Payload != nil {
			event, err = github.ParseEvent(delivery.Event, delivery.Payload)
		}
		return err
	})
	if finished := event.Name == ""; finished || err != nil {
		return err
	}
	if err := b.onEvent(ctx, event, j); err != nil {
		return err
	}
	return b.store.FinishDelivery(ctx, j.Delivery)
}

func (b *Bot) onEvent(ctx context.Context, event github.Event, j store.Job) error {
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
	return b.inRepository(ctx, repo, j, func(r *repository) error { return r.onEvent(ctx, event) })
}
