package handlers

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/github"
)

const (
	startSignInPath = "/auth/login"
	// signInLife is how long GitHub's code lasts, and sessionLife how long its token does.
	signInLife  = 10 * time.Minute
	sessionLife = 8 * time.Hour
	// maxReturnPath keeps the cookie that holds it under a browser's 4 KB.
	maxReturnPath = 1500
	// mostSignIns is how many tabs may be signing in at once. Each has a cookie, and a request can hold only so many.
	mostSignIns = 3
)

// signIn is a visit to GitHub that this browser began. Its cookie is named for its state parameter.
type signIn struct {
	Verifier string `json:"verifier"`
	Next     string `json:"next"`
}

// home is where people reach this server.
func (d *site) home(r *http.Request) string { return cmp.Or(d.Settings.PublicURL, origin(r)) }

func (d *site) oauth(r *http.Request) github.OAuth {
	s := d.Settings
	return github.OAuth{
		APIURL: s.GitHubAPIURL, ClientID: s.ClientID, ClientSecret: s.ClientSecret, RedirectURL: d.home(r) + signInPath,
	}
}

// returnPath is next if that is one of the dashboard's own pages, and else the home page.
func returnPath(next string) string {
	u, err := url.ParseRequestURI(next)
	if err != nil || !strings.HasPrefix(u.Path, "/repos/") ||
		path.Clean(u.Path) != u.Path || strings.Contains(u.Path, `\`) {
		return "/"
	}
	if next = (&url.URL{Path: u.Path, RawQuery: u.Query().Encode()}).String(); len(next) > maxReturnPath {
		return "/"
	}
	return next
}

func (d *site) startSignIn(w http.ResponseWriter, r *http.Request) {
	next := returnPath(r.FormValue("next"))
	// The cookie must be set on the host that GitHub will come back to. A proxy
	// may hide which host this is, so the move is made once at most.
	if home := d.home(r); !strings.HasSuffix(home, "://"+r.Host) && !r.Form.Has("moved") {
		redirect(w, r, home+startSignInPath+"?"+url.Values{"next": {next}, "moved": {"1"}}.Encode())
		return
	}
	state, visit := rand.Text(), signIn{Verifier: rand.Text() + rand.Text(), Next: next}
	d.jar.trim(w, r, signInCookie, mostSignIns-1)
	setCookie(d.jar, w, r, signInCookie+cookie(state), visit, signInLife)
	redirect(w, r, d.oauth(r).AuthorizeURL(state, visit.Verifier))
}

func (d *site) finishSignIn(w http.ResponseWriter, r *http.Request) {
	name := signInCookie + cookie(r.FormValue("state"))
	visit, begun := readCookie[signIn](d.jar, r, name)
	fail := func(status int, why string) {
		page := dashboard.NoticePage{Topic: dashboard.SignInFailed, Cause: why, Address: cmp.Or(visit.Next, "/")}
		writePage(w, d.Log, status, page)
	}
	if !begun {
		fail(http.StatusBadRequest,
			"This sign-in took over 10 minutes, or began in another browser. It also needs cookies to be allowed.")
		return
	}
	d.jar.clear(w, r, name)
	switch problem := r.FormValue("error"); problem {
	case "":
	case "access_denied":
		fail(http.StatusForbidden, "The sign-in was cancelled on GitHub.")
		return
	default:
		fail(http.StatusBadGateway, "GitHub refused the sign-in: "+cmp.Or(r.FormValue("error_description"), problem))
		return
	}
	token, err := d.oauth(r).Exchange(r.Context(), r.FormValue("code"), visit.Verifier)
	var user github.User
	if err == nil {
		user, err = d.access.user(r.Context(), token.Token)
	}
	if err != nil {
		d.Log.WarnContext(r.Context(), "a sign-in failed", "error", err)
		fail(http.StatusBadGateway, "GitHub did not confirm who you are. "+
			"If this goes on, the server's log has the reason; check GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET.")
		return
	}
	life := min(sessionLife, cmp.Or(token.ExpiresIn, sessionLife))
	s := session{Login: user.Login, Token: token.Token, CSRF: rand.Text()}
	// The forms in a tab that signed in first go on working.
	if earlier := d.viewer(r); earlier.Login == s.Login {
		s.CSRF = earlier.CSRF
	}
	setCookie(d.jar, w, r, sessionCookie, s, life)
	redirect(w, r, visit.Next)
}

// signOut also revokes the token, so that a copy of the cookie is worth nothing.
func (d *site) signOut(w http.ResponseWriter, r *http.Request) {
	if s, found := readCookie[session](d.jar, r, sessionCookie); found {
		if !s.sent(w, r) {
			d.refuse(w, r, viewer{session: s}, errStaleForm)
			return
		}
		if err := d.oauth(r).Revoke(r.Context(), s.Token); err != nil {
			d.Log.WarnContext(r.Context(), "could not revoke a token at sign-out", "error", err)
		}
		d.access.forget(s.Token)
		d.jar.clear(w, r, sessionCookie)
	}
	redirect(w, r, "/")
}

// sent reports whether a form came from one of this session's own pages.
func (s session) sent(w http.ResponseWriter, r *http.Request) bool {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	return sameSecret(r.PostFormValue("csrf"), s.CSRF)
}
