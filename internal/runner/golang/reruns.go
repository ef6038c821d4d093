package golang

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// reruns is a Sink that holds failures back, since a later invocation may run just
// the failed tests again, as gotestsum does. A pass there makes them one flaky run.
type reruns struct {
	kit.Sink
	// held also remembers the skips, for a recap not to repeat them.
	held kit.Batch
	// again is true while the runs that arrive are such a rerun.
	again bool
}

func newReruns(sink kit.Sink) *reruns {
	return &reruns{Sink: sink, held: kit.Batch{Report: sink.Run, KeepPasses: true}}
}

func (r *reruns) saw(name string) bool {
	t := newTest("", name)
	return r.held.Find(t.Name, func(e *kit.Entry) bool { return slices.Equal(e.Test.Suite, t.Suite) }) != nil
}

// failedBefore reports whether a test, or the top-level test around it, has failed.
func (r *reruns) failedBefore(pkg, name string) bool {
	top := topLevel(name)
	id := kit.Qualify(pkg, ".", top)
	return r.held.Find(top, func(e *kit.Entry) bool { return e.Outcome == flake.Failed && e.Test.ID == id }) != nil
}

func (r *reruns) Run(run flake.Run, output string) {
	switch {
	case run.Outcome == flake.Failed:
		r.held.Keep(run, output)
		return
	case run.Outcome != flake.Passed:
		r.held.Add(run.Test, "")
	case r.again:
		run, output = r.fold(run)
	}
	r.Sink.Run(run, output)
}

// fold leaves a failure under another shuffle seed alone: that seed did fail.
func (r *reruns) fold(pass flake.Run) (flake.Run, string) {
	output := ""
	for _, e := range r.held.Named(pass.Test.Name) {
		if e.Outcome == flake.Failed && e.Test.ID == pass.Test.ID && e.Seed == pass.Seed {
			e.Outcome, pass.Flaky, pass.Inherited, output = "", true, e.Inherited, e.Text()
		}
	}
	return pass, output
}
