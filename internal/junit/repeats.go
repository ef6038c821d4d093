package junit

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
)

const (
	// maxRecentBytes bounds the cases that wait to see whether their name comes again.
	maxRecentBytes = 1 << 20
	// maxHeldBytes bounds the failures and repeated cases that wait for the end of their suite.
	maxHeldBytes = 16 << 20
	caseOverhead = 256
)

// repeats tells retries from namesakes. Both are cases of one name in one suite, and only
// the whole suite shows which. So it holds those to the end, and others for a while.
type repeats struct {
	emit   func(Result)
	byKey  map[caseKey]*group
	recent []*group
	held   []*group
	// last is the name of the case before, and seen counts the cases.
	last                   caseKey
	seen                   int
	recentBytes, heldBytes int
	// lastLone is the position of the last case whose name has not come again, or 0.
	lastLone int
	// partial is true when some cases of the suite were handed on to save memory.
	partial bool
}

type caseKey struct {
	name, class, file string
	line              int
}

func keyOf(c Case) caseKey { return caseKey{c.Name, c.ClassName, c.File, c.Line} }

// group is the cases of one name, in order.
type group struct {
	cases []Result
	// end is the position in the suite of the last, from 1.
	end            int
	bytes          int
	held, adjacent bool
}

func (g *group) final() Result { return g.cases[len(g.cases)-1] }

func red(r Result) bool { return r.Outcome == flake.Failed }

func (r *repeats) add(result Result, size int) {
	if result.Name == "" {
		r.emit(result)
		return
	}
	if r.byKey == nil {
		r.byKey = map[caseKey]*group{}
	}
	key := keyOf(result.Case)
	size += caseOverhead + len(result.Failure) + len(result.Output)
	g := r.byKey[key]
	if g == nil {
		g = &group{bytes: size}
		r.byKey[key], r.recent, r.recentBytes = g, append(r.recent, g), r.recentBytes+size
	}
	r.seen++
	g.adjacent = g.adjacent || key == r.last
	g.cases, g.end, r.last = append(g.cases, result), r.seen, key
	switch {
	case g.held:
		r.heldBytes += size
	case red(result) || len(g.cases) > 1:
		g.held, r.held, r.heldBytes = true, append(r.held, g), r.heldBytes+g.bytes+size
	}
	r.emitOldest(maxRecentBytes)
	if r.heldBytes > maxHeldBytes {
		r.release()
		r.partial = true
	}
}

// emitOldest emits the oldest cases that came only once, until those that are left fit in room.
func (r *repeats) emitOldest(room int) {
	for r.recentBytes > room {
		g := r.recent[0]
		r.recent[0], r.recent, r.recentBytes = nil, r.recent[1:], r.recentBytes-g.bytes
		if !g.held {
			r.lastLone = g.end
			delete(r.byKey, keyOf(g.final().Case))
			r.emit(g.final())
		}
	}
}

// withdraw takes back the passes of a name, since an attempt that followed them is lost.
func (r *repeats) withdraw(key caseKey) {
	g := r.byKey[key]
	if g == nil {
		return
	}
	for i := range g.cases {
		if c := &g.cases[i]; c.clean() {
			c.Outcome, c.Reason = flake.NotRun, "the report breaks off before its last attempt"
		}
	}
}

// release emits every case as it stands, so that a failure stays one.
func (r *repeats) release() {
	r.emitOldest(0)
	for _, g := range r.held {
		for _, c := range g.cases {
			r.emit(c)
		}
	}
	*r = repeats{emit: r.emit}
}

// settle ends a suite, and counts in it the cases that were attempts, and so folded into another.
func (r *repeats) settle(s *suite) {
	r.emitOldest(0)
	all := survey{anyLone: r.lastLone > 0}
	for _, g := range r.held {
		all.repeats += len(g.cases) - 1
		all.anyLone = all.anyLone || len(g.cases) == 1
		if red(g.final()) {
			all.failing++
		}
	}
	for _, g := range r.held {
		if before := len(g.cases); before > 1 {
			r.fold(g, s, all)
			s.folded += before - len(g.cases)
		}
	}
	r.release()
}

// survey is how a suite's cases come out if each name is one test.
type survey struct {
	// repeats counts the cases after the first of their name, and failing the names whose last case failed.
	repeats, failing int
	// anyLone is true when some name comes only once, so the suite was not simply run again.
	anyLone bool
}

// fold joins the cases of a name where the suite shows that they are attempts at one test.
func (r *repeats) fold(g *group, s *suite, all survey) {
	switch {
	case s.dialect.Retries == AsPasses:
		if s.reranAsPasses(g, all) {
			g.foldHidden()
		}
	case s.cut || s.nested || r.partial:
	case s.dialect.Retries == AtTheEnd:
		// Unlike a repeat of the whole suite, a rerun leaves other tests alone, and its passes come after theirs.
		if s.countsNames(all) || all.anyLone && g.end > r.lastLone {
			g.foldFailures()
		}
	case s.dialect != unsigned:
		// The other dialects give each test one case.
	case slices.ContainsFunc(g.cases, red):
		if s.forgivesAttempts(all) {
			g.foldFailures()
		}
	case s.countsNames(all) && s.claimed.tests > 1:
		// A total of 1 proves nothing, since converters write that whatever a suite holds.
		g.foldHidden()
	}
}

// reranAsPasses tells attempts, which the totals do not count, from a test that
// was collected twice. Subtests, which they may count, can hide the gap.
func (s *suite) reranAsPasses(g *group, all survey) bool {
	switch {
	case !s.countsTests:
		return false // The runner itself always gives totals.
	case s.cut || s.claimed.tests < s.listed.tests:
		return true
	}
	return all.anyLone && (g.adjacent || s.claimed.tests > s.listed.tests)
}

// countsNames is true when the total of tests takes all the cases of a name for one.
func (s *suite) countsNames(all survey) bool {
	return s.countsTests && s.claimed.tests == s.listed.tests-all.repeats
}

// forgivesAttempts is true when the total of failures leaves out those that a pass followed.
func (s *suite) forgivesAttempts(all survey) bool {
	addsUp := s.countsNames(all) || s.claimed.tests == s.listed.tests
	return addsUp && s.countsFailures && s.claimed.failures == all.failing
}

// foldHidden drops the attempts that are written as passes although they failed.
func (g *group) foldHidden() {
	final, earlier := g.final(), len(g.cases)-1
	g.cases = slices.DeleteFunc(g.cases[:earlier], Result.clean)
	final.Flaky = final.Flaky || len(g.cases) < earlier && !red(final)
	g.cases = append(g.cases, final)
}

// foldFailures turns failed attempts into the pass that follows them, unless the test failed again.
func (g *group) foldFailures() {
	n := slices.IndexFunc(g.cases, func(r Result) bool { return !red(r) })
	if n < 1 || g.cases[n].Outcome != flake.Passed || slices.ContainsFunc(g.cases[n:], red) {
		return
	}
	first, pass := g.cases[0], &g.cases[n]
	pass.Flaky, pass.Failure, pass.Output = true, first.Failure, first.Output
	g.cases = g.cases[n:]
}
