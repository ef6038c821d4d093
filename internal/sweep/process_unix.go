//go:build !windows

package sweep

import (
	"os"
	"os/exec"
	"syscall"
)

// signalled is what a shell or launcher adds to the signal that ended its child.
const signalled = 128

func programName(program string) string { return program }

func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// reapGroup ends what a finished trial left running, which is usually nothing.
func reapGroup(leader *os.Process) { _ = killGroup(leader) }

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
