package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/sweep"
)

// searchSeconds keeps the demo short. A search ends long before it, once the test has failed often enough.
const searchSeconds = 20

// provoke has a maintainer search the recipes for a test that plain runs pass.
func (s *story) provoke(ctx context.Context) error {
	files, err := sourceFiles("_courier")
	if err != nil {
		return err
	}
	files["go.mod"] = "module example.com/courier\n\ngo 1.20\n"
	dir := filepath.Join(s.dir, "courier")
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	// The race detector would compile the standard library again.
	sweeper := sweep.Sweeper{Checkout: dir, RecipesOff: []string{"race"}}
	task := sweep.Task{Test: runner.Parse("TestDispatch", ""), Reproduce: true, Seconds: searchSeconds}
	found := sweeper.Test(ctx, task).Reproduction
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, tried := range found.Tried {
		s.runs += tried.Runs
	}
	e := Event{Kind: Searched, By: maintainer, Text: "TestDispatch", Body: "No recipe made it fail on this machine."}
	if found.Reproduced {
		e.Body = fmt.Sprintf("It failed %d of %d plain runs, and %d of %d under `%s`: %s.\n\n%s\n\n```sh\n%s\n```\n",
			found.Plain.Failed, found.Plain.Runs, found.Failed, found.Runs, found.Recipe, found.Failure.Message,
			found.Hint, found.Command)
	}
	s.tell(e)
	return nil
}
