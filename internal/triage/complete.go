package triage

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

// complete adds what commands, file names and source links say of the chosen tests.
func (r *testList) complete(posts []*post, named []candidate, hint string) {
	if len(*r) == 0 {
		for _, file := range posts[0].sources {
			if file.Line > 0 {
				r.add(candidate{test: file})
			}
		}
	}
	wrapper, target := postedWrapper(posts)
	file := onlyFile(posts, named)
	for i := range *r {
		t := &(*r)[i].test
		// A file's name alone gives way to its path.
		if t.File == "" && len(*r) == 1 || t.File == path.Base(file) {
			t.File = file
		}
		if t.Runner == "" {
			t.Runner = cmp.Or(sourceRunners[path.Ext(t.File)], hint)
		}
		if runner.FactsOf(t.Runner).Provisional && runner.Kin(t.Runner, hint) {
			t.Runner = hint
		}
		if wraps(wrapper, *t) {
			t.Wrapper, t.Target = wrapper, cmp.Or(target, t.Target)
		}
		if t.ID = ""; t.Name == "" {
			t.ID = t.File + ":" + strconv.Itoa(t.Line)
		} else {
			*t = runner.Identify(*t)
		}
	}
}

// postedWrapper returns the first wrapper in a posted command, and the first target given to it.
func postedWrapper(posts []*post) (wrapper, target string) {
	for _, p := range posts {
		for _, c := range p.commands {
			if c.wrapper != "" && (wrapper == "" || target == "" && c.wrapper == wrapper) {
				wrapper, target = c.wrapper, c.target
			}
		}
	}
	return wrapper, target
}

// onlyFile returns the test file that a thread links to or names, or "" unless there is just one.
func onlyFile(posts []*post, named []candidate) string {
	var files []flake.Test
	for _, p := range posts {
		files = append(files, p.sources...)
	}
	for _, c := range named {
		if c.test.Name == "" && c.test.File != "" {
			files = append(files, c.test)
		}
	}
	other := func(f flake.Test) bool { return path.Base(f.File) != path.Base(files[0].File) }
	if len(files) == 0 || slices.ContainsFunc(files, other) {
		return ""
	}
	return slices.MaxFunc(files, func(a, b flake.Test) int { return len(a.File) - len(b.File) }).File
}

// wraps reports whether the wrapper in a posted command is the one that starts a test.
func wraps(wrapper string, t flake.Test) bool {
	if wrapper == "" || wrapper == t.Runner {
		return false
	}
	return runner.WrapsAny(wrapper) || t.Wrapper == wrapper || t.Wrapper == "" && runner.Kin(wrapper, t.Runner)
}
