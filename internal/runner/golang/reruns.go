package golang

import (
	"cmp"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// reruns holds failures back, since a later invocation may run just the failed
// tests again, as gotestsum does. A pass there makes them one flaky run.
type reruns struct {
	sink kit.Sink
	held []*attempt
	byID map[string][]*attempt
	// names holds the failures and skips seen, for a recap not to repeat them.
	names map[string]bool
	bytes int
}

type attempt struct {
	run    flake.Run
	output string
	folded bool
}

func (r *reruns) saw(name string) bool { return r.names[name] }

// allFailedBefore reports whether an invocation ran only tests that had failed.
func (r *reruns) allFailedBefore(pkg string, results []*entry) bool {
	return !slices.ContainsFunc(results, func(e *entry) bool { return r.byID[qualify(cmp.Or(e.pkg, pkg), topLevel(e.name))] == nil })
}

func (r *reruns) add(run flake.Run, name, output string, again bool) {
	const overhead = 512
	if run.Outcome == flake.Passed {
		if again {
			run, output = r.fold(run)
		}
		r.sink.Run(run, output)
		return
	}
	if r.names == nil {
		r.names, r.byID = map[string]bool{}, map[string][]*attempt{}
	}
	r.names[name] = true
	if run.Outcome == flake.Failed {
		a := &attempt{run: run, output: output}
		r.held, r.byID[run.Test.ID] = append(r.held, a), append(r.byID[run.Test.ID], a)
	} else {
		r.sink.Run(run, "")
	}
	if r.bytes += overhead + len(name) + len(output); r.bytes > maxWaitingText {
		r.flush()
	}
}

// fold leaves a failure under another shuffle seed alone: that seed did fail.
func (r *reruns) fold(pass flake.Run) (flake.Run, string) {
	output := ""
	for _, a := range r.byID[pass.Test.ID] {
		if a.run.Seed == pass.Seed {
			a.folded, pass.Flaky, pass.Inherited, output = true, true, a.run.Inherited, a.output
		}
	}
	delete(r.byID, pass.Test.ID)
	return pass, output
}

func (r *reruns) flush() {
	for _, a := range r.held {
		if !a.folded {
			r.sink.Run(a.run, a.output)
		}
	}
	*r = reruns{sink: r.sink}
}
