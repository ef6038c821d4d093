package issue

import (
	"time"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// Requests is what an issue's accepted commands add up to. It is worked out
// afresh in the order they were written, so the order of delivery is of no account.
type Requests struct {
	// Track is nil until a maintainer has said either way.
	Track *bool
	// TrackedAt is when somebody last asked for the labels and the comment.
	TrackedAt   time.Time
	DuplicateOf int

	hold     policy.Hold
	unheldAt time.Time
	// edits holds `test`, `drop` and `seed`, in order.
	edits   []Command
	fixedBy []FixCandidate
	// liftedAt is when somebody last asked to take each remedy off.
	liftedAt map[flake.Remedy]time.Time
}

// RequestsOf folds an issue's commands.
func RequestsOf(commands []Command) Requests {
	r := Requests{liftedAt: map[flake.Remedy]time.Time{}}
	for _, c := range commands {
		if c.State == CommandNew || c.State == CommandRefused {
			continue
		}
		// A maintainer who gives a command about a flaky test takes the issue to be one.
		implied := r.Track == nil && c.Needs > command.Anyone && c.Name != command.Rerun
		if implied || c.Name == command.Track || c.Name == command.Test {
			r.Track = new(true)
		}
		r.add(c)
	}
	return r
}

func (r *Requests) add(c Command) {
	switch c.Name {
	case command.Track:
		if r.TrackedAt = c.At; c.Test != "" {
			r.edits = append(r.edits, c)
		}
	case command.Test, command.Drop, command.Seed:
		r.edits = append(r.edits, c)
	case command.Not:
		r.Track = new(false)
	case command.Hold:
		r.hold = policy.Hold{At: c.At, Days: c.Days}
	case command.Unhold:
		r.hold, r.unheldAt = policy.Hold{}, c.At
	case command.FixedBy:
		r.fixedBy = append(r.fixedBy, FixCandidate{Pull: c.Number, SaidAt: c.At})
	case command.Duplicate:
		r.DuplicateOf = c.Number
	case command.Unpin:
		r.liftedAt[flake.Pin] = c.At
	case command.Unquarantine:
		r.liftedAt[flake.Quarantine] = c.At
	default:
	}
}

// WithoutDrops is the requests as if no test had been dropped.
func (r Requests) WithoutDrops() Requests {
	r.edits = list.Filter(r.edits, func(c Command) bool { return c.Name != command.Drop })
	return r
}

// unlessUnheld drops a hold that /flaky unhold came after.
func (r Requests) unlessUnheld(at time.Time) time.Time {
	if !r.unheldAt.Before(at) {
		return time.Time{}
	}
	return at
}
