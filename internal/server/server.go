// Package server wires a whole server together: the store, the App, the bot
// and the routes. `serve`, `demo` and the tests all run this one.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/handlers"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

// Options describe a server. Only Settings is required.
type Options struct {
	Settings config.Server
	// Manifest is app.yml, which setup needs if Settings hold no App.
	Manifest []byte
	// Listener takes the place of Settings' host and port. The server closes it.
	Listener net.Listener
	// Clock is a simulated clock, or nil for the real one. See store.Options.
	Clock clock.Clock
	Log   *slog.Logger
	// RetryDelay is github.Options.RetryDelay.
	RetryDelay time.Duration
}

// Server is a running server.
type Server struct {
	Store *store.Store

	options   Options
	metrics   *metrics
	http      *httpServer
	routes    atomic.Pointer[http.Handler]
	setupLink string

	mu      sync.Mutex
	bot     *bot.Bot
	stopped bool
}

// Start opens the database, starts the bot, or setup if there is no App yet,
// and serves until Stop.
func Start(ctx context.Context, o Options) (_ *Server, err error) {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	storing := store.Options{Clock: o.Clock, Log: o.Log, Workers: o.Settings.Workers}
	if o.Clock == nil {
		o.Clock = time.Now
	}
	if o.Listener == nil {
		if o.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", o.Settings.Address()); err != nil {
			return nil, fmt.Errorf("%w; set HOST or PORT to listen elsewhere", err)
		}
	}
	s := &Server{options: o}
	s.Store, err = store.Open(ctx, o.Settings.DatabaseURL, storing)
	if err != nil {
		return nil, errors.Join(err, o.Listener.Close())
	}
	s.metrics = newMetrics(s.Store)
	if o.Settings.Registered() {
		err = s.startApp(ctx, o.Settings)
	} else {
		err = s.offerSetup()
	}
	if err != nil {
		return nil, errors.Join(err, s.Store.Close(), o.Listener.Close())
	}
	monitor := handlers.Monitor{
		Ready: s.Store.Writable, Metrics: s.metrics.registry, MetricsToken: o.Settings.MetricsToken, Log: o.Log,
	}
	s.http = serveHTTP(o.Listener, o.Log, monitor.Around(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		(*s.routes.Load()).ServeHTTP(w, r)
	})))
	return s, nil
}

func (s *Server) offerSetup() error {
	o := s.options
	manifest, err := config.ParseManifest(o.Manifest)
	if err != nil {
		return err
	}
	routes, link := handlers.NewSetup(handlers.SetupOptions{
		Settings: o.Settings, Manifest: manifest, Registered: s.startApp, Log: o.Log,
	})
	s.routes.Store(&routes)
	s.setupLink = cmp.Or(o.Settings.PublicURL, s.URL()) + link
	return nil
}

// startApp starts the bot and gives it the routes, at the start or after setup.
func (s *Server) startApp(ctx context.Context, settings config.Server) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return errors.New("the server is shutting down")
	}
	o := s.options
	app, err := github.NewApp(github.Options{
		APIURL: settings.GitHubAPIURL, AppID: settings.AppID, PrivateKey: settings.PrivateKey,
		Clock: o.Clock, Unpaced: settings.NoWritePacing, RetryDelay: o.RetryDelay, Observe: s.metrics.observeGitHub,
	})
	if err != nil {
		return err
	}
	b := bot.New(bot.Options{
		Store: s.Store, App: app, Server: settings, Clock: o.Clock, Log: o.Log, Metrics: s.metrics.registry,
	})
	if err := b.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	if settings.WebhookSecret == "" && settings.PollInterval == 0 {
		o.Log.WarnContext(ctx, "every webhook will be refused; set WEBHOOK_SECRET, or POLL_INTERVAL to do without them")
	}
	routes := handlers.New(handlers.Options{
		Settings: settings, Bot: b, App: app, Store: s.Store, Clock: o.Clock, RetryDelay: o.RetryDelay, Log: o.Log,
	})
	s.bot = b
	s.routes.Store(&routes)
	return nil
}

// Bot is nil until there is an App.
func (s *Server) Bot() *bot.Bot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bot
}

// URL is where this machine reaches the server.
func (s *Server) URL() string {
	address := s.options.Listener.Addr()
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(tcp.Port)
	}
	return "http://" + address.String()
}

// SetupLink registers an App, once. It is empty if the server began with one.
func (s *Server) SetupLink() string { return s.setupLink }

// Wait returns when ctx ends, or with an error if the listener fails first.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case err := <-s.http.failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

// Stop takes no more requests or jobs, and lets those under way finish until
// ctx ends. Jobs that it interrupts go back to the queue.
func (s *Server) Stop(ctx context.Context) error {
	err := s.http.drain(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil
	}
	s.stopped = true
	if s.bot != nil {
		err = errors.Join(err, s.bot.Stop(ctx))
	}
	return errors.Join(err, s.Store.Close())
}
