package github

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// OAuth signs people in through the App.
type OAuth struct {
	APIURL       string
	ClientID     string
	ClientSecret string
	RedirectURL  string // exactly one of the App's callback URLs
}

// AuthorizeURL returns where to send the browser. The verifier is a fresh
// secret of 43 to 128 letters and digits, which Exchange needs again.
func (o OAuth) AuthorizeURL(state, verifier string) string {
	challenge := sha256.Sum256([]byte(verifier))
	return WebURL(o.APIURL) + "/login/oauth/authorize?" + url.Values{
		"client_id": {o.ClientID}, "redirect_uri": {o.RedirectURL}, "state": {state},
		"code_challenge": {base64.RawURLEncoding.EncodeToString(challenge[:])}, "code_challenge_method": {"S256"},
	}.Encode()
}

// UserToken lets NewClient act as a person.
type UserToken struct {
	Token     string
	ExpiresIn time.Duration // 0 if it does not expire
}

// Exchange trades the callback's code for the person's token.
func (o OAuth) Exchange(ctx context.Context, code, verifier string) (UserToken, error) {
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	form := url.Values{
		"client_id": {o.ClientID}, "client_secret": {o.ClientSecret}, "redirect_uri": {o.RedirectURL},
		"code": {code}, "code_verifier": {verifier},
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, WebURL(o.APIURL)+"/login/oauth/access_token", strings.NewReader(form.Encode()))
	if err != nil {
		return UserToken{}, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header.Set("Accept", "application/json")
	resp, err := http.DefaultTransport.RoundTrip(req) // no redirect may carry the secret on
	if err != nil {
		return UserToken{}, fmt.Errorf("sign in: %w", err)
	}
	defer resp.Body.Close()
	var answer struct {
		Token     string `json:"access_token"`
		ExpiresIn int    `json:"expires_in"`
		Problem   string `json:"error_description"`
	}
	// A refusal comes with status 200.
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxReplyBytes)).Decode(&answer); err != nil || answer.Token == "" {
		return UserToken{}, fmt.Errorf("GitHub refused the sign-in: %s", cmp.Or(answer.Problem, resp.Status))
	}
	return UserToken{answer.Token, time.Duration(answer.ExpiresIn) * time.Second}, nil
}

// Revoke ends a person's token. One that has already ended is no error.
func (o OAuth) Revoke(ctx context.Context, token string) error {
	root, err := url.Parse(cmp.Or(o.APIURL, DefaultAPIURL) + "/")
	if err != nil {
		return err
	}
	basic := &gh.BasicAuthTransport{Username: o.ClientID, Password: o.ClientSecret, AllowedOrigins: []*url.URL{root}}
	client := &http.Client{
		Transport: basic, Timeout: defaultTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	api, err := gh.NewClient(gh.WithHTTPClient(client), gh.WithURLs(new(root.String()), nil), gh.WithUserAgent("flaketender"))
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
	return one(user, err, toUser)
}

// Access is a repository that both the App and a person can reach.
type Access struct {
	Repository
	InstallationID int64
	Admin          bool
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
			return Access{toRepository(r), id, r.GetPermissions().GetAdmin()}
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
