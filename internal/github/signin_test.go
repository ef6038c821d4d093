package github_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/github"
)

func TestARedirectNeverCarriesTheSecretOn(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/elsewhere" {
			t.Error("the redirect was followed")
			return
		}
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}))
	defer site.Close()
	oauth := github.OAuth{APIURL: site.URL, ClientID: "id", ClientSecret: "secret"}
	if _, err := oauth.Exchange(t.Context(), "code", "verifier"); err == nil || !strings.Contains(err.Error(), "307") {
		t.Errorf("got %v", err)
	}
}
