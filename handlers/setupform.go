package handlers

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/github"
)

const (
	// setupPollInterval is for an App that has no webhook.
	setupPollInterval = time.Minute
	// maxAccountName is GitHub's limit.
	maxAccountName = 39
)

// firstPage guesses the answers from the settings and the browser's address.
func (s *setup) firstPage(origin string) dashboard.SetupPage {
	shown := dashboard.SetupPage{
		Token:          s.token,
		FixedGitHub:    s.Settings.GitHubAPIURL != github.DefaultAPIURL,
		FixedPublicURL: s.Settings.PublicURL != "",
		Problems:       map[string]string{},
	}
	shown.Shared, shown.PublicURL = s.Manifest.Public, s.Settings.PublicURL
	if shown.FixedGitHub {
		shown.Enterprise = github.WebURL(s.Settings.GitHubAPIURL)
	}
	if shown.PublicURL == "" && !isPrivate(origin) {
		shown.PublicURL = origin
	}
	shown.Poll = shown.PublicURL == "" || (!shown.FixedGitHub && isPrivate(shown.PublicURL))
	return shown
}

// readChoices returns the first page as it was filled in, with any problems.
func (s *setup) readChoices(r *http.Request) dashboard.SetupPage {
	shown := s.firstPage(origin(r))
	field := func(name string) string { return strings.TrimSpace(r.PostFormValue(name)) }
	address := func(name string) string {
		parsed, err := config.ParseOrigin(field(name))
		if err != nil {
			shown.Problems[name] = "This " + err.Error() + "."
		}
		return cmp.Or(parsed, field(name))
	}
	shown.Poll, shown.Shared = field("events") == "poll", field("shared") != ""
	shown.Organization = strings.TrimPrefix(field("organization"), "@")
	if !isAccountName(shown.Organization) {
		shown.Problems["organization"] = "Give the name as it is in the organisation's address on GitHub."
	}
	if !shown.FixedGitHub && field("enterprise") != "" {
		if shown.Enterprise = address("enterprise"); isPartOfGitHub(shown.Enterprise) {
			shown.Problems["enterprise"] = "This is no Enterprise Server. Leave it empty for github.com, " +
				"or give the host name at which you sign in."
		}
	}
	switch {
	case shown.FixedPublicURL:
	case shown.Poll:
		shown.PublicURL = ""
	default:
		shown.PublicURL = address("public_url")
	}
	// An Enterprise Server may well share a private network with this one.
	if !shown.Poll && shown.Problems["public_url"] == "" && isPrivate(shown.PublicURL) && !isOwnServer(shown.Enterprise) {
		shown.Problems["public_url"] = "GitHub cannot reach this address. Give a public one, or choose No above."
	}
	return shown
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
	return !strings.Contains(host, ".") || slices.Contains([]string{".localhost", ".local", ".internal"}, path.Ext(host))
}

// isPartOfGitHub is true of an address on GitHub's own domains that is not the root of a site's pages.
func isPartOfGitHub(web string) bool {
	return githubHost.MatchString(web) && !githubSite.MatchString(web)
}

var (
	githubHost = regexp.MustCompile(`[/.](github|ghe)\.com\.?(:\d*)?$`)
	githubSite = regexp.MustCompile(`^https://(github|[^.]+\.ghe)\.com$`)
)

// isOwnServer tells an Enterprise Server from the sites that GitHub runs.
func isOwnServer(web string) bool {
	return web != "" && web != "https://github.com" && !strings.HasSuffix(web, ".ghe.com")
}

func settingsFor(settings config.Server, shown dashboard.SetupPage) config.Server {
	settings.PublicURL = shown.PublicURL
	switch {
	case shown.FixedGitHub || shown.Enterprise == "":
	case isOwnServer(shown.Enterprise):
		settings.GitHubAPIURL = shown.Enterprise + "/api/v3"
	default:
		settings.GitHubAPIURL = strings.Replace(shown.Enterprise, "://", "://api.", 1)
	}
	return settings
}
