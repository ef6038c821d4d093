package process

import (
	"context"
	"runtime"
	"sync"
)

const (
	// fewProcessors bounds those that a confined program has, so that a large machine is strained as a small one is.
	fewProcessors = 4
	// loopsPerProcessor leaves a program about a fifth of each.
	loopsPerProcessor = 4
)

// FewProcessors is how many processors a confined program has.
func FewProcessors() int {
	if !canConfine {
		return runtime.NumCPU()
	}
	return min(runtime.NumCPU(), fewProcessors)
}

// Load keeps busy the processors that confined programs have, until stop is called.
// The loops are programs of their own, since a scheduler may share time by session and not by thread.
func Load(ctx context.Context, guard *Guard) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var loops sync.WaitGroup
	for range loopsPerProcessor * FewProcessors() {
		loops.Go(func() {
			// A loop that cannot start leaves the load lighter, and the test no less true.
			_, _ = Command{Args: busyLoop, Guard: guard, Confined: true, abrupt: true}.Run(ctx)
		})
	}
	return func() { cancel(); loops.Wait() }
}
