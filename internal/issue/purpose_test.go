package issue

import "testing"

func TestEveryIssueInAListIsReferredTo(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]bool{
		"Refs #3":            true,
		"Refs #1 and #3.":    true,
		"Refs: #1, #2, & #3": true,
		"Fixes #1, #3":       true,
		"See #1, and https://github.com/acme/shop/issues/3": true,
		"Refs #1 and #30":                       false,
		"Fixes #1. CI hit #3, which is a flake": false,
		"Fixes #1\n#3 is unrelated":             false,
	} {
		if got := Fixes("Fix the cents", body, 3); got != want {
			t.Errorf("%q fixes it: %t, want %t", body, got, want)
		}
	}
}
