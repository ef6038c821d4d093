package bot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/store"
)

// Planned is something that the bot would do.
type Planned struct {
	Issue  int    `json:"issue"`
	Title  string `json:"title"`
	URL    string `json:"url"`
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
}

// Backlog is what a Survey found.
type Backlog struct {
	Repo string `json:"repo"`
	// Open counts the open issues. Unread counts those that might be flaky tests and that an error kept from being read.
	Open   int `json:"open_issues"`
	Unread int `json:"unread_issues"`
	// PerDay is how many old issues the server would take in a day.
	PerDay  int       `json:"issues_per_day"`
	Actions []Planned `json:"actions"`
	// Unsure holds the issues that it would leave for a maintainer to confirm.
	Unsure []Doubt `json:"unsure"`
}

// Doubt is an issue that may be about a flaky test.
type Doubt struct {
	Issue  int    `json:"issue"`
	Title  string `json:"title"`
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

// Progress is told how many issues have been looked at.
type Progress func(done, total int)

// Survey is a dry run over a repository's open issues: the same code as the
// server's, on a scratch database, with no write. On an error it still returns what it found.
func Survey(ctx context.Context, gh *github.Repo, server config.Server, progress Progress) (Backlog, error) {
	dir, err := os.MkdirTemp("", "flaketender-survey-")
	if err != nil {
		return Backlog{}, err
	}
	defer os.RemoveAll(dir)
	scratch, err := store.Open(ctx, filepath.Join(dir, "survey.db"), store.Options{})
	if err != nil {
		return Backlog{}, err
	}
	defer scratch.Close()

	info, err := gh.Info(ctx)
	if err != nil {
		return Backlog{}, err
	}
	repo := described(store.Repo{SeenAt: time.Now()}, 0, info)
	r := New(Options{Store: scratch, Server: server}).repository(repo, gh, store.Job{})
	if err := errors.Join(scratch.SaveRepo(ctx, repo), r.reader.ReadSetup(ctx)); err != nil {
		return Backlog{}, err
	}
	if problem := r.Setup.Problem; problem != nil {
		return Backlog{}, fmt.Errorf("%s: %w", problem.Path, &problem.Error)
	}
	return r.survey(ctx, progress)
}

func (r *repository) survey(ctx context.Context, progress Progress) (Backlog, error) {
	issues, err := r.GitHub.IssuesSince(ctx, github.Open, time.Time{})
	if err != nil {
		return Backlog{}, err
	}
	found := Backlog{
		Repo: r.FullName, Open: len(issues), PerDay: r.Config.Close.BacklogPerDay, Actions: []Planned{}, Unsure: []Doubt{},
	}
	issues = list.Filter(issues, func(live github.Issue) bool { return issue.MayReport(live, live.Body, r.Config) })
	slices.SortFunc(issues, func(a, b github.Issue) int { return a.Number - b.Number })
	found.Unread = len(issues)
	for n, live := range issues {
		progress(n, len(issues))
		if err := r.reconcile(ctx, live.Number, gather.Visit{Read: true}); err != nil {
			return found, err
		}
		actions, err := r.Store.Actions(ctx, r.ID, live.Number)
		rec, _, recErr := r.Store.Issue(ctx, r.ID, live.Number)
		if err := errors.Join(err, recErr); err != nil {
			return found, err
		}
		if rec.Unsure() {
			found.Unsure = append(found.Unsure, Doubt{live.Number, live.Title, live.HTMLURL, rec.Thread.Report.Reason})
		}
		for _, a := range actions {
			found.Actions = append(found.Actions, Planned{live.Number, live.Title, live.HTMLURL, a.Kind, a.Reason})
		}
		found.Unread--
	}
	progress(len(issues), len(issues))
	return found, nil
}
