package sweep

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
)

func TestAReportReadsBackButForItsTrialsTests(t *testing.T) {
	test := flake.Test{ID: "a", Name: "a"}
	want := Report{Format: Format, Plan: "p", Results: []Result{
		{Issue: 1, Test: test, Runs: 2, FailingSeeds: []string{"7"}, Trials: []flake.Run{
			{Test: test, Outcome: flake.Passed}, {Test: test, Outcome: flake.Failed, Failure: &flake.Failure{Message: "no"}},
		}},
		{Issue: 2, Bisection: &Bisection{FirstBadCommit: "abc"}},
	}}
	text, err := json.Marshal(want)
	for n := range want.Results[0].Trials {
		want.Results[0].Trials[n].Test = flake.Test{}
	}
	got, readErr := ReadReport(strings.NewReader("\uFEFF" + string(text)))
	if diff := cmp.Diff(want, got); diff != "" || errors.Join(err, readErr) != nil {
		t.Error(diff, err, readErr)
	}
	for cut := range text {
		if _, err := ReadReport(strings.NewReader(string(text[:cut]))); !errors.Is(err, ErrBadReport) {
			t.Fatalf("%s gave %v", text[:cut], err)
		}
	}
}

// endless repeats a text for ever, so only a reader that stops by itself comes back.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e))), nil
}

func TestAReportPastItsLimitsIsRefused(t *testing.T) {
	for _, c := range []struct{ start, repeated, want string }{
		{`{"results":[`, `{},`, "more than 200 results"},
		{`{"results":[{"trials":[`, `{},`, "more than 100000 trials"},
		{`{"results":[{"trials":[{"reason":"`, `x`, "over 4 MB"},
		{`{"results":[{"passing_seeds":[`, `"",`, "over 4 MB"},
		{`{`, `"a":1,`, "over 4 MB"},
	} {
		_, err := ReadReport(io.MultiReader(strings.NewReader(c.start), endless(c.repeated)))
		if !errors.Is(err, ErrBadReport) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s%s… gave %v", c.start, c.repeated, err)
		}
	}
	lost := errors.New("connection lost")
	if _, err := ReadReport(iotest.ErrReader(lost)); !errors.Is(err, lost) || errors.Is(err, ErrBadReport) {
		t.Errorf("a failure to read gave %v", err)
	}
}

func FuzzReadReport(f *testing.F) {
	f.Add(`{"format":1,"plan":"p","results":[{"issue":1,"trials":[{"outcome":"passed"}]},null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		report, err := ReadReport(strings.NewReader(text))
		if err == nil && report.Format != Format || err != nil && !errors.Is(err, ErrBadReport) {
			t.Errorf("got %+v, %v", report, err)
		}
	})
}
