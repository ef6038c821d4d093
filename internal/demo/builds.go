package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sweep"
)

const (
	// maxTries bounds a wait for failures. At the lowest of the shop's rates,
	// one in ten, it is too few once in 10^13 demos.
	maxTries = 300
	// buildGap keeps maxTries builds within the week in which failures call for a remedy.
	buildGap = 30 * time.Minute
)

// compiled returns the tests of the default branch as a program, so that a build costs milliseconds.
func (d *Demo) compiled(ctx context.Context, repo *sandbox.Repo) (string, error) {
	dir, err := d.checkout(repo, repo.Head(""))
	if err != nil {
		return "", err
	}
	binary := dir + ".exe" // Windows needs the suffix, and others do not mind.
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	// It is never killed, as its compiler would go on writing to a folder that is being removed.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "go", "test", "-c", "-o", binary)
	cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "GOTMPDIR="+d.dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("`go test` cannot build the demo's project (%w); check `go env`:\n%s",
			err, strings.TrimSpace(string(out)))
	}
	return binary, nil
}

// runTests runs the default branch's tests once.
func (d *Demo) runTests(ctx context.Context, repo *sandbox.Repo, flags ...string) (log string, failed bool, err error) {
	binary, err := d.compiled(ctx, repo)
	if err != nil {
		return "", false, err
	}
	out, err := exec.CommandContext(ctx, binary, append(flags, "-test.v")...).CombinedOutput()
	log = string(out)
	d.runs += strings.Count(log, "--- PASS") + strings.Count(log, "--- FAIL")
	if _, exited := errors.AsType[*exec.ExitError](err); exited && strings.Contains(log, "--- FAIL") {
		return log, true, nil
	} else if err != nil {
		return "", false, fmt.Errorf("the demo's tests cannot be started: %w; "+
			"check GOOS and GOARCH, and that TMPDIR may hold programs", err)
	}
	return log, false, nil
}

// failingLog runs one test until it fails, as its reporter did.
func (d *Demo) failingLog(ctx context.Context, repo *sandbox.Repo, test string) (string, error) {
	for range maxTries {
		if log, failed, err := d.runTests(ctx, repo, "-test.run", "^"+test+"$"); failed || err != nil {
			return log, err
		}
	}
	return "", fmt.Errorf("%s passed %d times, so it is not flaky with this Go", test, maxTries)
}

// build plays one ordinary build of the default branch, and reports whether it failed.
func (d *Demo) build(ctx context.Context, repo *sandbox.Repo) (bool, error) {
	log, failed, err := d.runTests(ctx, repo)
	if err != nil {
		return false, err
	}
	job := sandbox.Job{Name: "test", Labels: []string{sweep.Machine("").OS() + "-latest"}, Conclusion: "success", Log: log}
	if failed {
		job.Conclusion = "failure"
	}
	d.clock.Advance(buildGap)
	repo.CompleteRun(sandbox.RunOptions{Event: "schedule"}, sandbox.Result{Jobs: []sandbox.Job{job}})
	return failed, nil
}

// buildUntilFailures plays ordinary CI on the default branch until so many builds have failed.
// The bot is let in only after the builds are told, and finds each at its own time.
func (d *Demo) buildUntilFailures(ctx context.Context, repo *sandbox.Repo, want int) error {
	d.github.Hold()
	defer d.github.Release()
	failures := 0
	for builds := 1; builds <= maxTries; builds++ {
		if failed, err := d.build(ctx, repo); err != nil {
			return err
		} else if failed {
			failures++
		}
		// A test that has only ever failed looks broken, not flaky.
		if failures >= want && builds > failures {
			text := fmt.Sprintf("%d passed, %d failed", builds-failures, failures)
			d.tell(Event{Kind: Built, Repo: repo.FullName(), Text: text})
			d.github.Release()
			return d.settle(ctx)
		}
	}
	return fmt.Errorf("only %d of %d builds failed, so the tests are not flaky with this Go", failures, maxTries)
}
