package handlers

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/list"
)

// A cookie is one of the few that the dashboard keeps in a browser.
type cookie string

const (
	sessionCookie cookie = "flaketender_session"
	signInCookie  cookie = "flaketender_sign_in_"
	secretCookie  cookie = "flaketender_new_token"
)

// session is a person who has signed in. It lives only in their cookie.
type session struct {
	Login string `json:"login"`
	Token string `json:"token"`
	CSRF  string `json:"csrf"`
}

// jar seals cookies. Its key comes from the App's secrets, so every replica and
// every restart opens them, and neither the database nor the browser can.
type jar struct {
	aead      cipher.AEAD
	secret    []byte
	publicURL string
	now       clock.Clock
}

type sealed[T any] struct {
	Value   T         `json:"value"`
	Expires time.Time `json:"expires"`
}

func newJar(settings config.Server, now clock.Clock) jar {
	// White space is dropped, as a key from a variable and from a file differ in it.
	unspaced := strings.Join(strings.Fields(string(settings.PrivateKey)), "")
	secret := slices.Concat([]byte(settings.ClientSecret), []byte(unspaced))
	key := must(hkdf.Key(sha256.New, secret, nil, "flaketender cookies 1", sha256.Size))
	return jar{must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(key)))), secret, settings.PublicURL, now}
}

// random returns text like rand.Text's, which is the same for the same purpose and which only this App can work out.
func (j jar) random(purpose string) string {
	const length = 26
	key := must(hkdf.Key(sha256.New, j.secret, nil, "flaketender random 1 "+purpose, sha256.Size))
	return base32.StdEncoding.EncodeToString(key)[:length]
}

// must is for calls that fail only on a wrong constant.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// blank is a cookie with no value. Over HTTPS, its name keeps a sibling domain from setting it.
func (j jar) blank(r *http.Request, name cookie) *http.Cookie {
	c := &http.Cookie{Name: string(name), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(j.publicURL, "https://") || overHTTPS(r) {
		c.Name, c.Secure = "__Host-"+c.Name, true
	}
	return c
}

func setCookie[T any](j jar, w http.ResponseWriter, r *http.Request, name cookie, value T, life time.Duration) {
	text := must(json.Marshal(sealed[T]{value, j.now().Add(life)}))
	c := j.blank(r, name)
	sealed := j.aead.Seal(nil, nil, text, []byte(name))
	c.Value, c.MaxAge = base64.RawURLEncoding.EncodeToString(sealed), int(life.Seconds())
	http.SetCookie(w, c)
}

// readCookie finds nothing in one that has expired, was changed, or was sealed under another name or key.
func readCookie[T any](j jar, r *http.Request, name cookie) (value T, found bool) {
	c, err := r.Cookie(j.blank(r, name).Name)
	if err != nil {
		return value, false
	}
	data, err := base64.RawURLEncoding.DecodeString(c.Value)
	if err == nil {
		data, err = j.aead.Open(nil, nil, data, []byte(name))
	}
	var s sealed[T]
	if err != nil || json.Unmarshal(data, &s) != nil || !j.now().Before(s.Expires) {
		return value, false
	}
	return s.Value, true
}

func (j jar) clear(w http.ResponseWriter, r *http.Request, name cookie) {
	c := j.blank(r, name)
	c.MaxAge = -1
	http.SetCookie(w, c)
}

// trim clears all but the newest few of the cookies whose names start alike. A browser sends the oldest first.
func (j jar) trim(w http.ResponseWriter, r *http.Request, start cookie, keep int) {
	prefix := j.blank(r, start).Name
	alike := list.Filter(r.Cookies(), func(c *http.Cookie) bool { return strings.HasPrefix(c.Name, prefix) })
	for _, c := range alike[:max(0, len(alike)-keep)] {
		j.clear(w, r, start+cookie(strings.TrimPrefix(c.Name, prefix)))
	}
}
