package stone

import "testing"

func TestSack(t *testing.T) {
	t.Log("full")
}
