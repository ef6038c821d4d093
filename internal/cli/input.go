package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/archive"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/testjob"
	"github.com/flaketender/flaketender/internal/textfile"
)

var errInterrupted = errors.New("interrupted")

// checkInput refuses a name that is no file. - is standard input.
func checkInput(name string) error {
	if name == "-" {
		return nil
	}
	info, err := os.Stat(name)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w; check the path, and that the step before wrote it", name, failed.Err)
	}
	if err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name the files in it, as in %s/*.xml", name, strings.TrimRight(name, "/"))
	}
	return err
}

func inputLabel(name string) string {
	if name == "-" {
		return "standard input"
	}
	return name
}

// withBytes hands use a file as it is. Reading it fails as soon as the command is interrupted.
func withBytes(cmd *cobra.Command, name string, use func(io.Reader) error) error {
	if err := checkInput(name); err != nil {
		return err
	}
	if cmd.Context().Err() != nil {
		return errInterrupted
	}
	// A read of a terminal, or the opening of a named pipe, cannot be cancelled, so a goroutine does it.
	out, in := io.Pipe()
	defer out.Close()
	defer context.AfterFunc(cmd.Context(), func() { in.CloseWithError(errInterrupted) })()
	stdin := cmd.InOrStdin()
	go func() { in.CloseWithError(copyInput(in, stdin, name)) }()
	err := use(out)
	if cmd.Context().Err() != nil {
		return errInterrupted
	}
	return err
}

func copyInput(w io.Writer, stdin io.Reader, name string) error {
	if name == "-" {
		_, err := io.Copy(w, stdin)
		return err
	}
	file, err := os.Open(name)
	if err == nil {
		defer file.Close()
		_, err = io.Copy(w, file)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err // The caller names the file.
	}
	return err
}

// An input is the text of a file, of standard input, or of one file in an archive.
type input struct {
	*textfile.Reader
	// label names it to people.
	label string
	// entry is its name in an archive, if it is in one.
	entry string
}

// eachInput hands use the text of a file, or of each file in it if it is an archive. Its errors name the file.
func eachInput(cmd *cobra.Command, name string, use func(input) error) error {
	return withBytes(cmd, name, func(file io.Reader) error { return eachText(cmd, inputLabel(name), file, use) })
}

func eachText(cmd *cobra.Command, label string, file io.Reader, use func(input) error) error {
	err := archive.Walk(file, func(entry string, file io.Reader) error {
		text := textfile.NewReader(interruptible{cmd.Context(), file})
		in := input{Reader: text, label: label, entry: entry}
		if entry != "" {
			in.label += ": " + entry
		}
		err := use(in)
		if archive.MayBeLog(entry) { // An archive may hold pictures too.
			sayFlaw(cmd, in.label, text.Flaw())
		}
		if err != nil && entry != "" {
			return fmt.Errorf("%s: %w", entry, err)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", label, err)
	}
	return nil
}

// interruptible ends the unpacking of a zip, which goes on after the last read of its source.
type interruptible struct {
	ctx  context.Context //nolint:containedctx // Read takes none.
	from io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if r.ctx.Err() != nil {
		return 0, errInterrupted
	}
	return r.from.Read(p)
}

func sayFlaw(cmd *cobra.Command, label string, flaw error) {
	if flaw != nil {
		cmd.PrintErrf("flaketender: %s: %v\n", label, flaw)
	}
}

// The files of a checkout that other packages read on a command's behalf.
var (
	configFiles   = strings.TrimSuffix(config.Path, ".yml") + ".y*ml"
	gateFiles     = runner.GateDir + "/*.json"
	workflowFiles = testjob.Dir + "/*.y*ml"
)

// sayFlawsIn says which of a folder's files are not UTF-8.
func sayFlawsIn(cmd *cobra.Command, dir string, patterns ...string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are ours.
		for _, name := range names {
			sayFlawOf(cmd, filepath.Join(dir, filepath.FromSlash(name)))
		}
	}
}

// sayFlawOf leaves a file that cannot be read to whoever needs it.
func sayFlawOf(cmd *cobra.Command, name string) {
	const farAboveAnyConfig = 1 << 20
	// A pipe can be read only once.
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > farAboveAnyConfig {
		return
	}
	if data, err := os.ReadFile(name); err == nil {
		sayFlaw(cmd, name, textfile.Flaw(data))
	}
}

// readInput gives the text of one file to parse. It refuses an archive of several.
func readInput[T any](cmd *cobra.Command, name string, parse func(io.Reader) (T, error)) (value T, err error) {
	files := 0
	err = eachInput(cmd, name, func(in input) (err error) {
		if files++; files > 1 {
			return errors.New("the archive has several files; unpack it, and name one")
		}
		value, err = parse(in.Reader)
		return err
	})
	if err == nil && files == 0 {
		err = fmt.Errorf("%s: the archive is empty; pack it again", inputLabel(name))
	}
	return value, err
}

// eachReport streams a report or log, or each one in an archive, through read. An archive's other files are
// passed over. The error has every fault of every report, such as what Reading.Err says of it.
func eachReport(cmd *cobra.Command, name string, read func(input) (runner.Reading, error)) error {
	var faults []error
	reports := 0
	err := eachInput(cmd, name, func(in input) error {
		reading, err := read(in)
		switch {
		case errors.Is(err, errInterrupted), errors.Is(err, archive.ErrTooLarge), errors.Is(err, archive.ErrDamaged):
			return err
		case in.isStray(reading):
			cmd.PrintErrf("flaketender: %s: passed over, as it is no test report\n", in.label)
			return nil
		case err != nil:
			faults = append(faults, fmt.Errorf("%s: %w", in.label, err))
		}
		reports++
		return nil
	})
	if err == nil && reports == 0 {
		err = fmt.Errorf("%s: the archive has no test report; pack JUnit XML, or logs that list tests", inputLabel(name))
	}
	return errors.Join(append(faults, err)...)
}

func (in input) isStray(reading runner.Reading) bool {
	return in.entry != "" && reading.Stray(in.entry)
}
