//go:build unix

// Each of these fails under one recipe. Most look for the recipe itself, so that no machine can make them fail
// without it.
package provoked

import (
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestSound(t *testing.T) {}

func TestCrowd(t *testing.T) {
	own := filepath.Join(os.Getenv("FLAKY_STATE"), fmt.Sprint(os.Getpid()))
	os.WriteFile(own, nil, 0o600)
	defer os.Remove(own)
	time.Sleep(20 * time.Millisecond)
	if copies, _ := os.ReadDir(filepath.Dir(own)); len(copies) > 3 {
		t.Fatal("it is crowded")
	}
}

func TestLoad(t *testing.T) {
	siblings, _ := filepath.Glob("/proc/[0-9]*")
	for _, sibling := range siblings {
		command, _ := os.ReadFile(sibling + "/cmdline")
		status, _ := os.ReadFile(sibling + "/status")
		if strings.Contains(string(command), "while kill") && strings.Contains(string(status), fmt.Sprintf("PPid:\t%d\n", os.Getppid())) {
			t.Fatal("it is busy")
		}
	}
}

func TestPause(t *testing.T) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	select {
	case <-continued:
		t.Fatal("it was paused")
	case <-time.After(50 * time.Millisecond):
	}
}

func TestThreads(t *testing.T) {
	if runtime.GOMAXPROCS(0) == 37 {
		t.Fatal("it has 37 threads")
	}
}

func TestYield(t *testing.T) {
	var done atomic.Bool
	go func() { done.Store(true) }()
	time.Sleep(200 * time.Microsecond)
	stacks := make([]byte, 1<<16)
	if strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "flaketenderYield") {
		t.Fatal("it was held up")
	}
}

var shared int

func TestRace(t *testing.T) {
	done := make(chan bool)
	go func() { shared++; done <- true }()
	shared++
	<-done
}

func TestZone(t *testing.T) {
	if os.Getenv("TZ") == "Pacific/Pago_Pago" {
		t.Fatal("the date is yesterday's")
	}
}

var polluted bool

func TestVictim(t *testing.T) {
	if polluted {
		t.Fatal("found the state dirty")
	}
}

func TestPollutes(t *testing.T) { polluted = true }

// meet holds a thing for long enough that another copy finds it taken.
func meet(claim func() (release func(), err error)) error {
	release, err := claim()
	if err == nil {
		time.Sleep(100 * time.Millisecond)
		release()
	}
	return err
}

func TestFixedPort(t *testing.T) {
	if err := meet(func() (func(), error) {
		listener, err := net.Listen("unix", filepath.Join(os.Getenv("FLAKY_STATE"), "s"))
		return func() { listener.Close() }, err
	}); err != nil {
		t.Fatal(err)
	}
}

func TestFixedFile(t *testing.T) {
	name := filepath.Join(os.Getenv("FLAKY_STATE"), "lock")
	if meet(func() (func(), error) { return func() { os.Remove(name) }, os.Mkdir(name, 0o700) }) != nil {
		t.Fatal("wrong total")
	}
}

func TestArguments(t *testing.T) {
	for _, arg := range os.Args[1:] {
		if !strings.HasPrefix(arg, "-test.") {
			t.Errorf("unknown command %q", arg)
		}
	}
	if _, limited := t.Deadline(); !limited || filepath.Base(os.Args[0]) != "provoked.test" {
		t.Error("started as", os.Args)
	}
}

func TestOnlyQuietly(t *testing.T) {
	if os.Getenv("FLAKY_HARM") != "" && testing.Verbose() {
		t.Fatal("too loud")
	}
}
