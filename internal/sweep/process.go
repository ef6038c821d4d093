package sweep

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/redact"
	"github.com/flaketender/flaketender/internal/runner"
)

const (
	// tailBytes of a process's output are enough to say why it stopped.
	tailBytes = 8 << 10
	// reasonLines of that go into a reason, cut to maxReason characters.
	reasonLines = 3
	maxReason   = 300
)

// runProcess runs a program with its output in a file, which unlike a pipe needs no waiting on stray children.
func runProcess(ctx context.Context, c process.Command, output string) (process.Exit, error) {
	file, err := os.Create(output)
	if err != nil {
		return process.Exit{}, err
	}
	defer file.Close()
	exit, err := writingTo(c, file).Run(ctx)
	if errors.Is(err, process.ErrStart) {
		err = fmt.Errorf("%w; install it, or set the command under paths in the config", err)
	}
	return exit, err
}

// writingTo gives a program its output, and the name that it has on this machine.
func writingTo(c process.Command, file *os.File) process.Command {
	c.Args, c.Stdout, c.Stderr = slices.Clone(c.Args), file, file
	if runtime.GOOS == "windows" {
		c.Args[0] = runner.WindowsProgram(c.Args[0])
	}
	c.Args[0] = installedName(c.Args[0])
	return c
}

// putFirst adds folders to the front of a variable that lists them.
func putFirst(c *process.Command, variable string, folders ...string) {
	value := os.Getenv(variable)
	for _, pair := range c.Env {
		if set, ok := strings.CutPrefix(pair, variable+"="); ok {
			value = set
		}
	}
	folders = list.Distinct(append(folders, filepath.SplitList(value)...))
	c.Env = append(c.Env, variable+"="+strings.Join(folders, string(filepath.ListSeparator)))
}

// skipLauncher starts an installed program as its launcher would, which can take as long as the test.
// On Windows such a program is a batch file, which only the launcher starts safely.
func skipLauncher(c *process.Command, bin string) {
	if bin == "" || runtime.GOOS == "windows" {
		return
	}
	for dir := c.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if program := filepath.Join(dir, bin, c.Args[1]); exists(program) {
			c.Args = append([]string{program}, c.Args[2:]...)
			putFirst(c, "PATH", filepath.Dir(program))
			return
		}
	}
}

// installedName falls back on the other name that systems give a missing program.
func installedName(program string) string {
	pythons := map[string]string{"python": "python3", "python3": "python"}
	other := cmp.Or(runner.ProgramCalled(program).AlsoCalled, pythons[program])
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
	skipped, _ := file.Seek(-tailBytes, io.SeekEnd)
	text, _ := io.ReadAll(file)
	if skipped > 0 {
		// The first word may be the end of a secret.
		text = bytes.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	}
	return ansi.Strip(strings.ToValidUTF8(string(text), ""))
}

// lastLines puts the last lines of some output on one line.
func lastLines(output string) string {
	var lines []string
	for line := range strings.Lines(redact.Text(output)) {
		if line = strings.Trim(runner.CleanLine(strings.TrimSpace(line)), "=- "); line != "" {
			lines = append(lines, line)
		}
	}
	words := []rune(strings.Join(lines[max(0, len(lines)-reasonLines):], " | "))
	if len(words) > maxReason {
		return string(words[:maxReason]) + "…"
	}
	return string(words)
}
