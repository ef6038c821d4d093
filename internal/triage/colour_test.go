package triage

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestColourCodesChangeNothing(t *testing.T) {
	read := func(on, off string) Report {
		paint := strings.NewReplacer("<", on, ">", off).Replace
		return Read(Thread{Title: paint("<test_discount> is flaky"), Posts: []Post{
			{Body: paint("<It fails now and then with seed 1234, and passes on a re-run.>\r\n\r\n```\n" +
				"<FAILED> tests/test_cart.py::test_discount - AssertionError: the price is 1\n```")},
			{Body: paint("Seen again on <Windows> with seed <99>.")},
		}}, Options{})
	}
	want := read("", "")
	if len(want.Tests) != 1 || len(want.Tests[0].Sightings) < 2 {
		t.Fatalf("the plain thread gave %+v", want)
	}
	// GitHub and terminals keep the escape byte, replace it or spell it.
	for _, escape := range []string{"\x1b", "\uFFFD", "␛", "^[", ""} {
		if diff := cmp.Diff(want, read(escape+"[1;32m", escape+"[0m")); diff != "" {
			t.Errorf("%q:\n%s", escape, diff)
		}
	}
}
