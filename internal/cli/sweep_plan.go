package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/upload"
	"github.com/flaketender/flaketender/internal/userfile"
)

// lastUpload is how long an interrupted sweep may take to hand in what it has.
const lastUpload = 20 * time.Second

// planFlags say where a plan comes from and where its report goes.
type planFlags struct {
	ask          bool
	file, output string
}

func (f *planFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.ask, "plan", false, "ask the server what to sweep, and upload the report")
	cmd.Flags().StringVar(&f.file, "plan-file", "", "sweep what this plan asks for (- is standard input)")
	cmd.Flags().StringVar(&f.output, "output", "", "also write the JSON to this file")
}

// check finds a place that cannot be written before the work, not after it.
func (f *planFlags) check() error {
	if f.output == "" {
		return nil
	}
	if err := userfile.Check(f.output); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	return nil
}

func (f *planFlags) write(value any) error {
	if f.output == "" {
		return nil
	}
	data, err := json.Marshal(value)
	if err == nil {
		err = userfile.Write(userfile.File{Name: f.output, Content: append(data, '\n')})
	}
	if err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	return nil
}

// sweepPlan succeeds once the report is handed in, whatever it says: a failed
// test is the result that was asked for, and must not turn the job red.
func (a *app) sweepPlan(cmd *cobra.Command, f *trialFlags, flags *planFlags) error {
	w, err := f.open(cmd)
	if err != nil {
		return err
	}
	sweeper, err := f.sweeper(w)
	if err != nil {
		return err
	}
	finish := showProgress(cmd, &sweeper, sweep.Task{})
	defer finish()
	var plan sweep.Plan
	handIn := func(sweep.Report) error { return nil }
	if flags.ask {
		plan, handIn, err = askForPlan(cmd, &f.server, w, &sweeper)
	} else {
		if plan, err = readInput(cmd, flags.file, sweep.ReadPlan); err != nil {
			return fmt.Errorf("--plan-file: %w", err)
		}
		sweeper.Commit = cmp.Or(sweeper.Commit, upload.Detect(cmd.Context(), os.Getenv, w.root).Commit)
	}
	if err != nil {
		return err
	}
	report := sweeper.Execute(cmd.Context(), plan)
	finish()
	return errors.Join(flags.write(report), handIn(report), a.print(cmd, report, describeReport(report)))
}

// sender hands a report in.
type sender func(sweep.Report) error

func askForPlan(cmd *cobra.Command, f *serverFlags, w workingTree, s *sweep.Sweeper) (sweep.Plan, sender, error) {
	client, build, err := f.connect(cmd, w.root, w.config)
	if err != nil {
		return sweep.Plan{}, nil, err
	}
	if build.Fork || build.PR != 0 {
		return sweep.Plan{}, nil,
			errors.New("this build is of a pull request, whose runs are not evidence; run `sweep --plan` on the default branch")
	}
	build.Platform = sweep.Machine(build.Platform)
	s.Commit, s.Platform = build.Commit, build.Platform
	plan, err := client.Plan(cmd.Context(), build.Platform)
	return plan, func(report sweep.Report) error {
		if len(report.Results) == 0 {
			return nil
		}
		ctx := cmd.Context()
		if ctx.Err() != nil {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lastUpload)
			defer cancel()
		}
		build.Commit = report.Commit
		receipt, err := client.SendReport(ctx, build, report)
		for _, problem := range receipt.Problems {
			cmd.PrintErrln("flaketender: the server says of this sweep:", problem)
		}
		return err
	}, err
}

func describeReport(report sweep.Report) string {
	if len(report.Results) == 0 {
		return "Nothing to sweep on " + string(report.Platform) + ".\n"
	}
	var text strings.Builder
	for _, r := range report.Results {
		switch {
		case r.Bisection != nil:
			fmt.Fprintf(&text, "%s: %s\n%s", r.Test.ID, cmp.Or(r.Bisection.Reason, "bisected"), describeBisection(r.Bisection))
		case r.Reproduction != nil:
			text.WriteString(describeReproduction(r))
		case r.Contrast != nil:
			text.WriteString(describeContrast(r))
		default:
			text.WriteString(describeSweep(r))
		}
	}
	return text.String()
}
