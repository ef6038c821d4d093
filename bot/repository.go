package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	day = 24 * time.Hour
	// clockSlack allows for what GitHub lists late, and for a difference of clocks that is not yet known.
	clockSlack = 5 * time.Minute
)

// repository is the bot at work in one repository, for the length of one job.
type repository struct {
	*Bot
	store.Repo
	gh    *github.Repo
	log   *slog.Logger
	cause store.Job
	setup setup
	cfg   config.Repo
	// began is when the job did, and so is before anything that it has read.
	began time.Time
	// surveying forces a dry run, and lifts the daily pace so that the whole backlog is shown.
	surveying bool
}

// inRepository runs work if the repository is active. It makes no API call of its own.
func (b *Bot) inRepository(ctx context.Context, repo store.Repo, cause store.Job, work func(*repository) error) error {
	if !repo.Active() {
		return nil
	}
	r := &repository{Bot: b, Repo: repo, gh: b.app.Repo(repo.Installation, repo.FullName), cause: cause, began: b.now(), log: b.log.With("repo", repo.FullName)}
	if cause.Delivery != "" {
		r.log = r.log.With("delivery", cause.Delivery)
	}
	err := r.loadSetup(ctx)
	if err == nil {
		err = work(r)
	}
	switch {
	case errors.Is(err, github.ErrArchived), errors.Is(err, github.ErrSuspended), errors.Is(err, github.ErrUninstalled):
		// Nothing can be done now. If the repository comes back, its scan finds what was missed.
		r.log.WarnContext(ctx, "the repository is out of reach", "error", err)
		return b.syncInstallation(ctx, repo.Installation)
	case err != nil:
		return fmt.Errorf("%s: %w", repo.FullName, err)
	default:
		return nil
	}
}

// onGitHub turns a time by our clock into one that can be compared with GitHub's.
func (b *Bot) onGitHub(ours time.Time) time.Time {
	if b.app == nil {
		return ours
	}
	return b.app.TheirTime(ours)
}

// locked runs work as the only holder of a name in this repository, across replicas.
func (r *repository) locked(ctx context.Context, name string, work func(context.Context) error) error {
	return r.store.Lock(ctx, strconv.FormatInt(r.ID, 10)+"/"+name, work)
}

func (r *repository) dryRun() bool { return r.cfg.DryRun || r.surveying || r.setup.dryRunForced() }

// mayWrite is asked before every write. With a config that is not known, the job fails, and so is tried again.
func (r *repository) mayWrite() (bool, error) {
	switch {
	case r.dryRun():
		return false, nil
	case !r.setup.known():
		return false, errSetupUnknown
	}
	return true, nil
}

func (r *repository) issueURL(number int) string { return r.URL + "/issues/" + strconv.Itoa(number) }

func (r *repository) enqueueOpenIssues(ctx context.Context, kind string) error {
	numbers, err := r.store.OpenIssues(ctx, r.ID, false)
	if err != nil {
		return err
	}
	return r.store.Enqueue(ctx, r.jobs(kind, numbers)...)
}

// role looks up somebody's rights. A command always asks GitHub; weighing a report may use a recent answer.
func (r *repository) role(ctx context.Context, login string, maxAge time.Duration) (github.Role, error) {
	key := cacheKey{r.ID, login}
	if cached, ok := r.caches.roles.Get(key); ok && maxAge > 0 && r.now().Sub(cached.at) < maxAge {
		return cached.role, nil
	}
	role, err := r.gh.Role(ctx, login)
	if r.surveying && err != nil && (refused(err) || errors.Is(err, github.ErrUnauthorized)) {
		// Only a collaborator's token may ask, so a survey takes nobody's word.
		err = nil
	}
	if err != nil {
		return github.RoleNone, fmt.Errorf("look up the rights of %s: %w", login, err)
	}
	r.caches.roles.Add(key, cachedRole{role, r.now()})
	return role, nil
}

// isSelf reports whether a user is this App.
func (r *repository) isSelf(ctx context.Context, user github.User) (bool, error) {
	if !user.Bot || r.app == nil {
		return user.Bot, nil
	}
	login, err := r.app.Login(ctx)
	return strings.EqualFold(user.Login, login), err
}
