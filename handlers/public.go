package handlers

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/flaketender/flaketender/internal/github"
)

// publicList is what GitHub last said of one installation. Visitors share it, so that however many come, they
// cost one listing each recheckAfter.
type publicList struct {
	mu           sync.Mutex
	repositories []github.Repository
	at           time.Time
}

// public finds a repository for a visitor who has not signed in. Whatever is not known to be public gets one answer.
func (d *site) public(ctx context.Context, name string) (github.Access, error) {
	repo, known, err := d.Store.RepoNamed(ctx, name)
	if err != nil {
		return github.Access{}, err
	}
	// GitHub is not asked of a private one, which would take longer than one that does not exist.
	if !known || repo.Private || repo.Suspended || !d.allows(repo.FullName) {
		return github.Access{}, errSignedOut
	}
	// The webhook that it has turned private may have been lost.
	listed := d.publicIn(ctx, repo.Installation)
	n := slices.IndexFunc(listed, func(r github.Repository) bool { return r.ID == repo.ID })
	if n < 0 {
		return github.Access{}, errSignedOut
	}
	return github.Access{Repository: listed[n]}, nil
}

// publicIn keeps a failure as long as an answer, and takes it to mean that nothing is public.
func (d *site) publicIn(ctx context.Context, installation int64) []github.Repository {
	kept, _ := d.publicLists.LoadOrStore(installation, &publicList{})
	l := kept.(*publicList)
	l.mu.Lock()
	defer l.mu.Unlock()
	if now := d.Clock(); now.Sub(l.at) >= recheckAfter {
		listed, err := d.App.PublicRepositories(context.WithoutCancel(ctx), installation)
		if l.repositories, l.at = listed, now; err != nil {
			l.repositories = nil
			d.Log.WarnContext(ctx, "pages need a sign-in until GitHub says which repositories are public", "error", err)
		}
	}
	return l.repositories
}
