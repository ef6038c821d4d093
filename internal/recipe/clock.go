package recipe

import (
	"cmp"
	"time"
)

// Clock is the moment around which a trial runs: a name, or a time. It is empty for the true time.
type Clock string

const (
	daylightSaving Clock = "dst"
	// daylightZone changes its clocks at 2:00 on the second Sunday of March and the first of November.
	daylightZone = "America/New_York"
)

// eves says of each named moment whether it ends a given day.
var eves = map[Clock]func(day time.Time) bool{
	"midnight": func(time.Time) bool { return true },
	// Neither the month before these nor the one after has a 31st.
	"month-end": func(day time.Time) bool { return day.Day() == 31 && (day.Month() == 3 || day.Month() == 10) },
	"year-end":  func(day time.Time) bool { return day.Month() == time.December && day.Day() == 31 },
	"leap-day":  func(day time.Time) bool { return day.Month() == time.February && day.Day() == 29 },
}

func clock(c *Conditions, value string) bool {
	if c.Clock = Clock(value); c.Clock == daylightSaving {
		c.Zone = cmp.Or(c.Zone, daylightZone)
	}
	_, err := time.Parse(time.RFC3339, value)
	return err == nil || c.Clock == daylightSaving || eves[c.Clock] != nil
}

// Moment returns when the clock's moment next comes, in the zone of now. Clocks change in two ways, and later picks
// the second change from now.
func (c Clock) Moment(now time.Time, later bool) time.Time {
	if c == daylightSaving {
		_, change := now.ZoneBounds()
		if later && !change.IsZero() {
			_, change = change.ZoneBounds()
		}
		return cmp.Or(change, now)
	}
	if eve := eves[c]; eve != nil {
		day := time.Date(now.Year(), now.Month(), now.Day(), 12, 0, 0, 0, now.Location())
		for !eve(day) {
			day = day.AddDate(0, 0, 1)
		}
		return time.Date(day.Year(), day.Month(), day.Day()+1, 0, 0, 0, 0, now.Location())
	}
	moment, _ := time.Parse(time.RFC3339, string(c)) // Parse has checked it.
	return moment
}
