package policy

import "time"

const day = 24 * time.Hour

func afterDays(t time.Time, days int) time.Time { return t.Add(time.Duration(days) * day) }

// stamp puts a time in an Action's key.
func stamp(t time.Time) int64 { return max(0, t.Unix()) }

// dayOf numbers a day, in UTC.
func dayOf(t time.Time) int64 { return t.Unix() / int64(day/time.Second) }
