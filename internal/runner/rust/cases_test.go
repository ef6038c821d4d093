package rust_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
	"github.com/flaketender/flaketender/internal/runner/rust"
)

const source = `#[rstest]
#[case(1)]
#[case::big(2)]
fn deals(#[case] n: u8) {}

#[rstest]
fn cuts(#[values(1, 2)] n: u8) {}
`

func TestOneCaseOfRstest(t *testing.T) {
	const ignore = `#[ignore = "Flaky: https://example.org/1"]`
	runnertest.Edits(t, "cargo", kit.MapTree{"src/lib.rs": source}, []runnertest.Edit{
		{Name: "first", Test: "deals::case_1", Want: ignore + "\n#[case(1)]"},
		{Name: "described", Test: "deals::case_2_big", Want: ignore + "\n#[case::big(2)]"},
		{Name: "all", Test: "deals", Want: ignore + "\nfn deals"},
		{Name: "beyond the last", Test: "deals::case_3", Refused: "no such test"},
		{Name: "values", Test: "cuts::n_1_1", Refused: "would touch other tests"},
	})
}

func FuzzQuarantine(f *testing.F) { runnertest.FuzzEdits(f, rust.Cargo(), "src/lib.rs", source) }
