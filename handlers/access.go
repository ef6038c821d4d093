package handlers

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/flaketender/flaketender/internal/github"
)

const (
	// recheckAfter is how long somebody who lost access may go on reading.
	recheckAfter = 2 * time.Minute
	keptAnswers  = 4096
)

// viewer is who asks: a person with a session, a script with a GitHub token and no Login, or a visitor with neither.
type viewer struct{ session }

func (v viewer) script() bool  { return v.Login == "" }
func (v viewer) visitor() bool { return v.Token == "" }

// access asks GitHub, with the viewer's own token, what they may read.
type access struct {
	options github.Options
	answers *lru.Cache[question, answer]
}

// question is about one repository, or with no name, about all.
type question struct {
	token [sha256.Size]byte
	name  string
}

type answer struct {
	repositories []github.Access
	at           time.Time
}

func newAccess(options github.Options) access {
	return access{options, must(lru.New[question, answer](keptAnswers))}
}

// ask keeps an answer for a short while, and a failure not at all.
func (a access) ask(token, name string, lookUp func(*github.Client) ([]github.Access, error)) ([]github.Access, error) {
	q, now := question{sha256.Sum256([]byte(token)), name}, a.options.Clock()
	if kept, ok := a.answers.Get(q); ok && now.Sub(kept.at) < recheckAfter {
		return kept.repositories, nil
	}
	client, err := github.NewClient(a.options, token)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	repositories, err := lookUp(client)
	if err == nil {
		a.answers.Add(q, answer{repositories, now})
	}
	return repositories, err
}

// forget makes the next question with a token go to GitHub.
func (a access) forget(token string) {
	hash := sha256.Sum256([]byte(token))
	for _, q := range a.answers.Keys() {
		if q.token == hash {
			a.answers.Remove(q)
		}
	}
}

func (a access) user(ctx context.Context, token string) (github.User, error) {
	client, err := github.NewClient(a.options, token)
	if err != nil {
		return github.User{}, err
	}
	defer client.Close()
	return client.User(ctx)
}

// all lists the App's repositories in which a person has a role.
func (a access) all(ctx context.Context, v viewer) ([]github.Access, error) {
	return a.ask(v.Token, "", func(c *github.Client) ([]github.Access, error) { return c.UserRepositories(ctx) })
}

// to finds a repository that the viewer can read. It never looks at the store,
// so one that is hidden and one that does not exist take the same path.
func (a access) to(ctx context.Context, v viewer, name string) (github.Access, error) {
	if !v.script() {
		all, err := a.all(ctx, v)
		if err != nil {
			return github.Access{}, err
		}
		if n := slices.IndexFunc(all, func(r github.Access) bool { return strings.EqualFold(r.FullName, name) }); n >= 0 {
			return all[n], nil
		}
	}
	// A public repository needs no role, and a renamed one answers to its old name.
	found, err := a.ask(v.Token, name, func(c *github.Client) ([]github.Access, error) {
		repo := c.Repo(name)
		info, err := repo.Info(ctx)
		if err == nil && info.Private {
			// A token can know of a repository and yet not be let into its issues.
			_, err = repo.Labels(ctx)
		}
		switch {
		case hidden(err):
			return nil, nil
		case err != nil:
			return nil, err
		}
		return []github.Access{{Repository: info}}, nil
	})
	switch {
	case err != nil:
		return github.Access{}, err
	case len(found) == 0:
		return github.Access{}, errNoRepository
	}
	return found[0], nil
}

// hidden reports whether GitHub said no, rather than gave no answer.
func hidden(err error) bool {
	_, lacks := errors.AsType[*github.MissingPermission](err)
	refused, other := errors.AsType[*github.APIError](err)
	denied := lacks || other && refused.Status < http.StatusInternalServerError
	absent := errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrGone)
	return denied || absent || errors.Is(err, github.ErrSuspended)
}
