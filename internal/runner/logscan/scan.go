// Package logscan reads test runners' console output, however CI or a paste has dressed it.
package logscan

import (
	"bufio"
	"errors"
	"io"
	"math/bits"
	"slices"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// MaxLine is how many bytes of a line are read. The rest of it is passed over.
const MaxLine = 64 << 10

// Scanner reads logs for a set of at most 63 runners. It is safe for concurrent use.
type Scanner struct {
	formats  []kit.LogFormat
	literals *literals
}

// New returns a Scanner for those runners that have a log format.
func New(runners ...kit.Runner) *Scanner {
	s := &Scanner{}
	var groups [][]string
	for _, r := range runners {
		covers := func(other kit.Runner) bool { return slices.Contains(other.Log.Covers, r.Name) }
		if r.Log.New != nil && !slices.ContainsFunc(runners, covers) {
			s.formats = append(s.formats, r.Log)
			groups = append(groups, r.Log.Literals)
		}
	}
	echo := echoes(runners)
	s.formats, groups = append(s.formats, echo), append(groups, echo.Literals)
	s.literals = newLiterals(groups)
	return s
}

// Scan streams a log, as textfile gives it, to the runners' readers, and their findings to sink.
func (s *Scanner) Scan(r io.Reader, sink kit.Sink) error {
	readers := make([]kit.LogReader, len(s.formats))
	var (
		cleaner cleaner
		busy    uint64
	)
	err := eachLine(r, func(line string) {
		line = cleaner.clean(line)
		awake := busy
		if !s.owned(line, busy) {
			awake |= s.literals.in(line)
		}
		for busy = 0; awake != 0; awake &= awake - 1 {
			i := bits.TrailingZeros64(awake)
			if readers[i] == nil {
				readers[i] = s.formats[i].New(sink)
			}
			if readers[i].Line(line) {
				busy |= 1 << i
			}
		}
	})
	for _, reader := range readers {
		if reader != nil {
			reader.Close()
		}
	}
	return err
}

func (s *Scanner) owned(line string, busy uint64) bool {
	if busy == 0 {
		return false
	}
	owns := s.formats[bits.TrailingZeros64(busy)].Owns
	return owns != nil && owns(line)
}

// eachLine gives each line a string of its own, so a reader that keeps one keeps no more.
func eachLine(r io.Reader, take func(string)) error {
	buffered := bufio.NewReaderSize(r, MaxLine)
	for tooLong := false; ; {
		line, err := buffered.ReadSlice('\n')
		if err == nil {
			line = line[:len(line)-1]
		}
		if !tooLong && (err == nil || len(line) > 0) {
			take(string(line))
		}
		tooLong = errors.Is(err, bufio.ErrBufferFull)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !tooLong:
			return err
		}
	}
}
