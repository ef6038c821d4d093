package shop

import "testing"

func rings(t *testing.T) { t.Helper(); t.Log("again") }

func ringing(how string) func(*testing.T) {
	return func(t *testing.T) {
		t.Helper()
		t.Log(how)
	}
}

func inEachTill(t *testing.T, test func(*testing.T)) {
	t.Helper()

	for _, till := range []string{"left", "right"} {
		t.Run(till, test)
	}
}
