package recipe

import (
	"strings"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "",
		"Pause + CROWD":            "crowd+pause",
		"plain+threads=4":          "threads=4",
		"clock=dst+tz=Europe/Oslo": "tz=Europe/Oslo+clock=dst",
		"crowd+crowd":              "twice",
		"crowd=4":                  "takes no value",
		"crowd+":                   "join any of these",
		"threads=0":                "write it as threads=16",
		"pause=1h":                 "write it as pause=20ms",
		"tz=../../etc/passwd":      "write it as tz=",
		"tz=$(ls)":                 "write it as tz=",
		"clock=noon":               "midnight",
	} {
		if got, err := Parse(text); err == nil && string(got) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestCandidatesAreInTheirPlainForm(t *testing.T) {
	for _, c := range Candidates {
		if got, err := Parse(string(c.Recipe)); got != c.Recipe || c.Share <= 0 {
			t.Errorf("%+v parses as %q, %v", c, got, err)
		}
	}
}

func TestAHintNamesThePartsAndTheLine(t *testing.T) {
	const want = "It fails among many copies of itself and with random pauses: " +
		"look for a sleep or a time-out near line 40."
	if got := Recipe("crowd+pause=20ms").Hint("40"); got != want {
		t.Error(got)
	}
}

func TestMoments(t *testing.T) {
	zone, err := time.LoadLocation(daylightZone)
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2027, time.January, 31, 23, 0, 0, 0, zone)
	for clock, want := range map[Clock]string{
		"midnight": "2027-02-01 00:00", "month-end": "2027-04-01 00:00", "year-end": "2028-01-01 00:00",
		"leap-day": "2028-03-01 00:00", "dst": "2027-03-14 03:00", "2030-01-02T03:04:00Z": "2030-01-02 03:04",
	} {
		if got := clock.Moment(now, false).Format("2006-01-02 15:04"); got != want {
			t.Errorf("%s is %s, want %s", clock, got, want)
		}
	}
	if got := daylightSaving.Moment(now, true); got.Month() != time.November {
		t.Error("the later change is", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Crowd+pause=5ms+tz=Asia/Tokyo")
	f.Add("clock=2030-01-02T03:04:00Z+threads=2")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Parse(text)
		again, againErr := Parse(string(r))
		if err == nil && (againErr != nil || again != r || strings.ContainsAny(string(r), " \n$`'\";")) {
			t.Errorf("%q gave %q, and then %q, %v", text, r, again, againErr)
		}
	})
}
