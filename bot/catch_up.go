package bot

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

// deliveryEnds is how long after it began a delivery is in GitHub's log. GitHub waits 10 s for an answer.
const deliveryEnds = 15 * time.Second

// catchUpAfterOutage is for when the server can take webhooks again. Some that
// failed are not in the log yet, so it looks twice.
func (b *Bot) catchUpAfterOutage(ctx context.Context) error {
	job := store.Job{Kind: jobCatchUp}
	if err := b.store.Enqueue(ctx, job); err != nil || b.polling() {
		return err
	}
	return b.store.EnqueueAfter(ctx, deliveryEnds, job)
}

// catchUpIfRefused spares the webhooks that could not be stored the wait for the schedule.
func (b *Bot) catchUpIfRefused(ctx context.Context) {
	if b.refusedWebhook.Swap(false) && b.catchUpAfterOutage(ctx) != nil {
		b.refusedWebhook.Store(true)
	}
}

// catchUp asks GitHub again for the deliveries that never got a success,
// however often they were tried: a server that keeps restarting fails many tries.
func (b *Bot) catchUp(ctx context.Context) error {
	const (
		// logSpan is how long GitHub keeps deliveries.
		logSpan = 3 * day
		name    = "caught-up"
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
		jobs = append(jobs, store.Job{Kind: jobRedeliver, Delivery: delivery.GUID, Key: strconv.FormatInt(delivery.ID, 10)})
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
