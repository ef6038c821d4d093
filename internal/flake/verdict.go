package flake

// verdict is what a run shows of its test. It is the outcome, except that a
// run which holds the failure of an earlier attempt failed, however it ended.
//
// Evidence goes by the verdict. Only the question of whether a build is red goes by the outcome.
func Verdict(outcome Outcome, failure *Failure) Outcome {
	if failure != nil {
		return Failed
	}
	return outcome
}

// verdict is what the run shows of its test.
func (r Run) verdict() Outcome { return Verdict(r.Outcome, r.KnownFailure()) }

// Failed is true when any attempt failed, even if a retry then passed.
func (r Run) Failed() bool { return r.verdict() == Failed }

// Passed is true when the test passed with no retry.
func (r Run) Passed() bool { return r.verdict() == Passed }

// KnownFailure is the Failure, which is blank but not nil for a retry of which nothing more is known.
func (r Run) KnownFailure() *Failure {
	if r.Flaky && r.Failure == nil {
		return &Failure{Generic: true}
	}
	return r.Failure
}
