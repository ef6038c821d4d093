//go:build !windows

package process

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

// signalled is what a shell or launcher adds to the signal that ended its child.
const signalled = 128

// ownGroup starts a session, since a mere group would be stopped as soon as it read from the terminal.
func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// askGroup asks the group to stop, and waits until it is empty or the time is up.
func askGroup(leader *os.Process, limit time.Duration) {
	const poll = 10 * time.Millisecond
	err := syscall.Kill(-leader.Pid, syscall.SIGTERM)
	for end := time.Now().Add(limit); err == nil && time.Now().Before(end); err = syscall.Kill(-leader.Pid, 0) {
		time.Sleep(poll)
	}
}

// killGroup fails only where there is nothing left that it may kill.
func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// reapGroup ends what a finished program left running, which is usually nothing.
func reapGroup(leader *os.Process) { killGroup(leader) }

func crashOf(state *os.ProcessState) string {
	status, _ := state.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	switch signal := syscall.Signal(state.ExitCode() - signalled); signal {
	case syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL, syscall.SIGKILL, syscall.SIGSEGV:
		return "signal: " + signal.String()
	default:
		return ""
	}
}
