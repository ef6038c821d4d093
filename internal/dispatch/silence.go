package dispatch

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/redact"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	maxLogMegabytes = 20
	// quotedLines of a failed step's output are quoted, each cut to quotedWidth.
	quotedLines, quotedWidth = 3, 240
)

// WhyNoReport finishes the sentence that says that a run left none.
func WhyNoReport(ctx context.Context, repo *github.Repo, run github.Run, jobs []github.Job) (why string, err error) {
	failed, ok := kit.First(jobs, func(j github.Job) bool { return j.Conclusion != "success" })
	switch {
	case len(jobs) == 0 && run.Conclusion != github.Cancelled:
		return ": GitHub started no job, so the workflow is invalid, or an Actions policy bars it, this App " +
			"or one of its actions; the run's page says which", nil
	case !ok:
		return "", nil
	}
	err = input.Megabytes(maxLogMegabytes).Download(ctx, repo.JobLog, failed.ID, func(log io.Reader) error {
		why = firstError(log)
		return nil
	})
	if input.Unusable(err) {
		return "", nil
	}
	return why, err
}

var timestamp = kit.Lazy(`^\x{FEFF}?[\d-]+T[\d:.]+Z ?`)

// firstError names the step of an Actions log that failed first, with what it said last.
func firstError(log io.Reader) string {
	var step string
	var said []string
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, maxLogMegabytes<<20)
	for lines.Scan() {
		raw := timestamp().ReplaceAllString(lines.Text(), "")
		switch message, failed := strings.CutPrefix(raw, "##[error]"); {
		case failed:
			// The runner's own words add nothing to the step's.
			if !strings.HasPrefix(message, "Process completed with exit code") || len(said) == 0 {
				said = []string{message}
			}
			quote := func(line string) string { return fmt.Sprintf("%.*s", quotedWidth, redact.Text(line)) }
			return fmt.Sprintf(": %s said: %s", quote(cmp.Or(step, "its set-up")), strings.Join(list.Map(said, quote), " | "))
		case strings.HasPrefix(raw, "##[group]Run "):
			step, said = `the step that starts "`+runner.CleanLine(strings.TrimPrefix(raw, "##[group]Run "))+`"`, nil
		case raw == "##[endgroup]":
			said = nil
		default:
			if line := strings.TrimSpace(runner.CleanLine(raw)); line != "" {
				said = append(said[max(0, len(said)+1-quotedLines):], line)
			}
		}
	}
	return ""
}
