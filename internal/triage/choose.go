package triage

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

// maxTests is how many tests one issue can be about.
const maxTests = 20

// maxNames is how many names in prose are weighed.
const maxNames = 100

// candidate is a test, with where and how it was first named.
type candidate struct {
	test flake.Test
	mention
	post int
	// key is the test's flake.Key, once in a testList.
	key string
	// manyCases is true once two cases of a parametrised test were named, so the whole test is meant.
	manyCases bool
}

// testList is the tests chosen so far.
type testList []candidate

// find returns the index of the first test that could be t, or -1.
func (r testList) find(t flake.Test) int {
	// The cases of one parametrised test are one flaky test.
	t.Params = ""
	key := flake.Key(t)
	return slices.IndexFunc(r, func(c candidate) bool { return c.key == key && flake.Same(c.test, t) })
}

func (r *testList) add(c candidate) {
	if i := r.find(c.test); i >= 0 {
		known := &(*r)[i]
		otherCase := known.test.Params != "" && c.test.Params != "" && known.test.Params != c.test.Params
		known.manyCases = known.manyCases || otherCase
		known.test, known.post = flake.Merge(known.test, c.test), min(known.post, c.post)
		known.guessed = known.guessed && c.guessed
		if known.manyCases {
			known.test.Params = ""
		}
	} else if len(*r) < maxTests {
		c.key = flake.Key(c.test)
		*r = append(*r, c)
	}
}

// chooseTests decides which tests a thread is about. Logs know a test best,
// the title knows which one is meant, and other prose fills in where both are silent.
func chooseTests(posts []*post) testList {
	hint := runnerHint(posts)
	named := namedInProse(posts, hint)
	var chosen testList
	for _, p := range posts {
		for _, run := range p.relevantFailures(named) {
			chosen.add(candidate{test: run.Test, post: p.index})
		}
	}
	chosen.dropTargets()
	logged := len(chosen) > 0
	for _, c := range named {
		inTitle := c.weight == namedInTitle && c.certain()
		if inTitle && !chosen.explains(c) && (!logged || len(c.test.Suite) > 0 || chosen[0].post > 0) {
			chosen.add(c)
		}
	}
	if len(chosen) == 0 {
		chosen = bestOf(named)
	}
	for _, c := range named {
		chosen.refine(c, logged)
	}
	slices.SortStableFunc(chosen, func(a, b candidate) int { return a.post - b.post })
	chosen.complete(posts, named, hint)
	return chosen
}

func namedInProse(posts []*post, hint string) (named []candidate) {
	for _, p := range posts {
		for _, m := range firstN(p.mentions, min(2*maxTests, maxNames-len(named))) {
			named = append(named, candidate{test: m.parse(hint), mention: m, post: p.index})
		}
	}
	return named
}

// refine lets a name add detail to a chosen test, narrow the only one, or join as a further one.
func (r *testList) refine(c candidate, logged bool) {
	onlyFromProse := len(*r) == 1 && !logged
	switch {
	case r.find(c.test) >= 0:
		r.add(c)
	case onlyFromProse && within(c.test, (*r)[0]) && !c.whole && c.weight > mentioned:
		// The title named the class or the parent test.
		c.post, c.key = (*r)[0].post, flake.Key(c.test)
		(*r)[0] = c
	case r.explains(c):
	case c.extra && c.certain(), c.item && !c.whole && slices.ContainsFunc(*r, c.listedWith):
		r.add(c)
	}
}

func (c candidate) listedWith(other candidate) bool { return other.item && other.post == c.post }

// dropTargets takes out whole Bazel targets where the tests inside them are known.
func (r *testList) dropTargets() {
	whole := func(c candidate) bool { return c.test.Runner == "" && runner.WrapsAny(c.test.Wrapper) }
	first := slices.IndexFunc(*r, whole)
	if first < 0 || !slices.ContainsFunc(*r, func(c candidate) bool { return !whole(c) }) {
		return
	}
	wrapper, target := (*r)[first].test.Wrapper, (*r)[first].test.Target
	*r = slices.DeleteFunc(*r, whole)
	for i := range *r {
		t := &(*r)[i].test
		t.Wrapper, t.Target = wrapper, cmp.Or(t.Target, target)
	}
}

// relevantFailures returns a post's failures, without those that only share a log with the test in the title.
func (p *post) relevantFailures(named []candidate) []loggedRun {
	namedAs := func(least weight) func(loggedRun) bool {
		return func(run loggedRun) bool {
			one := testList{{test: run.Test, key: flake.Key(run.Test)}}
			return slices.ContainsFunc(named, func(c candidate) bool {
				return c.weight >= least && (!c.whole || run.link != "") && one.explains(c)
			})
		}
	}
	// A linked log is a whole build, in which other tests fail for their own reasons.
	titleNames := slices.ContainsFunc(named, func(c candidate) bool { return c.weight == namedInTitle && !c.guessed })
	focused := slices.ContainsFunc(p.failed, namedAs(namedInTitle))
	return slices.DeleteFunc(slices.Clone(p.failed), func(run loggedRun) bool {
		return (focused || titleNames && run.link != "") && !namedAs(saidToFail)(run)
	})
}

// explains reports whether a name is one of the tests, or holds one, or is a shortened form.
func (r testList) explains(c candidate) bool {
	return r.find(c.test) >= 0 || slices.ContainsFunc(r, func(known candidate) bool {
		firstWords := strings.HasPrefix(known.test.Name, c.test.Name+" ")
		return within(known.test, c) || firstWords ||
			c.test.Name != "" && strings.EqualFold(known.test.Name, c.test.Name) && len(c.test.Suite) == 0
	})
}

// within reports whether c names t's class, parent, file or binary.
func within(t flake.Test, c candidate) bool {
	name := c.test.Name
	if name == "" {
		return c.test.File != "" && path.Base(c.test.File) == path.Base(t.File)
	}
	around := slices.Concat(t.Suite, []string{t.Package, t.File, t.Target})
	return slices.Contains(fieldsBy(strings.Join(around, "/"), `./\:$`), name)
}

// bestOf picks from prose alone: the surest class of name that the thread has.
func bestOf(named []candidate) testList {
	classes := []func(candidate) bool{
		func(c candidate) bool { return c.weight == namedInTitle && !c.whole && !identifierOnly(c) },
		func(c candidate) bool { return c.weight >= listed && c.certain() },
		func(c candidate) bool { return c.weight >= listed && !c.whole },
		func(c candidate) bool { return c.weight == namedInTitle && !c.whole },
		func(c candidate) bool { return c.certain() && c.post == 0 },
		func(c candidate) bool { return c.weight == namedInTitle && c.test.Name != "" },
		func(c candidate) bool { return c.weight >= listed },
		candidate.certain,
	}
	for _, class := range classes {
		var chosen testList
		for _, c := range named {
			if class(c) && (c.test.Name != "" || c.test.Line > 0) && !chosen.explains(c) {
				chosen = slices.DeleteFunc(chosen, func(known candidate) bool { return within(c.test, known) })
				chosen.add(c)
			}
		}
		if len(chosen) > 0 {
			return chosen
		}
	}
	return nil
}

// identifierOnly is true for a guess that may as well be the code under test.
func identifierOnly(c candidate) bool { return c.guessed && !strings.Contains(c.text, " ") }

// doubtful is true for a name in prose that may be no test's: a guess, a file's, or one shaped for another runner.
func (c candidate) doubtful() bool {
	shapedFor := runner.Parse(c.text, "").Runner
	foreign := c.text == c.test.Name && shapedFor != "" && c.runner == "" && !runner.Kin(shapedFor, c.test.Runner)
	return identifierOnly(c) || c.guessed && shapedFor == "" || c.whole && strings.Contains(c.test.Name, "_") || foreign
}
