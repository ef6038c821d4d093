//go:build !windows

package sweep

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/testenv"
)

func TestAHangIsAFailureAndItsChildrenAreKilled(t *testing.T) {
	ps := testenv.Program(t, "ps")
	testenv.Program(t, "sleep")
	t.Setenv("FLAKY_HARM", "1")
	s := flaky(t)
	var child []byte
	// A slow machine may need longer to get as far as the child.
	for s.TrialLimit = 200 * time.Millisecond; len(child) == 0; s.TrialLimit *= 2 {
		if r := execute(t, s, goTask("TestHangs", 1))[0]; r.Failed != 1 || r.Trials[0].Failure.Kind != flake.Timeout {
			t.Fatal(brief(r))
		}
		child, _ = os.ReadFile(os.Getenv("FLAKY_STATE"))
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		state, _ := exec.Command(ps, "-o", "stat=", "-p", string(child)).Output()
		if len(state) == 0 || strings.Contains(string(state), "Z") {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("process %s is still there: %s", child, state)
		}
	}
}
