package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/flaketender/flaketender/internal/runner"
)

const (
	// tailBytes of a process's output are enough to say why it stopped.
	tailBytes = 8 << 10
	// reasonLines of that go into a reason, cut to maxReason characters.
	reasonLines = 3
	maxReason   = 300
)

// exit is how a process ended.
type exit struct {
	code int
	// crash names the signal or exception that ended it, if one did.
	crash string
}

// runProcess runs a program with its output in a file, which unlike a pipe
// needs no waiting on stray children. It leaves none of the group running.
func runProcess(ctx context.Context, dir string, env, args []string, output string) (exit, error) {
	file, err := os.Create(output)
	if err != nil {
		return exit{}, err
	}
	defer file.Close()
	cmd := exec.CommandContext(ctx, installedName(programName(args[0])), args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, file, file
	cmd.Env = append(cmd.Environ(), env...)
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	ownGroup(cmd)
	if err := cmd.Start(); err != nil {
		return exit{}, fmt.Errorf("%w; install it, or set the command under paths in the config", err)
	}
	err = cmd.Wait()
	reapGroup(cmd.Process)
	if failed := new(exec.ExitError); err != nil && !errors.As(err, &failed) && ctx.Err() == nil {
		return exit{}, err
	}
	return exit{cmd.ProcessState.ExitCode(), crashOf(cmd.ProcessState)}, nil
}

// installedName falls back on the other name that systems give a missing program.
func installedName(program string) string {
	other := map[string]string{"nosetests": "nosetests3", "pytest": "pytest-3", "python": "python3", "python3": "python"}[program]
	if other == "" {
		return program
	}
	if _, err := exec.LookPath(program); err == nil {
		return program
	}
	if _, err := exec.LookPath(other); err == nil {
		return other
	}
	return program
}

// tail returns the end of a file, or "" if it cannot be read.
func tail(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	// Seeking fails in a shorter file, which is then read whole.
	_, _ = file.Seek(-tailBytes, io.SeekEnd)
	text, _ := io.ReadAll(file)
	return strings.ToValidUTF8(string(text), "")
}

// lastWords puts the last lines of some output on one line.
func lastWords(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.Trim(runner.CleanLine(strings.TrimSpace(line)), "=- "); line != "" {
			lines = append(lines, line)
		}
	}
	words := []rune(strings.Join(lines[max(0, len(lines)-reasonLines):], " | "))
	return string(words[:min(len(words), maxReason)])
}
