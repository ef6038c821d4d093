package intake

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// failedIn returns the watched tests that have failed in a job.
func (r *reading) failedIn(ctx context.Context, job string) (failed []*watched, err error) {
	for _, key := range slices.Sorted(maps.Keys(r.watched)) {
		for _, w := range r.watched[key] {
			switch did, err := r.Store.FailedIn(ctx, r.ID, w.test, job); {
			case err != nil:
				return nil, err
			case did:
				failed = append(failed, w)
			}
		}
	}
	return failed, nil
}

// keepUnnamed takes a green job whose log names no passing test as a pass of each watched test that has failed in it.
// Whether the source bears that out is the policy's to say.
func (d *downloads) keepUnnamed(ctx context.Context, from download) error {
	if from.kind != jobLog || from.job.Conclusion != "success" || !d.last.Finished || d.last.Passed > 0 {
		return nil
	}
	failed, err := d.failedIn(ctx, d.build.job)
	file, b := &keptFile{digest: fmt.Sprint("green-", from.id)}, d.build
	b.Platform = from.platform
	for _, w := range failed {
		taken := slices.ContainsFunc(file.tests, func(t store.TestRuns) bool { return t.Test.ID == w.test.ID })
		if w.lastFile == d.filesRead || !d.last.MayHaveRun(w.test) {
			continue
		}
		if w.listed = true; w.open || w.issue != 0 && !b.OnDefault {
			d.woken[w.issue] = true
		}
		if row := b.Run(flake.Run{Outcome: flake.Passed, Scope: flake.Suite}); !taken {
			row.Unnamed, row.Opener = true, !w.open
			file.tests = append(file.tests, store.TestRuns{Test: w.test, Runs: []policy.Run{row}})
		}
	}
	d.files = append(d.files, file)
	return err
}
