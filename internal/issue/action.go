package issue

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/policy"
)

// ActionState is how far an action has got.
type ActionState string

// The states of an action.
const (
	// Intended is stored before the write, so after a crash its outcome is unknown.
	Intended ActionState = "intended"
	Done     ActionState = "done"
	// DryRun would have been done.
	DryRun ActionState = "dry_run"
	// Blocked could not be done, for the reason given.
	Blocked ActionState = "blocked"
)

// Action is one thing that the bot did, and why. Number is 0 for the repository's own.
type Action struct {
	Number int         `json:"issue"`
	Key    string      `json:"key"`
	Kind   string      `json:"kind"`
	Reason string      `json:"reason"`
	State  ActionState `json:"state"`
	At     time.Time   `json:"at"`
}

// Actions are an issue's, oldest first.
type Actions []Action

// Keys returns the keys of those in one of some states.
func (all Actions) Keys(states ...ActionState) map[string]bool {
	keys := map[string]bool{}
	for _, a := range all {
		if slices.Contains(states, a.State) {
			keys[a.Key] = true
		}
	}
	return keys
}

// Has reports whether one has a key, in any state.
func (all Actions) Has(key string) bool {
	return slices.ContainsFunc(all, func(a Action) bool { return a.Key == key })
}

func (all Actions) lastDone(kind policy.Kind) (at time.Time) {
	for _, a := range all {
		if a.State == Done && a.Kind == string(kind) {
			at = clock.Latest(at, a.At)
		}
	}
	return at
}
