package bot

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// deliveryEnds is how long after it began a delivery is in GitHub's log. GitHub waits 10 s for an answer.
	deliveryEnds = 15 * time.Second
	// deliveriesKept is how long it stays there.
	deliveriesKept = 3 * 24 * time.Hour
	// caughtUpAt belongs to the App as a whole, and so to noRepo.
	caughtUpAt store.Value[time.Time] = "caught-up"
	noRepo     int64                  = 0
)

// catchUpAfterOutage is for when the server can take webhooks again. Some that
// failed are not in the log yet, so it looks twice.
func (b *Bot) catchUpAfterOutage(ctx context.Context) error {
	now := b.server.Now()
	if err := b.store.Enqueue(ctx, catchUpTo(now)); err != nil || b.server.Polling() {
		return err
	}
	return b.store.EnqueueAfter(ctx, deliveryEnds, catchUpTo(now.Add(deliveryEnds)))
}

// catchUpTo is a job that any catch-up which begins after t makes needless.
func catchUpTo(t time.Time) store.Job {
	return store.Job{Kind: job.CatchUp, Key: t.UTC().Format(time.RFC3339Nano)}
}

// catchUpIfRefused spares the webhooks that could not be stored the wait for the schedule.
func (b *Bot) catchUpIfRefused(ctx context.Context) {
	if b.refusedWebhook.Swap(false) && b.catchUpAfterOutage(ctx) != nil {
		b.refusedWebhook.Store(true)
	}
}

// catchUp runs alone. Catch-ups share the App's rate limit, so side by side each would send the others
// back to the log's first page, and none would end.
func (b *Bot) catchUp(ctx context.Context, j store.Job) error {
	if b.server.Polling() {
		return b.poll(ctx)
	}
	return b.store.Lock(ctx, job.CatchUp, func(ctx context.Context) error {
		since, err := caughtUpAt.Get(ctx, b.store, noRepo)
		if err != nil {
			return err
		}
		if to, err := time.Parse(time.RFC3339, j.Key); err == nil && since.After(to) {
			return nil
		}
		return b.askForMissed(ctx, since)
	})
}

// askForMissed asks GitHub again for the deliveries that never got a success,
// however often they were tried: a server that keeps restarting fails many tries.
func (b *Bot) askForMissed(ctx context.Context, since time.Time) error {
	now := b.server.Now()
	if since.IsZero() {
		since = now.Add(-deliveriesKept)
	}
	missed, err := b.server.App.MissedDeliveries(ctx, since.Add(-job.ClockSlack))
	if errors.Is(err, github.ErrNotFound) {
		return nil // The App has no webhook.
	}
	if err != nil {
		return err
	}
	// Each is a job of its own, so that one failure does not hold up the rest of a long outage's.
	var jobs []store.Job
	for _, delivery := range missed {
		jobs = append(jobs, store.Job{Kind: job.Redeliver, Delivery: delivery.GUID, Key: strconv.FormatInt(delivery.ID, 10)})
	}
	if err := b.store.Enqueue(ctx, jobs...); err != nil {
		return err
	}
	return caughtUpAt.Set(ctx, b.store, noRepo, now)
}

func (b *Bot) redeliver(ctx context.Context, j store.Job) error {
	id, err := strconv.ParseInt(j.Key, 10, 64)
	if err != nil {
		return err
	}
	if stored, err := b.store.HasDelivery(ctx, j.Delivery); stored || err != nil {
		return err
	}
	return github.UnlessAbsent(b.server.App.Redeliver(ctx, id))
}
