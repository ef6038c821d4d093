package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/testjob"
)

// run runs the tests, passing their output on and reading it. It returns the reports that they wrote.
func (g *gateRun) run(command, patterns []string, json bool) (*runner.Launch, []string, error) {
	if slices.Contains(patterns, "-") {
		return nil, nil, errors.New("gate reads the command's output itself; leave out -")
	}
	shown := g.cmd.OutOrStdout()
	if json {
		shown = g.cmd.ErrOrStderr()
	}
	before := modified(patterns)
	exit, output, err := g.watch(command, unguarded(shown))
	switch {
	case errors.Is(err, process.ErrStart):
		return nil, nil, fmt.Errorf("%w; after -- give a program and its arguments, with no quotes around them all", err)
	case g.cmd.Context().Err() != nil:
		return nil, nil, errInterrupted
	case err != nil:
		return nil, nil, err
	}
	if len(patterns) == 0 && exit.Code == 0 && !output.Finished && output.Err() != nil {
		g.faults = append(g.faults, fmt.Errorf("the command's output: %w", output.Err()))
	}
	ran := &runner.Launch{Args: command, Dir: g.tree.here, Env: os.Environ(), Exit: exit}
	ran.Steps = testjob.Steps(g.tree.project, command, g.tree.here)
	return ran, g.written(patterns, before), nil
}

func (g *gateRun) watch(command []string, shown io.Writer) (process.Exit, runner.Reading, error) {
	printed, pipe := io.Pipe()
	var (
		reading runner.Reading
		readErr error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		reading, readErr = g.gate.ReadOutput(printed, g.runnerName, runner.Origin{Dir: g.tree.here})
		_, _ = io.Copy(io.Discard, printed) // The tests go on, even where their output cannot be read.
	}()
	both := io.MultiWriter(shown, pipe)
	tests := process.Command{Args: command, Stdin: g.cmd.InOrStdin(), Stdout: both, Stderr: both}
	exit, err := tests.Run(g.cmd.Context())
	pipe.Close()
	<-done
	return exit, reading, cmp.Or(err, readErr)
}

// written returns the reports that are new since before, so that an earlier run's cannot pass for this one's.
func (g *gateRun) written(patterns []string, before map[string]time.Time) []string {
	var files []string
	for _, pattern := range patterns {
		found := len(files)
		for file, at := range modified([]string{pattern}) {
			if !at.Equal(before[file]) {
				files = append(files, file)
			}
		}
		if len(files) == found {
			g.faults = append(g.faults, fmt.Errorf("%s: the command did not write it; check the path, "+
				"and put a pattern in quotes so that the shell leaves it alone", pattern))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// modified returns when each file that the patterns name was last written.
func modified(patterns []string) map[string]time.Time {
	times := map[string]time.Time{}
	for _, pattern := range patterns {
		// A name that is no good as a pattern may still be a file's.
		files, _ := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly())
		for _, file := range append(files, pattern) {
			if info, err := os.Stat(file); err == nil {
				times[file] = info.ModTime()
			}
		}
	}
	return times
}
