package gather

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// askedAtValue says when a machine outside Actions last asked for a plan, by its platform.
	askedAtValue store.Value[map[flake.Platform]time.Time] = "planners"
	// askingPatience is how long such a machine is counted on to ask again.
	askingPatience = 8 * 24 * time.Hour
)

func (r Reader) askedLately(ctx context.Context) (map[flake.Platform]time.Time, error) {
	stored, err := askedAtValue.Get(ctx, r.Store, r.ID)
	recent := map[flake.Platform]time.Time{}
	for platform, at := range stored {
		if r.Now().Sub(at) <= askingPatience {
			recent[platform] = at
		}
	}
	return recent, err
}

// NoteAsking remembers that a machine has asked for a plan, and reports whether one on its platform did lately.
func (r Reader) NoteAsking(ctx context.Context, platform flake.Platform) (known bool, err error) {
	err = r.Locked(ctx, string(askedAtValue), func(ctx context.Context) error {
		asking, err := r.askedLately(ctx)
		if err != nil {
			return err
		}
		_, known = asking[platform]
		asking[platform] = r.Now()
		return askedAtValue.Set(ctx, r.Store, r.ID, asking)
	})
	return known, err
}

func (r Reader) machines(ctx context.Context, asking *flake.Platform) (issue.Machines, error) {
	askedAt, err := r.askedLately(ctx)
	reach := list.Distinct(slices.AppendSeq(slices.Collect(maps.Keys(r.RunsOn())), maps.Keys(askedAt)))
	cheapness := func(p flake.Platform) int { return slices.Index([]string{"macos", "windows", "linux"}, p.OS()) }
	slices.SortFunc(reach, func(a, b flake.Platform) int {
		return cmp.Or(len(a.Tags())-len(b.Tags()), cheapness(b)-cheapness(a), cmp.Compare(a, b))
	})
	today, todayErr := r.Store.SweepSecondsToday(ctx, r.ID)
	return issue.Machines{
		Reach: reach, WorkflowUnread: r.Setup.Partial && !r.Setup.HasWorkflow,
		SecondsToday: today, TickedAt: r.TickedAt, Asking: asking,
	}, errors.Join(err, todayErr)
}
