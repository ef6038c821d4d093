package job

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/templates"
)

// Server is what all jobs share.
type Server struct {
	Store *store.Store
	// App is nil for a survey, which reads with a person's token.
	App      *github.App
	Settings config.Server
	Now      clock.Clock
	// Acted counts actions by kind and state.
	Acted *prometheus.CounterVec
}

// Polling is true when no webhooks come.
func (s *Server) Polling() bool { return s.Settings.PollInterval > 0 }

// Surveying forces a dry run, and lifts the daily pace so that the whole backlog is shown.
func (s *Server) Surveying() bool { return s.App == nil }

// OnGitHub turns a time by our clock into one that can be compared with GitHub's.
func (s *Server) OnGitHub(ours time.Time) time.Time {
	if s.Surveying() {
		return ours
	}
	return s.App.TheirTime(ours)
}

// IsSelf reports whether a user is this App. A survey takes any bot for it.
func (s *Server) IsSelf(ctx context.Context, user github.User) (bool, error) {
	if !user.Bot || s.Surveying() {
		return user.Bot, nil
	}
	login, err := s.App.Login(ctx)
	return strings.EqualFold(user.Login, login), err
}

// Wrote reports whether the App wrote a text under a key. Anyone can paste a marker, so the author counts too.
func (s *Server) Wrote(ctx context.Context, key string, author github.User, text string) (bool, error) {
	if templates.MarkerKey(text) != key {
		return false, nil
	}
	return s.IsSelf(ctx, author)
}

// OwnComment returns the App's first comment with a key. Its ID is 0 if there is none.
func (s *Server) OwnComment(ctx context.Context, comments []github.Comment, key string) (github.Comment, error) {
	for _, comment := range comments {
		if own, err := s.Wrote(ctx, key, comment.Author, comment.Body); own || err != nil {
			return comment, err
		}
	}
	return github.Comment{}, nil
}

// Repo is one repository, for the length of one job.
type Repo struct {
	*Server
	store.Repo
	GitHub *github.Repo
	Log    *slog.Logger
	// Cause is the job, and Began is before anything that it has read.
	Cause store.Job
	Began time.Time

	Setup  Setup
	Config config.Repo
}

// Locked runs work as the only holder of a name in this repository, across replicas.
func (r *Repo) Locked(ctx context.Context, name string, work func(context.Context) error) error {
	return r.Store.Lock(ctx, strconv.FormatInt(r.ID, 10)+"/"+name, work)
}

// IssueLock names the lock that whoever changes an issue's record holds.
func IssueLock(number int) string { return "issue/" + strconv.Itoa(number) }

// Job returns a job in this repository. It keeps the urgency and the delivery id of the one that leads to it.
func (r *Repo) Job(kind string, number int) store.Job {
	return store.Job{
		Kind: kind, Installation: r.Installation, Repo: r.ID, Number: number,
		Delivery: r.Cause.Delivery, Urgent: r.Cause.Urgent,
	}
}

// Jobs returns a job for each of some issues.
func (r *Repo) Jobs(kind string, numbers []int) []store.Job {
	return list.Map(list.Distinct(numbers), func(number int) store.Job {
		job := r.Job(kind, number)
		if len(numbers) > 1 {
			// Many jobs from one event must not go ahead of other installations' deliveries.
			job.Delivery, job.Urgent = "", false
		}
		return job
	})
}

// Enqueue enqueues a job for each of some issues, or with 0, for the repository.
func (r *Repo) Enqueue(ctx context.Context, kind string, numbers ...int) error {
	return r.Store.Enqueue(ctx, r.Jobs(kind, numbers)...)
}

// DryRun is true while writes are recorded and not made.
func (r *Repo) DryRun() bool { return r.Config.DryRun || r.Surveying() || r.Setup.ForcesDryRun() }

// Actions returns an issue's. What a dry run recorded stands for the write until the dry run ends.
func (r *Repo) Actions(ctx context.Context, number int) (issue.Actions, error) {
	actions, err := r.Store.Actions(ctx, r.ID, number)
	return list.Filter(actions, func(a issue.Action) bool { return a.State != issue.DryRun || r.DryRun() }), err
}

// Record keeps an action with its reason, and how it ended.
func (r *Repo) Record(ctx context.Context, a issue.Action, state issue.ActionState) error {
	a.State = state
	r.Acted.WithLabelValues(a.Kind, string(state)).Inc()
	r.Log.InfoContext(ctx, "action", "issue", a.Number, "kind", a.Kind, "state", state, "reason", a.Reason)
	return r.Store.SaveAction(ctx, r.ID, a)
}
