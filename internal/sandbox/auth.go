package sandbox

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

const (
	installationTokenLife = time.Hour
	userTokenLife         = 8 * time.Hour
	longestJWTLife        = 10 * time.Minute
)

// identity is who makes a request. The zero value is anonymous.
type identity struct {
	login        string
	app          bool // the App itself, by JWT
	client       bool // the App, by its client ID and secret
	installation *Installation
	expires      time.Time // zero for never
}

// Token returns a personal access token for a login.
func (s *Sandbox) Token(login string) string {
	defer s.lock()()
	return s.issueToken("ghp_", identity{login: login})
}

func (s *Sandbox) issueToken(prefix string, who identity) string {
	token := prefix + rand.Text() + rand.Text()
	s.tokens[token] = who
	return token
}

// RevokeTokens makes every token given out so far useless, as if it had expired.
func (s *Sandbox) RevokeTokens() {
	defer s.lock()()
	clear(s.tokens)
}

func (s *Sandbox) authenticate(header string) (identity, bool) {
	scheme, token, _ := strings.Cut(header, " ")
	switch {
	case header == "":
		return identity{}, true
	case strings.HasPrefix(header, "Basic "):
		return identity{client: true}, token == base64.StdEncoding.EncodeToString([]byte(clientID+":"+clientSecret))
	case strings.Contains(token, "."):
		return identity{app: true}, s.app.slug != "" && strings.EqualFold(scheme, "Bearer") && validJWT(token)
	}
	who, ok := s.tokens[token]
	fresh := who.expires.IsZero() || time.Now().Before(who.expires)
	return who, ok && fresh && (who.installation == nil || !who.installation.removed)
}

func validJWT(token string) bool {
	var claims struct {
		jwt.RegisteredClaims
		// Issuer is the App's id, which Octokit sends as a number, or its client id.
		Issuer json.RawMessage `json:"iss"`
	}
	key := func(*jwt.Token) (any, error) { return &appKey().PublicKey, nil }
	_, err := jwt.ParseWithClaims(token, &claims, key, jwt.WithValidMethods([]string{"RS256"}))
	timed := claims.IssuedAt != nil && claims.ExpiresAt != nil && time.Until(claims.ExpiresAt.Time) <= longestJWTLife
	issuer := strings.Trim(string(claims.Issuer), `"`)
	return err == nil && timed && (issuer == strconv.Itoa(appID) || issuer == clientID)
}

// Kinds of caller that a route can need in place of a permission.
const (
	anyone       = "anyone"
	asApp        = "the App's JWT"
	asClient     = "the App's client secret"
	asInstalled  = "an installation's token"
	asSignedUser = "a user's token"
)

// is reports whether the caller is of the kind that a route needs.
func (who identity) is(need string) bool {
	switch need {
	case anyone:
		return true
	case asApp:
		return who.app
	case asClient:
		return who.client
	case asInstalled:
		return who.installation != nil
	case asSignedUser:
		return who.login != "" && who.installation == nil
	}
	return !who.app
}

func (who identity) sees(r *Repo) bool {
	if who.installation != nil {
		return !r.private || r.installation == who.installation
	}
	return who.app || r.role(who.login) != ""
}

func (who identity) may(r *Repo, permission, level string) bool {
	switch {
	case who.installation == nil:
		return level == read || rightsOf(r.role(who.login)).Push
	case who.installation != r.installation:
		return level == read
	}
	return who.installation.may(permission, level)
}

func (who identity) forbid(permission, level string) reply {
	if who.login == "" {
		return refuse(http.StatusUnauthorized, "Requires authentication")
	}
	refused := refuse(http.StatusForbidden, "Resource not accessible by integration")
	refused.header = http.Header{"X-Accepted-Github-Permissions": {permission + "=" + level}}
	return refused
}

func suspended() reply { return refuse(http.StatusForbidden, "This installation has been suspended") }
