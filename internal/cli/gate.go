package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/runner"
)

func (a *app) gateCommand() *cobra.Command {
	var repo, runnerName string
	cmd := &cobra.Command{
		Use:   "gate FILE...",
		Short: "Pass a build whose only failures are quarantined tests",
		Long: "Exit 0 only if every failure in the reports is a test listed in " + runner.GateDir + ".\n" +
			"Any other failure, or a log that stops short, gives 1. A missing, empty or cut-off report gives 2.\n- is standard input.",
		RunE: func(cmd *cobra.Command, files []string) error { return a.gate(cmd, repo, runnerName, files) },
	}
	addRepoFlag(cmd, &repo)
	cmd.Flags().StringVar(&runnerName, "runner", "", "the runner that wrote the files (default: work it out)")
	return cmd
}

func (a *app) gate(cmd *cobra.Command, repo, runnerName string, files []string) error {
	if len(files) == 0 {
		return errors.New("name the reports to judge, or - for standard input")
	}
	w, err := openWorkingTree(repo)
	if err != nil {
		return err
	}
	gate, err := runner.NewGate(w.project)
	if err != nil {
		return err
	}
	var faults []error
	for _, file := range files {
		read := func(in input) (runner.Reading, error) {
			return gate.Read(in.Reader, runnerName, w.origin(file, in.entry))
		}
		if err := eachReport(cmd, file, read); err != nil {
			faults = append(faults, err)
		}
		if cmd.Context().Err() != nil {
			return errInterrupted
		}
	}
	verdict := gate.Verdict()
	verdict.OK = verdict.OK && len(faults) == 0
	var text strings.Builder
	for _, id := range verdict.Quarantined {
		fmt.Fprintln(&text, "quarantined", id)
	}
	for _, id := range verdict.Blocking {
		fmt.Fprintln(&text, "FAILED", id)
	}
	for _, problem := range verdict.Problems {
		fmt.Fprintln(&text, "PROBLEM", problem)
	}
	fmt.Fprintf(&text, "%d read: %d failed, %d more failed in quarantine\n", verdict.Cases, len(verdict.Blocking), len(verdict.Quarantined))
	if err := errors.Join(append(faults, a.print(cmd, verdict, text.String()))...); err != nil || verdict.OK {
		return err
	}
	return errTestsFailed
}
