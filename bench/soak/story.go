package main

import (
	"encoding/json"
	"fmt"

	"github.com/flaketender/flaketender/bench/internal/rig"
	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/templates"
)

// The tests of a story, by what happens to them. All but the last get an issue from a person.
const (
	quarantined = iota
	swept
	closed
	rerun
	filed
	testsPerStory
)

const (
	// deliveriesPerStory counts the webhooks for play's issues, comments and runs.
	deliveriesPerStory = 17
	sweepRuns          = 5
	// storyConfig leaves sweeps to commands, so that their number is known.
	storyConfig = "automatic:\n  file_issues: true\n  sweep: false\n"
)

// story is one repository, in an installation of its own. Its end is the same in whatever order it is heard.
type story struct {
	repo      *sandbox.Repo
	reports   []*sandbox.Issue
	unrelated *sandbox.Issue
	commands  []*sandbox.Comment
	failedRun *sandbox.Run
}

func play(sb *sandbox.Sandbox, n int) *story {
	project := rig.Project(testsPerStory)
	project.Files[config.Path] = storyConfig
	project.Files[".github/workflows/"+config.Default().Sweep.Workflow] = templates.Workflow(templates.WorkflowOptions{})
	s := &story{repo: sb.Install(fmt.Sprint("org", n)).CreateRepo("shop", project)}

	retried := fmt.Sprintf(`<flakyFailure message=%q>E   %[1]s</flakyFailure>`, rig.Failure(filed))
	s.repo.CompleteRun(sandbox.RunOptions{}, sandbox.Result{Artifacts: []sandbox.Artifact{
		{Name: "junit", Files: map[string]string{"junit.xml": rig.JUnit(rig.Case(filed, retried))}},
	}})
	s.failedRun = s.repo.CompleteRun(sandbox.RunOptions{Workflow: "lint.yml"}, sandbox.Result{Conclusion: "failure"})
	s.unrelated = s.repo.OpenIssue("reporter", "Add a dark theme", "The pages are too bright.")
	for test, command := range []string{
		quarantined: "quarantine", swept: fmt.Sprint("sweep ", sweepRuns), closed: "close wontfix",
		rerun: "rerun " + s.failedRun.State().URL,
	} {
		title, body := rig.Report(test)
		issue := s.repo.OpenIssue("reporter", title, body)
		s.reports = append(s.reports, issue)
		s.commands = append(s.commands,
			issue.Comment("reporter", "/flaky help"), issue.Comment(rig.Maintainer, "/flaky "+command))
	}
	return s
}

func passEverySweep(d sandbox.Dispatch) sandbox.Result {
	var plan sweep.Plan
	if json.Unmarshal([]byte(d.Inputs[sweep.InputPlan]), &plan) != nil {
		return sandbox.Result{Conclusion: "failure"}
	}
	report := sweep.Report{Format: sweep.Format, Plan: plan.ID, Commit: d.Inputs[sweep.InputRef], Platform: plan.Platform}
	for _, task := range plan.Tasks {
		result := sweep.Result{Issue: task.Issue, Test: task.Test, Runs: task.Runs, Passed: task.Runs, Seconds: 1}
		for range task.Runs {
			result.Trials = append(result.Trials, flake.Run{Test: task.Test, Outcome: flake.Passed, Scope: flake.Alone})
		}
		report.Results = append(report.Results, result)
	}
	text, err := json.Marshal(report)
	if err != nil {
		return sandbox.Result{Conclusion: "failure"}
	}
	files := map[string]string{sweep.ReportFile: string(text)}
	return sandbox.Result{Artifacts: []sandbox.Artifact{{Name: sweep.ArtifactName, Files: files}}}
}
