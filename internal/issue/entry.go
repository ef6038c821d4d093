package issue

import (
	"cmp"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
)

// Entry is the little that a list needs of one test on one issue. It is stored
// beside the record, so that ranking a repository decodes no record.
type Entry struct {
	Issue int    `json:"issue"`
	Title string `json:"title"`
	// Position is the test's place on its issue, from 1. It is 0, and Test empty, if the issue names none.
	Position int           `json:"position,omitempty"`
	Test     string        `json:"test,omitempty"`
	State    policy.State  `json:"state"`
	Ending   policy.Ending `json:"ending,omitempty"`
	// Failures of Runs is the failure rate, as in the status comment.
	Failures     int       `json:"failures"`
	Runs         int       `json:"runs"`
	Reports      int       `json:"reports"`
	FailedBuilds int       `json:"failed_builds"`
	LastFailure  time.Time `json:"last_failure,omitzero"`
	// Owners are the issue's assignees if Assigned, and else the test's code owners.
	Owners   []string `json:"owners,omitempty"`
	Assigned bool     `json:"assigned,omitempty"`
	// Remedy is the oldest pin or quarantine in force.
	Remedy      flake.Remedy `json:"remedy,omitempty"`
	RemedySince time.Time    `json:"remedy_since,omitzero"`
	// Days holds only those on which it broke a build, as stored.
	Days []Day `json:"days,omitempty"`
	// File and Key tell its test from others. SameAs is an open issue that tracks the test too.
	File   string `json:"file,omitempty"`
	Key    string `json:"key,omitempty"`
	SameAs int    `json:"same_as,omitempty"`
	// Said is zero if no status comment tells of the test. Unsaid is true when there is news that it lacks.
	Said     Said `json:"comment,omitzero"`
	Unsaid   bool `json:"unsaid,omitempty"`
	Uploaded bool `json:"uploaded,omitempty"`
	// Withheld is true of what SaidOnly returns.
	Withheld bool `json:"-"`
}

// Heading is what GitHub says of an issue.
type Heading struct {
	Number    int      `json:"number"`
	Title     string   `json:"title"`
	URL       string   `json:"url"`
	Open      bool     `json:"open"`
	Assignees []string `json:"assignees,omitempty"`
	// These say how much of it is public, as in an Entry.
	Comment  StatusComment `json:"-"`
	Unsaid   bool          `json:"-"`
	Uploaded bool          `json:"-"`
}

// Heading returns what GitHub said of the issue at its last reading.
func (r Record) Heading() Heading {
	t := r.Thread
	return Heading{r.Number, t.Title, t.URL, t.Open, t.Assignees, r.Comment, r.Shape != r.Comment.Shape, r.Uploaded}
}

// Entries gives one for each of the issue's tests, or one for the issue if it names none.
func (s Status) Entries(h Heading) []Entry {
	whole := Entry{Issue: h.Number, Title: h.Title, Assigned: len(h.Assignees) > 0, Uploaded: h.Uploaded}
	whole.Said, whole.Unsaid = h.Comment.Says[""], h.Unsaid
	whole.State = cmp.Or(s.State, policy.Reported)
	if !h.Open || s.State == policy.Closed {
		whole.State, whole.Ending = policy.Closed, cmp.Or(s.Ending, policy.ByPerson)
	}
	for _, login := range h.Assignees {
		whole.Owners = append(whole.Owners, "@"+login)
	}
	if len(s.Tests) == 0 {
		whole.Reports = reports(s.Failures)
		return []Entry{whole}
	}
	entries := make([]Entry, len(s.Tests))
	for n, test := range s.Tests {
		entries[n] = test.entry(whole)
		entries[n].Position, entries[n].Said = n+1, h.Comment.Says[test.Test.ID]
	}
	return entries
}

func (t TestStatus) entry(e Entry) Entry {
	e.Test, e.Reports, e.FailedBuilds = t.Test.ID, reports(t.Failures), t.FailedBuilds
	e.File, e.Key, e.SameAs = t.Test.File, flake.Key(t.Test), t.SameAs
	e.Failures, e.Runs, e.LastFailure = t.Evidence.Failures, t.Evidence.Runs, t.Evidence.LastFailure
	if e.State != policy.Closed && t.Evidence.State != policy.Closed {
		e.State = cmp.Or(t.Evidence.State, e.State)
	}
	if !e.Assigned {
		e.Owners = t.Owners
	}
	for _, remedy := range t.Remedies {
		if e.Remedy == "" || remedy.Since.Before(e.RemedySince) {
			e.Remedy, e.RemedySince = remedy.Kind, remedy.Since
		}
	}
	for _, d := range t.Days {
		if d.Builds > 0 {
			e.Days = append(e.Days, Day{Date: d.Date, Builds: d.Builds})
		}
	}
	return e
}

func reports(failures []Failure) (count int) {
	for _, f := range failures {
		count += f.Reports
	}
	return count
}
