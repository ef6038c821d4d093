// Package demo plays threads through the real server. Only GitHub, the people
// and the clock are simulated: builds and sweeps really run the tests.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/server"
)

const (
	day = 24 * time.Hour
	// morning is when a demo starts, so that the nightly sweep always falls at the same point of it.
	morning     = 9 * time.Hour
	stopTimeout = 5 * time.Second
	account     = "acme"
	loopback    = "127.0.0.1"
)

// Options describe a demo. Only Manifest is required.
type Options struct {
	// Manifest is app.yml.
	Manifest []byte
	// Port is the server's, on the loopback address; 0 picks a free one.
	Port int
	// OnEvent hears of each event as it happens.
	OnEvent func(Event)
	// Log is the server's.
	Log *slog.Logger
}

// Demo is a server, a simulated GitHub and a clock that only the demo moves.
type Demo struct {
	dir     string
	clock   *clock.Manual
	github  *sandbox.Sandbox
	install *sandbox.Installation
	server  *server.Server
	repos   []*sandbox.Repo

	onEvent func(Event)
	events  []Event
	// seen holds each thread as it was last told.
	seen map[*sandbox.Issue]sandbox.IssueState
	// files holds the file that each played thread came from.
	files map[*sandbox.Issue]string
	runs  int
}

// Start starts the server and GitHub, with nothing in either. Close removes them.
func Start(ctx context.Context, o Options) (_ *Demo, err error) {
	d := &Demo{
		clock: clock.NewManual(time.Now().UTC().Truncate(day).Add(morning)), onEvent: o.OnEvent,
		seen: map[*sandbox.Issue]sandbox.IssueState{}, files: map[*sandbox.Issue]string{},
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, d.Close())
		}
	}()
	if d.dir, err = os.MkdirTemp("", "flaketender-demo-"); err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	if d.github, err = sandbox.New(sandbox.Options{Manifest: o.Manifest, Clock: d.clock.Now}); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, strconv.Itoa(o.Port)))
	if err != nil {
		return nil, fmt.Errorf("%w; give another --port", err)
	}
	app := d.github.Credentials()
	settings := config.Server{
		AppID: app.AppID, PrivateKey: app.PrivateKey, WebhookSecret: app.WebhookSecret,
		ClientID: app.ClientID, ClientSecret: app.ClientSecret,
		GitHubAPIURL: d.github.APIURL(), PublicURL: "http://" + listener.Addr().String(),
		DatabaseURL: filepath.Join(d.dir, "demo.db"), NoWritePacing: true,
	}
	options := server.Options{Settings: settings, Manifest: o.Manifest, Listener: listener, Clock: d.clock.Now, Log: o.Log}
	if d.server, err = server.Start(ctx, options); err != nil {
		return nil, err
	}
	d.github.SetWebhookURL(d.server.URL() + "/api/github/webhooks")
	d.install = d.github.Install(account)
	return d, nil
}

// URL signs in to the dashboard, and goes on to the repository if there is only one.
func (d *Demo) URL() string {
	next := "/"
	if len(d.repos) == 1 {
		next = "/repos/" + d.repos[0].FullName()
	}
	return d.server.URL() + "/auth/login?next=" + next
}

// Wait keeps the dashboard and the threads up until ctx ends.
func (d *Demo) Wait(ctx context.Context) error { return d.server.Wait(ctx) }

// Close stops everything and removes the demo's files.
func (d *Demo) Close() (err error) {
	if d.server != nil {
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		defer cancel()
		err = d.server.Stop(ctx)
	}
	if d.github != nil {
		d.github.Close()
	}
	return errors.Join(err, os.RemoveAll(d.dir))
}

func (d *Demo) createRepo(ctx context.Context, name string, files, roles map[string]string) (*sandbox.Repo, error) {
	// Whoever signs in to the dashboard without a name is "admin".
	roles["admin"] = "admin"
	repo := d.install.CreateRepo(name, sandbox.RepoOptions{Files: files, Roles: roles})
	d.repos = append(d.repos, repo)
	return repo, d.settle(ctx)
}

// act lets a person do something a minute from now, and tells of it and of all that follows from it.
func (d *Demo) act(ctx context.Context, do func()) error {
	d.clock.Advance(time.Minute)
	// The bot must not answer before the deed is told.
	d.github.Hold()
	do()
	d.watch()
	d.github.Release()
	return d.settle(ctx)
}

func (d *Demo) wait(ctx context.Context, span time.Duration) error {
	d.clock.Advance(span)
	return d.settle(ctx)
}

// settle lets the bot finish, and runs each sweep that it starts meanwhile.
func (d *Demo) settle(ctx context.Context) error {
	for {
		if err := cmp.Or(ctx.Err(), d.github.SettleWith(ctx, d.server.Store.WaitIdle)); err != nil {
			return err
		}
		d.watch()
		run := d.dispatched()
		if run == nil {
			return nil
		}
		if err := d.sweep(ctx, run); err != nil {
			return err
		}
	}
}
