package demo

import (
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/templates"
)

// Kind is what an Event tells of.
type Kind string

// The kinds of event. A chapter starts a part of the story, or a thread.
const (
	Chapter    Kind = "chapter"
	Opened     Kind = "opened"
	PullOpened Kind = "pull_request"
	Labelled   Kind = "labelled"
	Unlabelled Kind = "unlabelled"
	Commented  Kind = "commented"
	Edited     Kind = "edited"
	Reacted    Kind = "reacted"
	Merged     Kind = "merged"
	Closed     Kind = "closed"
	Reopened   Kind = "reopened"
	Built      Kind = "builds"
	Swept      Kind = "sweep"
	Searched   Kind = "reproduce"
)

// Event is one thing that happened.
type Event struct {
	// Time is by the simulated clock.
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	Repo string    `json:"repo,omitempty"`
	// Number is that of the issue or pull request.
	Number int    `json:"number,omitempty"`
	By     string `json:"by,omitempty"`
	// Text is plain: a title, labels, a reaction, a reason for closing, or a result.
	Text string `json:"text,omitempty"`
	// Body is Markdown. Before is what an edit replaced.
	Body   string `json:"body,omitempty"`
	Before string `json:"-"`
	// Diff is a pull request's change, as a unified diff.
	Diff string `json:"diff,omitempty"`
}

// Outcome is all that has happened, and how the issues stand.
type Outcome struct {
	Simulated []string `json:"simulated"`
	Issues    []Issue  `json:"issues"`
	// Runs counts the executions of a test in builds and sweeps.
	Runs   int     `json:"runs"`
	Events []Event `json:"events"`
}

// Issue is an issue as it stands.
type Issue struct {
	// File is the thread file that it was played from.
	File   string `json:"file,omitempty"`
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	Title  string `json:"title"`
	// URL works until the demo is closed.
	URL         string   `json:"url"`
	Open        bool     `json:"open"`
	StateReason string   `json:"state_reason,omitempty"`
	Labels      []string `json:"labels"`
	// Comment is the status comment, if there is one.
	Comment string `json:"comment"`
}

// Outcome returns what has happened so far.
func (d *Demo) Outcome() Outcome {
	o := Outcome{
		Simulated: []string{"github", "people", "clock"}, Issues: []Issue{}, Runs: d.runs,
		Events: append([]Event{}, d.events...),
	}
	for _, repo := range d.repos {
		for _, issue := range repo.Issues() {
			o.Issues = append(o.Issues, d.describe(issue))
		}
	}
	return o
}

func (d *Demo) describe(issue *sandbox.Issue) Issue {
	s := issue.State()
	return Issue{
		File: d.files[issue], Repo: issue.Repo.FullName(), Number: issue.Number, Title: s.Title, URL: s.URL,
		Open: s.Open, StateReason: s.Reason, Labels: append([]string{}, s.Labels...), Comment: statusComment(issue),
	}
}

func statusComment(issue *sandbox.Issue) string {
	for _, c := range issue.AppComments() {
		if isStatus(c.Body) {
			return c.Body
		}
	}
	return ""
}

func isStatus(body string) bool { return templates.MarkerKey(body) == "status" }

func (d *Demo) tell(e Event) {
	e.Time = d.clock.Now()
	d.events = append(d.events, e)
	if d.onEvent != nil {
		d.onEvent(e)
	}
}
