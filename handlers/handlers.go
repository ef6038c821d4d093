// Package handlers is the HTTP edge: it verifies a request, has it stored, and
// answers. The work happens later, in the bot's jobs.
package handlers

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/upload"
)

const (
	webhookPath = "/api/github/webhooks"
	// signInPath is the App's callback URL.
	signInPath = "/auth/callback"
)

// Bot is what the routes need of *bot.Bot.
type Bot interface {
	// Receive stores a delivery durably, or fails in time for GitHub to hear.
	Receive(ctx context.Context, guid, event string, body *io.SectionReader) error
	TakeResults(ctx context.Context, token string, build upload.Build, body io.Reader) (upload.Receipt, error)
	PlanSweep(ctx context.Context, token, platform string) (sweep.Plan, error)
}

// Options are what the routes of a registered App work with.
type Options struct {
	Settings config.Server
	Bot      Bot
	// App, Store and Clock are for the dashboard, and RetryDelay is its github.Options.RetryDelay.
	App        *github.App
	Store      *store.Store
	Clock      clock.Clock
	RetryDelay time.Duration
	Log        *slog.Logger
}

// New returns the routes of a server that has its App.
func New(o Options) http.Handler {
	if o.Clock == nil {
		o.Clock = time.Now
	}
	mux := http.NewServeMux()
	mux.Handle("POST "+webhookPath, newWebhooks(o))
	mux.HandleFunc("POST /api/results", uploads{o}.results)
	mux.HandleFunc("POST /api/sweeps/plan", uploads{o}.plan)
	mux.Handle("GET "+assetPattern, http.HandlerFunc(serveAsset))

	closed := notice(o.Log, http.StatusGone, dashboard.NoticePage{Topic: dashboard.SetupClosed})
	mux.Handle(setupPath, closed)
	mux.Handle(setupCallbackPath, closed)

	mountDashboard(mux, o)
	return mux
}
