package gather

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/triage"
)

const (
	// roleMaxAge is how long a looked-up role serves for weighing reports. A command always asks GitHub.
	roleMaxAge = time.Hour
	// maxRoleLookUps is how many people are asked about one by one. For more, a list of the triagers costs less.
	maxRoleLookUps = 20
)

type cachedRole struct {
	role github.Role
	at   time.Time
}

func (r Reader) role(ctx context.Context, login string) (github.Role, error) {
	role, err := r.GitHub.Role(ctx, login)
	// Only a collaborator's token may ask, so a survey takes nobody's word.
	unasked := r.Surveying() && (github.Refused(err) || errors.Is(err, github.ErrUnauthorized))
	if err != nil && !unasked {
		return github.RoleNone, fmt.Errorf("look up the rights of %s: %w", login, err)
	}
	r.roles.Add(cacheKey{r.ID, login}, cachedRole{role, r.Now()})
	return role, nil
}

func (r Reader) isTriager(ctx context.Context, login string) (is bool, err error) {
	known, ok := r.roles.Get(cacheKey{r.ID, login})
	if !ok || r.Now().Sub(known.at) >= roleMaxAge {
		known.role, err = r.role(ctx, login)
	}
	return known.role >= github.RoleTriage, err
}

// weighPosts finds out whose word counts, for the posts that the report cites.
func (r Reader) weighPosts(ctx context.Context, s *Snapshot, thread triage.Thread) {
	t, trusted := &s.Record.Thread, map[string]bool{}
	for _, post := range t.Posts {
		// Rights count as they were when a person first spoke, unless that look-up may have failed.
		if post.Trusted || !t.Partial && len(s.Failed) == 0 {
			trusted[post.Author] = post.Trusted
		}
	}
	authors := append([]github.User{s.Live.Author}, list.Map(s.comments, func(c github.Comment) github.User {
		return c.Author
	})...)
	var unknown []string
	for _, n := range t.CitedPosts() {
		if _, known := trusted[authors[n].Login]; !known && !authors[n].Bot {
			unknown = append(unknown, authors[n].Login)
		}
	}
	for _, login := range r.triagersAmong(ctx, s, list.Distinct(unknown)) {
		trusted[login] = true
	}
	t.Posts = map[int]issue.Post{}
	for _, n := range t.CitedPosts() {
		post := thread.Posts[n]
		t.Posts[n] = issue.Post{
			Author: post.Author, At: post.Time, Trusted: trusted[post.Author],
			Reporter: list.ContainsFold(r.Config.TrustedReporters, post.Author),
		}
	}
}

func (r Reader) triagersAmong(ctx context.Context, s *Snapshot, logins []string) []string {
	if len(logins) > maxRoleLookUps {
		// Where the list is refused, GitHub may still tell of each person.
		if all, err := r.GitHub.Triagers(ctx); !github.Refused(err) && !github.Absent(err) {
			s.note(err)
			return list.Filter(logins, func(login string) bool { return list.ContainsFold(all, login) })
		}
	}
	return list.Filter(logins, func(login string) bool {
		is, err := r.isTriager(ctx, login)
		return s.note(err) && is
	})
}
