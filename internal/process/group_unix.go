//go:build !windows

package process

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

const systemShell = "/bin/sh"

// signalled is what a shell or launcher adds to the signal that ended its child.
const signalled = 128

// ownGroup starts a session, since a mere group would be stopped as soon as it read from the terminal.
func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// askGroup asks the group to stop, and waits until it is empty or the time is up.
func askGroup(group int, limit time.Duration) {
	const poll = 10 * time.Millisecond
	err := syscall.Kill(-group, syscall.SIGTERM)
	for end := time.Now().Add(limit); err == nil && time.Now().Before(end); err = syscall.Kill(-group, 0) {
		time.Sleep(poll)
	}
}

// killGroup fails only where there is nothing left that it may kill.
func killGroup(group int) { _ = syscall.Kill(-group, syscall.SIGKILL) }

// reapGroup ends what a finished program left running, which is usually nothing.
func reapGroup(group int) { killGroup(group) }

// CanPause is true where a group can be stopped and continued.
const CanPause = true

func stopGroup(group int) { _ = syscall.Kill(-group, syscall.SIGSTOP) }

func continueGroup(group int) { _ = syscall.Kill(-group, syscall.SIGCONT) }

// busyLoop spins for as long as its parent lives.
var busyLoop = []string{systemShell, "-c", "while kill -0 $PPID; do :; done"}

func exitOf(state *os.ProcessState) Exit {
	status, _ := state.Sys().(syscall.WaitStatus)
	exit := Exit{Code: status.ExitStatus(), Crash: crashOf(status), CPU: state.UserTime() + state.SystemTime()}
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		// macOS counts bytes, and the others kilobytes.
		if exit.Memory = int64(usage.Maxrss); runtime.GOOS != "darwin" { //nolint:unconvert // It has 32 bits on some systems.
			exit.Memory <<= 10
		}
	}
	return exit
}

func crashOf(status syscall.WaitStatus) string {
	if status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	switch signal := syscall.Signal(status.ExitStatus() - signalled); signal {
	case syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL, syscall.SIGKILL, syscall.SIGSEGV:
		return "signal: " + signal.String()
	default:
		return ""
	}
}
