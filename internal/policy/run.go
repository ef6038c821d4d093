package policy

import (
	"cmp"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/recipe"
)

// Run stands for Count alike runs from one build or sweep. Its setting is its platform, job, scope and recipe.
// Cached reports and sweeps of a pull request never get here.
type Run struct {
	At       time.Time      `json:"at"`
	Outcome  flake.Outcome  `json:"outcome"`
	Count    int            `json:"count"`
	Commit   string         `json:"commit,omitempty"`
	Platform flake.Platform `json:"platform,omitempty"`
	// Job names a CI job with its matrix values. Runs with none share one.
	Job    string        `json:"job,omitempty"`
	Scope  flake.Scope   `json:"scope,omitempty"`
	Recipe recipe.Recipe `json:"recipe,omitempty"`
	Seed   flake.Seed    `json:"seed,omitzero"`
	Source flake.Source  `json:"source"`
	// Seconds is the mean cost of one of the runs.
	Seconds float64        `json:"seconds,omitempty"`
	Failure *flake.Failure `json:"failure,omitempty"`
	// Reason says why it was skipped or did not run. That of one which was Sighted is its failure's signature.
	Reason string `json:"reason,omitempty"`
	// Build is the same for all runs of one CI build (whatever the attempt) or sweep.
	Build string `json:"build,omitempty"`
	URL   string `json:"url,omitempty"`
	// OnDefault is true on the default branch, and of a Queued build whose commit has landed there.
	OnDefault bool `json:"on_default,omitempty"`
	// Queued marks a build of a merge queue. TrialMerge marks one of a pull request merged with its base, which is
	// other code than Commit. OnSide marks one of a branch with no pull request, such as a release's.
	Queued     bool `json:"queued,omitempty"`
	TrialMerge bool `json:"trial_merge,omitempty"`
	OnSide     bool `json:"on_side,omitempty"`
	// Replay, Pinned: as in flake.Run. Outage marks a build in which many tests or jobs failed.
	Replay bool `json:"replay,omitempty"`
	Pinned bool `json:"pinned,omitempty"`
	Outage bool `json:"outage,omitempty"`
	// Opener marks the failure that opened the issue, and any run kept while it was
	// untracked or closed. Such a failure counts, but is left out of the rate.
	Opener bool `json:"opener,omitempty"`
	// FailuresOnly marks a failure from a job whose passes are not collected, so it says nothing about the rate.
	FailuresOnly bool `json:"failures_only,omitempty"`
	// Unnamed marks a pass that only a green job shows, as its output names no test.
	Unnamed bool `json:"unnamed,omitempty"`
	// Unsure marks a failure under a name that fits a namesake too. It holds the issue open, but calls for no remedy.
	Unsure bool `json:"-"`
	// HasFix is true when Commit is known to hold the test's fix, LacksFix when known not to.
	HasFix   bool `json:"-"`
	LacksFix bool `json:"-"`
}

// Sighted is the outcome kept of a failure in a build that is not trusted, such as a fork's.
const Sighted flake.Outcome = "sighted"

// Failed is true when any attempt failed, even if a retry then passed.
func (r *Run) Failed() bool { return flake.Verdict(r.Outcome, r.Failure) == flake.Failed }

// Passed is true when the test passed with no retry.
func (r *Run) Passed() bool { return flake.Verdict(r.Outcome, r.Failure) == flake.Passed }

// CanPass is true when the last attempt passed, which shows that neither the commit nor the set-up is broken.
func (r *Run) CanPass() bool { return r.Outcome == flake.Passed }

func (r *Run) ordinary() bool { return r.Source != flake.FromSweep }

// scope takes an ordinary build to have run the suite.
func (r *Run) scope() flake.Scope {
	if r.Scope == "" && r.ordinary() {
		return flake.Suite
	}
	return r.Scope
}

func (r *Run) why() string {
	if r.Failure != nil {
		return r.Failure.Message
	}
	return r.Reason
}

// buildID tells builds apart, by time if nothing names them.
type buildID struct {
	name string
	at   int64
}

func (r *Run) build() buildID {
	if name := cmp.Or(r.Build, r.URL); name != "" {
		return buildID{name: name}
	}
	return buildID{at: r.At.UnixNano()}
}

// Everyday is false of a run that was provoked, or only sighted.
func (r *Run) Everyday() bool { return !r.Recipe.Provokes() && r.Outcome != Sighted }

// repeats reports whether another run had the same code in the same job.
func (r *Run) repeats(other *Run) bool {
	sameJob := r.Job == other.Job && r.ordinary() == other.ordinary() && covers(other.Platform, r.Platform)
	// A pull request's base may move between two builds, but not between two attempts at one.
	sameBase := r.TrialMerge == other.TrialMerge && (!r.TrialMerge || r.Build == other.Build)
	return r.Commit != "" && r.Commit == other.Commit && sameJob && sameBase
}
