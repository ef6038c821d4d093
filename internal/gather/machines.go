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
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// askedAtValue says when a machine outside Actions last asked for a plan, by its platform.
	askedAtValue store.Value[map[flake.Platform]time.Time] = "planners"
	// askingPatience is how long such a machine is counted on to ask again.
	askingPatience = 8 * 24 * time.Hour
	// setupValue holds, by platform, the seconds that a sweep's job last took besides its trials.
	setupValue store.Value[map[flake.Platform]int] = "sweep-setup"
	// firstSetup is allowed for those until one has been measured.
	firstSetup = 5 * 60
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
	setups, setupErr := setupValue.Get(ctx, r.Store, r.ID)
	return issue.Machines{
		Reach:          list.Map(reach, func(p flake.Platform) policy.Machine { return r.machine(p, setups) }),
		WorkflowUnread: r.Setup.Partial && !r.Setup.HasWorkflow, SecondsToday: today, TickedAt: r.TickedAt, Asking: asking,
	}, errors.Join(err, todayErr, setupErr)
}

// machine prices a platform. GitHub bills nothing for a machine outside Actions, so its minutes count as they are.
func (r Reader) machine(platform flake.Platform, setups map[flake.Platform]int) policy.Machine {
	m := policy.Machine{Platform: platform, Weight: 1}
	if r.RunsOn()[platform] == "" {
		return m
	}
	m.Weight, m.Setup = cmp.Or(map[string]int{"windows": 2, "macos": 10}[platform.OS()], 1), firstSetup
	if took, measured := setups[platform]; measured {
		// A cold cache takes longer.
		m.Setup = took + max(took/2, 60)
	}
	// One slow set-up must not price a machine out for good.
	m.Setup = min(m.Setup, policy.SecondsPerDay(r.Config)/m.Weight/2)
	return m
}

// NoteSetup remembers how long a sweep's job took besides its trials. The caller holds the lock on sweeps.
func (r Reader) NoteSetup(ctx context.Context, platform flake.Platform, seconds int) error {
	setups := map[flake.Platform]int{}
	known, err := setupValue.Get(ctx, r.Store, r.ID)
	if err != nil {
		return err
	}
	maps.Copy(setups, known)
	setups[platform] = seconds
	return setupValue.Set(ctx, r.Store, r.ID, setups)
}
