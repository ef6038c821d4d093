package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/flake"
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
		if info, err := os.Stat(file); file != "-" && err != nil {
			return fmt.Errorf("%w; check the path", err)
		} else if file != "-" && info.IsDir() {
			return fmt.Errorf("%s is a folder; name the files in it, as in %s/*.xml", file, strings.TrimRight(file, "/"))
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
		reading, err := readResultFile(cmd, file, runnerName, printer)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", file, err))
		}
		prefix := ""
		if len(files) > 1 {
			prefix = file + ": "
		}
		totals.add(reading, prefix)
	}
	printer.end(totals)
	return errors.Join(append(faults, out.Flush())...)
}

func readResultFile(cmd *cobra.Command, file, runnerName string, printer resultPrinter) (runner.Reading, error) {
	input := cmd.InOrStdin()
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return runner.Reading{Problems: []string{err.Error()}}, err
		}
		defer func() { _ = opened.Close() }()
		input = opened
	}
	reading, err := runner.Read(input, runnerName, func(run flake.Run) {
		run.Source = flake.FromFile
		printer.run(run)
	})
	switch {
	case err == nil && reading.Damage != "":
		return reading, errors.New(reading.Damage)
	case err == nil && reading.Format == runner.Empty:
		err = errors.New("it is empty; check that the tests ran and wrote it")
	case err == nil && reading.Format != "junit" && reading.Cases == 0 && len(reading.Problems) == 0:
		err = errors.New("it names no test; give a JUnit report, or a log that lists tests (most runners do with -v)")
	}
	if err != nil {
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
	_, _ = fmt.Fprintf(p.out, "%s %s (%s)\n", word, run.Test.ID, detail)
	if run.Failure.Message != "" {
		_, _ = fmt.Fprintf(p.out, "       %s\n", run.Failure.Message)
	}
}

func (p *resultSummary) end(t resultTotals) {
	if more := p.failures - maxListedFailures; more > 0 {
		_, _ = fmt.Fprintf(p.out, "... and %d more; --json lists them all\n", more)
	}
	for _, problem := range t.Problems {
		_, _ = fmt.Fprintln(p.out, "PROBLEM", problem)
	}
	noun := "cases"
	if t.Cases == 1 {
		noun = "case"
	}
	_, _ = fmt.Fprintf(p.out, "%d %s: %d passed, %d failed, %d skipped, %d flaky\n", t.Cases, noun, t.Passed, t.Failed, t.Skipped, t.Flaky)
}
