package sweep

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
)

// searchOnly returns a sweeper whose searches keep to some parts, and so end soon.
func searchOnly(s Sweeper, parts ...string) Sweeper {
	s.RecipesOff = list.Filter(recipe.Names()[1:], func(name string) bool { return !slices.Contains(parts, name) })
	return s
}

// searchFor has a budget that no machine needs, since a search ends when it has an answer.
func searchFor(test flake.Test) Task { return Task{Test: test, Reproduce: true, Seconds: 600} }

// untilStep returns a context that ends when the sweeper tells of a step.
func untilStep(t *testing.T, s *Sweeper, part string) context.Context {
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	s.OnStep = func(step string) {
		if strings.Contains(step, part) {
			stop()
		}
	}
	return ctx
}

// world gives for each recipe the failures a second.
type world map[recipe.Recipe]float64

// search plays the schedule with no process, and returns its choice and the time that it took.
func (w world) search(g goal) (chosen recipe.Recipe, took time.Duration) {
	attempts := list.Map(recipe.Candidates, func(c recipe.Candidate) *attempt { return &attempt{Candidate: c} })
	for a := next(attempts, g); a != nil && took < g.budget; a = next(attempts, g) {
		took, a.spent = took+a.turn(), a.spent+a.turn()
		a.Runs = int(a.spent / (10 * time.Millisecond))
		a.Failed = int(w[a.Recipe] * a.spent.Seconds())
	}
	if a := best(attempts, g); a != nil {
		chosen = a.Recipe
	}
	return chosen, took
}

func TestTheScheduleFindsTheMildestRecipeThatWillDo(t *testing.T) {
	g := goal{failures: rateFailures, budget: time.Minute}
	for name, c := range map[string]struct {
		world
		want recipe.Recipe
	}{
		"nothing fails":           {world{}, ""},
		"only a harsh one":        {world{"crowd+pause": 5}, "crowd+pause"},
		"a mild one too":          {world{"crowd+pause": 50, "load": 2}, "load"},
		"the mild one too rarely": {world{"crowd+pause": 50, "load": 0.01}, "crowd+pause"},
		"a single failure":        {world{"crowd": 0.15}, "crowd"},
	} {
		if got, _ := c.search(g); got != c.want {
			t.Errorf("%s: chose %q, want %q", name, got, c.want)
		}
	}
	if _, took := (world{recipe.Plain: 50}).search(g); took > g.budget/10 {
		t.Errorf("with nothing milder to try, the search planned %s", took)
	}
}

func TestAHarshRecipeMustFailAsAMilderOneDid(t *testing.T) {
	failing := func(r recipe.Recipe, times int, message string) *attempt {
		run := flake.Run{Outcome: flake.Failed, Failure: new(flake.Describe(message))}
		return &attempt{
			Candidate: recipe.Candidate{Recipe: r}, Count: proof.Count{Runs: 100, Failed: times},
			spent: time.Second, failures: []flake.Run{run},
		}
	}
	attempts := []*attempt{failing("load", 1, "late"), failing("crowd", 90, "no leader"), failing("yield", 9, "late")}
	if markAstray(attempts); best(attempts, goal{failures: rateFailures, budget: time.Minute}).Recipe != "yield" {
		t.Error("the failure of crowd was taken")
	}
}

func TestACrowdFitsTheMachine(t *testing.T) {
	const megabyte, plenty = 1 << 20, 1 << 40
	small, heavy := cost{cpu: time.Millisecond, memory: 10 * megabyte}, cost{cpu: time.Minute, memory: 1000 * megabyte}
	got := []int{
		crowdSize(small, recipe.Conditions{}, 2, plenty), crowdSize(heavy, recipe.Conditions{}, 2, plenty),
		crowdSize(small, recipe.Conditions{}, 2, 100*megabyte), crowdSize(heavy, recipe.Conditions{}, 2, megabyte),
	}
	if want := []int{32, 4, 5, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestASeedThatDecidesIsPutInTheCommand(t *testing.T) {
	task := searchFor(goTask("TestBySeed", 0).Test)
	task.Replay = []flake.Seed{{Value: "5"}}
	found := execute(t, searchOnly(flaky(t), "seed"), task)[0].Reproduction
	if found.Recipe != recipe.Seed || !strings.HasPrefix(found.Command, "(FLAKY_SEED="+found.Seed.Value+" go test") {
		t.Errorf("%+v", found)
	}
}

func TestAContrastsSearchSettlesOnlyLateAndForAFailureThatRepeats(t *testing.T) {
	now := time.Now()
	failing := func(times int) []*attempt { return []*attempt{{}, {Count: proof.Count{Runs: 500, Failed: times}}} }
	late, early := goal{settle: now.Add(-time.Second)}, goal{settle: now.Add(time.Second)}
	if !late.settles(failing(2), now) || late.settles(failing(1), now) || early.settles(failing(2), now) ||
		(goal{}).settles(failing(2), now) {
		t.Error("it should settle after its time, with two failures, and in no other case")
	}
}
