package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/cli"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/testenv"
	"github.com/flaketender/flaketender/internal/testenv/database"
)

// childVariable gives a server the module's folder.
const childVariable = "FLAKETENDER_TEST_SERVE"

// TestMain lets the test binary be the server too, which saves a build.
func TestMain(m *testing.M) {
	root := os.Getenv(childVariable)
	if root == "" {
		os.Exit(m.Run())
	}
	manifest, err := os.ReadFile(filepath.Join(root, "app.yml"))
	if err != nil {
		panic(err)
	}
	os.Exit(cli.Main(manifest, os.Args[1:], nil, os.Stdout, os.Stderr))
}

func smallSoak(t *testing.T, o options) *result {
	t.Helper()
	t.Parallel()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	o.dir, o.database = t.TempDir(), database.URL(t)
	o.program, o.env = program, []string{childVariable + "=" + testenv.Root()}
	o.replicas, o.patience = 1, 5*time.Minute
	if store.IsPostgres(o.database) {
		o.replicas = 3
	}
	r, err := soak(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestNothingIsLostOrDoubled(t *testing.T) {
	testenv.Long(t)
	// A dispatch that GitHub never applied is looked for for 30 s, so only replies are lost here.
	faults := sandbox.Faults{Rate: 0.05, Kinds: []sandbox.Fault{sandbox.LostReply, sandbox.Timeout}}
	r := smallSoak(t, options{kills: 3, faults: faults})
	if len(r.problems) > 0 || r.aimedKills == 0 || r.faults == 0 {
		t.Errorf("\n%s", r)
	}
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func TestTheCheckerSeesWritesThatAreMadeTwice(t *testing.T) {
	testenv.Long(t)
	r := smallSoak(t, options{toGitHub: transport(func(req *http.Request) (*http.Response, error) {
		if req.Body == nil && req.Method == http.MethodGet {
			return http.DefaultTransport.RoundTrip(req)
		}
		var body []byte
		if req.Body != nil {
			body, _ = io.ReadAll(req.Body)
		}
		send := func() (*http.Response, error) {
			again := req.Clone(req.Context())
			again.Body = io.NopCloser(bytes.NewReader(body))
			return http.DefaultTransport.RoundTrip(again)
		}
		first, err := send()
		if second, err := send(); err == nil {
			second.Body.Close()
		}
		return first, err
	})})
	// GitHub itself refuses a second reaction, branch or pull request that is just like the first.
	for _, kind := range []string{"comments posted", "labellings", "closes", "filed issues", "dispatches", "re-runs"} {
		if r.tallies[kind].doubled == 0 {
			t.Errorf("no doubled %s were seen:\n%s", kind, r)
		}
	}
}

func TestTheCheckerSeesWebhooksThatAreAcknowledgedAndDropped(t *testing.T) {
	testenv.Long(t)
	r := smallSoak(t, options{toServer: transport(func(req *http.Request) (*http.Response, error) {
		_, err := io.Copy(io.Discard, req.Body)
		return &http.Response{StatusCode: http.StatusAccepted, Body: http.NoBody, Request: req}, err
	})})
	// The scan at the start may find the issues by itself, but not their commands or the runs.
	for _, kind := range []string{
		"command replies", "closing comments", "reactions", "closes", "filed issues", "pull requests", "branches",
		"dispatches", "re-runs", "stored runs",
	} {
		if tally := r.tallies[kind]; tally.lost != tally.wanted {
			t.Errorf("not all %s were seen to be lost:\n%s", kind, r)
		}
	}
}
