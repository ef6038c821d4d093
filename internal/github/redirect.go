package github

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// redirects reports a renamed repository or a transferred issue. A 302 is a
// download, which the caller fetches without the token.
func (r *reply) redirects() bool {
	return r.status == http.StatusMovedPermanently || r.status == http.StatusTemporaryRedirect ||
		r.status == http.StatusPermanentRedirect
}

// repoAddress is an API address cut after its repository: repos/OWNER/NAME or repositories/ID.
type repoAddress struct {
	url        *url.URL
	repo, rest string
}

// locate refuses an address outside the API, where the token must not go.
func (s *server) locate(from *url.URL, location string) (repoAddress, error) {
	u, err := from.Parse(location)
	if err == nil && u.Scheme == s.root.Scheme && u.Host == s.root.Host {
		path, inside := strings.CutPrefix(u.Path, s.root.Path+"/")
		parts := strings.Split(path, "/")
		n := map[string]int{"repos": 3, "repositories": 2}[parts[0]]
		if inside && n > 0 && len(parts) >= n {
			return repoAddress{u, strings.Join(parts[:n], "/"), strings.Join(parts[n:], "/")}, nil
		}
	}
	return repoAddress{}, fmt.Errorf("not following a redirect to %q; check the API URL", location)
}

// follow repeats a request at a renamed repository's address, with the same
// method and body. It never follows an issue into another repository.
func (s *session) follow(req *http.Request, r *reply) (*reply, error) {
	to, err := s.locate(req.URL, r.header.Get("Location"))
	if err != nil {
		return nil, err
	}
	if moved := to.issue(); moved != nil {
		renamed, err := s.renamed(req, to)
		if err != nil {
			return nil, err
		}
		if !renamed {
			return nil, moved
		}
	}
	next := req.Clone(req.Context())
	next.URL = to.url
	if r, err = s.retry(next); err != nil || !r.redirects() {
		return r, err
	}
	if to, err = s.locate(next.URL, r.header.Get("Location")); err != nil {
		return nil, err
	}
	if moved := to.issue(); moved != nil {
		return nil, moved
	}
	return nil, fmt.Errorf("redirected twice, to %s", to.url)
}

// renamed tells a rename from a transfer to the same number, by asking where
// the repository itself has gone.
func (s *session) renamed(req *http.Request, to repoAddress) (bool, error) {
	from, err := s.locate(req.URL, req.URL.String())
	if err != nil || from.rest != to.rest {
		return false, err
	}
	probe, err := s.api.NewRequest(req.Context(), http.MethodGet, from.repo, nil)
	if err != nil {
		return false, err
	}
	r, err := s.retry(probe)
	if err != nil || !r.redirects() {
		return false, err
	}
	home, err := s.locate(probe.URL, r.header.Get("Location"))
	return home.repo == to.repo, err
}

// issue returns the issue that the address is in, or nil.
func (p repoAddress) issue() *Moved {
	rest, ok := strings.CutPrefix(p.rest, "issues/")
	digits, _, _ := strings.Cut(rest, "/")
	number, err := strconv.Atoi(digits)
	if !ok || err != nil {
		return nil
	}
	if name, ok := strings.CutPrefix(p.repo, "repos/"); ok {
		return &Moved{Repo: name, Number: number}
	}
	id, _ := strconv.ParseInt(strings.TrimPrefix(p.repo, "repositories/"), 10, 64)
	return &Moved{RepoID: id, Number: number}
}
