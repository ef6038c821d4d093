package cli

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	redraw = 200 * time.Millisecond
	// logEvery is the least time between two lines of progress in a log.
	logEvery = 30 * time.Second
)

// showProgress draws a bar on a terminal. Elsewhere it writes a line now and then, so that a long task is not silent.
func showProgress(cmd *cobra.Command, s *sweep.Sweeper, task sweep.Task) (finish func()) {
	var step atomic.Value
	step.Store("")
	s.OnStep = func(text string) { step.Store(text) }
	switch screen, ok := terminal(cmd.ErrOrStderr()); {
	case !ok && wantsJSON(cmd):
		return func() {}
	case !ok:
		return every(logEvery, func() {
			if text := step.Load(); text != "" {
				cmd.PrintErrln("flaketender:", text)
			}
		})
	case task.Reproduce || task.Before != "":
		began := time.Now()
		bar := newBar(screen, cmp.Or(task.Seconds, -1), progressbar.OptionSetPredictTime(false))
		stop := every(redraw, func() {
			bar.Describe(fmt.Sprintf("%-32s", step.Load()))
			_ = bar.Set(min(int(time.Since(began).Seconds()), max(0, task.Seconds-1)))
		})
		return func() { stop(); _ = bar.Finish() }
	default:
		bar := newBar(screen, cmp.Or(task.Runs, -1), progressbar.OptionShowCount(),
			progressbar.OptionSetDescription("0 failed"))
		failures := 0
		s.OnTrial = func(run flake.Run) {
			if run.Outcome == flake.Failed {
				failures++
			}
			bar.Describe(cmp.Or(fmt.Sprint(step.Load()), fmt.Sprintf("%d failed", failures)))
			_ = bar.Add(1) // A bar that cannot be drawn does not stop a sweep.
		}
		return func() { _ = bar.Finish() }
	}
}

func newBar(screen io.Writer, total int, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions(total, append(options, progressbar.OptionSetWriter(screen),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())...)
}

// every calls do at an interval, and never after stop has returned.
func every(interval time.Duration, do func()) (stop func()) {
	ticker, done := time.NewTicker(interval), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ticker.C:
				do()
			case <-done:
				return
			}
		}
	})
	return sync.OnceFunc(func() { ticker.Stop(); close(done); running.Wait() })
}
