package process

import (
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

const canConfine = true

func start(cmd *exec.Cmd, c Command) error {
	// A child has the processors of the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, few unix.CPUSet
	if c.Confined && unix.SchedGetaffinity(0, &all) == nil {
		for cpu := 0; few.Count() < min(fewProcessors, all.Count()); cpu++ {
			if all.IsSet(cpu) {
				few.Set(cpu)
			}
		}
		// Where the system refuses, the program has them all.
		_ = unix.SchedSetaffinity(0, &few)
		defer func() { _ = unix.SchedSetaffinity(0, &all) }()
	}
	return cmd.Start()
}

// FreeMemory is how many bytes more the machine, and the container if there is one, can give.
func FreeMemory() int64 {
	machine := numberIn("/proc/meminfo", `MemAvailable: *(\d+) kB`, math.MaxInt32) << 10
	limit := min(
		numberIn("/sys/fs/cgroup/memory.max", `^(\d+)`, machine),
		numberIn("/sys/fs/cgroup/memory/memory.limit_in_bytes", `^(\d+)`, machine))
	return min(machine, limit)
}

func numberIn(file, pattern string, otherwise int64) int64 {
	text, _ := os.ReadFile(file) // A file that is not there sets no limit.
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		if n, err := strconv.ParseInt(string(match[1]), 10, 64); err == nil {
			return n
		}
	}
	return otherwise
}
