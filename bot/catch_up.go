package bot

import (
	"context"
	"errors"
	"strconv"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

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
