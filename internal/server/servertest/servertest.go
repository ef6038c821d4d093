// Package servertest runs the real server against a sandbox.
package servertest

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/server"
	"github.com/flaketender/flaketender/internal/store/storetest"
	"github.com/flaketender/flaketender/internal/testenv"
)

// Settings are those of a server on a free loopback port, with an empty
// database, that is the sandbox's App.
func Settings(t testing.TB, sb *sandbox.Sandbox) config.Server {
	t.Helper()
	c := sb.Credentials()
	return config.Server{
		AppID: c.AppID, PrivateKey: c.PrivateKey, WebhookSecret: c.WebhookSecret,
		ClientID: c.ClientID, ClientSecret: c.ClientSecret,
		GitHubAPIURL: sb.APIURL(), DatabaseURL: storetest.URL(t), Host: "127.0.0.1", NoWritePacing: true,
	}
}

// Start runs a server until the test ends, and sends it the sandbox's webhooks.
// It fills in any options left out, the settings included.
func Start(t testing.TB, sb *sandbox.Sandbox, o server.Options) *server.Server {
	t.Helper()
	if o.Settings.DatabaseURL == "" {
		o.Settings = Settings(t, sb)
	}
	manifest, err := os.ReadFile(filepath.Join(testenv.Root(), "app.yml"))
	if err != nil {
		t.Fatal(err)
	}
	o.Manifest = manifest
	o.Log = cmp.Or(o.Log, slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})))
	o.RetryDelay = cmp.Or(o.RetryDelay, time.Millisecond)
	s, err := server.Start(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Stop(context.WithoutCancel(t.Context())); err != nil {
			t.Error(err)
		}
	})
	if o.Settings.WebhookSecret != "" {
		sb.SetWebhookURL(s.URL() + "/api/github/webhooks")
	}
	return s
}

// Settle waits until neither GitHub nor the server has anything left to do.
func Settle(t testing.TB, sb *sandbox.Sandbox, s *server.Server) {
	t.Helper()
	if err := sb.SettleWith(t.Context(), s.Store.WaitIdle); err != nil {
		t.Fatal(err)
	}
}
