// Package process runs a program, and leaves nothing of it running.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// grace is how long a program that was asked to stop has before it is killed.
const grace = time.Second

// ErrStart marks the error of a program that could not be started.
var ErrStart = errors.New("the program did not start")

// Command is a program to run. Only Args must be set.
type Command struct {
	Args []string
	Dir  string
	// Env holds NAME=value pairs to add to this process's environment, and Unset the names to take out of it.
	Env, Unset []string
	Stdin      io.Reader
	// If Stdout and Stderr are one writer, it gets both in the order in which they were written.
	Stdout, Stderr io.Writer
	// Guard, if set, ends the program even when this process is killed.
	Guard *Guard
	// Confined keeps it to FewProcessors, where the system can.
	Confined bool
	Pauses   Pauses
	// abrupt is true of a program that has nothing to clean up, and so is not asked to stop.
	abrupt bool
}

// Exit is how a program ended.
type Exit struct {
	// Code is -1 if a signal ended it.
	Code int
	// Crash names the signal or exception that ended it, if one did, as in "signal: killed".
	Crash string
	// CPU is the processor time that it took, and Memory the most bytes that it held, or 0 if the system does not say.
	CPU    time.Duration
	Memory int64
}

func (e Exit) String() string { return cmp.Or(e.Crash, "exit "+strconv.Itoa(e.Code)) }

// Run waits for a program, and then ends whatever it left running in its group.
//
// If ctx is cancelled the group is asked to stop, so that it can stop containers and browsers of its own, and is
// then killed. At ctx's deadline it is killed at once, so that a hang cannot write a result. Neither is an error,
// and nor is a failing exit. Output that cannot be written is one, and stops the program too.
func (c Command) Run(ctx context.Context) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = c.Guard.marked(append(without(cmd.Environ(), c.Unset), c.Env...))
	ownGroup(cmd)
	streams := &streams{exited: make(chan struct{}), failed: cancel}
	defer streams.close()
	if err := streams.connect(cmd, c); err != nil {
		return Exit{}, err
	}
	release, err := c.Guard.hold(cmd)
	if err != nil {
		return Exit{}, err
	}
	if err := start(cmd, c); err != nil {
		release()
		return Exit{}, fmt.Errorf("%w: %w", ErrStart, err)
	}
	defer c.Guard.watch(cmd.Process.Pid)()
	release()
	streams.start()
	var waitErr error
	go func() {
		waitErr = cmd.Wait()
		close(streams.exited)
	}()
	c.await(ctx, cmd.Process.Pid, streams.exited)
	writeErr := streams.drain(ctx)
	reapGroup(cmd.Process.Pid)
	if cmd.ProcessState == nil {
		return Exit{}, waitErr
	}
	return exitOf(cmd.ProcessState), writeErr
}

// await returns once a group's leader has exited, which it brings about when ctx ends.
func (c Command) await(ctx context.Context, group int, exited <-chan struct{}) {
	c.Pauses.apply(ctx, group, exited)
	select {
	case <-exited:
		return
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.Canceled) && !c.abrupt {
		askGroup(group, grace)
	}
	killGroup(group)
	<-exited
}

func without(env, names []string) []string {
	return slices.DeleteFunc(env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(names, name)
	})
}
