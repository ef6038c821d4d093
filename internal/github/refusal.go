package github

import (
	"errors"
	"net/http"
)

// Refused reports whether GitHub said no in a way that trying again soon will not mend.
func Refused(err error) bool {
	if api, ok := errors.AsType[*APIError](err); ok && api.Status < http.StatusInternalServerError {
		return !errors.Is(err, ErrUnknownOutcome)
	}
	_, missing := errors.AsType[*MissingPermission](err)
	return missing || errors.Is(err, ErrLocked) || errors.Is(err, ErrBranchTaken) || errors.Is(err, ErrBranchInUse)
}

// Absent reports whether GitHub said that the thing is not there.
func Absent(err error) bool {
	_, moved := errors.AsType[*Moved](err)
	return moved || errors.Is(err, ErrNotFound) || errors.Is(err, ErrGone)
}

// UnlessAbsent drops an error that only says so.
func UnlessAbsent(err error) error {
	if Absent(err) {
		return nil
	}
	return err
}

// Failed reports whether a run or a job with this conclusion failed.
func Failed(conclusion string) bool { return conclusion == "failure" || conclusion == TimedOut }

// Cancelled is the conclusion of a run or a job that somebody stopped, or that ran to its time limit.
const Cancelled = "cancelled"

// Unsuccessful reports whether a run or a job with this conclusion may hold a failed test.
func Unsuccessful(conclusion string) bool { return Failed(conclusion) || conclusion == Cancelled }

// TimedOut is the conclusion that GitHub's description has for a job that ran to its time limit.
const TimedOut = "timed_out"

// UnlessOutOfReach drops the error of a call for something that is absent, or that GitHub refuses.
func UnlessOutOfReach(err error) error {
	if Refused(err) {
		return nil
	}
	return UnlessAbsent(err)
}
