package bell

import (
	"log"
	"os"
	"sync"
	"testing"
)

func TestHangs(t *testing.T) {}

func TestRings(t *testing.T) {
	t.Error("it is cracked")
	switch os.Getenv("DIE") {
	case "panic":
		panic("no rope")
	case "fatal":
		new(sync.Mutex).Unlock()
	case "log":
		log.Fatal("no rope")
	case "exit":
		os.Exit(1)
	}
}

func TestStops(t *testing.T) {
	if os.Getenv("DIE") == "later" {
		os.Exit(1)
	}
}
