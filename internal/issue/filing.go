package issue

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// Flake is a test that CI saw both fail and pass.
type Flake struct {
	Test    flake.Test
	Failure *flake.Failure
	// URL is the build that failed.
	URL string
}

// FiledKey is the key of the action that files an issue for a test.
func FiledKey(test flake.Test) string { return "file-" + digest.Of(test.ID) }

// ByCause groups flakes that fail in the same way, each group to share an issue. A generic message joins nothing.
func ByCause(flakes []Flake) (groups [][]Flake) {
	telling := func(f Flake) bool { return f.Failure != nil && !f.Failure.Generic }
	for _, f := range flakes {
		n := slices.IndexFunc(groups, func(group []Flake) bool {
			return telling(f) && telling(group[0]) && flake.SameFailure(f.Failure, group[0].Failure)
		})
		if n < 0 {
			n, groups = len(groups), append(groups, nil)
		}
		groups[n] = list.First(append(groups[n], f), maxSubjects)
	}
	return groups
}

// NewFiled is the record of an issue that the bot has just opened for some tests.
func NewFiled(number int, tests []flake.Test, now time.Time) Record {
	rec := Record{Number: number, TrackedAt: now, Filed: tests, Thread: Thread{Open: true}}
	rec.Subjects = rec.ListSubjects(Requests{}, nil)
	return rec
}
