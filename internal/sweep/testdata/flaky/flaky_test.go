package flaky

import (
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"
)

var polluted, prepared bool

func TestPasses(t *testing.T) {}

func TestPollutes(t *testing.T) { polluted = true }

func TestPrepares(t *testing.T) { prepared = true }

func TestBystander(t *testing.T) {}

func TestVictim(t *testing.T) {
	if polluted {
		t.Fatal("found the state dirty")
	}
}

func TestDependent(t *testing.T) {
	if !prepared {
		t.Fatal("nothing was prepared")
	}
}

func TestBroken(t *testing.T) { t.Fatal("broken") }

// TestByChance fails on every third run, whatever the seed.
func TestByChance(t *testing.T) {
	runs, _ := os.ReadFile(os.Getenv("FLAKY_STATE"))
	os.WriteFile(os.Getenv("FLAKY_STATE"), append(runs, 'x'), 0o600)
	if len(runs)%3 == 2 {
		t.Fatal("unlucky")
	}
}

func TestNeedsADevice(t *testing.T) {
	if os.Getenv("FLAKY_DEVICE") == "" {
		t.Skip("no device")
	}
}

func TestSkippedByAPerson(t *testing.T) {
	t.Skip("flaky")
	data, _ := os.ReadFile("ignored.txt")
	t.Fatalf("ran, and read %s", data)
}

func TestGuarded(t *testing.T) {
	t.Skip("needs a GPU")
}

func TestHollow(t *testing.T) {
	t.Run("only", func(t *testing.T) { t.SkipNow() })
}

func TestExits(t *testing.T) {
	if os.Getenv("FLAKY_HARM") != "" {
		os.Exit(3)
	}
}

// TestHangs leaves a child, whose id it notes.
func TestHangs(t *testing.T) {
	if os.Getenv("FLAKY_HARM") != "" {
		child := exec.Command("sleep", "600")
		child.Start()
		os.WriteFile(os.Getenv("FLAKY_STATE"), []byte(strconv.Itoa(child.Process.Pid)), 0o600)
		time.Sleep(time.Hour)
	}
}
