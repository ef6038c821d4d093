package bot

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// The daily allowances of a repository.
const (
	backlogAllowance = "backlog"
	closeAllowance   = "close"
	fileAllowance    = "file"
	rerunAllowance   = "rerun"
)

const (
	// breakerCloses and breakerIssues a day stop a fault or a bad config from
	// closing or filing en masse. No config raises them.
	breakerCloses = 25
	breakerIssues = 10
)

func (i *issue) tomorrow() time.Time { return i.now().UTC().Truncate(day).Add(day) }

// allow takes one of today's places for this issue. If there is none, the issue comes back tomorrow.
func (i *issue) allow(ctx context.Context, allowance string, limit int) (bool, error) {
	if i.surveying {
		return true, nil
	}
	allowed, err := i.store.Allow(ctx, i.ID, allowance, strconv.Itoa(i.rec.Number), limit)
	if err == nil && !allowed {
		i.lookAgainAt(i.tomorrow())
	}
	return allowed, err
}

// waitsInBacklog spares the API calls for an old issue whose turn has not come.
func (i *issue) waitsInBacklog(ctx context.Context) (bool, error) {
	if i.visit.backlog && !i.stored {
		i.rec.Backlog = true
	}
	if !i.rec.Backlog || !i.rec.Thread.ReadAt.IsZero() || i.visit.prompted || i.surveying {
		return false, nil
	}
	if err := i.needSetup(ctx, setupMaxAge); err != nil {
		return false, err
	}
	used, err := i.store.AllowanceUsed(ctx, i.ID, backlogAllowance)
	if err != nil || used < i.cfg.Close.BacklogPerDay || i.polling() && i.visit.read && !i.visit.backlog {
		return false, err
	}
	i.lookAgainAt(i.tomorrow())
	return true, nil
}

// firstLookAllowed paces the first comments on old issues. One that must wait is put back as unread.
func (i *issue) firstLookAllowed(ctx context.Context) (bool, error) {
	// What a dry run only recorded has told nobody yet.
	begun := slices.ContainsFunc(i.actions, func(a store.Action) bool { return a.State != store.DryRun || i.dryRun() })
	if !i.rec.Backlog || !i.rec.Thread.Open || i.visit.prompted || len(i.commands) > 0 || begun || i.rec.Comment.ID != 0 {
		return true, nil
	}
	allowed, err := i.allow(ctx, backlogAllowance, i.cfg.Close.BacklogPerDay)
	if !allowed {
		i.rec.TrackedAt, i.rec.Thread.ReadAt = time.Time{}, time.Time{}
	}
	return allowed, err
}

// withinPace applies the backlog's pace and the breaker to an automatic action.
func (i *issue) withinPace(ctx context.Context, action policy.Action) (bool, error) {
	if i.rec.Backlog && (action.Kind == policy.Close || action.Kind == policy.WarnStale) {
		if allowed, err := i.allow(ctx, backlogAllowance, i.cfg.Close.BacklogPerDay); !allowed {
			return false, err
		}
	}
	allowed, err := true, error(nil)
	switch action.Kind {
	case policy.Close:
		allowed, err = i.allow(ctx, closeAllowance, breakerCloses)
	case policy.Refile:
		allowed, err = i.allow(ctx, fileAllowance, breakerIssues)
	default:
	}
	if err == nil && !allowed {
		i.log.WarnContext(ctx, "the breaker holds an action until tomorrow", "issue", i.rec.Number, "kind", action.Kind)
		i.acted.WithLabelValues(string(action.Kind), "held_by_breaker").Inc()
	}
	return allowed, err
}
