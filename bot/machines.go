package bot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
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
