package github

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v4"
	gh "github.com/google/go-github/v93/github"
)

// App reaches GitHub as a GitHub App and as each of its installations.
type App struct {
	key   *rsa.PrivateKey
	self  *session
	login atomic.Pointer[string]

	mu       sync.Mutex
	sessions map[int64]*session
}

// NewApp checks the options. It makes no request.
func NewApp(o Options) (*App, error) {
	s, err := newServer(o)
	if err != nil {
		return nil, err
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM(o.PrivateKey)
	if err != nil {
		return nil, fmt.Errorf("the App's private key cannot be read; use the whole .pem file from the App's settings: %w",
			err)
	}
	a := &App{key: key, sessions: map[int64]*session{}}
	a.self = s.session(0, nil)
	a.self.credential = appJWT{AppsTransport: a.signer()}
	return a, nil
}

func (a *App) signer() *ghinstallation.AppsTransport {
	t := ghinstallation.NewAppsTransportFromPrivateKey(a.self.plain, a.self.AppID, a.key)
	t.BaseURL = a.self.APIURL
	return t
}

func (a *App) installation(id int64) *session {
	a.mu.Lock()
	defer a.mu.Unlock()
	s, ok := a.sessions[id]
	if !ok {
		token := &installationToken{app: a, id: id}
		token.renew()
		s = a.self.session(id, token)
		a.sessions[id] = s
	}
	return s
}

// Repo returns a handle on OWNER/NAME in an installation. It makes no request.
func (a *App) Repo(installationID int64, fullName string) *Repo {
	return newRepo(a.installation(installationID), fullName)
}

// AppInfo is the App's registration.
type AppInfo struct {
	ID          int64             `json:"id"`
	Slug        string            `json:"slug"`
	HTMLURL     string            `json:"html_url"`
	Permissions map[string]string `json:"permissions"`
	Events      []string          `json:"events"`
}

// Info reads the App's registration.
func (a *App) Info(ctx context.Context) (AppInfo, error) {
	var info AppInfo
	_, err := a.self.get(ctx, "app", &info)
	return info, err
}

// Login returns the name under which the App writes, SLUG[bot]. It asks GitHub once.
func (a *App) Login(ctx context.Context) (string, error) {
	if login := a.login.Load(); login != nil {
		return *login, nil
	}
	info, err := a.Info(ctx)
	if err != nil {
		return "", err
	}
	login := info.Slug + botSuffix
	a.login.Store(&login)
	return login, nil
}

// Installation is the App on one account.
type Installation struct {
	ID          int64
	Account     string
	Suspended   bool
	Permissions map[string]string // those approved, which can lag behind the App's
}

// wireInstallation has permissions as a map, where go-github has a field for each.
type wireInstallation struct {
	ID          int64                  `json:"id"`
	Account     struct{ Login string } `json:"account"`
	SuspendedAt *time.Time             `json:"suspended_at"`
	Permissions map[string]string      `json:"permissions"`
}

func toInstallation(i wireInstallation) Installation {
	return Installation{i.ID, i.Account.Login, i.SuspendedAt != nil, i.Permissions}
}

// Installations lists where the App is installed.
func (a *App) Installations(ctx context.Context) ([]Installation, error) {
	return collect(pages[wireInstallation](ctx, a.self, "app/installations"), toInstallation)
}

// InstallationFor finds the installation that covers OWNER/NAME, or returns ErrNotFound.
func (a *App) InstallationFor(ctx context.Context, fullName string) (Installation, error) {
	var found wireInstallation
	_, err := a.self.get(ctx, newRepo(a.self, fullName).path("installation"), &found)
	return convertOne(found, err, toInstallation)
}

// Repositories lists what an installation covers.
func (a *App) Repositories(ctx context.Context, installationID int64) ([]Repository, error) {
	return collect(a.installation(installationID).api.Apps.ListReposIter(ctx, fullPages()), toRepository)
}

// Delivery is an attempt to deliver a webhook.
type Delivery struct {
	ID    int64 // for Redeliver
	GUID  string
	Event string
	At    time.Time
}

// MissedDeliveries lists the webhooks tried since a time by our clock that
// never got a success, oldest first. GitHub keeps 3 days of them.
func (a *App) MissedDeliveries(ctx context.Context, since time.Time) ([]Delivery, error) {
	var missed []Delivery
	listed, arrived := map[string]bool{}, map[string]bool{}
	for d, err := range a.self.api.Apps.ListHookDeliveriesIter(ctx, &gh.ListCursorOptions{PerPage: pageSize}) {
		if err != nil {
			return nil, err
		}
		// Only now, after a reply, is the difference of the clocks sure to be known.
		if d.GetDeliveredAt().Before(a.TheirTime(since)) {
			break
		}
		guid := d.GetGUID()
		if code := d.GetStatusCode(); code >= http.StatusOK && code < http.StatusMultipleChoices {
			arrived[guid] = true
		}
		if !listed[guid] {
			listed[guid] = true
			missed = append(missed, Delivery{ID: d.GetID(), GUID: guid, Event: d.GetEvent(), At: d.GetDeliveredAt().Time})
		}
	}
	missed = slices.DeleteFunc(missed, func(d Delivery) bool { return arrived[d.GUID] })
	slices.Reverse(missed)
	return missed, nil
}

// Redeliver asks GitHub to send a webhook again, under the same GUID.
func (a *App) Redeliver(ctx context.Context, deliveryID int64) error {
	_, _, err := a.self.api.Apps.RedeliverHookDelivery(ctx, deliveryID)
	if _, accepted := errors.AsType[*gh.AcceptedError](err); accepted {
		return nil
	}
	return err
}
