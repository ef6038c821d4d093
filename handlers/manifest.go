package handlers

import (
	"cmp"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/dashboard"
)

const (
	// maxAppName is GitHub's limit.
	maxAppName = 34
	// nameSuffixes is how many numbers may follow a personal App's name.
	nameSuffixes = 1_000_000
)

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

func manifestFor(base config.Manifest, choices dashboard.SetupChoices, origin string) appManifest {
	home := cmp.Or(choices.PublicURL, origin)
	m := appManifest{
		Manifest: base, RedirectURL: origin + setupCallbackPath, SetupURL: home + "/",
		CallbackURLs: []string{home + signInPath},
	}
	m.URL = home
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
