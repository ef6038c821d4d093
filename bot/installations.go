package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/store"
)

// learnRepo stores what a delivery says of its repository: a signed delivery is enough to know an installation.
func (b *Bot) learnRepo(ctx context.Context, event github.Event) (store.Repo, error) {
	old, found, err := b.store.Repo(ctx, event.Repo.ID)
	if err != nil {
		return store.Repo{}, err
	}
	repo := described(old, event.InstallationID, event.Repo)
	// The word that it was removed or suspended may be the older one.
	repo.RemovedAt, repo.Suspended = time.Time{}, false
	if event.Name == "repository" && event.Action == "deleted" {
		repo.RemovedAt = b.server.Now()
	}
	if repo == old {
		return repo, nil
	}
	if !found {
		repo.SeenAt = b.server.Now()
	}
	if found && (!old.Active() || old.FullName != repo.FullName || old.Installation != repo.Installation) {
		// The delivery may be an old one, so GitHub has the last word.
		if err := b.store.Enqueue(ctx, store.Job{Kind: job.Installations}); err != nil {
			return store.Repo{}, err
		}
	}
	return repo, b.store.SaveRepo(ctx, repo)
}

// described updates a repository from GitHub's description. One that comes under a new installation starts afresh.
func described(repo store.Repo, installation int64, from github.Repository) store.Repo {
	if repo.Installation != installation {
		repo = store.Repo{SeenAt: repo.SeenAt, SweepAt: repo.SweepAt, TickedAt: repo.TickedAt}
	}
	repo.ID, repo.Installation, repo.FullName, repo.Private = from.ID, installation, from.FullName, from.Private
	if from.DefaultBranch != "" {
		repo.DefaultBranch, repo.URL, repo.Archived = from.DefaultBranch, from.HTMLURL, from.Archived
	}
	return repo
}

// onInstallation asks GitHub what the installation covers now: its events come in any order, and may omit the list.
func (b *Bot) onInstallation(ctx context.Context, event github.Event) error {
	if err := b.syncInstallation(ctx, event.InstallationID); err != nil || event.Action != "new_permissions_accepted" {
		return err
	}
	repos, err := b.store.InstallationRepos(ctx, event.InstallationID)
	for _, repo := range repos {
		err = errors.Join(err, b.inRepository(ctx, repo, store.Job{}, func(r *repository) error {
			return errors.Join(r.reader.ReadSetup(ctx), r.reviewOpenIssues(ctx))
		}))
	}
	return err
}

func (b *Bot) syncInstallation(ctx context.Context, installation int64) error {
	listed, err := b.server.App.Repositories(ctx, installation)
	switch {
	case errors.Is(err, github.ErrSuspended):
		return b.changeRepos(ctx, installation, func(repo *store.Repo) { repo.Suspended = true })
	case err != nil && !errors.Is(err, github.ErrUninstalled):
		return err
	}
	for _, from := range listed {
		old, _, err := b.store.Repo(ctx, from.ID)
		if err != nil {
			return err
		}
		repo := described(store.Repo{SeenAt: old.SeenAt, SweepAt: old.SweepAt, TickedAt: old.TickedAt}, installation, from)
		if repo != old {
			if err := b.store.SaveRepo(ctx, repo); err != nil {
				return err
			}
		}
	}
	if err := b.changeRepos(ctx, installation, func(repo *store.Repo) {
		if !slices.ContainsFunc(listed, func(l github.Repository) bool { return l.ID == repo.ID }) {
			repo.RemovedAt = b.server.Now()
		}
	}); err != nil {
		return err
	}
	return b.tick(ctx)
}

func (b *Bot) changeRepos(ctx context.Context, installation int64, change func(*store.Repo)) error {
	repos, err := b.store.InstallationRepos(ctx, installation)
	for _, old := range repos {
		repo := old
		if change(&repo); repo != old {
			err = errors.Join(err, b.store.SaveRepo(ctx, repo))
		}
	}
	return err
}

// syncInstallations finds the installations, and the removals, that no delivery told of.
func (b *Bot) syncInstallations(ctx context.Context) error {
	installations, err := b.server.App.Installations(ctx)
	if err != nil {
		return err
	}
	repos, err := b.store.Repos(ctx)
	if err != nil {
		return err
	}
	var ids []int64
	for _, repo := range repos {
		ids = append(ids, repo.Installation)
	}
	for _, installation := range installations {
		ids = append(ids, installation.ID)
		if !b.server.Settings.Allows(installation.Account) {
			ids = slices.DeleteFunc(ids, func(id int64) bool { return id == installation.ID })
			if err := b.changeRepos(ctx, installation.ID, func(repo *store.Repo) { repo.Suspended = true }); err != nil {
				return err
			}
		}
	}
	var jobs []store.Job
	for _, id := range list.Distinct(ids) {
		jobs = append(jobs, store.Job{Kind: job.Installation, Installation: id})
	}
	return b.store.Enqueue(ctx, jobs...)
}
