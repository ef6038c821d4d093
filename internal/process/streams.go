package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"
)

const (
	// A daemon may keep a finished program's output open. So once the program has exited, reading ends when
	// nothing has come for quiet, or when more has come than a pipe can hold.
	quiet    = time.Second
	pipeSize = 1 << 20

	chunkSize = 32 << 10
)

// streams joins a program to readers and writers that are not files. Left to do this, os/exec would wait for
// input that nobody wants, and would either wait for daemons or drop what a slow writer has yet to take.
type streams struct {
	exited chan struct{}
	// failed is called when output cannot be written.
	failed func()

	feed   func()
	relays []relay
	ended  chan error
}

// relay carries a pipe's output to a writer.
type relay struct {
	read, write *os.File
	to          io.Writer
}

func (s *streams) connect(cmd *exec.Cmd, c Command) (err error) {
	if cmd.Stdout, err = s.output(c.Stdout); err != nil {
		return err
	}
	if cmd.Stderr = cmd.Stdout; c.Stderr != c.Stdout {
		if cmd.Stderr, err = s.output(c.Stderr); err != nil {
			return err
		}
	}
	if _, isFile := c.Stdin.(*os.File); isFile || c.Stdin == nil {
		cmd.Stdin = c.Stdin
		return nil
	}
	input, err := cmd.StdinPipe()
	s.feed = func() {
		// A program need not read its input.
		_, _ = io.Copy(input, c.Stdin)
		input.Close()
	}
	return err
}

func (s *streams) output(to io.Writer) (io.Writer, error) {
	if _, isFile := to.(*os.File); isFile || to == nil {
		return to, nil
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.relays = append(s.relays, relay{read, write, to})
	return write, nil
}

func (s *streams) start() {
	if s.feed != nil {
		go s.feed()
	}
	s.ended = make(chan error, len(s.relays))
	for _, r := range s.relays {
		r.write.Close()
		go func() {
			err := r.copy(s.exited)
			if s.ended <- err; err != nil {
				s.failed()
			}
		}()
	}
}

// drain waits until the output is written. Once ctx has ended, it gives up on a writer that is stuck.
func (s *streams) drain(ctx context.Context) (err error) {
	patience, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, giveUp) })()
	for range s.relays {
		select {
		case ended := <-s.ended:
			if err == nil {
				err = ended
			}
		case <-patience.Done():
			return err
		}
	}
	return err
}

func (s *streams) close() {
	for _, r := range s.relays {
		r.read.Close()
		r.write.Close()
	}
}

func (r relay) copy(exited <-chan struct{}) error {
	type chunk struct {
		size int
		err  error
	}
	buffer, chunks := make([]byte, chunkSize), make(chan chunk, 1)
	read := func() {
		size, err := r.read.Read(buffer)
		chunks <- chunk{size, err}
	}
	go read()
	for left := pipeSize; left > 0; {
		var next chunk
		select {
		case next = <-chunks:
		case <-exited:
			select {
			case next = <-chunks:
				left -= next.size
			case <-time.After(quiet):
				return nil
			}
		}
		if errors.Is(next.err, io.EOF) {
			return nil
		} else if next.err != nil {
			return next.err
		}
		if _, err := r.to.Write(buffer[:next.size]); err != nil {
			return err
		}
		go read()
	}
	return nil
}
