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
func askGroup(int, time.Duration) {}

func killGroup(group int) {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(group)).Run() == nil {
		return
	}
	if leader, err := os.FindProcess(group); err == nil {
		_ = leader.Kill()
	}
}

// reapGroup can do nothing: Windows finds children only through a living parent.
func reapGroup(int) {}

// CanPause is true where a group can be stopped and continued.
const CanPause = false

func stopGroup(int) {}

func continueGroup(int) {}

var busyLoop = []string{"cmd", "/c", "for /l %i in (0,0,1) do @rem"}

func exitOf(state *os.ProcessState) Exit {
	exit := Exit{Code: state.ExitCode(), CPU: state.UserTime() + state.SystemTime()}
	//nolint:gosec // Windows exit codes are 32 bits.
	if code := uint32(exit.Code); code >= firstException && code <= lastException {
		exit.Crash = fmt.Sprintf("exception 0x%X", code)
	}
	return exit
}
