package handlers

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/templates"
)

const (
	// setupPollInterval is for an App that has no webhook.
	setupPollInterval = time.Minute
	// GitHub's limits on the names of an App and of an account.
	maxAppName     = 34
	maxAccountName = 39
	// nameSuffixes is how many numbers may follow a personal App's name.
	nameSuffixes = 1_000_000
)

// firstPage guesses the answers from the settings and the browser's address.
func (s *setup) firstPage(origin string) templates.SetupPage {
	page := templates.SetupPage{
		Token:          s.token,
		FixedGitHub:    s.Settings.GitHubAPIURL != github.DefaultAPIURL,
		FixedPublicURL: s.Settings.PublicURL != "",
		Problems:       map[string]string{},
	}
	page.Shared, page.PublicURL = s.Manifest.Public, s.Settings.PublicURL
	if page.FixedGitHub {
		page.Enterprise = github.WebURL(s.Settings.GitHubAPIURL)
	}
	if page.PublicURL == "" && !isPrivate(origin) {
		page.PublicURL = origin
	}
	page.Poll = page.PublicURL == "" || (!page.FixedGitHub && isPrivate(page.PublicURL))
	return page
}

// readChoices returns the first page as it was filled in, with any problems.
func (s *setup) readChoices(r *http.Request) templates.SetupPage {
	page := s.firstPage(origin(r))
	field := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	address := func(name string) string {
		parsed, err := config.ParseOrigin(field(name))
		if err != nil {
			page.Problems[name] = "This " + err.Error() + "."
		}
		return cmp.Or(parsed, field(name))
	}
	page.Poll, page.Shared = field("events") == "poll", field("shared") != ""
	page.Organization = strings.TrimPrefix(field("organization"), "@")
	if !isAccountName(page.Organization) {
		page.Problems["organization"] = "Give the name as it is in the organisation's address on GitHub."
	}
	if !page.FixedGitHub && field("enterprise") != "" {
		page.Enterprise = address("enterprise")
	}
	switch {
	case page.FixedPublicURL:
	case page.Poll:
		page.PublicURL = ""
	default:
		page.PublicURL = address("public_url")
	}
	// An Enterprise Server may well share a private network with this one.
	if !page.Poll && page.Problems["public_url"] == "" && isPrivate(page.PublicURL) && !isOwnServer(page.Enterprise) {
		page.Problems["public_url"] = "GitHub cannot reach this address. Give a public one, or choose No above."
	}
	return page
}

func isAccountName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	return len(name) <= maxAccountName && strings.Trim(strings.ToLower(name), letters) == ""
}

// isPrivate reports whether an address plainly cannot be reached from the internet.
func isPrivate(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return true
	}
	host := u.Hostname()
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsPrivate() || !ip.IsGlobalUnicast()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}

// isOwnServer tells an Enterprise Server from the sites that GitHub runs.
func isOwnServer(web string) bool {
	return web != "" && web != "https://github.com" && !strings.HasSuffix(web, ".ghe.com")
}

// origin is the address by which the browser reached this server.
func origin(r *http.Request) string {
	if sent, err := config.ParseOrigin(r.Header.Get("Origin")); err == nil && r.Header.Get("Origin") != "null" {
		return sent
	}
	if overHTTPS(r) {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func overHTTPS(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}

func settingsFor(settings config.Server, page templates.SetupPage) config.Server {
	settings.PublicURL = page.PublicURL
	switch {
	case page.FixedGitHub || page.Enterprise == "":
	case isOwnServer(page.Enterprise):
		settings.GitHubAPIURL = page.Enterprise + "/api/v3"
	default:
		settings.GitHubAPIURL = strings.Replace(page.Enterprise, "://", "://api.", 1)
	}
	return settings
}

// appManifest is app.yml with this server's addresses.
type appManifest struct {
	config.Manifest
	Hook         *appHook `json:"hook_attributes,omitempty"`
	RedirectURL  string   `json:"redirect_url"`
	SetupURL     string   `json:"setup_url"`
	CallbackURLs []string `json:"callback_urls"`
}

type appHook struct {
	URL    string `json:"url"`
	Active bool   `json:"active"`
}

func manifestFor(base config.Manifest, choices templates.SetupChoices, origin string) appManifest {
	home := cmp.Or(choices.PublicURL, origin)
	m := appManifest{Manifest: base, RedirectURL: origin + setupCallbackPath, SetupURL: home + "/", CallbackURLs: []string{home + signInPath}}
	if origin != home {
		m.CallbackURLs = append(m.CallbackURLs, origin+signInPath)
	}
	// A name must be unique on all of GitHub.
	m.Name += "-" + strings.ToLower(cmp.Or(choices.Organization, strconv.Itoa(rand.IntN(nameSuffixes))))
	m.Name, m.Public = m.Name[:min(len(m.Name), maxAppName)], choices.Shared
	if choices.Poll {
		m.Events = nil
	} else {
		m.Hook = &appHook{URL: choices.PublicURL + webhookPath, Active: true}
	}
	return m
}
