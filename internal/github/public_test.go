package github

import "testing"

func TestOnlyGitHubComOrItsSimulationHasPublicPages(t *testing.T) {
	for _, c := range []struct {
		api, page string
		want      bool
	}{
		{"", "https://github.com/acme/shop", true},
		{"https://proxy.invalid", "https://github.com/acme/shop", true},
		{"http://127.0.0.1:8000", "http://127.0.0.1:8000/acme/shop", true},
		{"http://127.0.0.1:8000", "https://git.invalid/acme/shop", false},
		{"https://api.acme.ghe.com", "https://acme.ghe.com/acme/shop", false},
		{"https://api.git.invalid", "https://git.invalid/acme/shop", false},
		{"https://git.invalid", "https://git.invalid/acme/shop", false},
		{"https://api.github.com.invalid", "https://github.com.invalid/acme/shop", false},
	} {
		s, err := newServer(Options{APIURL: c.api})
		if err != nil || s.onDotCom(c.page) != c.want {
			t.Errorf("%s through %q: want %t; %v", c.page, c.api, c.want, err)
		}
	}
}
