package spell

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	options := []string{"pin", "unpin", "quarantine", "quiet_days", "stale_days", "stale_days_after_fix"}
	for word, want := range map[string]string{
		"pni": "pin", "UNPN": "unpin", "quarentine": "quarantine", "quiet": "quiet_days", "stale_day": "stale_days",
		"banana": "", "": "", strings.Repeat("pin", 1000): "",
	} {
		if got, ok := Nearest(word, options); got != want || ok != (want != "") {
			t.Errorf("Nearest(%.20q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}

func TestCorrected(t *testing.T) {
	for word, want := range map[string]string{
		"intermitantly": "intermittently", "unstabel": "unstable", "unusable": "unusable", "stable": "stable",
		"internally": "internally", "u": "u",
	} {
		if got := Corrected(word, []string{"intermittently", "unstable"}); got != want {
			t.Errorf("%s: got %s", word, got)
		}
	}
}
