package kit

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
)

// Spec is what one run should do.
type Spec struct {
	Test  flake.Test
	Seed  flake.Seed
	Scope flake.Scope
	// Whole widens a suite from the test's file or package to the whole project.
	Whole bool
	// With limits a suite to these tests and Test, for bisect.
	With []flake.Test
	// Repeat asks for up to this many runs that stop at a failure, where the runner can do so.
	Repeat int
	// Scratch is set by sweeps, which need each test's outcome from the output
	// or a report. It is a folder for reports and generated config.
	Scratch string
	// Builds is set with Scratch. It is a folder that trials share, for what is made once and only read.
	Builds string
	Strain Strain
}

// Strain is what a recipe asks of the runtime. A runner passes over what it cannot do.
type Strain struct {
	// Threads is how many threads the runtime is to run at once, or 0.
	Threads int
	// Race turns on its race detector.
	Race bool
	// Yield is the longest that a thread is held up at odd moments, or 0.
	Yield time.Duration
	// Hash has the seed also decide the order of sets.
	Hash bool
	// Zone is a time zone.
	Zone string
}

// YieldVariable tells the code that we add to a trial how many microseconds Yield is.
func (s Strain) YieldVariable() string {
	return "FLAKETENDER_YIELD=" + strconv.FormatInt(s.Yield.Microseconds(), 10)
}

// Chosen returns the tests to pick out, Test last, or none for a whole suite.
func (s Spec) Chosen() []flake.Test {
	if s.Scope == flake.Suite && len(s.With) == 0 {
		return nil
	}
	return append(slices.Clone(s.With), s.Test)
}

// InOrder is Chosen in the order of the source.
func (s Spec) InOrder() []flake.Test {
	byPlace := func(a, b flake.Test) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) }
	return slices.SortedStableFunc(slices.Values(s.Chosen()), byPlace)
}

// Files returns the distinct files that a run loads, as operands seen from dir. It is empty for a whole project.
func (s Spec) Files(dir string) (files []string) {
	tests := s.InOrder()
	if len(tests) == 0 && !s.Whole {
		tests = []flake.Test{s.Test}
	}
	for _, t := range tests {
		if t.File != "" {
			files = append(files, OperandFrom(dir, t.File))
		}
	}
	return slices.Compact(files)
}

// OwnSeed is the seed for the runner's own option. It is "" if there is none, or a variable sets it.
func (s Spec) OwnSeed() string {
	if s.Seed.Variable() != "" {
		return ""
	}
	return s.Seed.Value
}

// Command is a process to start. Nothing in it has passed through a shell.
type Command struct {
	// Dir is relative to the repository root.
	Dir string
	// Env holds NAME=value pairs to add.
	Env  []string
	Args []string
	// Before holds commands to run first in Dir, such as a build. A sweep runs them once.
	Before [][]string
	// Files are written before the run, by path within Spec.Scratch.
	Files map[string]string
	// Inputs returns the files that Before needs, by their full paths. It is costly, so it waits to be asked.
	Inputs func() map[string]string
	// Paths gives, for a variable that lists folders, the one to put first.
	Paths map[string]string
	// Bin is set where all that Args[0] does is start Args[1] from a folder of this name, in Dir or above.
	// A sweep saves that step.
	Bin string
	// Forks is what to add for the runner to act as a process.Parent, if it can.
	Forks *Command
	// Reports is a glob of the JUnit files that the run writes; if empty, its output is read.
	Reports string
	// InPlace is Reports for a runner that cannot be told where to write: a glob from the repository root.
	InPlace string
	// Exclusive is true if two runs at once would write the same files.
	Exclusive bool
	// Detached is true if a daemon runs the test, which is then no child of this process.
	Detached bool
	// Repeats is true when Args honours Spec.Repeat, so that no loop is needed.
	Repeats bool
}

// Add appends arguments.
func (c *Command) Add(args ...string) { c.Args = append(c.Args, args...) }

// Include appends another's arguments and variables, and takes its files and paths if it has any.
func (c *Command) Include(more Command) {
	c.Args, c.Env = slices.Concat(c.Args, more.Args), slices.Concat(c.Env, more.Env)
	if more.Files != nil {
		c.Files, c.Paths = more.Files, more.Paths
	}
}

// Option appends "name=value", if there is a value.
func (c *Command) Option(name, value string) {
	if value != "" {
		c.Add(name + "=" + value)
	}
}

// Flag appends a name and its value as two arguments, if there is a value.
func (c *Command) Flag(name, value string) {
	if value != "" {
		c.Add(name, value)
	}
}

// Launch starts the Command of a run, with any variable that sets its seed. It has the config's folder and command if
// there are such, and otherwise the given ones.
func (p Project) Launch(spec Spec, dir string, words ...string) Command {
	settings := p.Settings(spec.Test.File)
	if len(settings.Command) > 0 {
		words = settings.Command
	}
	c := Command{Dir: path.Clean(cmp.Or(settings.Dir, dir)), Args: slices.Clone(words)}
	if seed := spec.Seed; seed.Value != "" && seed.Variable() != "" {
		c.Env = []string{seed.Variable() + "=" + seed.Value}
	}
	return c
}

// HasCommand reports whether the config gives the command for a test file.
func (p Project) HasCommand(file string) bool { return len(p.Settings(file).Command) > 0 }

// WorkDir is the folder that a file's tests run in: the config's, or else the nearest with one of the names.
func (p Project) WorkDir(file string, names ...string) string {
	if dir := p.Settings(file).Dir; dir != "" {
		return path.Clean(dir)
	}
	return p.NearestDir(file, names...)
}

// OperandFrom writes a repository path for a command that runs in dir.
func OperandFrom(dir, file string) string { return Operand(Rel(dir, file)) }
