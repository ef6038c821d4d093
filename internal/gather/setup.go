package gather

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

const (
	// setupMaxAge bounds how long a change is missed if its push was.
	setupMaxAge = 24 * time.Hour
	// OrgRepo holds the config of an organisation's other repositories.
	OrgRepo = ".github"
)

// NeedSetup reads the setup if it is not known, or is old. Without
// one nothing may be written, since the config may ask for a dry run.
func (r Reader) NeedSetup(ctx context.Context) error {
	fresh := func() bool { return r.Setup.Known() && r.Now().Sub(r.Setup.ReadAt) < setupMaxAge }
	if fresh() {
		return nil
	}
	err := r.WithSetup(ctx, func(ctx context.Context) error {
		if fresh() {
			return nil
		}
		return r.readSetup(ctx)
	})
	if err != nil && r.Setup.Known() {
		r.Log.WarnContext(ctx, "going on with what is known of the repository's setup", "error", err)
		return errors.Join(r.Enqueue(ctx, job.ReadSetup, 0), r.LoadSetup(ctx))
	}
	return err
}

// ReadSetup reads it however new it is.
func (r Reader) ReadSetup(ctx context.Context) error { return r.WithSetup(ctx, r.readSetup) }

// ConfigChanged stops all writes until the config has been read again, and reads it.
func (r Reader) ConfigChanged(ctx context.Context) error {
	return r.WithSetup(ctx, func(ctx context.Context) error {
		r.Setup.Outdated = true
		if err := r.SaveSetup(ctx, r.Setup); err != nil {
			return err
		}
		return r.readSetup(ctx)
	})
}

func (r Reader) readSetup(ctx context.Context) error {
	next := r.Setup
	file, home, err := r.readConfig(ctx)
	if err == nil {
		next = next.WithConfig(file, home)
	} else if !next.Outdated {
		// The App may go without this permission. What was last read, if anything, stays in force.
		err = r.unlessForbidden(ctx, err)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", config.Path, err)
	}
	next.ReadAt, next.Outdated = r.Now(), false
	if err := r.UseConfig(next.Config); err != nil {
		return err
	}
	// Only the config is needed before a first answer, so these two may fail.
	_, err = r.GitHub.File(ctx, r.WorkflowPath(), "")
	workflowErr := r.unlessForbidden(ctx, err)
	if workflowErr == nil || errors.Is(err, github.ErrNotFound) {
		next.HasWorkflow, workflowErr = err == nil, nil
	}
	labels, labelsErr := r.GitHub.Labels(ctx)
	if labelsErr = github.UnlessAbsent(labelsErr); labelsErr == nil {
		next.FlakyLabel = ownFlakyLabel(labels, r.Config.Labels.Flaky)
	}
	next.Partial = workflowErr != nil || labelsErr != nil
	return errors.Join(r.changeSetup(ctx, next), workflowErr, labelsErr)
}

// unlessForbidden puts a missing permission on record, and returns any other error.
func (r Reader) unlessForbidden(ctx context.Context, err error) error {
	if missing, ok := errors.AsType[*github.MissingPermission](err); ok {
		return r.Record(ctx, issue.Action{Key: "read-setup", Kind: "read", Reason: missing.Error()}, issue.Blocked)
	}
	return err
}

func ownFlakyLabel(labels []string, configured string) string {
	if list.ContainsFold(labels, configured) {
		return ""
	}
	return cmp.Or(list.Filter(labels, func(name string) bool {
		return triage.FlakyLabel(name) && !triage.BotsLabel(name)
	})...)
}

// changeSetup stores the setup last, so that a crash repeats what follows from a change.
func (r Reader) changeSetup(ctx context.Context, next job.Setup) error {
	old := r.Setup
	changed, first := old.Changes(next), old.ReadAt.IsZero()
	var jobs []store.Job
	if next.Problem != nil || old.Problem != nil || changed {
		jobs = append(jobs, r.Job(job.ConfigReport, 0))
	}
	if changed || first {
		if err := r.Store.ScheduleSweeps(ctx, r.ID, r.Config.NextSweep(r.Now())); err != nil {
			return err
		}
	}
	if (changed || old.Outdated) && !first {
		jobs = append(jobs, r.Job(job.SetupChanged, 0))
	}
	if err := r.Store.Enqueue(ctx, jobs...); err != nil {
		return err
	}
	return r.SaveSetup(ctx, next)
}

// readConfig returns the repository's file, else its organisation's, else nothing.
func (r Reader) readConfig(ctx context.Context) (file config.File, home string, err error) {
	if file, err = config.Find(r.GitHub.Files(ctx)); err != nil || file.Path != "" {
		return file, job.OwnRepo, err
	}
	if r.Setup.Outdated || r.Setup.Home == job.OwnRepo {
		if err := r.confirmNoConfig(ctx); err != nil {
			return file, "", err
		}
	}
	org := path.Dir(r.FullName) + "/" + OrgRepo
	if file, err = config.Find(r.GitHub.Sibling(org).Files(ctx)); file.Path == "" {
		org = ""
	}
	return file, org, err
}

// confirmNoConfig asks in a second way, since GitHub can answer 404 for a file that is there.
func (r Reader) confirmNoConfig(ctx context.Context) error {
	head, err := r.GitHub.Head(ctx, r.DefaultBranch)
	if err != nil {
		return github.UnlessAbsent(err)
	}
	src, err := r.sourceAt(ctx, head)
	if err != nil {
		return err
	}
	for _, name := range config.Paths() {
		if _, listed := src.files[name]; listed {
			return fmt.Errorf("GitHub lists %s, but does not serve it", name)
		}
	}
	return nil
}
