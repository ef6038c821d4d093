package intake

import (
	"cmp"
	"context"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/job"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// saveSightings keeps of an untrusted build only that a tracked test failed, and the signature of how.
func (r *reading) saveSightings(ctx context.Context) error {
	var seen []store.TestRuns
	var issues []int
	for _, failure := range r.failures {
		for _, w := range r.watched[flake.Key(failure.Test)] {
			if !w.open || !flake.Same(w.test, failure.Test) || r.names.Match(w.test, failure.Test) == flake.Different {
				continue
			}
			row := policy.Run{
				At: r.build.At, Outcome: policy.Sighted, Count: 1, Commit: r.build.Commit, Source: r.build.Source,
				Reason: cmp.Or(failure.Failure, &flake.Failure{}).Signature,
			}
			seen, issues = append(seen, store.TestRuns{Test: w.test, Runs: []policy.Run{row}}), append(issues, w.issue)
		}
	}
	if len(seen) == 0 {
		return nil
	}
	batch := store.Batch{Digest: "sighted-" + digest.Of(r.build.Key, r.build.Commit), Tests: seen}
	_, err := r.Store.AddBatch(ctx, r.ID, batch, r.Jobs(job.Review, issues)...)
	return err
}
