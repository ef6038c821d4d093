package tower

import (
	"fmt"
	"os"
	"testing"
)

func check(t *testing.T, where string) {
	t.Helper()
	if os.Getenv("OWN") == where {
		t.Error("the tower leans")
	}
}

func TestTower(t *testing.T) {
	t.Log("climbing")
	check(t, "before")
	t.Cleanup(func() { check(t, "cleanup") })
	t.Run("floor", func(t *testing.T) {
		t.Run("creaks", func(t *testing.T) { t.Error("it is loose") })
		check(t, "between")
	})
	if os.Getenv("OWN") == "after" {
		t.Error("the tower leans")
	}
	t.Logf("%d floor", 1)
}

func TestSilent(t *testing.T) {
	t.Run("creaks", func(t *testing.T) { t.Error("it is loose") })
	t.Fail()
}

func TestSteps(t *testing.T) {
	for n := range 3 {
		t.Run(fmt.Sprintf("n%d", n), func(*testing.T) {})
	}
	for _, name := range []string{"top", "foot"} {
		t.Run(name+"most", func(*testing.T) {})
	}
}

func TestQuits(t *testing.T) {
	if !t.Run("creaks", func(t *testing.T) { t.Error("it is loose") }) {
		return
	}
	t.Run("holds", func(*testing.T) {})
}
