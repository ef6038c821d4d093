package process

import (
	"context"
	"math"
	"math/rand/v2"
	"time"
)

// A pause lasts from 1/pauseRange of the longest to all of it. In between, the group runs for 1/shortestRun to
// 1/longestRun of that, and so for about a tenth of the time.
const pauseRange, shortestRun, longestRun = 200, 1000, 10

// Pauses stops and continues a program's group at random, as an overloaded host does. The zero value makes none.
type Pauses struct {
	Longest time.Duration
	// After is how long the program is left alone at first, since pausing its start-up only wastes time.
	After time.Duration
}

// apply returns, with the group running, once its leader has exited or ctx has ended.
func (p Pauses) apply(ctx context.Context, group int, exited <-chan struct{}) {
	goesOn := func(after time.Duration) bool {
		select {
		case <-time.After(after):
			return true
		case <-exited:
		case <-ctx.Done():
		}
		return false
	}
	if p.Longest == 0 || !goesOn(p.After) {
		return
	}
	for running := true; running && goesOn(logUniform(p.Longest/shortestRun, p.Longest/longestRun)); {
		stopGroup(group)
		running = goesOn(logUniform(p.Longest/pauseRange, p.Longest))
		continueGroup(group)
	}
}

// logUniform is as likely to fall in any one order of magnitude, since nothing says which a test depends on.
func logUniform(least, most time.Duration) time.Duration {
	return time.Duration(float64(least) * math.Pow(float64(most)/float64(least), rand.Float64()))
}
