package runner_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestCommandsKeepToTheConfig(t *testing.T) {
	tree := kit.MapTree{"tests/test_a.py": "", "tests/test_b.py": "", "other/test_c.py": "", "Cargo.toml": ""}
	pytest := flake.Test{Runner: "pytest", File: "other/test_c.py", Name: "test_c", Resolved: true}
	cargo := flake.Test{Runner: "cargo", Suite: []string{"m"}, Name: "adds"}
	for want, c := range map[string]struct {
		kit.Settings
		kit.Spec
	}{
		"A=1 SEED=7 pytest other/test_c.py::test_c --slow": {
			kit.Settings{Args: []string{"--slow"}, Env: []string{"A=1", "SEED=0"}, Suite: []string{"tests"}},
			kit.Spec{Test: pytest, Seed: flake.Seed{Value: "7", By: "SEED"}},
		},
		"pytest tests/test_a.py tests/test_b.py other/test_c.py": {
			kit.Settings{Suite: []string{"tests/*.py"}}, kit.Spec{Test: pytest, Scope: flake.Suite, Whole: true},
		},
		"cargo test --workspace --release -- --exact m::adds --include-ignored": {
			kit.Settings{Args: []string{"--release", "--", "--include-ignored"}}, kit.Spec{Test: cargo},
		},
		"node --expose-gc --test --test-name-pattern='^adds$' a.test.js": {
			kit.Settings{Args: []string{"--expose-gc"}},
			kit.Spec{Test: flake.Test{Runner: "node", File: "a.test.js", Name: "adds"}},
		},
		"cargo test --workspace -- --exact m::adds": {
			kit.Settings{Runner: "pytest", Command: []string{"tox"}, Args: []string{"--slow"}}, kit.Spec{Test: cargo},
		},
	} {
		command, err := runner.Command(kit.Project{Tree: tree, For: func(string) kit.Settings { return c.Settings }}, c.Spec)
		if got := runner.Line(command); got != want || err != nil {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}
