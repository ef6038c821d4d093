//go:build !windows

package process

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/flaketender/flaketender/internal/testenv"
)

func shell(t *testing.T, script string) Command {
	t.Helper()
	return Command{Args: []string{testenv.Program(t, "sh"), "-c", script}, Dir: t.TempDir()}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestAProgramGetsItsInputAndEnvironment(t *testing.T) {
	t.Setenv("GONE", "here")
	c := shell(t, `cat; echo "$ADDED ${GONE-gone}" >&2; echo last; touch made; exit 3`)
	var out bytes.Buffer
	c.Env, c.Unset = []string{"ADDED=added"}, []string{"GONE"}
	c.Stdin, c.Stdout, c.Stderr = strings.NewReader("in\n"), &out, &out
	exit, err := c.Run(t.Context())
	if err != nil || exit.String() != "exit 3" || out.String() != "in\nadded gone\nlast\n" {
		t.Errorf("%v, %v, %q", exit, err, &out)
	}
	if _, err := os.Stat(filepath.Join(c.Dir, "made")); err != nil {
		t.Error(err)
	}
}

func TestHowAProgramEnded(t *testing.T) {
	for script, want := range map[string]string{
		"true": "exit 0", "kill -KILL $$": "signal: killed", "exit 139": "signal: segmentation fault",
	} {
		if exit, err := shell(t, script).Run(t.Context()); err != nil || exit.String() != want {
			t.Errorf("%s: %v, %v", script, exit, err)
		}
	}
	if _, err := (Command{Args: []string{"./missing"}}).Run(t.Context()); !errors.Is(err, ErrStart) {
		t.Error(err)
	}
}

// runToTheLastChild returns only when no process holds the program's standard error.
func runToTheLastChild(ctx context.Context, t *testing.T, c Command) (Exit, error) {
	t.Helper()
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	c.Stderr = write
	exit, err := c.Run(ctx)
	write.Close()
	if said, _ := io.ReadAll(read); bytes.Contains(said, []byte("survived")) {
		t.Error("a child was left running")
	}
	return exit, err
}

func TestCancellingAsksTheGroupAndThenKillsIt(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	c := shell(t, `trap 'exit 5' TERM; (trap '' TERM; echo ready; sleep 30; echo survived >&2) & wait`)
	c.Stdout = writerFunc(func(p []byte) (int, error) { cancel(); return len(p), nil })
	if exit, err := runToTheLastChild(ctx, t, c); err != nil || exit.Code != 5 {
		t.Errorf("%v, %v", exit, err)
	}
}

func TestWhatAProgramLeavesBehindIsEnded(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	c := shell(t, `(sleep 30; echo survived >&2) & echo done`)
	never, _ := io.Pipe()
	defer never.Close()
	c.Stdin, c.Stdout = never, &out
	if exit, err := runToTheLastChild(t.Context(), t, c); err != nil || exit.Code != 0 || out.String() != "done\n" {
		t.Errorf("%v, %v, %q", exit, err, &out)
	}
}

func TestOutputThatCannotBeWrittenStopsTheProgram(t *testing.T) {
	c := shell(t, `echo one; sleep 30; echo survived >&2`)
	c.Stdout = writerFunc(func([]byte) (int, error) { return 0, syscall.EPIPE })
	if _, err := runToTheLastChild(t.Context(), t, c); !errors.Is(err, syscall.EPIPE) {
		t.Error(err)
	}
}

func TestLongOutputArrivesWhole(t *testing.T) {
	const size = 3*pipeSize + 7
	var out bytes.Buffer
	c := shell(t, "head -c "+strconv.Itoa(size)+" /dev/zero")
	c.Stdout = &out
	if _, err := c.Run(t.Context()); err != nil || out.Len() != size {
		t.Errorf("%d bytes, %v", out.Len(), err)
	}
}

func guarded(t *testing.T, c Command) Command {
	t.Helper()
	var err error
	if c.Guard, err = NewGuard(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Guard.Close)
	return c
}

func TestAProgramNeverRunsIfItsStarterDiesBeforeTheGuardKnows(t *testing.T) {
	c := guarded(t, shell(t, "touch ran"))
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	release, err := c.Guard.hold(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	// A starter that is killed leaves a pipe with no writer.
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	write.Close()
	cmd.ExtraFiles[0] = read
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		t.Error(err)
	}
	if _, err := os.Stat(filepath.Join(c.Dir, "ran")); err == nil {
		t.Error("it ran")
	}
}

func TestAGuardChangesNothingForAProgram(t *testing.T) {
	for _, variable := range []string{"PLAIN=a  $b", "spring.profile=test"} {
		var out bytes.Buffer
		c := guarded(t, Command{Args: []string{testenv.Program(t, "env")}, Env: []string{variable}, Stdout: &out})
		if _, err := c.Run(t.Context()); err != nil || !strings.Contains(out.String(), variable+"\n") {
			t.Errorf("%s did not arrive: %v", variable, err)
		}
	}
	if _, err := guarded(t, Command{Args: []string{"./missing"}}).Run(t.Context()); !errors.Is(err, ErrStart) {
		t.Error(err)
	}
}
