//go:build unix

package cli_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/testenv"
)

func TestCtrlCEndsTheDemoAndLeavesNoFiles(t *testing.T) {
	thread := filepath.Join(t.TempDir(), "thread.txt")
	saveFile(t, thread, refundThread)
	for name, c := range map[string]struct {
		args, after, says string
		code              int
	}{
		"in a build":    {"demo", "1. A report", "the demo was interrupted", 2},
		"in a sweep":    {"demo", "commented on #1", "the demo was interrupted", 2},
		"while serving": {"demo\n--serve\n" + thread, "Ctrl-C stops", "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			leavesNoFiles(t)
			child := exec.CommandContext(t.Context(), os.Args[0])
			child.Env = append(os.Environ(), childVariable+"="+c.args,
				"FLAKETENDER_TEST_MANIFEST="+filepath.Join(testenv.Root(), "app.yml"))
			pipe, err := child.StdoutPipe()
			if child.Stderr = child.Stdout; err == nil {
				err = child.Start()
			}
			if err != nil {
				t.Fatal(err)
			}
			out := bufio.NewReader(pipe)
			for line := ""; !strings.Contains(line, c.after); {
				if line, err = out.ReadString('\n'); err != nil {
					t.Fatalf("it ended before %q: %v", c.after, child.Wait())
				}
			}
			if err := child.Process.Signal(os.Interrupt); err != nil {
				t.Fatal(err)
			}
			rest, _ := io.ReadAll(out)
			if err := child.Wait(); child.ProcessState.ExitCode() != c.code || !strings.Contains(string(rest), c.says) {
				t.Errorf("%v, want exit %d and %q:\n%s", err, c.code, c.says, rest)
			}
		})
	}
}
