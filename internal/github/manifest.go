package github

import (
	"context"
	"net/url"

	gh "github.com/google/go-github/v93/github"
)

// ManifestURL returns where a browser posts an App manifest, as JSON in the
// form field "manifest". An empty organization means the person's own account.
func ManifestURL(apiURL, organization, state string) string {
	path := "/settings/apps/new?state=" + url.QueryEscape(state)
	if organization != "" {
		path = "/organizations/" + url.PathEscape(organization) + path
	}
	return WebURL(apiURL) + path
}

// Registration is a new App and its secrets.
type Registration struct {
	ID            int64
	Slug          string
	HTMLURL       string // add /installations/new to install it
	PrivateKey    string // PEM
	WebhookSecret string // can be empty
	ClientID      string
	ClientSecret  string
}

// ConvertManifest trades the code from the manifest flow for the new App. It needs no token.
func (c *Client) ConvertManifest(ctx context.Context, code string) (Registration, error) {
	app, _, err := c.s.api.Apps.CompleteAppManifest(ctx, url.PathEscape(code))
	return convertOne(app, err, func(a *gh.AppConfig) Registration {
		return Registration{
			ID: a.GetID(), Slug: a.GetSlug(), HTMLURL: a.GetHTMLURL(), PrivateKey: a.GetPEM(),
			WebhookSecret: a.GetWebhookSecret(), ClientID: a.GetClientID(), ClientSecret: a.GetClientSecret(),
		}
	})
}
