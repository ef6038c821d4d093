package junit

import "github.com/flaketender/flaketender/internal/flake"

// maxHeldBytes bounds the failures that wait to see whether a retry passes.
const maxHeldBytes = 16 << 20

// retries folds the failures of a case into its later pass in the same suite.
type retries struct {
	emit  func(Result)
	held  []*Result
	byKey map[caseKey][]*Result
	bytes int
}

type caseKey struct {
	name, class, file string
	line              int
}

func (r *retries) add(result Result) {
	key := caseKey{result.Name, result.ClassName, result.File, result.Line}
	switch {
	case result.Name == "":
	case result.Outcome == flake.Failed:
		r.hold(key, result)
		return
	case result.Outcome == flake.Passed && r.byKey[key] != nil:
		first := r.byKey[key][0]
		result.Flaky, result.Failure, result.Output = true, first.Failure, first.Output
		for _, attempt := range r.byKey[key] {
			attempt.Outcome = ""
		}
		delete(r.byKey, key)
	}
	r.emit(result)
}

func (r *retries) hold(key caseKey, result Result) {
	const overhead = 1 << 10
	if r.byKey == nil {
		r.byKey = map[caseKey][]*Result{}
	}
	r.held, r.byKey[key] = append(r.held, &result), append(r.byKey[key], &result)
	if r.bytes += overhead + len(result.Name) + len(result.Failure) + len(result.Output); r.bytes > maxHeldBytes {
		r.flush()
	}
}

func (r *retries) flush() {
	for _, result := range r.held {
		if result.Outcome != "" {
			r.emit(*result)
		}
	}
	*r = retries{emit: r.emit}
}
