package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/github"
)

// recent is how far back failed deliveries are looked for.
const recent = 24 * time.Hour

func (r *Report) checkApp(ctx context.Context, o Options, settings config.Server) {
	credentials := r.on("credentials", "")
	app, err := github.NewApp(github.Options{
		APIURL: settings.GitHubAPIURL, AppID: settings.AppID, PrivateKey: settings.PrivateKey,
	})
	if err != nil {
		credentials.fail(err.Error(), "Generate a new private key in the App's settings.")
		return
	}
	info, err := app.Info(ctx)
	switch {
	case errors.Is(err, github.ErrUnauthorized), errors.Is(err, github.ErrNotFound):
		credentials.fail(fmt.Sprintf("%s does not accept the key as that of App %d", settings.GitHubAPIURL, settings.AppID),
			"Check APP_ID, GITHUB_API_URL and this machine's clock, or generate a new private key in the App's settings.")
		return
	case err != nil:
		credentials.unknown(err)
		return
	}
	credentials.ok(fmt.Sprintf("App %d is %s", info.ID, info.HTMLURL))
	if settings.ClientID == "" || settings.ClientSecret == "" {
		r.on("sign-in", "").warn("nobody can sign in to the dashboard",
			"Set GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET from the App's settings.")
	}
	r.checkPermissions(o.Manifest.Permissions, info.Permissions)
	if r.checkEvents(o.Manifest.Events, info.Events, settings) {
		r.checkDeliveries(ctx, app, o.Now, settings)
	}
	r.checkRepos(ctx, app, r.checkInstallations(ctx, app, info, settings), o.Repos)
}

// notCovered lists the wanted permissions that those held do not cover.
func notCovered(wanted, held map[string]string) (names []string) {
	rank := func(level string) int { return slices.Index([]string{"read", "write", "admin"}, level) }
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if rank(held[name]) < rank(wanted[name]) {
			names = append(names, name+": "+wanted[name])
		}
	}
	return names
}

func (r *Report) checkPermissions(wanted, held map[string]string) {
	check := r.on("permissions", "")
	missing, spare := notCovered(wanted, held), notCovered(held, wanted)
	if len(missing) > 0 {
		check.fail("the App lacks "+strings.Join(missing, ", "),
			`Grant them under "Permissions & events" in the App's settings, then approve them for each installation.`)
	} else {
		check.ok("the App has all that app.yml asks for")
	}
	if len(spare) > 0 {
		check.warn("the App does not need "+strings.Join(spare, ", "),
			`Remove them under "Permissions & events" in the App's settings.`)
	}
}

// checkEvents reports whether the server expects webhooks.
func (r *Report) checkEvents(wanted, subscribed []string, settings config.Server) bool {
	check := r.on("events", "")
	missing := slices.DeleteFunc(slices.Clone(wanted), func(event string) bool {
		return slices.Contains(subscribed, event)
	})
	switch {
	case settings.PollInterval > 0:
		check.ok("found by polling every " + settings.PollInterval.String())
		return false
	case settings.WebhookSecret == "":
		check.fail("there is no webhook secret, so every webhook is refused",
			"Set WEBHOOK_SECRET to the App's webhook secret, or set POLL_INTERVAL=1m to do without webhooks.")
	case len(missing) > 0:
		check.fail("the App is not subscribed to "+strings.Join(missing, ", "),
			`Tick them under "Permissions & events" in the App's settings.`)
	default:
		check.ok("the App is subscribed to all that app.yml asks for")
	}
	return true
}

func (r *Report) checkDeliveries(ctx context.Context, app *github.App, now time.Time, settings config.Server) {
	check := r.on("deliveries", "")
	missed, err := app.MissedDeliveries(ctx, now.Add(-recent))
	switch {
	case errors.Is(err, github.ErrNotFound):
		check.fail("the App has no webhook", "Give it a webhook URL in its settings, or set POLL_INTERVAL=1m to do without.")
	case err != nil:
		check.unknown(err)
	case len(missed) == 0:
		check.ok("none is missing from the last 24 hours")
	default:
		last := missed[len(missed)-1]
		check.fail(fmt.Sprintf("%d of the last 24 hours never arrived; the latest is %s (%s) at %s",
			len(missed), last.GUID, last.Event, last.At.UTC().Format(time.RFC3339)),
			fmt.Sprintf("Check that the server is up, that the App's webhook URL is %s/api/github/webhooks, "+
				"and that WEBHOOK_SECRET matches. The server then has them sent again.",
				cmp.Or(settings.PublicURL, "PUBLIC_URL")))
	}
}

// checkInstallations returns those that the bot can work in.
func (r *Report) checkInstallations(
	ctx context.Context, app *github.App, info github.AppInfo, settings config.Server,
) (usable []github.Installation) {
	all, err := app.Installations(ctx)
	if err != nil {
		r.on("installation", "").unknown(err)
	} else if len(all) == 0 {
		r.on("installation", "").fail("the App is not installed anywhere", "Install it at "+info.HTMLURL+"/installations/new")
	}
	for _, i := range all {
		check := r.on("installation", i.Account)
		switch pending := notCovered(info.Permissions, i.Permissions); {
		case !settings.Allows(i.Account):
			check.warn("ignored, as it is not in ALLOWED_ACCOUNTS", "Add it there, or uninstall the App from it.")
			continue
		case i.Suspended:
			check.warn("suspended", "Unsuspend it on the account's page of installed Apps.")
			continue
		case len(pending) > 0:
			check.fail("has not approved "+strings.Join(pending, ", "),
				"Have an owner accept the request on the account's page of installed Apps.")
		default:
			check.ok("active")
		}
		usable = append(usable, i)
	}
	return usable
}
