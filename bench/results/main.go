//go:build linux

// Command results measures `flaketender results` beside go-junit-report on the
// same generated log. Run it from the module's root: go run ./bench/results
package main

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const (
	peer     = "github.com/jstemmer/go-junit-report/v2@v2.1.0"
	megabyte = 1_000_000
)

func main() {
	size := flag.Int("mb", 50, "size of the log; it is also read at ten times this")
	rounds := flag.Int("rounds", 3, "runs of each program, of which the median is shown")
	flag.Parse()
	if err := run(context.Background(), *size, max(1, *rounds)); err != nil {
		log.Fatal(err)
	}
}

// input is a generated file.
type input struct {
	name  string
	fill  func(*counter) int
	cases int
}

// sample is what one run of a program cost.
type sample struct {
	wall, cpu time.Duration
	peakMB    float64
}

func run(ctx context.Context, size, rounds int) error {
	dir, err := os.MkdirTemp("", "bench-results")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := install(ctx, dir); err != nil {
		return err
	}
	small := &input{name: fmt.Sprintf("%d MB log", size), fill: goLog(size * megabyte)}
	large := &input{name: fmt.Sprintf("%d MB log", 10*size), fill: goLog(10 * size * megabyte)}
	report := &input{name: "JUnit report", fill: junitReport}
	for _, in := range []*input{small, large, report} {
		if in.cases, err = writeFile(filepath.Join(dir, in.name), in.fill); err != nil {
			return err
		}
	}

	fmt.Println("| Program | Input | Cases | Wall s | CPU s | Peak MB |\n|---|---|---|---|---|---|")
	var medians []sample
	for _, row := range []struct {
		label string
		in    *input
		args  []string
	}{
		{"go-junit-report", small, []string{"go-junit-report", "-in"}},
		{"results", small, []string{"flaketender", "results"}},
		{"results --json", small, []string{"flaketender", "results", "--json"}},
		{"results", large, []string{"flaketender", "results"}},
		{"results", report, []string{"flaketender", "results"}},
	} {
		samples := make([]sample, rounds)
		for i := range samples {
			if samples[i], err = measure(ctx, dir, row.in, row.args); err != nil {
				return fmt.Errorf("%s on the %s: %w", row.label, row.in.name, err)
			}
		}
		slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.cpu, b.cpu) })
		s := samples[rounds/2]
		medians = append(medians, s)
		fmt.Printf("| %s | %s | %d | %.2f | %.2f | %.0f |\n",
			row.label, row.in.name, row.in.cases, s.wall.Seconds(), s.cpu.Seconds(), s.peakMB)
	}
	ratio := func(what string, a, b sample) {
		fmt.Printf("%s: %.1f by CPU time, %.1f by the clock\n",
			what, a.cpu.Seconds()/b.cpu.Seconds(), a.wall.Seconds()/b.wall.Seconds())
	}
	ratio("\ngo-junit-report / results", medians[0], medians[1])
	ratio("go-junit-report / results --json", medians[0], medians[2])
	ratio("ten times the log / the log", medians[3], medians[1])
	return nil
}

func install(ctx context.Context, dir string) error {
	for _, args := range [][]string{{"install", peer}, {"install", "."}} {
		cmd := exec.CommandContext(ctx, "go", args...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "GOBIN="+dir), os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("go %v: %w", args, err)
		}
	}
	return nil
}

// measure runs a program once, and checks that it counted every case.
func measure(ctx context.Context, dir string, in *input, args []string) (sample, error) {
	out, err := os.Create(filepath.Join(dir, "out"))
	if err != nil {
		return sample{}, err
	}
	defer func() { _ = out.Close() }()
	cmd := exec.CommandContext(ctx, filepath.Join(dir, args[0]), append(args[1:], filepath.Join(dir, in.name))...)
	cmd.Stdout, cmd.Stderr = out, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, err
	}
	s := sample{wall: time.Since(start), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		s.peakMB = float64(usage.Maxrss) * 1024 / megabyte
	}
	if !bytes.Contains(ends(out), []byte(strconv.Itoa(in.cases))) {
		return s, fmt.Errorf("its output does not count %d cases", in.cases)
	}
	return s, nil
}

// ends returns the start and end of a file, where the totals are. Reading it
// whole would raise this process's memory, which Linux counts in a child's peak.
func ends(file *os.File) []byte {
	const size = 200
	text := make([]byte, 2*size)
	_, _ = file.ReadAt(text[:size], 0) // A short file leaves zeros.
	if info, err := file.Stat(); err == nil {
		_, _ = file.ReadAt(text[size:], max(0, info.Size()-size))
	}
	return text
}
