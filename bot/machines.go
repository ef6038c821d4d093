package bot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	plannersValue = "planners"
	// plannerPatience is how long a machine that asked for a plan is counted on to ask again.
	plannerPatience = 8 * day
)

// planner is a machine outside Actions that asks for sweeps.
type planner struct{ platform flake.Platform }

// planners maps a platform to when a machine there last asked.
type planners map[flake.Platform]time.Time

func (r *repository) planners(ctx context.Context) (planners, error) {
	all := planners{}
	err := r.store.Value(ctx, r.ID, plannersValue, &all)
	maps.DeleteFunc(all, func(_ flake.Platform, at time.Time) bool { return r.now().Sub(at) > plannerPatience })
	return all, err
}

// actionsPlatforms lists where the sweep workflow can run.
func (r *repository) actionsPlatforms() []flake.Platform {
	if !r.setup.HasWorkflow {
		return nil
	}
	var platforms []flake.Platform
	for platform := range r.cfg.Sweep.RunsOn {
		platforms = append(platforms, flake.Platform(platform))
	}
	return platforms
}

// reach lists the platforms that can be swept, the plainest and cheapest first.
func (r *repository) reach(ctx context.Context) ([]flake.Platform, error) {
	asking, err := r.planners(ctx)
	platforms := distinct(slices.AppendSeq(r.actionsPlatforms(), maps.Keys(asking)))
	price := func(p flake.Platform) int { return slices.Index([]string{"macos", "windows", "linux"}, p.OS()) }
	slices.SortFunc(platforms, func(a, b flake.Platform) int {
		return cmp.Or(cmp.Compare(len(a.Tags()), len(b.Tags())), cmp.Compare(price(b), price(a)), cmp.Compare(a, b))
	})
	return platforms, err
}

// runsOn returns the Actions runner for a platform, or "" if only a planner can sweep there.
func (r *repository) runsOn(platform flake.Platform) string {
	if !r.setup.HasWorkflow {
		return ""
	}
	return r.cfg.Sweep.RunsOn[string(platform)]
}

// PlanSweep gives a machine outside Actions the sweeps that the bot wants on its platform.
func (b *Bot) PlanSweep(ctx context.Context, token, platformName string) (plan sweep.Plan, err error) {
	err = b.withToken(ctx, token, func(r *repository) error {
		platform, err := r.platformNamed(platformName, "")
		if err != nil {
			return err
		}
		plan, err = r.planSweep(ctx, platform)
		return err
	})
	return plan, err
}

func (r *repository) planSweep(ctx context.Context, platform flake.Platform) (sweep.Plan, error) {
	plan := sweep.Plan{Format: sweep.Format, Platform: platform, Tasks: []sweep.Task{}}
	known := false
	if err := r.locked(ctx, plannersValue, func(ctx context.Context) error {
		asking, err := r.planners(ctx)
		if err != nil {
			return err
		}
		_, known = asking[platform]
		asking[platform] = r.now()
		return r.store.SetValue(ctx, r.ID, plannersValue, asking)
	}); err != nil {
		return plan, err
	}
	// An issue that nothing could sweep until now has not asked for one.
	if err := r.askIssues(ctx, known, visit{batched: true, machine: &planner{platform}}); err != nil {
		return plan, err
	}
	err := r.locked(ctx, sweepsLock, func(ctx context.Context) error {
		queued, err := r.store.TasksIn(ctx, r.ID, store.TaskQueued)
		if tasks := filter(queued, func(t store.Task) bool { return t.Platform == platform && t.Commit == "" }); err == nil && len(tasks) > 0 {
			plan, err = r.startSweep(ctx, store.Sweep{}, first(tasks, sweep.MaxTasks))
		}
		return err
	})
	return plan, err
}
