package bot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/github"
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

// Survey is a dry run over a repository's open issues: the same code as the
// server's, on a scratch database, with no write. On an error it still returns what it found.
func Survey(ctx context.Context, gh *github.Repo, server config.Server, progress func(done, total int)) ([]Planned, error) {
	dir, err := os.MkdirTemp("", "flaketender-survey-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	scratch, err := store.Open(ctx, filepath.Join(dir, "survey.db"), store.Options{})
	if err != nil {
		return nil, err
	}
	defer scratch.Close()

	info, err := gh.Info(ctx)
	if err != nil {
		return nil, err
	}
	b := New(Options{Store: scratch, Server: server})
	r := &repository{Bot: b, Repo: described(store.Repo{SeenAt: b.now()}, 0, info), gh: gh, log: b.log, surveying: true}
	if err := errors.Join(scratch.SaveRepo(ctx, r.Repo), r.needSetup(ctx, 0)); err != nil {
		return nil, err
	}
	if problem := r.setup.Problem; problem != nil {
		return nil, fmt.Errorf("%s: %w", problem.Path, &problem.Error)
	}
	return r.survey(ctx, progress)
}

func (r *repository) survey(ctx context.Context, progress func(done, total int)) ([]Planned, error) {
	issues, err := r.gh.IssuesSince(ctx, github.Open, time.Time{})
	if err != nil {
		return nil, err
	}
	issues = filter(issues, func(issue github.Issue) bool { return r.mentions(issue, issue.Body) })
	planned := []Planned{}
	for n, issue := range issues {
		progress(n, len(issues))
		if err := r.reconcile(ctx, issue.Number, visit{read: true}); err != nil {
			return planned, err
		}
		actions, err := r.store.Actions(ctx, r.ID, issue.Number)
		if err != nil {
			return planned, err
		}
		for _, a := range actions {
			planned = append(planned, Planned{Issue: issue.Number, Title: issue.Title, URL: issue.HTMLURL, Kind: a.Kind, Reason: a.Reason})
		}
	}
	progress(len(issues), len(issues))
	return planned, nil
}
