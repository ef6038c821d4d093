package config

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/flaketender/flaketender/internal/textfile"
)

const (
	defaultDatabase = "flaketender.db"
	maxWorkers      = 1000
)

// Variable is one environment variable of the server.
type Variable struct {
	Name, Default, Meaning string
	// set's error completes a sentence that starts with Name, and never holds a secret.
	set func(string) error
}

// ServerVariables lists every setting. The docs are checked against it.
func ServerVariables() []Variable { return new(Server).variables() }

func (s *Server) variables() []Variable {
	return []Variable{
		{"APP_ID", "", "The App's number. Without it the credentials come from `CREDENTIALS_PATH`, " +
			"or else `serve` offers the setup page.",
			into(&s.AppID, between[int64](1, math.MaxInt64))},
		{"PRIVATE_KEY_PATH", "", "The file that holds the App's private key.", into(&s.PrivateKey, keyFile)},
		{"PRIVATE_KEY", "",
			"The key itself: PEM, PEM with `\\n` for line breaks, or base64 of the PEM. It wins over the file.",
			into(&s.PrivateKey, privateKey)},
		{"WEBHOOK_SECRET", "", "The secret that signs webhooks. Without it every webhook is refused.",
			into(&s.WebhookSecret, verbatim)},
		{"GITHUB_CLIENT_ID", "", "The App's client ID, for signing in to the dashboard.", into(&s.ClientID, verbatim)},
		{"GITHUB_CLIENT_SECRET", "", "The App's client secret, for the same.", into(&s.ClientSecret, verbatim)},
		{"CREDENTIALS_PATH", "flaketender.credentials.json", "Where setup saves the App's credentials.",
			into(&s.CredentialsPath, verbatim)},
		{"GITHUB_API_URL", "https://api.github.com",
			"The API's root, used as given. On Enterprise Server it is `https://HOST/api/v3`.", into(&s.GitHubAPIURL, rootURL)},
		{"PUBLIC_URL", "", "Where GitHub and people reach this server. Status comments link to the dashboard there.",
			into(&s.PublicURL, ParseOrigin)},
		{"DATABASE_URL", defaultDatabase, "A SQLite file, or a `postgres://` URL.", into(&s.DatabaseURL, verbatim)},
		{"HOST", "", "The address to listen on. By default, all.", into(&s.Host, verbatim)},
		{"PORT", "3000", "The port to listen on; 0 picks a free one.", into(&s.Port, between(0, math.MaxUint16))},
		{"ALLOWED_ACCOUNTS", "", "The users and organisations that the App works for, separated by commas. By default, all.",
			into(&s.AllowedAccounts, wordList)},
		{"LOG_HOSTS", "", "Hosts outside GitHub from which linked CI logs may be fetched, separated by commas.",
			into(&s.LogHosts, wordList)},
		{"POLL_INTERVAL", "0", "How often to ask GitHub for changes, such as `1m`, where webhooks cannot arrive; 0 is never.",
			into(&s.PollInterval, timeSpan)},
		{"WRITE_PACING", "on", "`off` drops the pause between writes that GitHub asks for. It is for benchmarks.",
			into(&s.NoWritePacing, either("on", "off"))},
		{"WORKERS", "16", "How many background jobs run at once. As many urgent jobs run beside them.",
			into(&s.Workers, between(1, maxWorkers))},
		{"DRAIN_TIMEOUT", "20s", "How long a shutdown waits for requests and jobs to finish.",
			into(&s.DrainTimeout, timeSpan)},
		{"METRICS_TOKEN", "", "If set, `/metrics` needs it as a bearer token.", into(&s.MetricsToken, verbatim)},
		{"LOG_LEVEL", "info", "`debug`, `info`, `warn` or `error`.", s.setLogLevel},
		{"LOG_FORMAT", "text", "`text` or `json`.", into(&s.LogJSON, either("text", "json"))},
	}
}

func into[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(value string) (err error) {
		*field, err = parse(value)
		return err
	}
}

func verbatim(value string) (string, error) { return value, nil }

func wordList(value string) ([]string, error) {
	words := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == '@' || unicode.IsSpace(r) })
	if len(words) == 0 {
		return nil, fmt.Errorf("is %q, which names nothing; list names, or unset it", value)
	}
	return words, nil
}

func between[T int | int64](least, most T) func(string) (T, error) {
	return func(value string) (T, error) {
		n, err := strconv.ParseInt(value, 10, 64)
		switch {
		case err != nil:
			return 0, fmt.Errorf("is %q; it must be a whole number", value)
		case n < int64(least):
			return 0, fmt.Errorf("is %d; it must be at least %d", n, least)
		case n > int64(most):
			return 0, fmt.Errorf("is %d; it must be at most %d", n, most)
		}
		return T(n), nil
	}
}

// either parses a choice of two words as false or true.
func either(no, yes string) func(string) (bool, error) {
	return func(value string) (bool, error) {
		if !strings.EqualFold(value, no) && !strings.EqualFold(value, yes) {
			return false, fmt.Errorf("is %q; it must be %s or %s", value, no, yes)
		}
		return strings.EqualFold(value, yes), nil
	}
}

func timeSpan(value string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ToLower(value))
	if err != nil || d < 0 {
		return 0, fmt.Errorf("is %q; it must be a time with its unit, such as 30s or 5m", value)
	}
	return d, nil
}

func (s *Server) setLogLevel(value string) error {
	// The first two are Probot's.
	known := strings.NewReplacer("trace", "debug", "fatal", "error", "warning", "warn").Replace(strings.ToLower(value))
	if s.LogLevel.UnmarshalText([]byte(known)) != nil {
		return fmt.Errorf("is %q; it must be debug, info, warn or error", value)
	}
	return nil
}

// ParseOrigin checks the address of a whole site. Its error completes a
// sentence about the value.
func ParseOrigin(value string) (string, error) {
	if !strings.Contains(value, "://") {
		value = "https://" + value
	}
	root, err := rootURL(value)
	if err == nil && strings.Count(root, "/") > len("//") {
		return "", errors.New("must have no path, as in https://example.com")
	}
	return root, err
}

// hostName lets in underscores, as the names of containers have them.
var hostName = regexp.MustCompile(`^([\pL\pN_]([\pL\pN_-]*[\pL\pN_])?(\.|$))+$`)

func rootURL(value string) (string, error) {
	u, err := url.Parse(value)
	web := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
	if !web || u.User != nil || strings.ContainsAny(value, "?#") {
		return "", errors.New("must be an address such as https://example.com, with no user name or query")
	}
	if port, _ := strconv.Atoi(cmp.Or(u.Port(), "1")); port < 1 || port > math.MaxUint16 {
		return "", fmt.Errorf("must have a port from 1 to %d", math.MaxUint16)
	}
	if net.ParseIP(u.Hostname()) == nil && !hostName.MatchString(u.Hostname()) {
		return "", errors.New("must have a host name such as example.com")
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}

func keyFile(path string) ([]byte, error) {
	if strings.Contains(path, "-----") {
		return nil, errors.New("holds a key, not a path; use PRIVATE_KEY for that")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	return privateKey(textfile.Decode(data))
}

// privateKey returns clean PEM for an RSA key in any of the forms that
// survive an environment variable.
func privateKey(value string) ([]byte, error) {
	value = strings.Trim(value, `"'`)
	if decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(value), "")); err == nil {
		value = string(decoded)
	}
	// BEGIN, the body and END lie between runs of dashes, whatever became of
	// the line breaks.
	if parts := strings.Split(strings.NewReplacer(`\n`, " ", `\r`, " ").Replace(value), "-----"); len(parts) >= 5 {
		der, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(parts[2]), ""))
		if _, err := x509.ParsePKCS1PrivateKey(der); err == nil {
			return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: der}), nil
		}
		if _, err := x509.ParsePKCS8PrivateKey(der); err == nil {
			return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), nil
		}
	}
	return nil, errors.New("is not a private key; use the whole .pem file from the App's settings page")
}
