package sandbox

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const codeLife = time.Hour

// grant is what a one-time code stands for: an App to register, or a person signing in.
type grant struct {
	login               string
	manifest            *manifest
	redirect, challenge string
	expires             time.Time
}

func (s *Sandbox) grant(w http.ResponseWriter, req *http.Request, g grant) {
	code := rand.Text()
	g.expires = s.now().Add(codeLife)
	s.grants[code] = g
	sendBack(w, req, g.redirect, url.Values{"code": {code}, "state": {req.Form.Get("state")}})
}

func (s *Sandbox) redeem(code string) (grant, bool) {
	g, ok := s.grants[code]
	delete(s.grants, code)
	return g, ok && s.now().Before(g.expires)
}

func (s *Sandbox) manifestPage(w http.ResponseWriter, req *http.Request) {
	text := []byte(req.PostForm.Get("manifest"))
	m, err := parseManifest(text)
	switch {
	case !json.Valid(text):
		http.Error(w, "Invalid GitHub App configuration: the manifest is not JSON", http.StatusUnprocessableEntity)
	case err != nil:
		http.Error(w, "Invalid GitHub App configuration: "+err.Error(), http.StatusUnprocessableEntity)
	case m.RedirectURL == "":
		http.Error(w, "Invalid GitHub App configuration: redirect_url wasn't supplied", http.StatusUnprocessableEntity)
	case form{Title: "Create GitHub App", Hidden: req.PostForm}.confirmed(w, req):
		s.grant(w, req, grant{login: cmp.Or(req.PathValue("organization"), admin), manifest: &m, redirect: m.RedirectURL})
	}
}

func (c *call) convertManifest() reply {
	g, ok := c.redeem(c.PathValue("code"))
	if !ok || g.manifest == nil {
		return notFound()
	}
	c.register(*g.manifest, g.login)
	var secret *string
	if g.manifest.Hook.URL != "" {
		secret = new(webhookSecret)
	}
	return created(struct {
		wireApp
		ClientID      string  `json:"client_id"`
		ClientSecret  string  `json:"client_secret"`
		WebhookSecret *string `json:"webhook_secret"`
		PEM           string  `json:"pem"`
	}{c.wireApp(), clientID, clientSecret, secret, string(c.credentials().PrivateKey)})
}

// installPage installs the App on all of an organization's repositories.
func (s *Sandbox) installPage(w http.ResponseWriter, req *http.Request) {
	if req.PathValue("slug") != s.app.slug {
		http.NotFound(w, req)
		return
	}
	if !(form{Title: "Install", Field: "account", Value: s.app.owner}).confirmed(w, req) {
		return
	}
	account := cmp.Or(req.PostForm.Get("account"), s.app.owner)
	var repos []*Repo
	for _, id := range slices.Sorted(maps.Keys(s.reposByID)) {
		if r := s.reposByID[id]; r.owner == account && r.installation == nil {
			repos = append(repos, r)
		}
	}
	in := s.install(account, repos)
	if s.app.SetupURL == "" {
		_, _ = w.Write([]byte("Installed.\n"))
		return
	}
	sendBack(w, req, s.app.SetupURL,
		url.Values{"installation_id": {strconv.FormatInt(in.ID, 10)}, "setup_action": {"install"}})
}

func (s *Sandbox) authorizePage(w http.ResponseWriter, req *http.Request) {
	redirect, callbacks := req.Form.Get("redirect_uri"), s.app.CallbackURLs
	switch {
	case req.Form.Get("client_id") != clientID:
		http.NotFound(w, req)
	case redirect == "" || len(callbacks) > 0 && !slices.Contains(callbacks, redirect):
		http.Error(w, "The redirect_uri is not associated with this application.", http.StatusBadRequest)
	case form{Title: "Authorize", Field: "login", Value: admin}.confirmed(w, req):
		s.grant(w, req, grant{
			login: cmp.Or(req.PostForm.Get("login"), admin), redirect: redirect, challenge: req.Form.Get("code_challenge"),
		})
	}
}

// exchangeCode answers 200 even when it refuses, as GitHub does.
func (s *Sandbox) exchangeCode(w http.ResponseWriter, req *http.Request) {
	var answer struct {
		Token       string `json:"access_token,omitzero"`
		ExpiresIn   int    `json:"expires_in,omitzero"`
		Error       string `json:"error,omitzero"`
		Description string `json:"error_description,omitzero"`
	}
	g, ok := s.redeem(req.Form.Get("code"))
	proof := sha256.Sum256([]byte(req.Form.Get("code_verifier")))
	switch {
	case req.Form.Get("client_id") != clientID || req.Form.Get("client_secret") != clientSecret:
		answer.Error, answer.Description = "incorrect_client_credentials",
			"The client_id and/or client_secret passed are incorrect."
	case !ok || g.manifest != nil || g.challenge != "" && g.challenge != base64.RawURLEncoding.EncodeToString(proof[:]):
		answer.Error, answer.Description = "bad_verification_code", "The code passed is incorrect or expired."
	case cmp.Or(req.Form.Get("redirect_uri"), g.redirect) != g.redirect:
		answer.Error, answer.Description = "redirect_uri_mismatch", "The redirect_uri must match the registered callback URL."
	default:
		answer.Token = s.issueToken("ghu_", identity{login: g.login, expires: time.Now().Add(userTokenLife)})
		answer.ExpiresIn = int(userTokenLife.Seconds())
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(encode(answer)) // it fails only if the client has gone
}

func (c *call) revokeToken() reply {
	var request struct {
		Token string `json:"access_token"`
	}
	if !c.decode(&request) {
		return invalid("access_token is missing")
	}
	if _, known := c.tokens[request.Token]; !known || c.PathValue("client_id") != clientID {
		return notFound()
	}
	delete(c.tokens, request.Token)
	return reply{status: http.StatusNoContent}
}
