package bot

import "testing"

func TestEveryIssueInAListIsReferredTo(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]purpose{
		"Refs #3":            toFix,
		"Refs #1 and #3.":    toFix,
		"Refs: #1, #2, & #3": toFix,
		"Fixes #1, #3":       toFix,
		"See #1, and https://github.com/acme/shop/issues/3": toFix,
		"Refs #1 and #30":                       toMention,
		"Fixes #1. CI hit #3, which is a flake": toMention,
		"Fixes #1\n#3 is unrelated":             toMention,
	} {
		if got := purposeOf("Fix the cents", body, 3); got != want {
			t.Errorf("%q has purpose %d, want %d", body, got, want)
		}
	}
}
