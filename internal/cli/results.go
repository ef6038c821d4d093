package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner"
)

// maxListedFailures keeps the summary short; --json has them all.
const maxListedFailures = 20

func (a *app) resultsCommand() *cobra.Command {
	var runnerName string
	cmd := &cobra.Command{
		Use:   "results FILE...",
		Short: "Read JUnit XML, `go test -json` output or plain test logs",
		Long: "Read JUnit XML, `go test -json` output or plain test logs; - is standard input.\n" +
			"Failed tests do not change the exit code. A report that is cut off, or a log that names no test, gives 2.",
		Args: func(_ *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("name a report or log to read, or - for standard input")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, files []string) error { return a.results(cmd, files, runnerName) },
	}
	cmd.Flags().StringVar(&runnerName, "runner", "", "the runner that wrote the files (default: work it out)")
	return cmd
}

// resultTotals is the JSON of `results`, but for its runs.
type resultTotals struct {
	Cases    int               `json:"cases"`
	Passed   int               `json:"passed"`
	Failed   int               `json:"failed"`
	Skipped  int               `json:"skipped"`
	Flaky    int               `json:"flaky"`
	Complete bool              `json:"complete"`
	Problems []string          `json:"problems"`
	Seeds    []runner.SeenSeed `json:"seeds,omitempty"`
}

func (t *resultTotals) add(r runner.Reading, prefix string) {
	t.Cases, t.Passed, t.Failed = t.Cases+r.Cases, t.Passed+r.Passed, t.Failed+r.Failed
	t.Skipped, t.Flaky = t.Skipped+r.Skipped, t.Flaky+r.Flaky
	t.Complete = t.Complete && r.Complete
	t.Seeds = append(t.Seeds, r.Seeds...)
	for _, problem := range r.Problems {
		t.Problems = append(t.Problems, prefix+problem)
	}
}

// resultPrinter writes runs as they are read, so that memory does not grow with the files.
type resultPrinter interface {
	run(flake.Run)
	end(resultTotals)
}

func (a *app) results(cmd *cobra.Command, files []string, runnerName string) error {
	// Whatever can be refused is refused before any output.
	if _, err := runner.Read(strings.NewReader(""), runnerName, nil); err != nil {
		return err
	}
	for _, file := range files {
		if err := checkInput(file); err != nil {
			return err
		}
	}
	const bufferBytes = 64 << 10
	out := bufio.NewWriterSize(cmd.OutOrStdout(), bufferBytes)
	var printer resultPrinter = &resultSummary{out: out}
	if a.json {
		printer = newResultJSON(out)
	}
	totals := resultTotals{Complete: true, Problems: []string{}}
	var faults []error
	for _, file := range files {
		before := len(totals.Problems)
		err := eachReport(cmd, file, func(in input) (runner.Reading, error) {
			reading, err := readResults(in, runnerName, printer)
			prefix := ""
			if len(files) > 1 || in.entry != "" {
				prefix = in.label + ": "
			}
			if !in.isStray(reading) {
				totals.add(reading, prefix)
			}
			return reading, err
		})
		if errors.Is(err, errInterrupted) {
			return errInterrupted
		}
		if err != nil && len(totals.Problems) == before {
			totals.add(runner.Reading{Problems: []string{err.Error()}}, "")
		}
		faults = append(faults, err)
	}
	printer.end(totals)
	return errors.Join(append(faults, out.Flush())...)
}

func readResults(in input, runnerName string, printer resultPrinter) (runner.Reading, error) {
	reading, err := runner.Read(in.Reader, runnerName, func(run flake.Run) {
		run.Source = flake.FromFile
		printer.run(run)
	})
	err = cmp.Or(err, reading.Err())
	// A report of no tests, or the log of a broken build, is a result too.
	if errors.Is(err, runner.ErrNoTest) && (reading.Format == junit.Format || len(reading.Problems) > 0) {
		return reading, nil
	}
	if err != nil && !in.isStray(reading) && !slices.Contains(reading.Problems, err.Error()) {
		reading.Problems, reading.Complete = append(reading.Problems, err.Error()), false
	}
	return reading, err
}

type resultSummary struct {
	out      io.Writer
	failures int
}

func (p *resultSummary) run(run flake.Run) {
	if run.Failure == nil || run.Inherited {
		return
	}
	if p.failures++; p.failures > maxListedFailures {
		return
	}
	word, detail := "FAILED", string(run.Failure.Kind)
	if run.Flaky {
		word = "FLAKY "
	}
	if run.Value != "" {
		detail += ", seed " + run.Value
	}
	_, _ = fmt.Fprintf(p.out, "%s %s (%s)\n", word, printable(run.Test.ID), detail)
	if run.Failure.Message != "" {
		_, _ = fmt.Fprintf(p.out, "       %s\n", printable(run.Failure.Message))
	}
}

func (p *resultSummary) end(t resultTotals) {
	if more := p.failures - maxListedFailures; more > 0 {
		_, _ = fmt.Fprintf(p.out, "... and %d more; --json lists them all\n", more)
	}
	for _, problem := range t.Problems {
		_, _ = fmt.Fprintln(p.out, "PROBLEM", printable(problem))
	}
	noun := "cases"
	if t.Cases == 1 {
		noun = "case"
	}
	_, _ = fmt.Fprintf(p.out, "%d %s: %d passed, %d failed, %d skipped, %d flaky\n",
		t.Cases, noun, t.Passed, t.Failed, t.Skipped, t.Flaky)
}
