// Package checks holds tests that other packages share.
package checks

import "testing"

// All runs each check.
func All(t *testing.T) {
	t.Helper()
	t.Run("opens", func(t *testing.T) {
		t.Log("opens")
	})
}
