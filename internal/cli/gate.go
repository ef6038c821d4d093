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
		Use:   "gate [FILE...] [-- COMMAND...]",
		Short: "Pass a build whose only failures are quarantined tests",
		Long: "Run the tests' command, and exit 0 only if every test ran and each that failed is listed in " +
			runner.GateDir + ".\n" +
			"Name the reports that it writes, or patterns for them, if its output does not name the tests.\n" +
			"With no command, judge reports and logs that exist; - is standard input.\n" +
			"Any other failure, or a run that stops short, gives 1. A missing, empty or cut-off report gives 2.",
		RunE: func(cmd *cobra.Command, args []string) error {
			files, command := args, []string(nil)
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				files, command = args[:dash], args[dash:]
			}
			return a.gate(cmd, repo, runnerName, files, command)
		},
	}
	addRepoFlag(cmd, &repo)
	cmd.Flags().StringVar(&runnerName, "runner", "", "the runner that wrote the files (default: work it out)")
	return cmd
}

// gateRun is one build being judged.
type gateRun struct {
	cmd        *cobra.Command
	tree       workingTree
	gate       *runner.Gate
	runnerName string
	// faults are what kept a report from being judged.
	faults []error
}

func (a *app) gate(cmd *cobra.Command, repo, runnerName string, files, command []string) (err error) {
	if len(files)+len(command) == 0 {
		return errors.New("give the tests' command after --, or name the reports to judge")
	}
	if _, err := runner.Read(strings.NewReader(""), runnerName, nil); err != nil {
		return err
	}
	g := &gateRun{cmd: cmd, runnerName: runnerName}
	if g.tree, err = openWorkingTree(repo); err != nil {
		return err
	}
	if g.gate, err = runner.NewGate(g.tree.project); err != nil {
		return err
	}
	var ran *runner.Launch
	if len(command) > 0 {
		if ran, files, err = g.run(command, files, a.json); err != nil {
			return err
		}
	}
	for _, file := range files {
		g.read(file)
	}
	if cmd.Context().Err() != nil {
		return errInterrupted
	}
	verdict := g.gate.Verdict(ran)
	verdict.OK = verdict.OK && len(g.faults) == 0
	if err := errors.Join(append(g.faults, a.print(cmd, verdict, verdictText(verdict)))...); err != nil || verdict.OK {
		return err
	}
	return errTestsFailed
}

func (g *gateRun) read(file string) {
	err := eachReport(g.cmd, file, func(in input) (runner.Reading, error) {
		return g.gate.Read(in.Reader, g.runnerName, g.tree.origin(file, in.entry))
	})
	if err != nil {
		g.faults = append(g.faults, err)
	}
}

func verdictText(v runner.Verdict) string {
	var text strings.Builder
	for _, id := range v.Quarantined {
		fmt.Fprintln(&text, "quarantined", printable(id))
	}
	for _, id := range v.Blocking {
		fmt.Fprintln(&text, "FAILED", printable(id))
	}
	for _, problem := range v.Problems {
		fmt.Fprintln(&text, "PROBLEM", printable(problem))
	}
	fmt.Fprintf(&text, "%d read: %d failed, %d more failed in quarantine\n", v.Cases, len(v.Blocking), len(v.Quarantined))
	return text.String()
}
