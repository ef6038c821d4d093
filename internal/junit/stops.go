package junit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// Trail is what the cases so far show of an early stop.
type Trail struct {
	// StoppedBy is the option that left tests unreached, if any test failed. LastFailed is of the last that started.
	StoppedBy  string
	LastFailed bool
}

func failedFast(option string) Problem {
	return Problem{"the run stopped at a failure, so some tests did not run; run them without " + option, true}
}

// stop takes back the result of a case that never ran, and returns the early stop that the case shows, if any.
func (c *testCase) stop(r *Result, s *suite, trail *Trail) Problem {
	couldNotRun := func(d *Dialect) bool { return slices.Contains(d.CouldNotRun, r.Reason) }
	switch d := c.dialect; {
	case d.DryRun != "" && r.clean() && c.Properties[d.DryRun] == "true":
		r.Outcome, r.Reason = flake.NotRun, "it was a dry run"
		return Problem{Text: "the report is of a dry run, in which no test ran"}
	case d.InstantPass && r.clean() && s.finelyTimed && c.time == "0":
		r.Outcome, r.Reason = flake.NotRun, "the run stopped before it"
		return failedFast(d.FailFast)
	case r.Outcome == flake.Skipped && slices.ContainsFunc(c.known, couldNotRun):
		r.Outcome = flake.NotRun
		return Problem{Text: fmt.Sprintf("%.*q could not be run: %s", maxQuoted, c.Name, r.Reason)}
	case r.Outcome == flake.Failed && c.endsOthers():
		text := fmt.Sprintf("the failure of %.*q kept the tests after it from running", maxQuoted, c.Name)
		return Problem{text, !slices.Contains(d.Faults, c.message)}
	case d.Follow != nil:
		d.Follow(trail, *r, c.status)
	}
	return Problem{}
}

// endsOthers is true of a failure after which the runner leaves out other tests.
func (c *testCase) endsOthers() bool {
	switch d := c.dialect; {
	case c.crashed:
		return true
	case d.FatalStatus != "":
		return c.status == d.FatalStatus
	case d.Fatal != nil, d.Faults != nil:
		return slices.Contains(d.Fatal, c.message) || slices.Contains(d.Faults, c.message)
	}
	inName := func(hook string) bool { return strings.Contains(c.Name, hook) }
	return slices.ContainsFunc(c.known, func(d *Dialect) bool { return slices.ContainsFunc(d.Hooks, inName) })
}

// stop returns the early stop that the properties of a whole suite show, if any.
func (s *suite) stop() Problem {
	switch d := s.dialect; {
	case d.Succeeded == "" || s.Properties[d.Succeeded] != "false":
	case s.Properties[d.Fault] != "":
		return s.failed(s.Properties[d.Fault])
	case s.Properties[d.FailedFast] == "true":
		return failedFast(d.FailFast)
	}
	return Problem{}
}

func (s *suite) failed(fault string) Problem {
	return Problem{Text: fmt.Sprintf("%s failed outside its tests: %.*s", s.title(), maxQuoted, fault)}
}
