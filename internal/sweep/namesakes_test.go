package sweep

import (
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestANamesakesOutcomeIsNotTheTests(t *testing.T) {
	const source = "def test_x():\n    pass\n"
	project := kit.Project{Tree: kit.MapTree{"tests/test_a.py": source, "other/tests/test_a.py": source}}
	ran := func(file string, outcome flake.Outcome) flake.Run {
		return flake.Run{Test: flake.Test{Runner: "pytest", File: file, Name: "test_x"}, Outcome: outcome}
	}
	const root, other = "tests/test_a.py", "other/tests/test_a.py"
	for name, c := range map[string]struct {
		file, dir string
		level     level
		runs      []flake.Run
		want      flake.Outcome
	}{
		"a longer path fails": {root, ".", whole,
			[]flake.Run{ran(other, flake.Failed), ran(root, flake.Passed)}, flake.Passed},
		"a shorter path fails": {other, ".", whole,
			[]flake.Run{ran(other, flake.Passed), ran(root, flake.Failed)}, flake.Passed},
		"only a namesake ran":   {root, ".", alone, []flake.Run{ran(other, flake.Passed)}, flake.NotRun},
		"run in its own folder": {other, "other", whole, []flake.Run{ran(root, flake.Failed)}, flake.Failed},
		"picked by its path":    {other, ".", alone, []flake.Run{ran(root, flake.Failed)}, flake.Failed},
		"picked, with no path":  {root, ".", alone, []flake.Run{ran("", flake.Failed)}, flake.Failed},
		"both pass, no paths":   {root, ".", whole, []flake.Run{ran("", flake.Passed), ran("", flake.Passed)}, flake.Passed},
		"one fails, no paths":   {root, ".", whole, []flake.Run{ran("", flake.Passed), ran("", flake.Failed)}, flake.NotRun},
	} {
		test, err := runner.Find(project, c.file+"::test_x", "")
		if err != nil {
			t.Fatal(err)
		}
		s := &stage{test: test, matcher: runner.NewMatcher(project)}
		o := &observation{setup: setup{level: c.level}, command: kit.Command{Dir: c.dir}, reported: c.runs}
		if got := s.about(o).verdict(test); got.Outcome != c.want {
			t.Errorf("%s: %s (%s), want %s", name, got.Outcome, got.Reason, c.want)
		}
	}
}
