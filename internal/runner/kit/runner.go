// Package kit says what a test runner must provide, and holds the helpers that runners share.
package kit

import (
	"errors"
	"fmt"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
)

// Runner is all that flaketender knows about one test runner. Its functions
// read only through the Project and run nothing. A nil function means that the
// runner cannot do that.
type Runner struct {
	Name string
	Facts

	// ID writes a test in the runner's own notation, and Parse reads that
	// back. Parse is false for a name that is not recognisably this runner's.
	ID    func(flake.Test) string
	Parse func(name string) (flake.Test, bool)
	// FromCase names a JUnit case as the runner's log would. It is false when
	// nothing shows that this runner wrote the report; the test is usable even
	// then, for a caller that knows the runner.
	FromCase func(junit.Case) (flake.Test, bool)
	Log      LogFormat

	// Detect returns the folders in which the project uses this runner ("." is the root).
	Detect func(Project) ([]string, error)
	// Locate returns each definition in the repository that the name could
	// mean, with File, Line and the rest filled in.
	Locate TestsFunc
	// List returns the tests of the suite around a resolved test, for bisect.
	List TestsFunc

	// Seeding says how a test gets a seed, given what set a logged one (or "").
	Seeding func(p Project, t flake.Test, by string) Seeding
	// Provoke returns the test as it must be built for a failure to show. Few runners need it.
	Provoke func(flake.Test, flake.Failure) flake.Test
	// Command builds one run. It must cope with an unresolved test and a nil Tree.
	Command func(Project, Spec) (Command, error)

	// Quarantine adds the runner's skip to a resolved test.
	Quarantine QuarantineFunc
	// Pin fixes a value seed on a resolved test, or an order seed in the runner's config.
	Pin PinFunc
	// Marks finds the skips and pins that apply to a resolved test, people's too.
	Marks func(Project, flake.Test) ([]Mark, error)
}

// TestsFunc returns tests of the repository, given one.
type TestsFunc func(Project, flake.Test) ([]flake.Test, error)

// QuarantineFunc returns the changes that skip a test.
type QuarantineFunc func(Project, flake.Test, Note) ([]Change, error)

// PinFunc returns the changes that fix a test's seed.
type PinFunc func(Project, flake.Test, flake.Seed, Note) ([]Change, error)

// ByShuffle is the Seed.By of a seed that shuffles the tests of a project which does not do so itself.
const ByShuffle = "shuffle"

// Seeding is how a test's randomness is controlled.
type Seeding struct {
	// By is the Seed.By to draw fresh seeds for. Supported is false if nothing sets a seed.
	By        string
	Supported bool
	// Order is true when the seed shuffles tests, Values when it feeds random values.
	Order, Values bool
	// Alone is true when a failure survives selecting only that test.
	Alone bool
	// Max is the largest seed that the runner takes as given; 0 means 2^31-1.
	Max int64
	// HowToLog is one Markdown sentence that tells how to get a seed into the log.
	HowToLog string
}

// Note is what a mark in the source says.
type Note struct{ IssueURL, Reason string }

// Change is a file's new content. Nil content deletes it.
type Change struct {
	Path    string
	Content []byte
}

// Mark is a skip or pin found in the repository.
type Mark struct {
	Remedy flake.Remedy
	// Ours is true when flaketender wrote it; then IssueURL may be set.
	Ours     bool
	IssueURL string
	Path     string
	Line     int
	Seed     string
	// SuiteWide is true for a pin in the runner's config.
	SuiteWide bool
	// Gate is true for a quarantine that lists the test for `gate` and leaves it running.
	Gate bool
	// Unconfirmed is true if only a run can show that a test has the name that it goes by.
	Unconfirmed bool
	// Undo takes the mark out. It is nil when there is no safe way to.
	Undo []Change
}

// SuiteWide says of marks that they apply to every test, and returns them.
func SuiteWide(marks []Mark) []Mark {
	for i := range marks {
		marks[i].SuiteWide = true
	}
	return marks
}

// Refusal is the error for an edit or command that cannot be made safely. Its text is for people.
type Refusal string //nolint:errname // an answer that callers act on, more than a failure

func (r Refusal) Error() string { return string(r) }

// Refusef formats a Refusal.
func Refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// ErrLookup wraps a Tree's failure to answer, which never means "absent".
var ErrLookup = errors.New("the repository could not be read")
