package sweep

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"github.com/flaketender/flaketender/internal/runner"
)

// Exit codes from firstException to lastException are unhandled exceptions, such as an access violation.
const firstException, lastException = 0xC0000000, 0xC000FFFF

func programName(program string) string { return runner.WindowsProgram(program) }

func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(leader *os.Process) error {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() != nil {
		return leader.Kill()
	}
	return nil
}

// reapGroup can do nothing: Windows finds children only through a living parent.
func reapGroup(*os.Process) {}

func crashOf(state *os.ProcessState) string {
	if code := uint32(state.ExitCode()); code >= firstException && code <= lastException { //nolint:gosec // Windows exit codes are 32 bits.
		return fmt.Sprintf("exception 0x%X", code)
	}
	return ""
}
