package rehearsal

import (
	"fmt"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
)

// Status is what became of an assumption.
type Status string

// A check is not reached when one that it builds on did not hold, or after an error.
const (
	Held       Status = "held"
	Broken     Status = "broken"
	NotReached Status = "not_reached"
)

// Result is how one check came out.
type Result struct {
	Name       string `json:"name"`
	Assumption string `json:"assumption"`
	Status     Status `json:"status"`
	Seen       string `json:"seen,omitempty"`
	Breaks     string `json:"breaks,omitempty"`
}

// Report is what a rehearsal found, in the order of the checks.
type Report struct {
	Repo   string   `json:"repo"`
	Checks []Result `json:"checks"`
	// Left is what could not be removed, each with the reason.
	Left []string `json:"left"`
}

// With names the checks that have a status.
func (r Report) With(status Status) []string {
	matching := list.Filter(r.Checks, func(c Result) bool { return c.Status == status })
	return list.Map(matching, func(c Result) string { return c.Name })
}

// String lays the report out for a terminal.
func (r Report) String() string {
	var text strings.Builder
	words := map[Status]string{Held: "held", Broken: "BROKEN", NotReached: "not reached"}
	for _, c := range r.Checks {
		fmt.Fprintf(&text, "%-11s  %-11s  %s\n", words[c.Status], c.Name, c.Assumption)
		if c.Status == Broken {
			fmt.Fprintf(&text, "%24s  %s\n%24s  %s\n", "seen:", c.Seen, "so:", c.Breaks)
		}
	}
	fmt.Fprintf(&text, "\nOf %d assumptions: %d held, %d broken, %d not reached.\n",
		len(r.Checks), len(r.With(Held)), len(r.With(Broken)), len(r.With(NotReached)))
	if len(r.Left) == 0 {
		fmt.Fprintf(&text, "Cleaned up. Any commits, finished runs and closed issues and pull requests stay in %s.\n", r.Repo)
	}
	for _, left := range r.Left {
		fmt.Fprintf(&text, "Not removed: %s\n", left)
	}
	return text.String()
}
