package sweep

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/git"
	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/redact"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/userfile"
)

// The time that a search and a contrast get, unless their task says.
const (
	ReproduceBudget = time.Minute
	VerifyBudget    = 5 * time.Minute
)

// Sweeper runs tests in one checkout. Only Checkout must be set.
type Sweeper struct {
	Checkout string
	// Project gives the config. Its Tree, if nil, is the checkout.
	Project kit.Project
	// Commit is used when git cannot say, as in an exported tree.
	Commit string
	// Platform gives this machine's tags. The system is always the real one.
	Platform flake.Platform
	// Parallel is how many trials run at once.
	Parallel int
	// TrialLimit is when a trial counts as hung. If 0, it follows the test's own duration.
	TrialLimit time.Duration
	// Draw returns a number from 0 to n-1, from which seeds are made.
	Draw func(n int64) int64
	// SecretVariables names those that hold secrets though their names do not say so.
	SecretVariables []string
	// OnTrial hears of each trial as it ends, one at a time.
	OnTrial func(flake.Run)
	// OnStep hears, in a few words, what a search, a contrast or a bisect has got to.
	OnStep func(string)
	// RecipesOff names the parts of recipes never to use.
	RecipesOff []string
	// Export, if set, stands in for git in a contrast: it returns a folder that holds a commit's files.
	Export func(commit string) (string, error)
	// forPerson is true when no server will count the passes.
	forPerson bool
}

// Machine returns this machine's platform, with the tags of another.
func Machine(tags flake.Platform) flake.Platform {
	system := runtime.GOOS
	if system == "darwin" {
		system = "macos"
	}
	return flake.NewPlatform(system, tags.Tags()...)
}

// Execute carries out a plan. Whatever goes wrong, the report has a result for
// each task, with the trials made so far and the reason for stopping.
func (s Sweeper) Execute(ctx context.Context, plan Plan) Report {
	s.fillIn(plan)
	checkout, err := s.open(ctx)
	defer checkout.close()
	err = errors.Join(plan.validate(), err)
	// Trials move to a copy if there are marks to undo. Git still answers only in the checkout.
	trials := checkout.sibling(checkout.root, checkout.commit, checkout.project)
	jobs := make([]*job, min(len(plan.Tasks), MaxTasks))
	for i := range jobs {
		jobs[i] = s.newJob(ctx, trials, plan.Tasks[i], err)
	}
	// Every task's known seeds come before any task's fresh ones.
	for _, j := range jobs {
		if j.stage != nil && j.task.sweeps() {
			j.stage.refresh()
			j.timed(ctx, j.replay)
		}
	}
	report := Report{Format: Format, Plan: plan.ID, Commit: checkout.commit, Platform: s.Platform, Results: []Result{}}
	secrets := redact.FromEnvironment(os.Environ(), s.SecretVariables)
	for i, j := range jobs {
		j.peers = jobs[i+1:]
		j.run(ctx, checkout)
		report.Results = append(report.Results, j.tally().without(secrets))
	}
	return report
}

func (s *Sweeper) fillIn(plan Plan) {
	s.Platform = Machine(cmp.Or(s.Platform, plan.Platform))
	if s.Draw == nil {
		s.Draw = rand.Int64N
	}
	if s.OnTrial == nil {
		s.OnTrial = func(flake.Run) {}
	}
	if s.OnStep == nil {
		s.OnStep = func(string) {}
	}
}

func (j *job) run(ctx context.Context, checkout *workspace) {
	switch {
	case j.task.Bisect:
		j.bisect(ctx, checkout)
	case j.task.Reproduce:
		j.reproduce(ctx)
		j.explain(ctx, checkout)
	case j.task.Contrasts():
		j.verify(ctx, checkout)
	case j.stage != nil:
		j.timed(ctx, func(ctx context.Context) { j.sample(ctx, checkout) })
	}
}

// Test sweeps one test for a person, who asked for an exact number of runs: if
// the test turns out not to run, the trials given up on are listed as not run.
func (s Sweeper) Test(ctx context.Context, task Task) Result {
	s.forPerson = true
	r := s.Execute(ctx, Plan{Format: Format, Tasks: []Task{task}}).Results[0]
	if task.sweeps() && r.Runs > 0 && r.NotRun == r.Runs && ctx.Err() == nil && r.Stopped != errBudget.Error() {
		unmade := r.Trials[r.Runs-1]
		unmade.Seed, unmade.Seconds, unmade.Replay = flake.Seed{}, 0, false
		for ; r.Runs < min(task.Runs, maxRuns); r.Runs, r.NotRun = r.Runs+1, r.NotRun+1 {
			r.Trials = append(r.Trials, unmade)
		}
	}
	return r
}

// open returns a workspace even with an error, for what is known of it.
func (s Sweeper) open(ctx context.Context) (*workspace, error) {
	w := &workspace{root: s.Checkout, commit: s.Commit, project: s.Project}
	// An exported tree may lie inside another repository, such as a home folder's.
	if commit, err := commitOf(ctx, s.Checkout, "HEAD"); err == nil && (s.Commit == "" || git.Tracks(ctx, s.Checkout)) {
		w.commit = commit
	}
	root, err := filepath.Abs(s.Checkout)
	if err != nil {
		return w, err
	}
	if w.root, err = filepath.EvalSymlinks(root); err != nil {
		return w, err
	}
	if w.project.Tree == nil {
		w.project.Tree = kit.DirTree(w.root)
	}
	// The copy compares paths as text to see where a link leads, so this path must be free of links.
	temp, err := userfile.Resolve(os.TempDir())
	if err == nil {
		// The name is short, since a socket's path must be.
		w.temp, err = os.MkdirTemp(temp, "flaketender")
	}
	if err == nil {
		w.guard, err = process.NewGuard(w.temp)
	}
	return w, err
}

func (s *Sweeper) newJob(ctx context.Context, w *workspace, task Task, err error) *job {
	j := &job{Sweeper: s, task: task, result: Result{Issue: task.Issue, Test: task.Test}, used: map[string]bool{}}
	if err = cmp.Or(err, task.Validate()); err == nil {
		j.task = task.withDefaults()
	}
	// A contrast has stages of its own, and the checkout need not hold the test.
	if err == nil && task.Contrasts() {
		return j
	}
	j.timed(ctx, func(ctx context.Context) {
		if err == nil {
			j.stage, err = newStage(ctx, w, j.task)
		}
	})
	if err == nil {
		err = j.canApply(j.stage, j.task.Under)
	}
	if err != nil {
		j.stage = nil
		j.recordUnstarted(setup{}, err)
		j.result.Trials[0].Commit = w.commit
	} else {
		j.result.Test, j.result.Undone = j.stage.test, j.stage.undone
	}
	return j
}

// withDefaults fills in what a valid task leaves open.
func (t Task) withDefaults() Task {
	t.Under, _ = recipe.Parse(string(t.Under))
	switch {
	case t.Reproduce:
		t.Seconds = cmp.Or(t.Seconds, int(ReproduceBudget.Seconds()))
	case t.Contrasts():
		t.Seconds = cmp.Or(t.Seconds, int(VerifyBudget.Seconds()))
	case t.Bisect || t.Under == "" || t.Scope != "":
	case t.Under.Conditions().Order:
		t.Scope = flake.Suite
	default:
		t.Scope = flake.Alone
	}
	return t
}
