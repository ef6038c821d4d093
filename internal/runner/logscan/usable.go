package logscan

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/textfile"
)

// Empty is the Format of a file with nothing in it.
const Empty = "empty"

// ErrNoTest is the fault of a report or log that was read to its end and held no case.
var ErrNoTest = errors.New("it names no test")

// Err says why a file is no usable report, and how to mend that. It is nil for one that is.
func (r Reading) Err() error {
	switch {
	case r.Damage != "":
		return errors.New(r.Damage)
	case r.Cases > 0:
		return nil
	case r.Format == Empty:
		return errors.New("it is empty; check that the tests ran and wrote it")
	case len(r.Problems) > 0:
		return fmt.Errorf("%w: %s", ErrNoTest, r.Problems[0])
	}
	return fmt.Errorf("%w; check that the tests ran, and give a JUnit report or a log that lists them "+
		"(most runners do with -v)", ErrNoTest)
}

// Stray reports whether a file is something other than test results, as a picture or a pom.xml is.
// A report that is cut off before its first case is not, nor is the log of a broken build.
func (r Reading) Stray(name string) bool {
	if r.Format == Empty {
		return !strings.EqualFold(path.Ext(name), ".xml")
	}
	otherKind := r.Damage == string(junit.ErrOtherXML) || r.Damage == textfile.ErrNotText.Error()
	return r.Cases == 0 && (otherKind || r.Format != junit.Format && len(r.Problems) == 0)
}
