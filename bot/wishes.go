package bot

import (
	"time"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// wishes is what an issue's accepted commands add up to. It is worked out
// afresh in the order they were written, so the order of delivery is of no account.
type wishes struct {
	// track is nil until a maintainer has said either way.
	track *bool
	// trackedAt is when somebody last asked for the labels and the comment.
	trackedAt time.Time
	hold      policy.Hold
	unheldAt  time.Time
	// edits holds `test`, `drop` and `seed`, in order.
	edits       []store.Command
	fixedBy     []lead
	duplicateOf int
	// liftedAt is when somebody last asked to take each remedy off.
	liftedAt map[flake.Remedy]time.Time
}

func wishesOf(commands []order) wishes {
	w := wishes{liftedAt: map[flake.Remedy]time.Time{}}
	for _, c := range commands {
		if c.State != store.CommandNew && c.State != store.CommandRefused {
			w.add(c.Command)
		}
	}
	return w
}

func (w *wishes) add(c store.Command) {
	// A maintainer who gives an order about a flaky test takes the issue to be one.
	if c.Needs > command.Anyone && c.Name != command.Rerun && (w.track == nil || c.Name == command.Track || c.Name == command.Test) {
		w.track = new(true)
	}
	switch c.Name {
	case command.Track:
		w.trackedAt = c.At
	case command.Not:
		w.track = new(false)
	case command.Hold:
		w.hold = policy.Hold{At: c.At, Days: c.Days}
	case command.Unhold:
		w.hold, w.unheldAt = policy.Hold{}, c.At
	case command.FixedBy:
		w.fixedBy = append(w.fixedBy, lead{pull: c.Number, saidAt: c.At})
	case command.Duplicate:
		w.duplicateOf = c.Number
	case command.Unpin:
		w.liftedAt[flake.Pin] = c.At
	case command.Unquarantine:
		w.liftedAt[flake.Quarantine] = c.At
	default:
	}
	if c.Name == command.Test || c.Name == command.Drop || c.Name == command.Seed || c.Name == command.Track && c.Test != "" {
		w.edits = append(w.edits, c)
	}
}

// unlessUnheld drops a hold that /flaky unhold came after.
func (w *wishes) unlessUnheld(at time.Time) time.Time {
	if !w.unheldAt.Before(at) {
		return time.Time{}
	}
	return at
}
