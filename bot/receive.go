package bot

import (
	"context"
	"fmt"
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
	if err != nil {
		b.refusedWebhook.Store(true)
	}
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
