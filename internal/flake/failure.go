package flake

// Kind is the sort of a failure.
type Kind string

// The kinds of failure.
const (
	Tolerance Kind = "tolerance"
	Timeout   Kind = "timeout"
	Crash     Kind = "crash"
	Race      Kind = "race"
	Order     Kind = "order"
	Network   Kind = "network"
	Resource  Kind = "resource"
	Assertion Kind = "assertion"
)

// Failure is how a test failed. Its text is untrusted.
type Failure struct {
	Kind Kind `json:"kind"`
	// Message is the one line that says most.
	Message string `json:"message"`
	// Signature is the same for the same failure, whatever its addresses,
	// times, ports, paths and line numbers.
	Signature string `json:"signature"`
	// Generic is true when the message could come from any test, such as
	// "exit status 1", so it alone never joins two tests or issues.
	Generic bool `json:"generic,omitempty"`
	// Place is where in a test's file it failed, as "name:line", if the output says.
	Place string `json:"place,omitempty"`
	// Miss holds the logged numbers of a tolerance failure.
	Miss *Miss `json:"miss,omitempty"`
}

// Miss is how far a numeric comparison was off.
type Miss struct {
	// Setting is the tolerance as the test names it: "rtol", "atol", "epsilon".
	Setting string `json:"setting"`
	// Allowed is its logged value, or 0 if the log does not give it.
	Allowed float64 `json:"allowed"`
	// Needed is the smallest value of it that covers this failure.
	Needed float64 `json:"needed"`
	// Actual and Expected are the compared values, when logged.
	Actual   float64 `json:"actual,omitempty"`
	Expected float64 `json:"expected,omitempty"`
}

// Cause is what experiment showed to decide a test's outcome.
type Cause string

// The causes. The empty Cause is not yet known.
const (
	BySeed      Cause = "seed"
	ByOrder     Cause = "order"
	ByChance    Cause = "random"
	AlwaysFails Cause = "always"
)

// Remedy hides a flaky test's failures, and is never a fix.
type Remedy string

// The remedies.
const (
	Pin        Remedy = "pin"
	Quarantine Remedy = "quarantine"
)

// Finding is what a sweep learnt about a test beyond its counts.
type Finding struct {
	Cause Cause `json:"cause,omitempty"`
	// GoodSeed passed GoodRuns times out of as many.
	GoodSeed Seed `json:"good_seed,omitzero"`
	GoodRuns int  `json:"good_runs,omitempty"`
	// BadSeed failed BadRuns times out of as many.
	BadSeed Seed `json:"bad_seed,omitzero"`
	BadRuns int  `json:"bad_runs,omitempty"`
	// PinFails is true if a seed that passed failed the test once it was written into the source.
	PinFails bool `json:"pin_fails,omitempty"`
	// FailsIn is the cheapest scope that showed the failure.
	FailsIn Scope `json:"fails_in,omitempty"`
}
