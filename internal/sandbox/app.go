package sandbox

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goccy/go-yaml"
)

const (
	appID         = 1
	webhookSecret = "sandbox-webhook-secret"
	clientID      = "Iv1.sandbox"
	clientSecret  = "sandbox-client-secret"
	botSuffix     = "[bot]"
	keyBits       = 2048
)

// appKey is made once for all sandboxes, because that is slow.
var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, keyBits)
	if err != nil {
		panic(err)
	}
	return key
})

type manifest struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	Hook struct {
		URL    string `json:"url"`
		Active *bool  `json:"active"`
	} `json:"hook_attributes"`
	RedirectURL  string            `json:"redirect_url"`
	CallbackURLs []string          `json:"callback_urls"`
	SetupURL     string            `json:"setup_url"`
	Permissions  map[string]string `json:"default_permissions"`
	Events       []string          `json:"default_events"`
}

// eventPermission names what an App must be able to read to hear an event.
func eventPermission(event string) string {
	return map[string]string{
		"issues": "issues", "issue_comment": "issues", "pull_request": "pull_requests",
		"push": "contents", "repository": "metadata", "workflow_run": "actions",
	}[event]
}

// parseManifest reads YAML, and so the JSON that a browser posts.
func parseManifest(text []byte) (manifest, error) {
	m := manifest{Permissions: map[string]string{}, Events: []string{}}
	if err := yaml.Unmarshal(text, &m); err != nil {
		return m, err
	}
	if m.URL == "" {
		return m, errors.New(`"url" wasn't supplied`)
	}
	if hook, err := url.Parse(m.Hook.URL); err != nil || hook.Hostname() == "localhost" {
		return m, errors.New("the hook url is not supported because it isn't reachable over the public Internet")
	}
	for _, event := range m.Events {
		if m.Permissions[eventPermission(event)] == "" {
			return m, fmt.Errorf("the default event %s is not supported by the permissions", event)
		}
	}
	return m, nil
}

type app struct {
	manifest
	slug    string // empty until registered
	owner   string
	created time.Time
}

func (s *Sandbox) register(m manifest, owner string) {
	slug := strings.ToLower(strings.Join(strings.Fields(cmp.Or(m.Name, "app")), "-"))
	s.app = app{m, slug, owner, s.now()}
	if m.Hook.Active == nil || *m.Hook.Active {
		s.hooks.url = m.Hook.URL
	}
}

func (s *Sandbox) bot() string { return s.app.slug + botSuffix }

// Credentials are what a server needs to act as the App.
type Credentials struct {
	AppID         int64
	Login         string // SLUG[bot]
	PrivateKey    []byte // PEM
	WebhookSecret string
	ClientID      string
	ClientSecret  string
}

// Credentials returns the App's credentials.
func (s *Sandbox) Credentials() Credentials {
	defer s.lock()()
	return s.credentials()
}

func (s *Sandbox) credentials() Credentials {
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
	return Credentials{appID, s.bot(), key, webhookSecret, clientID, clientSecret}
}

// SetCallbackURLs limits where sign-in may return to. With none, any address will do.
func (s *Sandbox) SetCallbackURLs(urls ...string) {
	defer s.lock()()
	s.app.CallbackURLs = slices.Clone(urls)
}
