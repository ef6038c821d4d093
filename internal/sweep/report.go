package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/textfile"
)

// maxBesideTrials bounds all of a report but its trials, and also any one trial.
const maxBesideTrials = 4 << 20

// ErrBadReport marks a report that was read to its fault, and not one that could not be read.
var ErrBadReport = errors.New("the sweep report cannot be used")

// ReadReport reads a Report a trial at a time, so that memory follows their number, which is at most
// maxRuns. A trial comes without its Test, which is its Result's.
func ReadReport(from io.Reader) (report Report, err error) {
	r := &reportReader{source: textfile.NewReader(from)}
	r.Decoder = json.NewDecoder(r)
	var results []Result
	err = r.object(&report, "results", func() error {
		if len(results) == MaxTasks {
			return fmt.Errorf("it has more than %d results", MaxTasks)
		}
		result, err := r.result()
		results = append(results, result)
		return err
	})
	switch {
	case r.failure != nil:
		return Report{}, r.failure
	case err != nil:
		return Report{}, fmt.Errorf("%w: %w; run the sweep again", ErrBadReport, err)
	case report.Format != Format:
		return Report{}, fmt.Errorf("%w: it has format %d and the server reads %d; run the same release on both",
			ErrBadReport, report.Format, Format)
	}
	report.Results = results
	return report, nil
}

type reportReader struct {
	*json.Decoder
	source io.Reader
	// failure is the source's own error.
	failure error
	// read counts the source's bytes, and kept those of the fields beside the trials.
	read   int64
	kept   int
	trials int
}

var errLongValue = fmt.Errorf("it has over %d MB in one trial, or beside its trials", maxBesideTrials>>20)

// Read feeds the decoder, which holds each value whole.
func (r *reportReader) Read(p []byte) (int, error) {
	if r.read-r.InputOffset() > maxBesideTrials {
		return 0, errLongValue
	}
	n, err := r.source.Read(p)
	if r.read += int64(n); err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}

func (r *reportReader) result() (result Result, err error) {
	var trials []flake.Run
	err = r.object(&result, "trials", func() error {
		if r.trials++; r.trials > maxRuns {
			return fmt.Errorf("it has more than %d trials", maxRuns)
		}
		var trial flake.Run
		err := r.Decode(&trial)
		trial.Test = flake.Test{}
		trials = append(trials, trial)
		return err
	})
	result.Trials = trials
	return result, err
}

// object decodes an object, but for one list in it, for each item of which it calls item.
func (r *reportReader) object(into any, list string, item func() error) error {
	fields := map[string]json.RawMessage{}
	err := r.each('{', func() error {
		key, err := r.Token()
		if err != nil {
			return err
		}
		if key == list {
			return r.each('[', item)
		}
		var value json.RawMessage
		err = r.Decode(&value)
		name := fmt.Sprint(key)
		const overhead = 64
		if r.kept += overhead + len(name) + len(value); r.kept > maxBesideTrials {
			return errLongValue
		}
		fields[name] = value
		return err
	})
	if err != nil {
		return err
	}
	rest, err := json.Marshal(fields)
	return errors.Join(err, json.Unmarshal(rest, into))
}

// each calls next for each member of the object or list that comes now. A null has none.
func (r *reportReader) each(opening json.Delim, next func() error) error {
	token, err := r.Token()
	switch {
	case err == nil && token == nil:
		return nil
	case err == nil && token != opening:
		return fmt.Errorf("it has %.40v where %v belongs", token, opening)
	}
	for err == nil && r.More() {
		err = next()
	}
	if err == nil {
		_, err = r.Token()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is not whole JSON")
	}
	return err
}
