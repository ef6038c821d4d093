package triage

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
)

func FuzzRead(f *testing.F) {
	for i, text := range slices.Concat(reports, others) {
		if i%8 == 0 {
			f.Add(text)
		}
	}
	f.Add("Flaky `a::tests::b` // Seeds 1, 2 fail:¶- 0x1F¶| seed |¶|-|¶| 3 |¶´A_SEED=4 pytest a.py::test_b[c]´ isn't fixed by #5 // " + buildLink)
	f.Fuzz(func(t *testing.T, text string) {
		thread := threadOf(text)
		r := Read(thread, Options{})
		if r.Reason == "" || len(r.Tests) > maxTests {
			t.Errorf("got %+v", r)
		}
		for _, n := range r.Tests {
			seeds := n.GoodSeeds
			for _, s := range n.Sightings {
				seeds = append(seeds, s.Seeds...)
			}
			if len(n.Sightings) == 0 || slices.ContainsFunc(seeds, func(s flake.Seed) bool {
				return !flake.ValidSeed(s.Value) || s.Variable() == "" && strings.Trim(s.By, "abcdefghijklmnopqrstuvwxyz-") != ""
			}) {
				t.Errorf("got %+v", n)
			}
		}
		// The bot's own comment changes nothing, whatever it repeats.
		thread.Posts = append(thread.Posts, make([]Post, max(0, 1-len(thread.Posts)))...)
		thread.Posts = append(thread.Posts, Post{Body: Marker + "status -->\n" + text})
		if diff := cmp.Diff(r, Read(thread, Options{})); diff != "" {
			t.Errorf("our own comment changed the report:\n%s", diff)
		}
	})
}

// BenchmarkRead reads issues of GitHub's largest size, in ordinary and in hostile shapes.
func BenchmarkRead(b *testing.B) {
	const size = 64 << 10
	shapes := map[string]string{
		"prose":         "The refund test fails now and then on CI, and a re-run of job N passes. We don't know why.\n\n",
		"log":           "2025-01-02T03:04:05.0000000Z --- FAIL: TestRefundN (0.01s)\n2025-01-02T03:04:05.0000000Z     a_test.go:9: got N, want 2\n",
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
			// The fastest pass shows the cost where other work shares the machine.
			fastest := time.Hour
			for b.Loop() {
				start := time.Now()
				Read(thread, Options{})
				fastest = min(fastest, time.Since(start))
			}
			b.ReportMetric(fastest.Seconds()*1000, "fastest-ms")
		})
	}
}
