package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Server holds the settings of `flaketender serve`. ServerVariables says what
// each means.
type Server struct {
	AppID         int64
	PrivateKey    []byte // PEM
	WebhookSecret string
	ClientID      string
	ClientSecret  string
	// CredentialsPath is where setup saves the App's settings.
	CredentialsPath string

	// GitHubAPIURL and PublicURL have no trailing slash.
	GitHubAPIURL string
	PublicURL    string

	DatabaseURL string
	Host        string
	Port        int

	AllowedAccounts []string
	LogHosts        []string
	// PollInterval is zero when webhooks bring the events.
	PollInterval time.Duration
	// NoWritePacing sends writes to GitHub without a pause between them.
	NoWritePacing bool
	Workers       int
	DrainTimeout  time.Duration
	MetricsToken  string

	LogLevel slog.Level
	LogJSON  bool
}

// LoadServer reads the settings from the environment. Without APP_ID there, the
// App's credentials come from the file that setup saved, if there is one.
func LoadServer(getenv func(string) string) (Server, error) {
	s, err := readVariables(getenv)
	if err != nil {
		return Server{}, err
	}
	if s.AppID == 0 && s.PrivateKey == nil {
		saved, err := readCredentials(s.CredentialsPath)
		if err != nil {
			return Server{}, err
		}
		if s, err = readVariables(saved.under(getenv)); err != nil {
			return Server{}, fmt.Errorf("%s: %w", s.CredentialsPath, err)
		}
	}
	switch {
	case s.AppID != 0 && s.PrivateKey == nil:
		return Server{}, errors.New("APP_ID is set without a key; set PRIVATE_KEY or PRIVATE_KEY_PATH too")
	case s.AppID == 0 && s.PrivateKey != nil:
		return Server{}, errors.New("a private key is set without APP_ID; set it to the number on the App's settings page")
	}
	return s, nil
}

// DatabaseURL reads that one setting, for commands that need no credentials.
func DatabaseURL(getenv func(string) string) string {
	return cmp.Or(strings.TrimSpace(getenv("DATABASE_URL")), defaultDatabase)
}

func readVariables(getenv func(string) string) (s Server, err error) {
	for _, v := range s.variables() {
		value := cmp.Or(strings.TrimSpace(getenv(v.Name)), v.Default)
		if value == "" {
			continue
		}
		if problem := v.set(value); problem != nil {
			err = errors.Join(err, fmt.Errorf("%s %w", v.Name, problem))
		}
	}
	return s, err
}

// Registered reports whether the App's credentials are known.
func (s Server) Registered() bool { return s.AppID != 0 }

// Address is where to listen.
func (s Server) Address() string { return net.JoinHostPort(s.Host, strconv.Itoa(s.Port)) }

// Allows reports whether the App works for a user or organisation.
func (s Server) Allows(account string) bool {
	return len(s.AllowedAccounts) == 0 ||
		slices.ContainsFunc(s.AllowedAccounts, func(allowed string) bool { return strings.EqualFold(allowed, account) })
}
