package bot

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

// Receive stores a webhook whose signature has been checked. Once it returns
// nil, the delivery takes effect even if the process dies.
func (b *Bot) Receive(ctx context.Context, guid, name string, payload []byte) error {
	event, err := github.ParseEvent(name, payload)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrBadInput, err)
	}
	if event.InstallationID == 0 || !b.server.Allows(event.Account) {
		b.log.DebugContext(ctx, "ignoring a delivery from no allowed installation", "delivery", guid, "account", event.Account)
		return nil
	}
	urgent := event.Comment != nil && !event.Sender.Bot && strings.Contains(strings.ToLower(event.Comment.Body), command.Prefix)
	_, err = b.store.SaveDelivery(ctx,
		store.Delivery{GUID: guid, Event: name, Installation: event.InstallationID, Payload: payload},
		store.Job{Kind: jobDelivery, Installation: event.InstallationID, Urgent: urgent})
	return err
}

func (b *Bot) deliver(ctx context.Context, job store.Job) error {
	delivery, err := b.store.Delivery(ctx, job.Delivery)
	if err != nil || delivery.Payload == nil {
		return err
	}
	event, err := github.ParseEvent(delivery.Event, delivery.Payload)
	if err != nil {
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

// catchUp asks GitHub again for the deliveries that never got a success.
func (b *Bot) catchUp(ctx context.Context) error {
	const (
		// logSpan is how long GitHub keeps deliveries.
		logSpan = 3 * day
		// maxAttempts stops a delivery that is always refused from being asked for for ever.
		maxAttempts = 5
		name        = "caught-up"
	)
	if b.polling() {
		return b.poll(ctx)
	}
	now := b.now()
	since := now.Add(-logSpan)
	if err := b.store.Value(ctx, noRepo, name, &since); err != nil {
		return err
	}
	missed, err := b.app.MissedDeliveries(ctx, since.Add(-clockSlack))
	if errors.Is(err, github.ErrNotFound) {
		return nil // The App has no webhook.
	}
	if err != nil {
		return err
	}
	// Each is a job of its own, so that one failure does not hold up the rest of a long outage's.
	var jobs []store.Job
	for _, delivery := range missed {
		if delivery.Attempts < maxAttempts {
			jobs = append(jobs, store.Job{Kind: jobRedeliver, Delivery: delivery.GUID, Key: strconv.FormatInt(delivery.ID, 10)})
		}
	}
	if err := b.store.Enqueue(ctx, jobs...); err != nil {
		return err
	}
	return b.store.SetValue(ctx, noRepo, name, now)
}

func (b *Bot) redeliver(ctx context.Context, job store.Job) error {
	id, err := strconv.ParseInt(job.Key, 10, 64)
	if err != nil {
		return err
	}
	if stored, err := b.store.HasDelivery(ctx, job.Delivery); stored || err != nil {
		return err
	}
	return unlessAbsent(b.app.Redeliver(ctx, id))
}
