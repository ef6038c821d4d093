package runner

import (
	"slices"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestTheLauncherIsGivenEveryGenericParameter(t *testing.T) {
	p := kit.Project{Tree: kit.MapTree{"CartTest.java": "import java.util.List;\n" +
		"import java.util.Map;\nclass CartTest {\n" +
		"  @ParameterizedTest void sums(List<String> names, int n, final Map<String, List<Integer>> prices) {}\n}\n"}}
	c, err := Command(p, kit.Spec{Test: mustFind(t, p, "CartTest#sums")})
	want := "--select-method=CartTest#sums(java.util.List,int,java.util.Map)"
	if err != nil || !slices.Contains(c.Args, want) {
		t.Errorf("got %q, %v; want %s", c.Args, err, want)
	}
}

func TestBazelGivesASeedToThePluginThatLoggedIt(t *testing.T) {
	test := flake.Test{Runner: "pytest", Wrapper: "bazel", Target: "//cart:cart_test", Name: "test_add"}
	for _, by := range []string{"randomly", "random-order", "hypothesis"} {
		c, err := Command(kit.Project{}, kit.Spec{Test: test, Seed: flake.Seed{Value: "7", By: by}})
		if want := "--test_arg=--" + by + "-seed=7"; err != nil || !slices.Contains(c.Args, want) {
			t.Errorf("got %q, %v; want %s", c.Args, err, want)
		}
	}
}
