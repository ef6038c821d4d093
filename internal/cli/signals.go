package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// stopTimeout is how long a command has to end after a signal. It is more than a test runner gets to stop.
const stopTimeout = 2 * time.Second

// slowToStop are the commands that take as long as they need, since they have work to hand in or files to remove.
var slowToStop = []string{"serve", "demo", "reconcile", "reproduce", "verify", "sweep", "bisect", "db", "rehearse"}

var errOutputClosed = errors.New("the output was closed")

// untilSignal returns a context that ends on any signal that asks the process to.
func untilSignal() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	// To listen for it would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// A later signal ends the process at once. Shells and programs such as timeout send each one twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(stopTimeout, stop) })
	// By default SIGPIPE ends the process before it can clean up. Sockets raise it too, so only pipe acts on it.
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	return ctx, func() { stop(); signal.Stop(broken) }
}

// pipe is output that cancels the command once nobody reads it.
type pipe struct {
	to     io.Writer
	cancel context.CancelCauseFunc
}

func cancelWhenClosed(w io.Writer, cancel context.CancelCauseFunc) io.Writer {
	if file, ok := w.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
			return pipe{file, cancel}
		}
	}
	return w
}

func (p pipe) Write(data []byte) (int, error) {
	n, err := p.to.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		p.cancel(errOutputClosed)
	}
	return n, err
}

// execute runs a command line. After a signal, it leaves behind a command that is busy or stuck in a write.
func execute(ctx context.Context, root *cobra.Command, args []string) error {
	root.SetArgs(args)
	cmd, _, _ := root.Find(args) // What is wrong with them is said when they run.
	named := func(word string) bool { return slices.Contains(slowToStop, word) }
	if slices.ContainsFunc(strings.Fields(cmd.CommandPath()), named) {
		return root.ExecuteContext(ctx)
	}
	ended := make(chan error, 1)
	go func() { ended <- root.ExecuteContext(ctx) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(stopTimeout):
		return context.Cause(ctx)
	}
}
