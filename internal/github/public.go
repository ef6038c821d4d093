package github

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"
)

// PublicRepositories lists those of an installation whose issues github.com shows to everybody. What an Enterprise
// Server calls public is so only behind its own sign-in or network.
func (a *App) PublicRepositories(ctx context.Context, installationID int64) ([]Repository, error) {
	s := a.installation(installationID)
	if s.enterprise() {
		return nil, nil
	}
	all, err := collect(s.api.Apps.ListReposIter(ctx, fullPages()), func(r *gh.Repository) Repository {
		if r.GetPrivate() || r.GetVisibility() != "public" || !r.GetHasIssues() || !s.onDotCom(r.GetHTMLURL()) {
			return Repository{}
		}
		return toRepository(r)
	})
	return slices.DeleteFunc(all, func(r Repository) bool { return r.ID == 0 }), err
}

// onDotCom reports whether a page is on github.com, or on a simulation of it on this machine.
func (s *server) onDotCom(page string) bool {
	ip, _ := netip.ParseAddr(s.root.Hostname())
	return strings.HasPrefix(page, WebURL(DefaultAPIURL)+"/") || ip.IsLoopback() && strings.HasPrefix(page, s.APIURL+"/")
}
