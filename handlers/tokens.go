package handlers

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	maxTokenName = 100
	// secretLife is how long a new token waits, sealed in a cookie, for the redirect that shows it.
	secretLife = time.Minute
)

var errNotAdmin = refusedPage{http.StatusForbidden, "Only admins manage upload tokens",
	"Ask an admin of this repository to make one for you."}

// newToken crosses the redirect after the form, so that a reload neither shows it again nor makes another.
type newToken struct {
	Repo   int64  `json:"repo"`
	Secret string `json:"secret"`
}

func tokensPath(r *http.Request) string {
	return "/repos/" + url.PathEscape(r.PathValue("owner")) + "/" + url.PathEscape(r.PathValue("repo")) + "/tokens"
}

// administered is repository for an admin. Before a change, it asks GitHub afresh.
func (d *site) administered(r *http.Request, v viewer) (github.Access, error) {
	if r.Method == http.MethodPost {
		d.access.forget(v.Token)
	}
	repo, err := d.repository(r, v)
	if err == nil && !repo.Admin {
		err = errNotAdmin
	}
	return repo, err
}

func (d *site) showTokens(w http.ResponseWriter, r *http.Request, v viewer) error {
	repo, err := d.administered(r, v)
	if err != nil {
		return err
	}
	shown, err := d.tokensPage(r, v, repo)
	if err != nil {
		return err
	}
	if made, found := readCookie[newToken](d.jar, r, secretCookie); found && made.Repo == repo.ID {
		shown.Secret = made.Secret
		d.jar.clear(w, r, secretCookie)
	}
	writePage(w, d.Log, http.StatusOK, shown)
	return nil
}

func (d *site) tokensPage(r *http.Request, v viewer, repo github.Access) (dashboard.TokensPage, error) {
	shown := dashboard.TokensPage{Frame: d.frame(r, v), Repository: describe(repo), Server: d.home(r), Form: rand.Text()}
	tokens, err := d.Store.Tokens(r.Context(), repo.ID)
	for _, token := range tokens {
		shown.Tokens = append(shown.Tokens, dashboard.Token(token))
	}
	return shown, err
}

func (d *site) createToken(w http.ResponseWriter, r *http.Request, v viewer) error {
	repo, err := d.administered(r, v)
	if err != nil {
		return err
	}
	shown, err := d.tokensPage(r, v, repo)
	if err != nil {
		return err
	}
	shown.Name = strings.TrimSpace(r.PostFormValue("name"))
	// A form that is sent twice, as by a double click, makes one token, and each answer shows it.
	random := d.jar.random(fmt.Sprint(repo.ID, v.CSRF, cmp.Or(r.PostFormValue("form"), rand.Text()), shown.Name))
	if shown.Problem = nameProblem(shown.Name, store.TokenID(random), shown.Tokens); shown.Problem != "" {
		writePage(w, d.Log, http.StatusUnprocessableEntity, shown)
		return nil
	}
	token, secret, err := d.Store.CreateTokenOnce(r.Context(), repo.ID, shown.Name, random)
	if err != nil {
		return err
	}
	d.Log.InfoContext(r.Context(), "made an upload token", "repo", repo.FullName, "id", token.ID, "by", v.Login)
	setCookie(d.jar, w, r, secretCookie, newToken{repo.ID, secret}, secretLife)
	redirect(w, r, tokensPath(r))
	return nil
}

func nameProblem(name, id string, tokens []dashboard.Token) string {
	switch {
	case name == "" || utf8.RuneCountInString(name) > maxTokenName:
		return fmt.Sprintf("Give it a name of 1 to %d characters.", maxTokenName)
	case slices.ContainsFunc(tokens, func(t dashboard.Token) bool { return t.Name == name && t.ID != id }):
		return "A token has this name already. Give this one another, so that you can tell them apart."
	}
	return ""
}

// revokeToken takes a token that has already gone for done, as after a double click.
func (d *site) revokeToken(w http.ResponseWriter, r *http.Request, v viewer) error {
	repo, err := d.administered(r, v)
	if err != nil {
		return err
	}
	revoked, err := d.Store.RevokeToken(r.Context(), repo.ID, r.PathValue("id"))
	if err != nil {
		return err
	}
	if revoked {
		d.Log.InfoContext(r.Context(), "revoked an upload token",
			"repo", repo.FullName, "id", r.PathValue("id"), "by", v.Login)
	}
	redirect(w, r, tokensPath(r))
	return nil
}
