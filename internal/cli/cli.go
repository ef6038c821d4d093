// Package cli is the command line: a file per subcommand.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/internal/flake"
)

const (
	exitTestsFailed = 1
	exitError       = 2
	// exitOutputClosed is what a shell reports of a program that SIGPIPE ended.
	exitOutputClosed = 141
)

// errTestsFailed ends a command that has already said which tests failed.
var errTestsFailed = errors.New("tests failed")

// app is what every subcommand shares.
type app struct {
	manifest []byte
	json     bool
}

func (a *app) subcommands() []*cobra.Command {
	return []*cobra.Command{
		// Try it out.
		a.demoCommand(),
		a.reconcileCommand(),

		// Read reports.
		a.triageCommand(),
		a.resultsCommand(),
		a.uploadCommand(),

		// Run tests.
		a.reproduceCommand(),
		a.verifyCommand(),
		a.sweepCommand(),
		a.bisectCommand(),
		a.gateCommand(),

		// Edit a checkout.
		a.pinCommand(),
		a.liftCommand(flake.Pin),
		a.quarantineCommand(),
		a.liftCommand(flake.Quarantine),

		// Set up.
		a.doctorCommand(),
		a.rehearseCommand(),
		a.initCommand(),
		a.configCommand(),

		// Serve.
		a.serveCommand(),
		a.dbCommand(),
		a.tokenCommand(),
		a.versionCommand(),
	}
}

// Main runs one command line and returns its exit code.
func Main(manifest []byte, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := untilSignal()
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	stdout, stderr = guarded(cancelWhenClosed(stdout, cancel)), guarded(cancelWhenClosed(stderr, cancel))
	root := newRoot(manifest)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := execute(ctx, root, args); {
	case errors.Is(context.Cause(ctx), errOutputClosed):
		return exitOutputClosed
	case err == nil:
		return 0
	case errors.Is(err, errTestsFailed):
		return exitTestsFailed
	default:
		fmt.Fprintln(stderr, "flaketender:", err)
		return exitError
	}
}

func newRoot(manifest []byte) *cobra.Command {
	a := &app{manifest: manifest}
	root := &cobra.Command{
		Use:           "flaketender",
		Short:         "Look after flaky-test issues, from the first report to the close",
		Version:       thisBuild().Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value and nothing else")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(a.subcommands()...)
	return root
}

// print writes value under --json, and otherwise the text for people.
func (a *app) print(cmd *cobra.Command, value any, text string) error {
	if !a.json {
		_, err := io.WriteString(cmd.OutOrStdout(), text)
		return err
	}
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// wantsJSON is for what would otherwise add a remark to standard error.
func wantsJSON(cmd *cobra.Command) bool {
	on, _ := cmd.Flags().GetBool("json") // Every command has the flag.
	return on
}

// commandGroup makes a mistyped subcommand an error, where cobra would print
// help and exit with 0.
func commandGroup(name, short string, subcommands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(subcommands...)
	return cmd
}

// wantArgs is cobra.ExactArgs with the right form in its error.
func wantArgs(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != n {
			return fmt.Errorf("wrong number of arguments; the form is `%s`", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
		return nil
	}
}
