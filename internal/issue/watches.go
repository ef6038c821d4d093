package issue

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/triage"
)

// WatchKind is the sort of thing that an issue watches.
type WatchKind string

// The kinds of watch.
const (
	// WatchTest has a flake.Key as its value, and the test as its detail.
	WatchTest WatchKind = "test"
	// WatchSuspect is the same, for an issue that is only suspected.
	WatchSuspect WatchKind = "suspect"
	// WatchFile has a path as its value, and the blob that was read as its detail.
	WatchFile      WatchKind = "file"
	WatchPull      WatchKind = "pull"
	WatchSignature WatchKind = "signature"
	// WatchFix names the fix, whose revert concerns the issue.
	WatchFix WatchKind = "fix"
	// WatchProof marks a closed issue whose fix wants the passes of builds.
	WatchProof WatchKind = "proof"
	// WatchOriginal names the issue that this one duplicates.
	WatchOriginal WatchKind = "original"
	// WatchAutomaticPR marks an open remedy that nobody asked for.
	WatchAutomaticPR WatchKind = "automatic_pr"
)

// anyFile is watched for a test that was not found. Its detail is the day and the commit of that search.
const anyFile = ""

// Watch indexes an issue by something whose change concerns it.
type Watch struct {
	Kind          WatchKind
	Value, Detail string
	// Number and Open describe the issue; they are filled in on reading.
	Number int
	Open   bool
}

// Test returns the test of a WatchTest or a WatchSuspect.
func (w Watch) Test() (test flake.Test, err error) {
	err = json.Unmarshal([]byte(w.Detail), &test)
	return test, err
}

// Outdated reports whether a WatchFile's issue should look at the source again, given
// the blob that its path has at a commit. A test that was not found is looked for daily at most.
func (w Watch) Outdated(blob, commit string, now time.Time) bool {
	if w.Value == anyFile {
		return !strings.HasPrefix(w.Detail, dayOf(now)) && !strings.HasSuffix(w.Detail, commit)
	}
	return blob != w.Detail
}

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Numbers returns the issues of some watches.
func Numbers(watches []Watch) []int { return list.Map(watches, func(w Watch) int { return w.Number }) }

// Watches lists what should bring the issue to mind.
func (r Record) Watches() (watches []Watch) {
	add := func(kind WatchKind, values ...string) {
		for _, value := range values {
			watches = append(watches, Watch{Kind: kind, Value: value})
		}
	}
	switch {
	case r.Suspected():
		return list.Map(r.Thread.Report.Tests, func(n triage.Named) Watch { return testWatch(WatchSuspect, n.Test) })
	case !r.Tracked():
		return nil
	case r.Thread.ClosedAsDuplicate():
		add(WatchOriginal, strconv.Itoa(r.DuplicateOf))
		return watches
	}
	for _, s := range r.Subjects {
		watches = append(watches, s.watches(r.Thread.Open || r.Proving)...)
		add(WatchSignature, s.Signatures...)
	}
	add(WatchFix, ChangeNames(r.Thread.Fix)...)
	for _, fix := range r.Thread.Fixes {
		add(WatchFix, ChangeNames(fix.Fix)...)
	}
	if r.Proving && !r.Thread.Open {
		add(WatchProof, "")
	}
	add(WatchPull, list.Map(r.Thread.Pulls, strconv.Itoa)...)
	for _, pr := range r.PRs {
		if pr.MayChange() {
			add(WatchPull, strconv.Itoa(pr.Number))
		}
		if pr.State == policy.PROpen && pr.Automatic && !pr.Lift {
			add(WatchAutomaticPR, strconv.Itoa(pr.Number))
		}
	}
	return list.Distinct(watches)
}

func testWatch(kind WatchKind, test flake.Test) Watch {
	detail, _ := json.Marshal(test) // A Test always encodes.
	return Watch{Kind: kind, Value: flake.Key(test), Detail: string(detail)}
}

func (s Subject) watches(open bool) []Watch {
	watches := []Watch{testWatch(WatchTest, s.Test)}
	if !open && len(s.Source.Remedies) == 0 {
		return watches
	}
	if !s.Source.Found {
		watches = append(watches, Watch{Kind: WatchFile, Value: anyFile, Detail: dayOf(s.Source.LookedAt) + s.Source.Commit})
	}
	for path, blob := range s.Source.Files {
		watches = append(watches, Watch{Kind: WatchFile, Value: path, Detail: blob})
	}
	return watches
}
