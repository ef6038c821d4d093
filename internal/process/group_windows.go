package process

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// Exit codes from firstException to lastException are unhandled exceptions, such as an access violation.
const firstException, lastException = 0xC0000000, 0xC000FFFF

func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// askGroup does nothing: a console program cannot be asked to stop by its process id.
func askGroup(*os.Process, time.Duration) {}

func killGroup(leader *os.Process) {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() != nil {
		_ = leader.Kill()
	}
}

// reapGroup can do nothing: Windows finds children only through a living parent.
func reapGroup(*os.Process) {}

func crashOf(state *os.ProcessState) string {
	//nolint:gosec // Windows exit codes are 32 bits.
	if code := uint32(state.ExitCode()); code >= firstException && code <= lastException {
		return fmt.Sprintf("exception 0x%X", code)
	}
	return ""
}
