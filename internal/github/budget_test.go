package github

import (
	"errors"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/clock"
)

func TestPacingKeepsToEveryLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		now := clock.NewManual(time.Unix(1e9, 0))
		gap := rapid.SampledFrom([]time.Duration{time.Millisecond, time.Second}).Draw(t, "gap")
		pauses := rapid.SliceOfN(rapid.Int64Range(0, int64(3*time.Second)), 1, 9).Draw(t, "pauses")
		urgent := rapid.SliceOfN(rapid.Bool(), 1, 7).Draw(t, "urgent")
		b := &budget{now: now.Now, gap: gap}

		var sent []time.Time
		for n := range 1200 {
			now.Advance(time.Duration(pauses[n%len(pauses)]))
			delay, err := b.admit(true, urgent[n%len(urgent)])
			if wait, ok := errors.AsType[*Wait](err); ok {
				now.Advance(wait.For)
				delay, err = b.admit(true, urgent[n%len(urgent)])
			}
			if err != nil || delay > 4*gap {
				t.Fatalf("write %d, after any wait that it was told of: sleep %s, %v", n, delay, err)
			}
			sent = append(sent, now.Now().Add(delay))
		}
		for count, window := range map[int]time.Duration{1: gap, 80: time.Minute, 500: time.Hour} {
			for i := count; i < len(sent); i++ {
				if span := sent[i].Sub(sent[i-count]); span < window {
					t.Fatalf("%d writes within %s", count+1, span)
				}
			}
		}
	})
}

func TestWaitingWritesComeBackInTurn(t *testing.T) {
	b := &budget{now: clock.NewManual(time.Unix(1e9, 0)).Now, gap: time.Second}
	for n := range 63 {
		delay, err := b.admit(true, false)
		wait, told := errors.AsType[*Wait](err)
		if told {
			delay = wait.For
		}
		if delay != time.Duration(n)*time.Second || told != (n > 2) {
			t.Fatalf("write %d: %s, %v", n, delay, err)
		}
	}
	if delay, err := b.admit(true, true); delay != 3*time.Second || err != nil {
		t.Errorf("a command's write: %s, %v", delay, err)
	}
}

func TestReadsKeepToThePointsLimit(t *testing.T) {
	now := clock.NewManual(time.Unix(1e9, 0))
	b := &budget{now: now.Now, gap: time.Second}
	admitted := func(urgent bool) (n int) {
		for range 1000 {
			if _, err := b.admit(false, urgent); err == nil {
				n++
			}
		}
		return n
	}
	for range 2 {
		background, commands := admitted(false), admitted(true)
		if background < 800 || commands != 90 || background+commands > 900 {
			t.Errorf("%d background reads, then %d for commands", background, commands)
		}
		now.Advance(time.Minute)
	}
}
