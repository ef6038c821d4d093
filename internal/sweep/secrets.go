package sweep

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/redact"
)

// without masks secrets in all that a result quotes of a test's output. Actions masks them in logs, not in artifacts.
func (r Result) without(secrets redact.Values) Result {
	texts, failures := []*string{&r.Stopped}, []*flake.Failure{}
	var others []proof.Other
	for i := range r.Trials {
		texts, failures = append(texts, &r.Trials[i].Reason), append(failures, r.Trials[i].Failure)
	}
	if b := r.Bisection; b != nil {
		texts = append(texts, &b.Reason)
	}
	if found := r.Reproduction; found != nil {
		texts, failures, others = append(texts, &found.Reason), append(failures, found.Failure), found.Others
		for i := range found.LeftOut {
			texts = append(texts, &found.LeftOut[i].Why)
		}
	}
	if c := r.Contrast; c != nil {
		texts, failures, others = append(texts, &c.Reason), append(failures, c.Before.Failure, c.After.Failure), c.Others
	}
	for i := range others {
		failures = append(failures, &others[i].Failure)
	}
	for _, text := range texts {
		*text = secrets.Text(*text)
	}
	for _, failure := range failures {
		if failure != nil {
			*failure = failure.Without(secrets)
		}
	}
	return r
}
