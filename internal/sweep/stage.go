package sweep

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// level is how much runs along with a test, cheapest first.
type level int

const (
	alone level = iota
	// ownFile is the test's file, package or binary.
	ownFile
	whole
)

func (l level) scope() flake.Scope {
	if l == alone {
		return flake.Alone
	}
	return flake.Suite
}

// setup is how to run one trial.
type setup struct {
	level level
	seed  flake.Seed
	// replay is true when the seed was chosen. Otherwise each trial draws one.
	replay bool
	// with limits a suite to these tests and the one being swept.
	with  []flake.Test
	under recipe.Recipe
	// stage is where to run, if not on the job's. With a rival, each trial tosses a coin between the two.
	stage, rival *stage
	// copies is how many run at once, if neither the recipe nor the sweep is to decide.
	copies int
	// repeat asks the runner for that many runs in one process.
	repeat int
	// aside keeps a trial out of the result: it is a check, or part of a search.
	aside bool
}

// pace is what a trial's duration depends on.
type pace struct {
	level level
	under recipe.Recipe
}

func (u setup) pace() pace {
	if !u.under.Provokes() {
		return pace{level: u.level}
	}
	return pace{u.level, u.under}
}

// sample is a trial and the level that it ran at.
type sample struct {
	flake.Run
	level level
}

// stage is one test in one workspace, and what has been seen of it there.
type stage struct {
	*workspace
	test    flake.Test
	matcher *runner.Matcher
	seeding kit.Seeding
	// unproven is true until a way of seeding that no file of the project shows has been seen to work.
	unproven bool
	// pinned is true when a pin could not be undone.
	pinned bool
	// undone holds the files from which skips and pins were taken.
	undone []string
	// dir is the folder that the test runs in.
	dir     string
	samples []sample
	// slowest holds the longest pass.
	slowest map[pace]time.Duration
	// costs holds what the last trial took that had the machine to itself.
	costs map[level]cost
	// paired holds, once two copies have been tried together, whether they fight.
	paired map[level]error
	forks  *forks
	// clocks counts the trials under each.
	clocks map[recipe.Clock]int
	// cut counts the trials that were stopped before they showed anything.
	cut int
}

// in returns the same test in another workspace, with nothing seen of it yet.
func (s *stage) in(w *workspace) *stage {
	return &stage{
		workspace: w, test: s.test, dir: s.dir, matcher: s.matcher, seeding: s.seeding,
		slowest: map[pace]time.Duration{}, costs: map[level]cost{}, paired: map[level]error{},
		forks: &forks{current: map[kind]*parent{}}, clocks: map[recipe.Clock]int{},
	}
}

// newStage finds the test anew, since nothing in a plan is run as given, and takes off its skips and pins.
func newStage(ctx context.Context, w *workspace, task Task) (*stage, error) {
	test, err := runner.Resolve(w.project, task.Test)
	// A generated test is not in the source, yet its runner can pick it out.
	generated := errors.Is(err, runner.ErrNotFound) && !test.Resolved && test.Runner+test.Wrapper != ""
	if err != nil && !generated {
		return nil, err
	}
	c, err := runner.Command(w.project, kit.Spec{Test: test, Scope: flake.Suite, Scratch: w.temp})
	if err != nil {
		return nil, err
	}
	if runtime.GOOS == "windows" && !runner.SafeInBatch(test) {
		return nil, errors.New("the test's name cannot safely be passed to a program on Windows")
	}
	s := (&stage{test: runner.Identify(test), dir: c.Dir}).in(w)
	if test.Resolved {
		if err := s.unmark(ctx); err != nil {
			return nil, fmt.Errorf("undoing the test's skips and pins: %w", err)
		}
	}
	s.matcher = runner.NewMatcher(s.project)
	by := task.SeedBy
	if by == "" && len(task.Replay) > 0 {
		by = task.Replay[0].By
	}
	s.seedWith(by, task.Seeded || len(task.Replay) > 0)
	return s, nil
}

// findAgain looks a test up in another version of the code. One that is generated stays as it is.
func findAgain(p kit.Project, t flake.Test) (flake.Test, error) {
	found, err := runner.Resolve(p, t)
	switch {
	case !errors.Is(err, runner.ErrNotFound):
		return found, err
	case !t.Resolved:
		return t, nil
	}
	// Its file may have another name there.
	t.File, t.Resolved = "", false
	return runner.Resolve(p, t)
}

// folder names one in the sweep's own. A project's tests and commits share it, and so their builds.
func (s *stage) folder(name string) string {
	project := crc32.ChecksumIEEE([]byte(s.root + "\x00" + s.dir))
	return filepath.Join(s.temp, fmt.Sprintf("%08x-%s.d", project, name))
}

func (s *stage) unmark(ctx context.Context) error {
	changes, left, err := runner.Unmark(s.project, s.test)
	if err != nil {
		return err
	}
	s.pinned = slices.ContainsFunc(left, func(m kit.Mark) bool { return m.Remedy == flake.Pin })
	for _, change := range changes {
		s.undone = append(s.undone, change.Path)
	}
	if err := s.edit(ctx, changes); err != nil {
		return err
	}
	s.refresh()
	return nil
}

// refresh finds the test's line again after edits, its own or a neighbour's.
func (s *stage) refresh() {
	if !s.scratch {
		return
	}
	if moved, err := runner.Resolve(s.project, s.test); err == nil {
		s.test = moved
	}
}

// spec is for a trial with a scratch folder, and without one for a person.
func (s *stage) spec(u setup, scratch string) kit.Spec {
	spec := kit.Spec{
		Test: s.test, Seed: u.seed, Scope: u.level.scope(), Whole: u.level == whole, With: u.with, Repeat: u.repeat,
		Scratch: scratch, Strain: u.under.Conditions().Strain,
	}
	if scratch != "" {
		spec.Builds = s.folder("builds")
	}
	return spec
}

// levels lists the levels that could differ in outcome.
func (s *stage) levels() []level {
	if runner.SharesProcess(s.test) && s.line(setup{level: ownFile}) != s.line(setup{level: whole}) {
		return []level{alone, ownFile, whole}
	}
	return []level{alone, ownFile}
}

// line is the command that a person would run for a setup, or "".
func (s *stage) line(u setup) string {
	c, err := runner.Command(s.project, s.spec(u, ""))
	if err != nil {
		return ""
	}
	return runner.Line(c)
}

// at returns the trials at one level that had an outcome.
func (s *stage) at(l level, outcome flake.Outcome) []flake.Run {
	var runs []flake.Run
	for _, sample := range s.samples {
		if sample.level == l && sample.Outcome == outcome {
			runs = append(runs, sample.Run)
		}
	}
	return runs
}

// drawn counts the trials at a level that were not replays.
func (s *stage) drawn(l level) (n int) {
	for _, sample := range s.samples {
		if sample.level == l && !sample.Replay {
			n++
		}
	}
	return n
}

// neverRan reports whether there were trials, and none of them ran the test.
func (s *stage) neverRan() bool {
	return len(s.samples) > 0 &&
		!slices.ContainsFunc(s.samples, func(one sample) bool { return one.Outcome != flake.NotRun })
}

// failing returns the cheapest level that has shown a failure.
func (s *stage) failing() (level, bool) {
	for l := alone; l <= whole; l++ {
		if len(s.at(l, flake.Failed)) > 0 {
			return l, true
		}
	}
	return alone, false
}
