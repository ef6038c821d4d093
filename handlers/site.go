package handlers

import (
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/github"
)

const apiPrefix = "/api"

// site serves the dashboard.
type site struct {
	Options
	jar    jar
	access access
	// publicLists holds a *publicList for each installation.
	publicLists sync.Map
}

// mountDashboard adds the pages for people, their data as JSON, and signing in.
func mountDashboard(mux *http.ServeMux, o Options) {
	api := github.Options{APIURL: o.Settings.GitHubAPIURL, Clock: o.Clock, RetryDelay: o.RetryDelay}
	d := &site{Options: o, jar: newJar(o.Settings, o.Clock), access: newAccess(api)}
	const repo = "/repos/{owner}/{repo}"
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET " + startSignInPath: d.startSignIn,
		"GET " + signInPath:      d.finishSignIn,
		"POST /auth/logout":      d.signOut,

		"GET /{$}":                             d.guard(d.showHome),
		"GET " + repo + "/tokens":              d.guard(d.showTokens),
		"POST " + repo + "/tokens":             d.guard(d.createToken),
		"POST " + repo + "/tokens/{id}/revoke": d.guard(d.revokeToken),
	} {
		if !d.signsIn() {
			handler = d.explainNoSignIn
		}
		mux.Handle(pattern, handler)
	}
	mux.Handle("GET "+repo, d.open(d.showRanking))
	mux.Handle("GET "+repo+"/issues/{number}", d.open(d.showDetail))
	mux.Handle("GET "+apiPrefix+"/repos", d.guard(d.showHome))
	mux.Handle("GET "+apiPrefix+repo, d.guard(d.showRanking))
	mux.Handle("GET "+apiPrefix+repo+"/issues/{number}", d.guard(d.showDetail))
	mux.HandleFunc("GET /repos/", d.tidyAddress)
	mux.Handle("/", unrouted(mux, func(w http.ResponseWriter, r *http.Request, p refusedPage) {
		d.refuse(w, r, d.viewer(r), p)
	}))
}

func (d *site) signsIn() bool { return d.Settings.ClientID != "" && d.Settings.ClientSecret != "" }

// unrouted answers what no other route of mux does.
func unrouted(mux *http.ServeMux, refuse func(http.ResponseWriter, *http.Request, refusedPage)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		other := r.Clone(r.Context())
		for _, other.Method = range []string{http.MethodGet, http.MethodPost} {
			if _, pattern := mux.Handler(other); pattern != r.Pattern {
				w.Header().Set("Allow", other.Method)
				refuse(w, r, refusedPage{http.StatusMethodNotAllowed, "Wrong method", "This address takes " + other.Method + "."})
				return
			}
		}
		refuse(w, r, errNoPage)
	}
}

func (d *site) explainNoSignIn(w http.ResponseWriter, r *http.Request) {
	status := http.StatusServiceUnavailable
	if r.URL.Path == "/" {
		// The bot is at work all the same, and probes often ask for this page.
		status = http.StatusOK
	}
	writePage(w, d.Log, status, dashboard.NoticePage{Topic: dashboard.NoSignIn, Address: d.home(r) + signInPath})
}

// tidyAddress answers for an address that somebody cut short or ended with a slash.
func (d *site) tidyAddress(w http.ResponseWriter, r *http.Request) {
	tidy := *r.URL
	tidy.Path, tidy.RawPath = strings.TrimSuffix(strings.TrimSuffix(tidy.Path, "/"), "/issues"), ""
	if tidy.Path == r.URL.Path {
		d.refuse(w, r, d.viewer(r), errNoPage)
		return
	}
	redirect(w, r, returnPath(tidy.RequestURI()))
}

func wantsJSON(r *http.Request) bool { return strings.HasPrefix(r.URL.Path+"/", apiPrefix+"/") }

// viewer has no Token if nobody is signed in.
func (d *site) viewer(r *http.Request) viewer {
	if token := bearerToken(r); token != "" && wantsJSON(r) {
		return viewer{session{Token: token}}
	}
	s, _ := readCookie[session](d.jar, r, sessionCookie)
	return viewer{s}
}

type pageFunc func(http.ResponseWriter, *http.Request, viewer) error

// open lets in visitors too, so the page must decide what they see.
func (d *site) open(serve pageFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := d.viewer(r)
		if err := serve(w, r, v); err != nil {
			d.refuse(w, r, v, err)
		}
	}
}

// guard lets in no visitor, and a form only from the viewer's own page.
func (d *site) guard(serve pageFunc) http.HandlerFunc {
	return d.open(func(w http.ResponseWriter, r *http.Request, v viewer) error {
		switch {
		case v.visitor():
			return errSignedOut
		case r.Method == http.MethodPost && !v.sent(w, r):
			return errStaleForm
		}
		return serve(w, r, v)
	})
}

func (d *site) frame(r *http.Request, v viewer) dashboard.Frame {
	data := apiPrefix + r.URL.RequestURI()
	if r.URL.Path == "/" {
		data = apiPrefix + "/repos"
	}
	return dashboard.Frame{Login: v.Login, CSRF: v.CSRF, Address: r.URL.RequestURI(), JSON: data, Now: d.Clock()}
}

// show answers with a page, or with the data that it is made of.
func (d *site) show(w http.ResponseWriter, r *http.Request, data any, shown dashboard.Page) error {
	if wantsJSON(r) {
		writeJSON(w, http.StatusOK, data)
	} else {
		writePage(w, d.Log, http.StatusOK, shown)
	}
	return nil
}

// refusedPage is an error that is fit to show.
type refusedPage struct { //nolint:errname // it is the page as much as the error
	status      int
	title, text string
}

func (p refusedPage) Error() string { return p.text }

var (
	errSignedOut    = errors.New("sign in at /, or send a GitHub token that can read the repository as a bearer token")
	errNoPage       = refusedPage{http.StatusNotFound, "Not found", "There is no page at this address."}
	errNoRepository = refusedPage{http.StatusNotFound, "Repository not found",
		"It does not exist, you cannot read it, or the App is not installed on it."}
	errStaleForm = refusedPage{http.StatusForbidden, "Nothing was changed",
		"The form came from another site, or from before you last signed in. Reload its page and try again."}
	errUnavailable = refusedPage{http.StatusServiceUnavailable, "Please try again",
		"GitHub or the database did not answer. The server's log has the reason."}
)

// refuse is the one place where the dashboard's errors become statuses.
func (d *site) refuse(w http.ResponseWriter, r *http.Request, v viewer, err error) {
	if errors.Is(err, errSignedOut) || errors.Is(err, github.ErrUnauthorized) {
		d.askToSignIn(w, r, v)
		return
	}
	shown, fit := errors.AsType[refusedPage](err)
	if !fit {
		d.Log.WarnContext(r.Context(), "a page could not be shown", "route", r.Pattern, "error", err)
		shown = errUnavailable
	}
	if wantsJSON(r) {
		writeError(w, shown.status, shown.text)
		return
	}
	writePage(w, d.Log, shown.status, dashboard.RefusalPage{Frame: d.frame(r, v), Title: shown.title, Text: shown.text})
}

func (d *site) askToSignIn(w http.ResponseWriter, r *http.Request, v viewer) {
	if !v.script() {
		d.jar.clear(w, r, sessionCookie)
	}
	switch {
	case wantsJSON(r):
		w.Header().Set("WWW-Authenticate", "Bearer")
		writeError(w, http.StatusUnauthorized, errSignedOut.Error())
	case !d.signsIn():
		d.explainNoSignIn(w, r)
	case r.URL.Path == "/":
		writePage(w, d.Log, http.StatusOK, dashboard.NoticePage{Topic: dashboard.SignIn, Address: "/"})
	case r.Method == http.MethodPost:
		writePage(w, d.Log, http.StatusUnauthorized, dashboard.NoticePage{Topic: dashboard.SignIn, Address: tokensPath(r)})
	default:
		page := dashboard.NoticePage{Topic: dashboard.SignIn, Address: r.URL.RequestURI()}
		writePage(w, d.Log, http.StatusUnauthorized, page)
	}
}
