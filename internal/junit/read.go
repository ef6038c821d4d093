package junit

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	// maxDepth is how deeply elements may nest.
	maxDepth = 100
	// maxToken is the size in bytes of the largest tag or text. A report may have any size.
	maxToken = 32 << 20
)

// DamageError says why a file is not a whole report. The cases before the damage were emitted.
type DamageError string

func (e DamageError) Error() string { return string(e) }

// ErrOtherXML is the damage of a file that was never a JUnit report, such as TRX or a web page.
const ErrOtherXML = DamageError("this is not a JUnit report: it has no <testsuite> or <testcase>; " +
	"have the runner write JUnit XML")

// Problem is what keeps a report from being that of a complete run.
type Problem struct {
	Text string
	// Stop is true if it is only that a failed test kept others from running.
	Stop bool
}

// Read streams a report, as textfile gives it, to emit, in the first known dialect that it shows.
// The problems are what it holds besides its cases, such as an error on a suite.
func Read(r io.Reader, known []*Dialect, emit func(Result)) (problems []Problem, err error) {
	input := &metered{Reader: bufio.NewReader(sanitize(r))}
	decoder := xml.NewDecoder(input)
	decoder.Strict = false // Reports hold bare ampersands.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	report := &report{suites: []*suite{{dialect: unsigned}}, known: known, repeats: repeats{emit: emit}}
	for err == nil {
		var token xml.Token
		input.used = 0
		if token, err = decoder.RawToken(); err == nil {
			err = report.take(token)
		}
	}
	report.finish()
	err = explain(err, report)
	return report.problems, err
}

func explain(err error, r *report) error {
	syntax, malformed := errors.AsType[*xml.SyntaxError](err)
	_, damaged := errors.AsType[DamageError](err)
	ended, unclosed := errors.Is(err, io.EOF), len(r.open) > 0
	fileAtFault := ended || malformed || damaged
	switch {
	case !r.recognised && unclosed && fileAtFault:
		return ErrOtherXML // A web page is seldom well-formed XML.
	case ended && unclosed, malformed && strings.Contains(syntax.Msg, "unexpected EOF"):
		return DamageError("the report is cut off; check that the test run finished and the whole file was saved")
	case malformed:
		return DamageError(fmt.Sprintf("the report is not well-formed XML at line %d: %s", syntax.Line, syntax.Msg))
	case strings.HasPrefix(err.Error(), "xml: "):
		// encoding/xml has no type for its refusal of a second declaration, such as one of version 1.1.
		return DamageError("the report is not well-formed " + err.Error())
	case !ended:
		return err
	case !r.recognised:
		return ErrOtherXML
	}
	return nil
}

// metered stops a token at maxToken, since encoding/xml holds each one whole.
type metered struct {
	*bufio.Reader
	used int
}

func (m *metered) ReadByte() (byte, error) {
	if m.used++; m.used > maxToken {
		return 0, DamageError(fmt.Sprintf("the report has a tag or text of over %d MB; have the runner capture less output",
			maxToken>>20))
	}
	return m.Reader.ReadByte()
}
