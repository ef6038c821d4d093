package sandbox_test

import (
	"crypto/rand"
	"crypto/rsa"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
)

// request posts a form if there is one, and follows no redirect.
func request(t *testing.T, address, token string, form url.Values) (status int, body, location string) {
	t.Helper()
	req := must(http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))
	if form != nil {
		req = must(http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(form.Encode())))
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, string(must(io.ReadAll(resp.Body))), resp.Header.Get("Location")
}

func TestCredentialsAreChecked(t *testing.T) {
	sb, _, _ := scene(t, sandbox.Options{})
	key := must(jwt.ParseRSAPrivateKeyFromPEM(sb.Credentials().PrivateKey))
	sign := func(key *rsa.PrivateKey, issuer string, life time.Duration) string {
		claims := jwt.RegisteredClaims{Issuer: issuer, IssuedAt: jwt.NewNumericDate(time.Now().Add(-time.Minute)),
			ExpiresAt: jwt.NewNumericDate(time.Now().Add(life))}
		return must(jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key))
	}
	const life = 9 * time.Minute
	numeric := jwt.MapClaims{"iss": 1, "iat": time.Now().Unix(), "exp": time.Now().Add(life).Unix()}
	for name, c := range map[string]struct {
		path, token string
		want        int
	}{
		"a good JWT":          {"/app", sign(key, "1", life), 200},
		"an id as a number":   {"/app", must(jwt.NewWithClaims(jwt.SigningMethodRS256, numeric).SignedString(key)), 200},
		"another key":         {"/app", sign(must(rsa.GenerateKey(rand.Reader, 1024)), "1", life), 401},
		"another App":         {"/app", sign(key, "2", life), 401},
		"expired":             {"/app", sign(key, "1", -time.Second), 401},
		"too long a life":     {"/app", sign(key, "1", time.Hour), 401},
		"a token for the App": {"/app", sb.Token("maintainer"), 401},
		"a JWT for a repo":    {"/repos/acme/widgets", sign(key, "1", life), 401},
		"nobody as a user":    {"/user", "", 401},
		"not modelled":        {"/repos/acme/widgets/releases", "", 501},
	} {
		if status, _, _ := request(t, sb.APIURL()+c.path, c.token, nil); status != c.want {
			t.Errorf("%s: got %d, want %d", name, status, c.want)
		}
	}
}

func TestStorageRefusesAToken(t *testing.T) {
	sb := sandboxtest.New(t, sandbox.Options{})
	_, _, location := request(t, sb.Attach("log.txt", "FAIL"), "", nil)
	status, _, _ := request(t, sb.WebURL()+location, sb.Token("maintainer"), nil)
	equal(t, status, http.StatusBadRequest)
}

func TestManifestsAreChecked(t *testing.T) {
	sb := sandboxtest.New(t, sandbox.Options{Unregistered: true})
	const start = `{"url": "https://example.org", "redirect_url": "https://example.org/done"`
	for manifest, want := range map[string]string{
		start + `}`: `<button id="submit">`,
		start + `, "default_events": ["installation"]}`:                   "installation is not supported",
		start + `, "default_events": ["push"]}`:                           "push is not supported",
		start + `, "hook_attributes": {"url": "http://localhost:3000/"}}`: "reachable",
		`{"name": "x"}`:            `"url"`,
		"url: https://example.org": "not JSON",
	} {
		_, page, _ := request(t, sb.WebURL()+"/settings/apps/new", "", url.Values{"manifest": {manifest}})
		if !strings.Contains(page, want) {
			t.Errorf("%s: got %q, want %q", manifest, page, want)
		}
	}
}

func TestPages(t *testing.T) {
	sb := sandboxtest.New(t, sandbox.Options{})
	issue := sb.CreateRepo("acme/widgets", sandbox.RepoOptions{}).OpenIssue("reporter", "Flaky", "")
	_, page, _ := request(t, issue.State().URL, "", nil)
	equal(t, page, issue.Transcript())

	request(t, sb.WebURL()+"/apps/flaketender/installations/new", "", url.Values{"confirmed": {"1"}, "account": {"acme"}})
	equal(t, sb.Installations()[0].Account, "acme")

	sb.SetCallbackURLs("https://example.org/back")
	for callback, want := range map[string]int{"https://example.org/back": 200, "https://example.org/other": 400} {
		status, _, _ := request(t,
			sb.WebURL()+"/login/oauth/authorize?client_id="+sb.Credentials().ClientID+"&redirect_uri="+callback, "", nil)
		equal(t, status, want)
	}
}
