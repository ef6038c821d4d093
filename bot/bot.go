// Package bot looks after flaky-test issues. Events only say which issue to
// look at: each ends in one reconciliation, which reads the present facts,
// decides what should be true and writes the difference.
package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/fetch"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

// Errors that the sender of a webhook or an upload can mend.
var (
	ErrBadInput = errors.New("bad input")
	ErrBadToken = errors.New("the upload token is unknown or was revoked; make one with `flaketender token create OWNER/REPO`")
	ErrTooLarge = errors.New("too large")
)

// Options is what a Bot needs. Store and App are required.
type Options struct {
	Store   *store.Store
	App     *github.App
	Server  config.Server
	Clock   clock.Clock
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Bot works the job queue. Any number of them can share one Postgres store.
type Bot struct {
	store  *store.Store
	app    *github.App
	server config.Server
	now    clock.Clock
	log    *slog.Logger
	fetch  *fetch.Client
	caches caches
	// uploads bounds how many are in memory.
	uploads *semaphore.Weighted
	acted   *prometheus.CounterVec
	// refusedWebhook is set from a failure to store one until a catch-up is enqueued.
	refusedWebhook atomic.Bool
	largeTurn      *semaphore.Weighted
}

// New returns a Bot that takes deliveries at once, and works on them after Start.
func New(o Options) *Bot {
	webURL := github.WebURL(o.Server.GitHubAPIURL)
	b := &Bot{
		store: o.Store, app: o.App, server: o.Server, now: o.Clock,
		log:    cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
		fetch:  fetch.New(fetch.Options{Hosts: o.Server.LogHosts, WebURL: webURL}),
		caches: newCaches(), uploads: semaphore.NewWeighted(uploadsAtOnce), largeTurn: semaphore.NewWeighted(1),
		acted: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "flaketender_actions_total", Help: "Actions on GitHub, by kind and by how they ended.",
		}, []string{"kind", "state"}),
	}
	if b.now == nil {
		b.now = time.Now
	}
	if o.Metrics != nil {
		o.Metrics.MustRegister(b.acted)
	}
	return b
}

// Start begins working the queue and the schedules, and catches up on what was missed while down.
func (b *Bot) Start(ctx context.Context) error {
	if err := b.store.Start(ctx, store.Work{Handle: b.handle, Periodic: b.schedules()}); err != nil {
		return err
	}
	// The upkeep makes up for a night that was missed, and checks which repositories there are.
	return errors.Join(b.catchUpAfterOutage(ctx), b.store.Enqueue(ctx, store.Job{Kind: jobUpkeep}))
}

// Stop lets running jobs finish, until ctx ends.
func (b *Bot) Stop(ctx context.Context) error { return b.store.Stop(ctx) }

func (b *Bot) polling() bool { return b.server.PollInterval > 0 }
