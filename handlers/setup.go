package handlers

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/github"
)

const (
	setupPath         = "/setup"
	setupCallbackPath = "/setup/callback"
)

// SetupOptions are what registering an App needs.
type SetupOptions struct {
	Settings config.Server
	Manifest config.Manifest
	// Registered starts the App, once its settings are saved.
	Registered func(context.Context, config.Server) error
	Log        *slog.Logger
}

type setup struct {
	SetupOptions
	// token is the secret in the link. Whoever has it chooses the App.
	token string

	mu sync.Mutex
	// attempts are the visits to GitHub, by their state parameter.
	attempts map[string]*attempt
	// chosen holds the last answers, so that going back to the first page loses none.
	chosen *dashboard.SetupChoices
	closed bool
}

type attempt struct {
	settings config.Server
	poll     bool
	// app is kept in case saving fails, as GitHub gives it only once.
	app *github.Registration
}

// NewSetup returns the routes of a server that has no App yet, and the path of
// the link that registers one by GitHub's manifest flow.
func NewSetup(o SetupOptions) (routes http.Handler, link string) {
	s := &setup{SetupOptions: o, token: rand.Text(), attempts: map[string]*attempt{}}
	mux := http.NewServeMux()
	mux.Handle("GET "+setupPath, s.withToken(s.ask))
	mux.Handle("POST "+setupPath, s.withToken(s.review))
	mux.HandleFunc("GET "+setupCallbackPath, s.finish)
	mux.HandleFunc("GET "+assetPattern, serveAsset)
	locked := dashboard.NoticePage{Topic: dashboard.SetupLocked}
	mux.Handle("GET /{$}", notice(o.Log, http.StatusOK, locked))
	mux.Handle("/", notice(o.Log, http.StatusNotFound, locked))
	mux.HandleFunc(apiPrefix+"/", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, http.StatusServiceUnavailable, "this server has no App yet; open the setup link that it printed")
	})
	return mux, s.link()
}

func (s *setup) link() string { return setupPath + "?token=" + s.token }

func (s *setup) withToken(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		if !sameSecret(r.FormValue("token"), s.token) {
			writePage(w, s.Log, http.StatusForbidden, dashboard.NoticePage{Topic: dashboard.SetupLocked})
			return
		}
		next(w, r)
	}
}

func (s *setup) ask(w http.ResponseWriter, r *http.Request) {
	shown := s.firstPage(origin(r))
	s.mu.Lock()
	shown.SetupChoices = *cmp.Or(s.chosen, &shown.SetupChoices)
	s.mu.Unlock()
	writePage(w, s.Log, http.StatusOK, shown)
}

func (s *setup) review(w http.ResponseWriter, r *http.Request) {
	shown := s.readChoices(r)
	s.mu.Lock()
	s.chosen = &shown.SetupChoices
	s.mu.Unlock()
	if len(shown.Problems) > 0 {
		writePage(w, s.Log, http.StatusUnprocessableEntity, shown)
		return
	}
	settings := settingsFor(s.Settings, shown)
	manifest := manifestFor(s.Manifest, shown.SetupChoices, origin(r))
	text, err := json.Marshal(manifest)
	if err := errors.Join(err, settings.CanSaveCredentials()); err != nil {
		s.fail(w, r, http.StatusInternalServerError, err, s.link())
		return
	}
	state := rand.Text()
	s.mu.Lock()
	s.attempts[state] = &attempt{settings: settings, poll: shown.Poll}
	s.mu.Unlock()
	writePage(w, s.Log, http.StatusOK, dashboard.SetupReviewPage{
		SetupChoices: shown.SetupChoices,
		Token:        s.token,
		GitHub:       github.WebURL(settings.GitHubAPIURL),
		Permissions:  manifest.Permissions,
		Events:       manifest.Events,
		Action:       github.ManifestURL(settings.GitHubAPIURL, shown.Organization, state),
		Manifest:     string(text),
	})
}

// finish is where GitHub sends the browser back, with a code for the new App.
func (s *setup) finish(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.attempts[r.FormValue("state")]
	switch {
	case s.closed:
		writePage(w, s.Log, http.StatusGone, dashboard.NoticePage{Topic: dashboard.SetupClosed})
		return
	case a == nil:
		writePage(w, s.Log, http.StatusForbidden, dashboard.NoticePage{Topic: dashboard.SetupLocked})
		return
	}
	// A browser that goes away must not waste the code.
	ctx := context.WithoutCancel(r.Context())
	again := (&url.URL{Path: setupCallbackPath, RawQuery: r.URL.RawQuery}).String()
	switch err := a.convert(ctx, r.FormValue("code")); {
	case errors.Is(err, github.ErrNotFound):
		s.fail(w, r, http.StatusBadRequest, errSpentCode, s.link())
		return
	case err != nil:
		s.fail(w, r, http.StatusBadGateway, err, again)
		return
	}
	if err := a.settings.SaveCredentials(); err != nil {
		s.fail(w, r, http.StatusInternalServerError, err, again)
		return
	}
	s.closed = true
	if err := s.Registered(ctx, a.settings); err != nil {
		err = fmt.Errorf("the App is saved, but did not start: %w; restart the server", err)
		s.fail(w, r, http.StatusInternalServerError, err, "")
		return
	}
	s.Log.InfoContext(ctx, "registered the App", "app", a.app.Slug, "install", a.app.HTMLURL+"/installations/new")
	writePage(w, s.Log, http.StatusOK, s.donePage(a))
}

var errSpentCode = errors.New("GitHub does not know the code, which lasts an hour and works once; " +
	"delete any App that it made, and start again")

func (a *attempt) convert(ctx context.Context, code string) error {
	if a.app != nil {
		return nil
	}
	if code == "" {
		return github.ErrNotFound
	}
	client, err := github.NewClient(github.Options{APIURL: a.settings.GitHubAPIURL}, "")
	if err != nil {
		return err
	}
	defer client.Close()
	app, err := client.ConvertManifest(ctx, code)
	if err != nil {
		// The error quotes the address, and the code in it is worth the App's keys.
		return redactedError{fmt.Errorf("fetch the new App from GitHub: %w", err), code}
	}
	a.app = &app
	a.settings.AppID, a.settings.PrivateKey = app.ID, []byte(app.PrivateKey)
	a.settings.WebhookSecret = app.WebhookSecret
	a.settings.ClientID, a.settings.ClientSecret = app.ClientID, app.ClientSecret
	if (a.poll || app.WebhookSecret == "") && a.settings.PollInterval == 0 {
		a.settings.PollInterval = setupPollInterval
	}
	return nil
}

func (s *setup) donePage(a *attempt) dashboard.SetupDonePage {
	shown := dashboard.SetupDonePage{
		Slug: a.app.Slug, AppURL: a.app.HTMLURL, CredentialsPath: a.settings.CredentialsPath,
		Poll: a.settings.PollInterval > 0, NoSecret: !a.poll && a.app.WebhookSecret == "",
	}
	if path, err := filepath.Abs(shown.CredentialsPath); err == nil {
		shown.CredentialsPath = path
	}
	for _, v := range []struct{ name, value string }{
		{"WEBHOOK_SECRET", s.Settings.WebhookSecret},
		{"GITHUB_CLIENT_ID", s.Settings.ClientID}, {"GITHUB_CLIENT_SECRET", s.Settings.ClientSecret},
	} {
		if v.value != "" {
			shown.Overridden = append(shown.Overridden, v.name)
		}
	}
	return shown
}

func (s *setup) fail(w http.ResponseWriter, r *http.Request, status int, err error, retry string) {
	s.Log.ErrorContext(r.Context(), "setup failed", "error", err.Error())
	writePage(w, s.Log, status, dashboard.NoticePage{Topic: dashboard.SetupFailed, Cause: err.Error(), Address: retry})
}

// redactedError keeps a secret out of an error's text.
type redactedError struct {
	cause  error
	secret string
}

func (e redactedError) Error() string { return strings.ReplaceAll(e.cause.Error(), e.secret, "...") }
func (e redactedError) Unwrap() error { return e.cause }
