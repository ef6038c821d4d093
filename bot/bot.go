// Package bot is the server's work: it turns events and schedules into jobs, and
// runs the one loop that looks after an issue. An event only says which issue to look at.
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
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/store"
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
	server *job.Server
	store  *store.Store
	shared *gather.Shared
	log    *slog.Logger
	// uploads bounds how many are in memory, and largeTurn and smallRoom do so for webhooks.
	uploads, largeTurn, smallRoom *semaphore.Weighted
	// refusedWebhook is set from a failure to store one until a catch-up is enqueued.
	refusedWebhook atomic.Bool
}

// New returns a Bot that takes deliveries at once, and works on them after Start.
func New(o Options) *Bot {
	server := &job.Server{Store: o.Store, App: o.App, Settings: o.Server, Now: o.Clock}
	server.Acted = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "flaketender_actions_total", Help: "Actions on GitHub, by kind and by how they ended.",
	}, []string{"kind", "state"})
	if server.Now == nil {
		server.Now = time.Now
	}
	if o.Metrics != nil {
		o.Metrics.MustRegister(server.Acted)
	}
	return &Bot{
		server: server, store: o.Store, shared: gather.NewShared(o.Server),
		log:     cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
		uploads: semaphore.NewWeighted(uploadsAtOnce), largeTurn: semaphore.NewWeighted(1),
		smallRoom: semaphore.NewWeighted(smallInMemory),
	}
}

// Start begins working the queue and the schedules, and catches up on what was missed while down.
func (b *Bot) Start(ctx context.Context) error {
	if err := b.store.Start(ctx, store.Work{Handle: b.handle, Periodic: b.schedules()}); err != nil {
		return err
	}
	// The upkeep makes up for a night that was missed, and checks which repositories there are.
	return errors.Join(b.catchUpAfterOutage(ctx), b.store.Enqueue(ctx, store.Job{Kind: job.Upkeep}))
}

// Stop lets running jobs finish, until ctx ends.
func (b *Bot) Stop(ctx context.Context) error { return b.store.Stop(ctx) }
