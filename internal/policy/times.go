package policy

import "time"

const day = 24 * time.Hour

func afterDays(t time.Time, days int) time.Time { return t.Add(time.Duration(days) * day) }

func latest(first time.Time, rest ...time.Time) time.Time {
	for _, t := range rest {
		if t.After(first) {
			first = t
		}
	}
	return first
}

// earliest ignores a zero time, which means "never".
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// stamp puts a time in an Action's key.
func stamp(t time.Time) int64 { return max(0, t.Unix()) }
