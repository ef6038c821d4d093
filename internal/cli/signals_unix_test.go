//go:build unix

package cli_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/cli"
	"github.com/flaketender/flaketender/internal/testenv"
)

const childVariable = "FLAKETENDER_TEST_ARGS"

// TestMain lets the test binary stand in for flaketender, so that it can be sent real signals.
func TestMain(m *testing.M) {
	if args := os.Getenv(childVariable); args != "" {
		manifest, _ := os.ReadFile(os.Getenv("FLAKETENDER_TEST_MANIFEST"))
		os.Exit(cli.Main(manifest, strings.Split(args, "\n"), os.Stdin, os.Stdout, os.Stderr))
	}
	if signal.Ignored(syscall.SIGHUP) {
		// Children would inherit that.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	os.Exit(m.Run())
}

// waiter is skipped, so that it runs in a copy. It and its child hold one pipe open, and it waits on another.
const waiter = `package m

import ("os"; "os/exec"; "testing")

func TestWaits(t *testing.T) {
	t.Skip("flaky")
	alive, _ := os.OpenFile(os.Getenv("ALIVE"), os.O_WRONLY, 0)
	child := exec.Command("sleep", "3600")
	child.Stdout = alive
	child.Start()
	alive.WriteString("!")
	os.ReadFile(os.Getenv("INPUT"))
}
`

// child is flaketender in a project of its own, where "input" and "alive" are named pipes.
type child struct {
	*exec.Cmd
	*testing.T
	temp   string
	output bytes.Buffer
}

func newChild(t *testing.T, args ...string) *child {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	c := &child{Cmd: exec.CommandContext(t.Context(), self), T: t, temp: t.TempDir()}
	c.Dir, c.Stdout, c.Stderr = t.TempDir(), &c.output, &c.output
	c.Env = append(os.Environ(), childVariable+"="+strings.Join(args, "\n"), "TMPDIR="+c.temp)
	saveFile(t, filepath.Join(c.Dir, "go.mod"), "module m\n")
	saveFile(t, filepath.Join(c.Dir, "a_test.go"), waiter)
	for _, name := range []string{"input", "alive"} {
		c.must(syscall.Mkfifo(filepath.Join(c.Dir, name), 0o600))
		c.Env = append(c.Env, strings.ToUpper(name)+"="+filepath.Join(c.Dir, name))
	}
	return c
}

func (c *child) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// open returns once the other end of the pipe is open too.
func (c *child) open(name string, mode int) *os.File {
	c.Helper()
	file, err := os.OpenFile(filepath.Join(c.Dir, name), mode, 0)
	c.must(err)
	c.Cleanup(func() { file.Close() })
	return file
}

// startTrial returns when the test is running, with a pipe that ends when all of it has gone.
func (c *child) startTrial() *os.File {
	c.Helper()
	c.must(c.Start())
	alive := c.open("alive", os.O_RDONLY)
	_, err := alive.Read(make([]byte, 1))
	c.must(err)
	return alive
}

func (c *child) wantEnd(code int, says string) {
	c.Helper()
	if err := c.Wait(); c.ProcessState.ExitCode() != code || !strings.Contains(c.output.String(), says) {
		c.Fatalf("%v, want exit %d and %q:\n%s", err, code, says, &c.output)
	}
	if left, _ := os.ReadDir(c.temp); len(left) > 0 {
		c.Errorf("it left %v", left)
	}
}

var endingSignals = []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

func TestASignalEndsTheTrialsAndTheirCopy(t *testing.T) {
	for i, sent := range endingSignals {
		command := []string{"sweep", "bisect"}[i%2]
		t.Run(command+" "+sent.String(), func(t *testing.T) {
			t.Parallel()
			c := newChild(t, command, "--test", "TestWaits")
			alive := c.startTrial()
			c.must(c.Process.Signal(sent))
			c.wantEnd(2, "interrupted")
			_, err := io.ReadAll(alive)
			c.must(err)
		})
	}
}

func TestNothingOutlivesAKill(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "sleep")
	// The first trial is made with no recipe, and passes.
	c := newChild(t, "sweep", "--test", "TestWaits", "--under", "load+pause")
	saveFile(t, filepath.Join(c.Dir, "a_test.go"), strings.NewReplacer(
		"	alive, _", `	if os.Mkdir("first", 0o700) == nil { return }
	alive, _`).Replace(waiter))
	alive := c.startTrial()
	c.must(c.Process.Kill())
	_, err := io.ReadAll(alive)
	c.must(err)
	for left := []os.DirEntry{nil}; len(left) > 0; left, _ = os.ReadDir(c.temp) {
		time.Sleep(100 * time.Millisecond)
	}
	if c.Wait() == nil {
		t.Error("it was not killed")
	}
}

func TestASignalEndsTheCommandOfAGate(t *testing.T) {
	t.Parallel()
	c := newChild(t, "gate", "--", testenv.Program(t, "sh"), "-c", `exec 3>"$ALIVE"; sleep 3600 & echo >&3; wait`)
	alive := c.startTrial()
	c.must(c.Process.Signal(syscall.SIGHUP))
	c.wantEnd(2, "interrupted")
	_, err := io.ReadAll(alive)
	c.must(err)
}

func TestUnderNohupAHangupChangesNothing(t *testing.T) {
	t.Parallel()
	c := newChild(t, "sweep", "--test", "TestWaits", "--runs", "1")
	c.Path, c.Args = testenv.Program(t, "nohup"), []string{"nohup", c.Path}
	c.startTrial()
	input := c.open("input", os.O_WRONLY)
	c.must(c.Process.Signal(syscall.SIGHUP))
	input.Close()
	c.wantEnd(0, "1 passed")
}

func TestTheFirstSignalEndsACommandThatWaitsForInput(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	upload := "upload --server " + server.URL + " --token t --commit 0123456789abcdef input"
	for _, line := range []string{"results input", "gate input", "triage input", upload} {
		for _, sent := range endingSignals {
			t.Run(strings.Fields(line)[0]+" "+sent.String(), func(t *testing.T) {
				c := newChild(t, strings.Fields(line)...)
				c.must(c.Start())
				c.open("input", os.O_WRONLY)
				c.must(c.Process.Signal(sent))
				c.wantEnd(2, "flaketender:")
			})
		}
	}
}

func TestACommandThatIsStuckInItsOutputEnds(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(*child, io.Closer) error
		code int
	}{
		"on a signal":     {func(c *child, _ io.Closer) error { return c.Process.Signal(syscall.SIGTERM) }, 2},
		"when it is shut": {func(_ *child, output io.Closer) error { return output.Close() }, 141},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			child := newChild(t, "results", "--json", "report.xml")
			saveFile(t, filepath.Join(child.Dir, "report.xml"),
				"<testsuite>"+strings.Repeat(`<testcase name="a"/>`, 20000)+"</testsuite>")
			child.Stdout = nil
			output, err := child.StdoutPipe()
			child.must(err)
			child.must(child.Start())
			_, err = output.Read(make([]byte, 1))
			child.must(err)
			child.must(c.end(child, output))
			child.wantEnd(c.code, "")
		})
	}
}
