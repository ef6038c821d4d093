// Package intake turns the output of CI, from Actions or an upload, into stored runs.
package intake

import (
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/policy"
)

const (
	day = 24 * time.Hour
	// failingFor is how long the passes of an untracked test are kept after it fails, to see whether it flakes.
	failingFor = 30 * day
)

// Intake takes in the builds of one repository.
type Intake struct{ gather.Reader }

// Build is where runs came from.
type Build struct {
	// Key is the same for every job and attempt.
	Key, URL, Commit string
	At               time.Time
	Platform         flake.Platform
	Source           flake.Source
	OnDefault        bool
	// job, queued, trialMerge and onSide are as in a run.
	job                        string
	queued, trialMerge, onSide bool
	// untrusted output, as from a fork, is kept only as a sighting.
	untrusted bool
	// timedOut is true while the log of a job that ran to its limit is read.
	timedOut bool
	// labels are what its job and workflow are called, which may tell two services' reports apart.
	labels []string
}

// Run is a run of this build, as it is stored.
func (b Build) Run(from flake.Run) policy.Run {
	return policy.Run{
		At: b.At, Commit: b.Commit, Platform: b.Platform, Source: b.Source, Build: b.Key, URL: b.URL, OnDefault: b.OnDefault,
		Outcome: from.Outcome, Count: 1, Seed: SafeSeed(from.Seed), Scope: from.Scope, Failure: from.KnownFailure(),
		Seconds: min(max(from.Seconds, 0), day.Seconds()), Reason: from.Reason, Replay: from.Replay, Pinned: from.Pinned,
		Job: b.job, Queued: b.queued, TrialMerge: b.trialMerge, OnSide: b.onSide,
	}
}

// SafeSeed drops a seed that could not go in a command.
func SafeSeed(seed flake.Seed) flake.Seed {
	if !flake.ValidSeed(seed.Value) {
		return flake.Seed{}
	}
	return seed
}
