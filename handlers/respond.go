package handlers

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"mime"
	"net/http"
	"path"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/templates"
)

const (
	assetPattern = "/assets/{name}"
	// pagePolicy lets a page load nothing but this server's own files.
	pagePolicy = "default-src 'none'; style-src 'self'; script-src 'self'; " +
		"img-src 'self'; base-uri 'none'; frame-ancestors 'none'"
	// retrySeconds is the Retry-After of a 503.
	retrySeconds = "5"
)

// refusal is why a request gets a status other than success.
type refusal struct {
	status int
	reason string
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	// Only a client that has gone makes this fail.
	_ = json.NewEncoder(w).Encode(value)
}

func writeError(w http.ResponseWriter, status int, message string) {
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", retrySeconds)
	}
	writeJSON(w, status, struct {
		Error string `json:"error"`
	}{message})
}

func writePage(w http.ResponseWriter, log *slog.Logger, status int, shown dashboard.Page) {
	var html bytes.Buffer
	if err := templates.WritePage(&html, shown); err != nil {
		log.Error("could not render a page", "error", err)
		http.Error(w, "The page could not be rendered; see the server's log.", http.StatusInternalServerError)
		return
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	policy := pagePolicy
	// The review of a new App posts its form to GitHub.
	if _, leaves := shown.(dashboard.SetupReviewPage); !leaves {
		policy += "; form-action 'self'"
	}
	header.Set("Content-Security-Policy", policy)
	// Addresses hold tokens and the names of private repositories.
	header.Set("Referrer-Policy", "strict-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	w.Write(html.Bytes())
}

// notice answers every request with one page.
func notice(log *slog.Logger, status int, shown dashboard.Page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { writePage(w, log, status, shown) })
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	data, err := templates.PageAsset(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	w.Write(data)
}

func redirect(w http.ResponseWriter, r *http.Request, address string) {
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, address, http.StatusSeeOther)
}
