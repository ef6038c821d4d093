package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	gh "github.com/google/go-github/v93/github"
	"golang.org/x/oauth2"
)

// OAuth signs people in through the App.
type OAuth struct {
	APIURL       string
	ClientID     string
	ClientSecret string
	RedirectURL  string // exactly one of the App's callback URLs
}

func (o OAuth) config() *oauth2.Config {
	root := WebURL(o.APIURL) + "/login/oauth"
	return &oauth2.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, RedirectURL: o.RedirectURL,
		Endpoint: oauth2.Endpoint{
			AuthURL: root + "/authorize", TokenURL: root + "/access_token", AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

// noRedirectClient returns a client for calls that hold the App's secret, which no redirect may carry on.
func noRedirectClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, Timeout: defaultTimeout, CheckRedirect: followNoRedirect}
}

// AuthorizeURL returns where to send the browser. The verifier is a fresh
// secret of 43 to 128 letters and digits, which Exchange needs again.
func (o OAuth) AuthorizeURL(state, verifier string) string {
	return o.config().AuthCodeURL(state, oauth2.S256ChallengeOption(verifier))
}

// UserToken lets NewClient act as a person.
type UserToken struct {
	Token     string
	ExpiresIn time.Duration // 0 if it does not expire
}

// Exchange trades the callback's code for the person's token.
func (o OAuth) Exchange(ctx context.Context, code, verifier string) (UserToken, error) {
	ctx = context.WithValue(ctx, oauth2.HTTPClient, noRedirectClient(http.DefaultTransport))
	token, err := o.config().Exchange(ctx, code, oauth2.VerifierOption(verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Its own text may quote the whole reply.
		reason := cmp.Or(refusal.ErrorDescription, refusal.ErrorCode, refusal.Response.Status)
		return UserToken{}, fmt.Errorf("GitHub refused the sign-in: %s", reason)
	}
	if err != nil {
		return UserToken{}, fmt.Errorf("sign in: %w", err)
	}
	user := UserToken{Token: token.AccessToken}
	if !token.Expiry.IsZero() {
		user.ExpiresIn = time.Until(token.Expiry).Round(time.Second)
	}
	return user, nil
}

// Revoke ends a person's token. One that has already ended is no error.
func (o OAuth) Revoke(ctx context.Context, token string) error {
	root, err := url.Parse(cmp.Or(o.APIURL, DefaultAPIURL) + "/")
	if err != nil {
		return err
	}
	basic := &gh.BasicAuthTransport{Username: o.ClientID, Password: o.ClientSecret, AllowedOrigins: []*url.URL{root}}
	api, err := gh.NewClient(gh.WithHTTPClient(noRedirectClient(basic)), gh.WithURLs(new(root.String()), nil),
		gh.WithUserAgent("flaketender"))
	if err != nil {
		return err
	}
	resp, err := api.Authorizations.Revoke(ctx, o.ClientID, token)
	if resp != nil && resp.StatusCode == http.StatusNotFound {
		return nil
	}
	return err
}

// User returns the token's owner.
func (c *Client) User(ctx context.Context) (User, error) {
	user, _, err := c.s.api.Users.Get(ctx, "")
	return convertOne(user, err, toUser)
}

// Access is a repository that both the App and a person can reach.
type Access struct {
	Repository
	Admin bool
}

// UserRepositories lists what a user token's owner may see of the App's installations.
func (c *Client) UserRepositories(ctx context.Context) ([]Access, error) {
	ids, err := collect(c.s.api.Apps.ListUserInstallationsIter(ctx, fullPages()), (*gh.Installation).GetID)
	if err != nil {
		return nil, err
	}
	var all []Access
	for _, id := range ids {
		some, err := collect(c.s.api.Apps.ListUserReposIter(ctx, id, fullPages()), func(r *gh.Repository) Access {
			return Access{toRepository(r), r.GetPermissions().GetAdmin()}
		})
		if errors.Is(err, ErrSuspended) || errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}
