package handlers_test

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
)

func TestSignInReturnsOnlyToTheDashboard(t *testing.T) {
	w := newWorld(t)
	for next, want := range map[string]string{
		shopPath + "?q=a+b&sort=rate":                shopPath + "?q=a+b&sort=rate",
		shopPath + "/issues/7?test=2":                shopPath + "/issues/7?test=2",
		"https://elsewhere.invalid" + shopPath:       shopPath,
		"":                                           "/",
		"//elsewhere.invalid":                        "/",
		"//elsewhere.invalid" + shopPath:             "/",
		`/\elsewhere.invalid`:                        "/",
		"/\t/elsewhere.invalid":                      "/",
		`/repos/../\elsewhere.invalid`:               "/",
		"/repos/%2e%2e//elsewhere.invalid":           "/",
		"javascript:alert(1)":                        "/",
		"/auth/login":                                "/",
		shopPath + "?q=" + strings.Repeat("x", 5000): "/",
	} {
		v := w.visitor()
		form := v.get("/auth/login?next="+url.QueryEscape(next), http.StatusOK)
		callback := v.staying().authorize(form, admin, http.StatusFound).Header.Get("Location")
		if got := v.staying().get(callback, http.StatusSeeOther).Header.Get("Location"); got != want {
			t.Errorf("next=%.60q returns to %.60q, want %q", next, got, want)
		}
	}
}

func TestACallbackWorksOnceAndOnlyInTheBrowserThatBeganIt(t *testing.T) {
	w := newWorld(t)
	begin := func(v *visitor) string {
		return v.staying().authorize(v.get("/auth/login", http.StatusOK), admin, http.StatusFound).Header.Get("Location")
	}
	first, second := w.visitor(), w.visitor()
	callback := begin(first)
	second.get(callback, http.StatusBadRequest)
	late := begin(second)
	second.get(callback, http.StatusBadRequest)
	second.get(shopPath, http.StatusUnauthorized)

	first.sees(callback, http.StatusOK, "acme/shop")
	first.get(callback, http.StatusBadRequest)

	w.clock.Advance(11 * time.Minute)
	second.sees(late, http.StatusBadRequest, "over 10 minutes")
	second.sees(begin(second)+"&error=access_denied", http.StatusForbidden, "cancelled")
	second.sees(strings.Replace(begin(second), "code=", "code=x", 1), http.StatusBadGateway, "did not confirm")
	second.get(shopPath, http.StatusUnauthorized)
}

func TestSignInsThatWereLeftDoNotPileUp(t *testing.T) {
	v := newWorld(t).visitor()
	var form page
	for range 10 {
		form = v.get("/auth/login", http.StatusOK)
	}
	if cookies := v.cookies(); len(cookies) != 3 {
		t.Errorf("the cookies are %v", cookies)
	}
	v.authorize(form, admin, http.StatusOK)
}

func TestASessionIsSealedAndOutlastsTheServer(t *testing.T) {
	w := newWorld(t)
	v := w.signIn(reader)
	cookies := v.cookies()
	if len(cookies) != 1 {
		t.Fatalf("the cookies are %v", cookies)
	}
	sealed, err := base64.RawURLEncoding.DecodeString(cookies[0].Value)
	if err != nil || strings.Contains(string(sealed), "ghu_") || strings.Contains(string(sealed), reader) {
		t.Errorf("the cookie can be read: %q, %v", sealed, err)
	}
	changed := w.visitor()
	sealed[len(sealed)/2] ^= 1
	changed.setCookies(&http.Cookie{Name: cookies[0].Name, Value: base64.RawURLEncoding.EncodeToString(sealed)})
	changed.get(shopPath, http.StatusUnauthorized)

	restart := func() {
		if err := w.srv.Stop(t.Context()); err != nil {
			t.Fatal(err)
		}
		w.start()
		v.setCookies(cookies...)
	}
	secret := w.settings.ClientSecret
	w.settings.ClientSecret = "another"
	restart()
	v.get(shopPath, http.StatusUnauthorized)
	w.settings.ClientSecret, w.settings.PrivateKey = secret, []byte(strings.TrimSpace(string(w.settings.PrivateKey)))
	restart()
	v.get(shopPath, http.StatusOK)

	w.clock.Advance(8 * time.Hour)
	v.get(shopPath, http.StatusUnauthorized)
}

func TestSigningOutEndsEveryCopyOfTheCookie(t *testing.T) {
	w := newWorld(t)
	v, copied := w.signIn(reader), w.visitor()
	copied.setCookies(v.cookies()...)
	copied.get(shopPath, http.StatusOK)
	v.post("/auth/logout", nil, http.StatusForbidden)
	v.get(shopPath, http.StatusOK)

	v.post("/auth/logout", v.form(), http.StatusOK)
	if len(v.cookies()) > 0 {
		t.Errorf("cookies are left: %v", v.cookies())
	}
	copied.get(shopPath, http.StatusUnauthorized)
}

func TestCookiesAreSetAtThePublicAddress(t *testing.T) {
	for public, secure := range map[string]bool{"https://flaky.invalid": true, "http://flaky.invalid": false} {
		v := newWorld(t, func(s *config.Server) { s.PublicURL = public }).visitor().staying()
		moved := v.get("/auth/login", http.StatusSeeOther)
		path, atHome := strings.CutPrefix(moved.Header.Get("Location"), public)
		if !atHome || len(moved.Cookies()) > 0 {
			t.Fatalf("from another host, sign-in answers %v", moved.Header)
		}
		// As through a proxy that passes on its own Host.
		begun := v.get(path, http.StatusSeeOther)
		if to, _ := begun.Location(); to.Query().Get("redirect_uri") != public+"/auth/callback" {
			t.Errorf("sign-in goes to %s", to)
		}
		c := begun.Cookies()[0]
		guarded := c.HttpOnly && c.SameSite == http.SameSiteLaxMode
		if !guarded || c.Secure != secure || strings.HasPrefix(c.Name, "__Host-") != secure {
			t.Errorf("at %s the cookie is %s", public, c)
		}
	}
}

func TestWithNoClientIDThePagesSayWhatToDo(t *testing.T) {
	w := newWorld(t, func(s *config.Server) { s.ClientID, s.ClientSecret = "", "" })
	v := w.visitor()
	statuses := map[string]int{
		"/": http.StatusOK, shopPath: http.StatusServiceUnavailable, "/auth/login": http.StatusServiceUnavailable,
	}
	for path, status := range statuses {
		v.sees(path, status, "GITHUB_CLIENT_ID", "GITHUB_CLIENT_SECRET", w.srv.URL()+"/auth/callback")
	}
	v.bearer = w.sb.Token(reader)
	v.get("/api"+shopPath, http.StatusOK)
}
