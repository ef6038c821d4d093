package github

import (
	"errors"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/bradleyfalzon/ghinstallation/v2"
)

// credential signs requests and sends them.
type credential interface {
	http.RoundTripper
	// prepare gets whatever signing needs. After its error, nothing was sent.
	prepare(*http.Request) error
	// renew drops a credential that was refused, and reports whether another can be had.
	renew() bool
}

// noRenewal is embedded by credentials that need no upkeep.
type noRenewal struct{}

func (noRenewal) prepare(*http.Request) error { return nil }
func (noRenewal) renew() bool                 { return false }

type fixedToken struct {
	noRenewal
	token string
	next  http.RoundTripper
}

func (t *fixedToken) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.token != "" {
		req.Header.Set("Authorization", "Bearer "+t.token)
	}
	return t.next.RoundTrip(req)
}

type appJWT struct {
	noRenewal
	*ghinstallation.AppsTransport
}

type installationToken struct {
	app     *App
	id      int64
	current atomic.Pointer[ghinstallation.Transport]
}

func (t *installationToken) RoundTrip(req *http.Request) (*http.Response, error) {
	return t.current.Load().RoundTrip(req)
}

// renew uses a new AppsTransport each time: a refresh writes to it unlocked.
func (t *installationToken) renew() bool {
	t.current.Store(ghinstallation.NewFromAppsTransport(t.app.signer(), t.id))
	return true
}

func (t *installationToken) prepare(req *http.Request) error {
	_, err := t.current.Load().Token(req.Context())
	if err == nil {
		return nil
	}
	refused, ok := errors.AsType[*ghinstallation.HTTPError](err)
	if !ok || refused.Response == nil {
		return brokenError{err}
	}
	resp := refused.Response
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusNotFound {
		return ErrUninstalled
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes)) // the status alone will do
	return refusal(&reply{resp.StatusCode, resp.Header, body}, t.app.self.Clock())
}
