package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// WebhookPath is where flaketender and Probot take webhooks.
const WebhookPath = "/api/github/webhooks"

var (
	listening = regexp.MustCompile(`msg=listening url=(\S+)\s`)
	highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
)

// Process is a running server.
type Process struct {
	URL   string
	cmd   *exec.Cmd
	ended chan struct{}
}

// Start runs a server, with its output in a new file in dir, and waits until it logs its address.
func Start(ctx context.Context, dir string, env []string, program string, args ...string) (*Process, error) {
	output, err := os.CreateTemp(dir, time.Now().Format("150405.000")+"-*.log")
	if err != nil {
		return nil, err
	}
	defer output.Close()
	p := &Process{cmd: exec.CommandContext(ctx, program, args...), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = dir, env, output, output
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // It is always killed.
		close(p.ended)
	}()
	return p, Await(ctx, 5*time.Millisecond, func() (bool, error) {
		text, err := os.ReadFile(output.Name())
		if match := listening.FindSubmatch(text); match != nil {
			p.URL = string(match[1])
		} else if p.Ended() {
			err = fmt.Errorf("%s ended before it listened:\n%s", program, text)
		}
		return p.URL != "", err
	})
}

// Ended reports whether the process is gone.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Kill is kill -9. It returns once the process is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process is gone already.
	<-p.ended
}

// CPU is the processor time that a process used, once it has ended.
func (p *Process) CPU() time.Duration {
	<-p.ended
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}

// PeakBytes is the most memory that a running process has had resident. It needs Linux.
func (p *Process) PeakBytes() (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	match := highWater.FindSubmatch(status)
	if match == nil {
		return 0, errors.Join(errors.New("the process's peak memory cannot be read"), err)
	}
	kilobytes, err := strconv.Atoi(string(match[1]))
	return kilobytes << 10, err
}
