// Package sandboxtest starts sandboxes for tests, and holds them to GitHub's
// OpenAPI description where that is installed.
package sandboxtest

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/testenv"
)

const settleLimit = 5 * time.Minute // a dispatched sweep may have to compile

// New starts a sandbox that closes with the test. The App has app.yml's
// permissions unless the options hold a manifest. Under .ci/env, a request,
// reply or webhook that breaks GitHub's description fails the test.
func New(t testing.TB, o sandbox.Options) *sandbox.Sandbox {
	t.Helper()
	if o.Manifest == nil {
		manifest, err := os.ReadFile(filepath.Join(testenv.Root(), "app.yml"))
		if err != nil {
			t.Fatal(err)
		}
		o.Manifest = manifest
	}
	if _, benchmark := t.(*testing.B); !benchmark && os.Getenv(folderVariable) != "" {
		description := loadDescription(t)
		o.OnExchange = checked(t, description.checkExchange, o.OnExchange)
		o.OnWebhook = checked(t, description.checkWebhook, o.OnWebhook)
	}
	s, err := sandbox.New(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func checked[T any](t testing.TB, check func(T) error, then func(T)) func(T) {
	return func(item T) {
		if err := check(item); err != nil {
			t.Errorf("against GitHub's OpenAPI description: %v", err)
		}
		if then != nil {
			then(item)
		}
	}
}

// ClientOptions returns options that make github.NewApp the sandbox's App, with no pauses.
func ClientOptions(s *sandbox.Sandbox) github.Options {
	c := s.Credentials()
	return github.Options{
		APIURL: s.APIURL(), AppID: c.AppID, PrivateKey: c.PrivateKey, Unpaced: true, RetryDelay: time.Millisecond,
	}
}

// Settle is Sandbox.Settle with a generous limit.
func Settle(t testing.TB, s *sandbox.Sandbox) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), settleLimit)
	defer cancel()
	if err := s.Settle(ctx); err != nil {
		t.Fatal(err)
	}
}
