//go:build unix

package triage

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkRead reads issues of GitHub's largest size, in ordinary and in hostile shapes.
func BenchmarkRead(b *testing.B) {
	const size = 64 << 10
	shapes := map[string]string{
		"prose": "The refund test fails now and then on CI, and a re-run of job N passes. We don't know why.\n\n",
		"log": "2025-01-02T03:04:05.0000000Z --- FAIL: TestRefundN (0.01s)\n" +
			"2025-01-02T03:04:05.0000000Z     a_test.go:9: got N, want 2\n",
		"unknown log":   "    [worker N] Error: seed: N in test_refund FAIL\n",
		"one line":      "test_aN fails with seed N or `bN`, sometimes ",
		"one word":      "aB",
		"nested quotes": "> ",
		"nested lists":  "- ",
		"nested mixed":  "> - <details><summary>N</summary> 1. **[",
		"brackets":      "[a_b[",
		"emphasis":      "*_~~`'\"<a ",
		"comments":      "<!-- `",
		"fences":        "```\nError N\n",
		"cues":          "test fails ",
		"numbers":       "seeds N, N of N runs ",
		"commands":      "pytest a.py::test_aN --seed N\n",
		"links":         "https://ci.example.org/job/a/N/ ",
		"headings":      "# flaky test N\n",
		"short lines":   "a\n",
		"chinese":       "这个测试偶发失败的情况",
	}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		var body strings.Builder
		for i := 0; body.Len() < size; i++ {
			body.WriteString(strings.ReplaceAll(shapes[name], "N", strconv.Itoa(i)))
		}
		thread := Thread{Title: "Flaky tests", Posts: []Post{{Body: body.String()}}}
		b.Run(name, func(b *testing.B) {
			Read(thread, Options{}) // Compiles the rules.
			start := processorTime(b)
			for b.Loop() {
				Read(thread, Options{})
			}
			b.ReportMetric((processorTime(b)-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}

// processorTime includes the garbage collector's, and unlike the clock it leaves out other work on the machine.
func processorTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
