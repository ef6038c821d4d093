package github

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
)

// GitHub's limits on creating content, for each installation.
const (
	defaultWriteGap = time.Second
	writesPerMinute = 80
	writesPerHour   = 500
)

// GitHub's limit on all requests, in which a read is one point.
const (
	pointsPerMinute = 900
	pointsPerWrite  = 5
)

const (
	// Background work leaves 1/reserveShare of each limit to commands.
	reserveShare = 10
	// A write sleeps through at most this many gaps, so a busy installation frees its workers.
	backgroundQueue = 2
	urgentQueue     = 4
	// Writes that must wait are spread over this many gaps, so that they do not all come back at once.
	spreadGaps = 60
)

type urgentKey struct{}

// Urgent marks work that a person is waiting for. It may use the part of each
// limit that other work leaves.
func Urgent(ctx context.Context) context.Context { return context.WithValue(ctx, urgentKey{}, true) }

func isUrgent(ctx context.Context) bool { return ctx.Value(urgentKey{}) != nil }

// quota is the hourly rate limit, as of the last reply.
type quota struct {
	limit, remaining int
	reset            time.Time
}

func readQuota(h http.Header) (quota, bool) {
	remaining, err := strconv.Atoi(h.Get("X-Ratelimit-Remaining"))
	if err != nil {
		return quota{remaining: -1}, false
	}
	limit, _ := strconv.Atoi(h.Get("X-Ratelimit-Limit"))
	reset, _ := strconv.ParseInt(h.Get("X-Ratelimit-Reset"), 10, 64)
	return quota{limit, remaining, time.Unix(reset, 0)}, true
}

// budget decides when one identity may make its next request.
type budget struct {
	now clock.Clock
	gap time.Duration // 0 switches pacing and the reserve off

	mu       sync.Mutex
	writes   []time.Time // the last writesPerHour, oldest first
	lastSlot time.Time   // the latest time that a waiting write was given
	minute   time.Time   // when the count of points ends
	points   int
	quota    quota
	blocked  time.Time
	reason   string
	refusals int // rate-limit refusals in a row
}

// admit returns how long to sleep before a request, or a *Wait.
func (b *budget) admit(write, urgent bool) (time.Duration, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := b.now()
	if now.Before(b.blocked) {
		return 0, &Wait{For: b.blocked.Sub(now), Reason: b.reason}
	}
	if b.gap == 0 {
		return 0, nil
	}
	if q := b.quota; !urgent && now.Before(q.reset) && q.remaining < q.limit/reserveShare {
		return 0, &Wait{
			For: min(q.reset.Sub(now), longestWait), Reason: "the rest of the hourly rate limit is kept for commands",
		}
	}
	if !now.Before(b.minute) {
		b.minute, b.points = now.Add(time.Minute), 0
	}
	if b.points+pointsPerWrite > share(pointsPerMinute, urgent) {
		return 0, &Wait{For: b.minute.Sub(now), Reason: pacing}
	}
	if !write {
		b.points++
		return 0, nil
	}
	return b.admitWrite(now, urgent)
}

const pacing = "pacing requests to stay inside GitHub's limits"

func share(limit int, urgent bool) int {
	if urgent {
		return limit
	}
	return limit - limit/reserveShare
}

func (b *budget) admitWrite(now time.Time, urgent bool) (time.Duration, error) {
	delay := max(b.until(now, 1, b.gap),
		b.until(now, share(writesPerMinute, urgent), time.Minute), b.until(now, share(writesPerHour, urgent), time.Hour))
	switch {
	case urgent && delay > urgentQueue*b.gap:
		return 0, &Wait{For: delay, Reason: pacing}
	case !urgent && delay > backgroundQueue*b.gap:
		if next := b.lastSlot.Add(b.gap).Sub(now); next > delay && next < delay+spreadGaps*b.gap {
			delay = next
		}
		b.lastSlot = now.Add(delay)
		return 0, &Wait{For: delay, Reason: pacing}
	}
	b.points += pointsPerWrite
	b.writes = append(b.writes[max(0, len(b.writes)-writesPerHour+1):], now.Add(delay))
	return delay, nil
}

// until returns the time left before one more write keeps to n in a window.
func (b *budget) until(now time.Time, n int, window time.Duration) time.Duration {
	if len(b.writes) < n {
		return 0
	}
	return max(0, b.writes[len(b.writes)-n].Add(window).Sub(now))
}

// note records a reply that was not a rate-limit refusal.
func (b *budget) note(h http.Header) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refusals = 0
	if q, ok := readQuota(h); ok {
		b.quota = q
	}
}

// block stops all requests for the wait. One that GitHub gave no time for
// doubles with each refusal in a row.
func (b *budget) block(w *Wait, h http.Header) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := b.now()
	if waitFromHeaders(h, now) == nil && !now.Before(b.blocked) {
		if w.For = min(w.For<<b.refusals, longestWait); w.For < longestWait {
			b.refusals++
		}
	}
	if until := now.Add(w.For); until.After(b.blocked) {
		b.blocked, b.reason = until, w.Reason
	}
}
