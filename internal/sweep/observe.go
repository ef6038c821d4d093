package sweep

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const outputFile = "flaketender-output.txt"

// observation is what one process showed.
type observation struct {
	setup
	command kit.Command
	scratch string
	began   time.Time
	took    time.Duration
	exit    process.Exit
	// hung is true when the process was killed at its time limit.
	hung bool
	// unclear is true when the test's outcome cannot be told from a namesake's.
	unclear bool
	// earlier says when the reports that were in the project before it had been written.
	earlier map[string]time.Time
	// reported holds the runs in its reports, and logged those in its output.
	reported, logged []flake.Run
	announced        []runner.SeenSeed
	// problems are what keeps the run from being whole.
	problems []string
	output   string
	// err is why nothing was started.
	err error
	// parent is the process that it was forked from, if it was. It is stale if another of its forks had failed by then.
	parent *parent
	stale  bool
	// run is the verdict on the test, and fought true if that is none because copies fought.
	run    flake.Run
	fought bool
}

// observe runs one process, or a fork of one.
func (s *stage) observe(ctx context.Context, u setup, worker int, how launch) *observation {
	o := &observation{setup: u, scratch: s.folder(strconv.Itoa(worker)), began: time.Now()}
	if o.err = s.ready(ctx, o); o.err != nil {
		return o
	}
	output := filepath.Join(o.scratch, outputFile)
	run := func(ctx context.Context) (process.Exit, error) {
		return runProcess(ctx, how.of(s.process(o.command, o.command.Args)), output)
	}
	if how.fork && o.command.Forks != nil {
		if fork, err := s.forks.take(ctx, s, o, how, output); err == nil {
			run = fork
		}
	}
	limited, cancel := context.WithTimeout(ctx, how.limit)
	defer cancel()
	o.began = time.Now()
	o.exit, o.err = run(limited)
	o.took, o.hung = time.Since(o.began), limited.Err() != nil && o.exit.Code != 0
	if o.err == nil {
		s.readOutput(o, output)
	}
	return o
}

func (s *stage) readOutput(o *observation, output string) {
	o.output = tail(output)
	reader := s.test.Runner
	if s.test.Wrapper != "" {
		// A wrapper's own lines surround the runner's.
		reader = ""
	}
	var log runner.Reading
	o.logged, log = o.read(output, reader)
	for _, report := range s.reports(o) {
		runs, reading := o.read(report, s.test.Runner)
		o.reported, o.problems = append(o.reported, runs...), append(o.problems, reading.Problems...)
	}
	if len(o.reported) > 0 {
		log.Problems = log.BesideReport()
	}
	o.problems = append(log.Problems, o.problems...)
	if o.exit.Crash != "" {
		o.problems = append(o.problems, "the runner ended with "+o.exit.Crash)
	}
}

// buildFor runs the builds that a setup needs, ahead of its first trial.
func (s *stage) buildFor(ctx context.Context, u setup) error {
	return s.ready(ctx, &observation{setup: u, scratch: s.folder("0")})
}

func (s *stage) ready(ctx context.Context, o *observation) (err error) {
	if o.command, err = runner.Command(s.project, s.spec(o.setup, o.scratch)); err != nil {
		return err
	}
	if err := os.MkdirAll(o.scratch, 0o755); err != nil {
		return err
	}
	if err := s.forgetReports(o); err != nil {
		return err
	}
	return s.prepare(ctx, o.command, o.scratch)
}

func (o *observation) read(name, runnerName string) (runs []flake.Run, reading runner.Reading) {
	file, err := os.Open(name)
	if err == nil {
		defer file.Close()
		reading, err = runner.Read(file, runnerName, func(run flake.Run) { runs = append(runs, run) })
		o.announced = append(o.announced, reading.Seeds...)
	}
	if err != nil {
		reading.Problems = append(reading.Problems, err.Error())
	}
	return runs, reading
}
