package issue

import (
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
)

func TestEveryIssueInAListIsReferredTo(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]bool{
		"Refs #3":            true,
		"Refs #1 and #3.":    true,
		"Refs: #1, #2, & #3": true,
		"Fixes #1, #3":       true,
		"For #1, and https://github.com/acme/shop/issues/3": true,
		"Refs #1 and #30":                       false,
		"Fixes #1. CI hit #3, which is a flake": false,
		"Fixes #1\n#3 is unrelated":             false,
	} {
		if got := (Purpose{Title: "Fix the cents", Body: body}).Fixes(3, nil); got != want {
			t.Errorf("%q fixes it: %t, want %t", body, got, want)
		}
	}
}

func TestAFixIsKnownByWhatItTouchesAndSays(t *testing.T) {
	t.Parallel()
	tests := []flake.Test{{Name: "test_discount", File: "tests/test_cart.py"}}
	for _, c := range []struct {
		title, body, path string
		want              bool
	}{
		{"Avoid the race in test_discount", "Refs #1", "cart.py", true},
		{"Use a temporary directory", "Fixes #1", "cart.py", true},
		{"Fix the rounding", "As seen in #1", "tests/test_cart.py", true},
		{"Fix the rounding", "As seen in #1", "cart.py", false},
		{"Fix crash with the latest pandas", "CI hit #1", "cart.py", false},
		{"Fix the tests on Windows", "See #1 for the unrelated failure.", "tests/test_cart.py", false},
		{"Explain test_discount", "Refs #1", "README.md", false},
		{"Add logging to test_discount", "Refs #1", "tests/test_cart.py", false},
		{"Skip test_discount", "Fixes #1", "tests/test_cart.py", false},
		{`Revert "Fix test_discount"`, "Refs #1", "tests/test_cart.py", false},
	} {
		if got := (Purpose{c.title, c.body, []string{c.path}}).Fixes(1, tests); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
