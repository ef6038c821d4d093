package recipe

import (
	"cmp"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	maxThreads = 1024
	// These are how long a part with no value waits at most.
	usualPause, usualYield = "200ms", "3ms"
	longestWait            = 10 * time.Second
)

var zoneName = kit.Lazy(`^[A-Za-z][\w-]{0,30}(?:/[A-Za-z][\w-]{0,30}){0,2}$`)

// parts is in the order in which a recipe is written. Of several, the last says most about the cause.
var parts = []part{
	{
		name: string(Plain), apply: func(*Conditions, string) bool { return true },
		when: "with no help", suspect: "random values, the order of a map or set, or a race",
	},
	{
		name: "threads", example: "16", apply: threads,
		when: "with another number of threads", suspect: "an assumption about which thread runs first",
	},
	{
		name: "crowd", apply: func(c *Conditions, _ string) bool { c.Crowd = true; return true },
		when: "among many copies of itself", suspect: "a race between threads, or a short time-out",
	},
	{
		name: "load", apply: func(c *Conditions, _ string) bool { c.Load = true; return true },
		when: "on busy processors", suspect: "a short time-out",
	},
	{
		name: "yield", example: "300ms",
		apply: func(c *Conditions, value string) bool { return wait(&c.Yield, value, usualYield) },
		when:  "with its threads held up", suspect: "a step that does not wait for another thread",
	},
	{
		name: "pause", example: "20ms", when: "with random pauses", suspect: "a sleep or a time-out",
		apply: func(c *Conditions, value string) bool { return wait(&c.Pause, value, usualPause) },
	},
	{
		name: "race", apply: func(c *Conditions, _ string) bool { c.Race = true; return true },
		when: "under the race detector", suspect: "memory that threads share with no lock",
	},
	{
		name: string(Seed), apply: func(c *Conditions, _ string) bool { c.Seed, c.Hash = true, true; return true },
		when: "under some seeds", suspect: "an unlucky random value, or reliance on the order of a set",
	},
	{
		name: string(Order), apply: func(c *Conditions, _ string) bool { c.Order = true; return true },
		when: "in some orders", suspect: "state from another test, which `flaketender bisect` finds",
	},
	{
		name: "tz", example: "Pacific/Kiritimati",
		apply: func(c *Conditions, zone string) bool { c.Zone = zone; return zoneName().MatchString(zone) },
		when:  "in another time zone", suspect: "local time mixed with UTC",
	},
	{
		name: "clock", example: "midnight, month-end, year-end, leap-day, dst or 2030-01-31T23:59:59Z", apply: clock,
		when: "at another time", suspect: "date arithmetic, or a clock that is read twice",
	},
}

func threads(c *Conditions, value string) bool {
	n, err := strconv.Atoi(value)
	c.Threads = n
	return err == nil && n >= 1 && n <= maxThreads
}

func wait(longest *time.Duration, value, usual string) bool {
	var err error
	*longest, err = time.ParseDuration(cmp.Or(value, usual))
	return err == nil && *longest >= time.Millisecond && *longest <= longestWait
}
