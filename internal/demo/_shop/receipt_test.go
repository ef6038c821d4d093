package shop

import (
	"sort"
	"testing"
)

// Go walks a map in a random order, which no seed controls.
func TestReceipt(t *testing.T) {
	lines := Receipt(map[string]int{"bread": 250, "milk": 120, "tea": 375})
	if !sort.StringsAreSorted(lines) {
		t.Error("the lines of the receipt are not sorted")
	}
}
