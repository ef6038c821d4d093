package handlers_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/sandbox"
)

const recheck = 2 * time.Minute

func TestAHiddenRepositoryLooksLikeNone(t *testing.T) {
	w := newWorld(t)
	w.report(flakies()[0])
	script := w.visitor()
	script.bearer = w.sb.Token(stranger)
	for name, c := range map[string]struct {
		*visitor
		prefixes []string
		status   int
	}{
		"signed out": {w.visitor(), []string{"", "/api"}, http.StatusUnauthorized},
		"stranger":   {w.signIn(stranger), []string{"", "/api"}, http.StatusNotFound},
		"script":     {script, []string{"/api"}, http.StatusNotFound},
	} {
		for _, prefix := range c.prefixes {
			for _, rest := range []string{"", "?sort=wrong", "/issues/1", "/issues/2", "/issues/x", "/tokens"} {
				if prefix+rest == "/api/tokens" {
					continue
				}
				hidden, none := c.get(prefix+shopPath+rest, c.status), c.get(prefix+"/repos/acme/none"+rest, c.status)
				if strings.ReplaceAll(hidden.text, "%2Fshop", "%2Fnone") != none.text {
					t.Errorf("%s, %s: the answers differ:\n%s\n%s", name, prefix+rest, hidden.text, none.text)
				}
			}
		}
	}
}

func TestWhoSeesWhichRepositories(t *testing.T) {
	w := newWorld(t)
	w.install.CreateRepo("website", sandbox.RepoOptions{Roles: map[string]string{admin: "write"}})
	w.sb.CreateRepo("acme/uninstalled", sandbox.RepoOptions{Roles: map[string]string{admin: "admin"}})
	w.report(flakies()[0])
	for login, want := range map[string]string{admin: "acme/shop acme/website", reader: "acme/shop", stranger: ""} {
		v := w.signIn(login)
		var names []string
		for _, r := range fetch[dashboard.Home](v, "/repos").Repositories {
			names = append(names, r.FullName)
			if shop := r.FullName == "acme/shop"; r.Admin != (shop && login == admin) || (r.Open == 1) != shop || !r.Known {
				t.Errorf("%s sees %+v", login, r)
			}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s sees %q, want %q", login, got, want)
		}
		v.get("/repos/ACME/Website", http.StatusOK)
		v.get("/repos/acme/website/tokens", http.StatusForbidden)
		v.get("/repos/acme/uninstalled", http.StatusNotFound)
	}
}

func TestAccessIsCheckedAgainAfterAShortWhile(t *testing.T) {
	w := newWorld(t)
	v := w.signIn(reader)
	w.shop.SetRole(reader, "")
	w.settle()
	w.sb.ResetCalls()
	v.get(shopPath, http.StatusOK)
	if calls := w.sb.Calls(); len(calls) > 0 {
		t.Errorf("a page cost API calls:\n%s", calls)
	}
	w.clock.Advance(recheck)
	v.get(shopPath, http.StatusNotFound)

	w.shop.SetRole(reader, "read")
	v.sees("/?installation_id=1", http.StatusOK, "acme/shop")

	// With no answer from GitHub, an old yes does not stand.
	w.clock.Advance(recheck)
	w.settle()
	w.sb.FailNext(sandbox.UntimedLimit, http.MethodGet, "/user/installations")
	v.get(shopPath, http.StatusServiceUnavailable)
	v.get(shopPath, http.StatusOK)

	w.sb.RevokeTokens()
	w.clock.Advance(recheck)
	v.sees(shopPath, http.StatusUnauthorized, "Sign in with GitHub")
}

func TestLinksFollowARepositoryAndNotItsName(t *testing.T) {
	w := newWorld(t)
	w.report(flakies()[0])
	w.shop.Rename("store")
	w.settle()
	w.signIn(reader).sees(shopPath+"/issues/1", http.StatusOK, "acme/store", flakies()[0].name)

	w.install.CreateRepo("shop", sandbox.RepoOptions{})
	w.settle()
	v := w.signIn(stranger)
	v.sees(shopPath, http.StatusOK, "No flaky tests yet")
	v.get(shopPath+"/issues/1", http.StatusNotFound)

	v = w.signIn(reader)
	w.install.Uninstall()
	w.settle()
	v.get("/repos/acme/store", http.StatusNotFound)
}

func TestOnlyAnAdminsOwnFormChangesTokens(t *testing.T) {
	w := newWorld(t)
	w.install.CreateRepo("website", sandbox.RepoOptions{Roles: map[string]string{reader: "admin"}})
	w.settle()
	const tokens = shopPath + "/tokens"
	named := func(form url.Values, name string) url.Values {
		form.Set("name", name)
		return form
	}
	owner, other := w.signIn(admin), w.signIn(reader)
	made := owner.post(tokens, named(owner.form(), "jenkins"), http.StatusOK)
	secret := regexp.MustCompile(`flkt_\w+`).FindString(made.text)
	revoke := regexp.MustCompile(`/tokens/\w+/revoke`).FindString(made.text)
	if again := owner.get(tokens, http.StatusOK); secret == "" || strings.Contains(again.text, secret) {
		t.Errorf("the secret %q is not shown exactly once", secret)
	}

	script := w.visitor()
	script.bearer = w.sb.Token(admin)
	for _, path := range []string{tokens, shopPath + revoke} {
		script.post(path, named(owner.form(), "x"), http.StatusUnauthorized)
		other.post(path, named(other.form(), "x"), http.StatusForbidden)
		owner.post(path, named(url.Values{}, "x"), http.StatusForbidden)
		owner.post(path, named(other.form(), "x"), http.StatusForbidden)
		owner.post(path+"?"+owner.form().Encode(), named(url.Values{}, "x"), http.StatusForbidden)
	}
	other.post("/repos/acme/website"+revoke, other.form(), http.StatusOK)
	owner.post(tokens, named(owner.form(), " "), http.StatusUnprocessableEntity)
	owner.post(tokens, named(owner.form(), strings.Repeat("é", 101)), http.StatusUnprocessableEntity)

	// A change waits for no cache to expire.
	form := named(owner.form(), "x")
	w.shop.SetRole(admin, "write")
	owner.post(tokens, form, http.StatusForbidden)

	if left, err := w.srv.Store.Tokens(t.Context(), w.shop.ID); err != nil || len(left) != 1 || left[0].Name != "jenkins" {
		t.Errorf("the tokens are %v, %v", left, err)
	}
}
