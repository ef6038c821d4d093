package handlers

import (
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/flaketender/flaketender/config"
)

const maxFormBytes = 16 << 10

// origin is the address by which the browser reached this server.
func origin(r *http.Request) string {
	if sent, err := config.ParseOrigin(r.Header.Get("Origin")); err == nil && r.Header.Get("Origin") != "null" {
		return sent
	}
	if overHTTPS(r) {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func overHTTPS(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
