package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"syscall"
	"time"
)

// socketVariable tells a program where to ask for work.
const socketVariable = "FLAKETENDER_FORKS"

// ErrNoFork marks the error of a program that ended, or declined, before it made a fork.
var ErrNoFork = errors.New("the program made no fork")

// Parent is a program that has done its start-up, and runs the rest in a fork of itself for each request.
//
// It connects to a socket and reads one Fork as a line of JSON. It answers with two lines: the id of the fork, which
// leads a session, and later how that ended. Meanwhile it connects again. The fork waits for one more byte, which comes
// once the guard knows of it.
type Parent struct {
	listener net.Listener
	guard    *Guard
	stop     context.CancelFunc
	exited   chan struct{}
}

// Fork is one request to a Parent.
type Fork struct {
	// Output is a file to append to.
	Output string   `json:"output"`
	Env    []string `json:"env"`
	Seed   string   `json:"seed"`
	Pauses Pauses   `json:"-"`
}

// StartParent starts a program, which runs until Close, and returns at once. It calls ended when the program has.
func StartParent(c Command, socket string, ended func()) (*Parent, error) {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		ended()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	c.abrupt = true
	p := &Parent{listener: listener, guard: c.Guard, stop: stop, exited: make(chan struct{})}
	c.Env = append(slices.Clip(c.Env), socketVariable+"="+socket)
	go func() {
		// However it ends, those who wait for a fork are told that there is none.
		_, _ = c.Run(ctx)
		listener.Close()
		ended()
		close(p.exited)
	}()
	return p, nil
}

// Close ends the program. Its forks must have ended.
func (p *Parent) Close() {
	p.stop()
	<-p.exited
}

// Offer is a Parent's readiness to make one fork.
type Offer struct {
	net.Conn
	guard *Guard
}

// Await returns once the program is ready to fork. If ctx ends first, the Parent is of no more use.
func (p *Parent) Await(ctx context.Context) (Offer, error) {
	defer context.AfterFunc(ctx, func() { p.listener.Close() })()
	conn, err := p.listener.Accept()
	if err != nil {
		return Offer{}, fmt.Errorf("%w: %w", ErrNoFork, err)
	}
	return Offer{conn, p.guard}, nil
}

// Run makes the fork, and treats it as Command.Run does a program.
func (o Offer) Run(ctx context.Context, f Fork) (Exit, error) {
	defer o.Close()
	var group int
	answers := json.NewDecoder(o)
	if err := errors.Join(json.NewEncoder(o).Encode(f), answers.Decode(&group)); err != nil || group <= 1 {
		return Exit{}, errors.Join(ErrNoFork, err)
	}
	defer o.guard.watch(group)()
	fmt.Fprintln(o)
	var end struct {
		Code, Signal int
		Seconds      float64
		Bytes        int64
	}
	var err error
	exited := make(chan struct{})
	go func() {
		err = answers.Decode(&end)
		close(exited)
	}()
	Command{Pauses: f.Pauses}.await(ctx, group, exited)
	reapGroup(group)
	if err != nil {
		return Exit{}, errors.Join(ErrNoFork, err)
	}
	exit := Exit{Code: end.Code, CPU: time.Duration(end.Seconds * float64(time.Second)), Memory: end.Bytes}
	if end.Signal != 0 {
		exit.Code, exit.Crash = -1, "signal: "+syscall.Signal(end.Signal).String()
	}
	return exit, nil
}
