package issue

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// Said is what the status comment last said of one test. The record may know more by now.
type Said struct {
	State    policy.State  `json:"state"`
	Ending   policy.Ending `json:"ending,omitempty"`
	Failures int           `json:"failures,omitempty"`
	Runs     int           `json:"runs,omitempty"`
}

// Says returns what a status comment written now says, by test id. An issue that names no test has the id "".
func (r Record) Says() map[string]Said {
	if !r.Tracked() {
		return nil
	}
	says := map[string]Said{}
	for _, e := range r.Status.Entries(r.Heading()) {
		// With no failure, it gives no rate.
		says[e.Test] = Said{e.State, e.Ending, e.Failures, e.Runs * min(1, e.Failures)}
	}
	return says
}

// Commented reports whether a status comment tells of the entry's test.
func (e Entry) Commented() bool { return e.Said != Said{} }

// Public returns as much of some entries as GitHub shows to whoever can read the repository. Where uploads bear on
// one, or its comment is behind, as in a dry run, that is only what the comment says.
func Public(entries []Entry) []Entry {
	return list.Map(list.Filter(entries, Entry.Commented), func(e Entry) Entry {
		if e.Uploaded || e.Unsaid {
			return e.SaidOnly()
		}
		return e
	})
}

// SaidOnly keeps what the issue, its comment and the source show, and nothing else that came from runs.
func (e Entry) SaidOnly() Entry {
	public := Entry{
		Issue: e.Issue, Title: e.Title, Position: e.Position, Test: e.Test, Owners: e.Owners, Assigned: e.Assigned,
		Remedy: e.Remedy, RemedySince: e.RemedySince, SameAs: e.SameAs, File: e.File, Key: e.Key,
		State: e.Said.State, Ending: e.Said.Ending, Failures: e.Said.Failures, Runs: e.Said.Runs, Withheld: true,
	}
	if e.State == policy.Closed && public.State != policy.Closed {
		public.State, public.Ending = policy.Closed, policy.ByPerson
	}
	return public
}

// HasUploads reports whether some runs came from anywhere but the repository's own Actions.
func (r Record) HasUploads(h History) bool {
	uploaded := func(run policy.Run) bool {
		// Old passes are summed, and lose their commit with their address.
		return run.Source != flake.FromActions &&
			(run.Source != flake.FromSweep || run.Commit != "" && !r.ranInActions(run.URL))
	}
	return slices.ContainsFunc(h.Runs, uploaded) || slices.ContainsFunc(h.Aside, uploaded)
}

func (r Record) ranInActions(url string) bool {
	at := strings.LastIndex(r.Thread.URL, "/issues/")
	return at > 0 && strings.HasPrefix(url, r.Thread.URL[:at]+"/actions/runs/")
}

// uploaded stays true, since what was concluded from a run outlasts it.
func (k Known) uploaded() bool {
	rec := k.Record
	return rec.Uploaded || slices.ContainsFunc(k.Tests, func(t KnownTest) bool { return rec.HasUploads(t.History) }) ||
		slices.ContainsFunc(k.Tasks, func(t Task) bool { return t.State == TaskDone && !rec.ranInActions(t.URL) })
}
