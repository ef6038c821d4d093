package intake

import "testing"

func TestAJobHasOneNameOnEveryBranch(t *testing.T) {
	for _, c := range []struct {
		job, branch string
		pr          int
		want        string
	}{
		{"shop/main Unit tests", "main", 0, "shop Unit tests"},
		{"shop/PR-3 Unit tests", "gifts", 3, "shop Unit tests"},
		{"team/shop/feature%2Fgifts", "feature/gifts", 0, "team/shop"},
		{"shop/maintenance", "main", 0, "shop/maintenance"},
		{"unit 1/4", "main", 0, "unit 1/4"},
	} {
		if got := withoutBranch(c.job, c.branch, c.pr); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
