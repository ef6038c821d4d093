package issue

import (
	"cmp"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
)

// Change is a candidate that has been looked up. Fix is set once it has merged, and Proposal while it is open.
type Change struct {
	FixCandidate
	Purpose
	Fix policy.Fix
	// Proposal has no commits if it is from a fork.
	Proposal policy.Proposal
}

// FixFor is a fix or a proposal of one, with the ids under which the thread names its tests.
type FixFor struct {
	Fix      policy.Fix      `json:"fix,omitzero"`
	Proposal policy.Proposal `json:"proposal,omitzero"`
	// Tests is empty if it concerns them all.
	Tests []string `json:"tests,omitempty"`
}

func (f FixFor) concerns(s Subject) bool {
	return len(f.Tests) == 0 || slices.Contains(f.Tests, s.Named.ID)
}

// Changes is what pull requests and commits have done about an issue.
type Changes struct {
	// Fix is the latest of Fixes.
	Fix          policy.Fix `json:"fix,omitzero"`
	Fixes        []FixFor   `json:"fixes,omitempty"`
	ProposedFix  int        `json:"proposed_fix,omitempty"`
	OpenLinkedPR bool       `json:"open_linked_pr,omitempty"`
	// Pulls are the pull requests whose changes matter to the issue.
	Pulls []int `json:"pulls,omitempty"`
	// SaidRemedies are pins and skips known only from what people said.
	SaidRemedies []policy.Remedy `json:"mitigations,omitempty"`
}

// Word is all that is known of a change that cannot be looked up.
func (c FixCandidate) Word() Change {
	return Change{FixCandidate: c, Fix: policy.Fix{At: c.SaidAt, PR: c.Pull}}
}

// SaidRemedies picks the merged changes that people called pins or skips.
func SaidRemedies(changes []Change) (said []policy.Remedy) {
	for _, c := range changes {
		if c.Remedy != "" && c.Remedy != unknownRemedy && !c.Fix.At.IsZero() {
			said = append(said, policy.Remedy{Kind: c.Remedy, Since: c.Fix.At, PR: c.Pull})
		}
	}
	return said
}

// Judge says what some changes have done about the issue, once its tests are known.
func (r Record) Judge(changes []Change) Changes {
	found := Changes{SaidRemedies: SaidRemedies(changes)}
	tests := list.Map(r.Subjects, func(s Subject) flake.Test { return s.Test })
	for _, c := range changes {
		told := !c.SaidAt.IsZero()
		if c.Pull != 0 && !slices.Contains(found.Pulls, c.Pull) {
			found.Pulls = append(found.Pulls, c.Pull)
		}
		if c.Remedy != "" || c.Pull != 0 && !told && !c.Linked && !r.IsAbout(c.Purpose) {
			continue
		}
		found.OpenLinkedPR = found.OpenLinkedPR || c.Proposal.PR != 0
		if told || c.Linked && !c.hides() || c.Fixes(r.Number, tests) {
			found.add(c, r.Subjects)
		}
	}
	return found
}

func (found *Changes) add(c Change, subjects []Subject) {
	if c.Fix.At.IsZero() && c.Proposal.PR == 0 {
		return
	}
	fix := FixFor{Fix: c.Fix, Proposal: c.Proposal}
	if some := c.concerns(subjects); len(some) < len(subjects) {
		fix.Tests = list.Map(some, func(s Subject) string { return s.Named.ID })
	}
	if found.Fixes = append(found.Fixes, fix); c.Proposal.PR != 0 {
		found.ProposedFix = c.Proposal.PR
	} else {
		found.Fix = laterFix(found.Fix, c.Fix)
	}
}

func (found Changes) proposalsFor(s Subject) (proposals []policy.Proposal) {
	for _, f := range found.Fixes {
		if f.Proposal.Head != "" && f.concerns(s) {
			proposals = append(proposals, f.Proposal)
		}
	}
	return proposals
}

// FixOf is the latest fix of one test. One that a contrast has proved keeps its place until the test fails again,
// or somebody wants the issue open in spite of it.
func (k Known) FixOf(s Subject, h History) (fix policy.Fix) {
	t := k.Record.Thread
	if len(t.Fixes) == 0 {
		return t.Fix
	}
	_, contrasts := k.Tasks.findings(s)
	for _, f := range t.Fixes {
		if f.Fix.At.IsZero() || !f.concerns(s) {
			continue
		}
		proves := func(c policy.Contrast) bool { return c.Of != "" && c.Of == f.Fix.Commit && c.Verdict == proof.Fixed }
		doubted := s.failedSince(f.Fix.At, h) || clock.Latest(t.ReopenedAt, t.keepOpenAt()).After(f.Fix.At)
		if !doubted && slices.ContainsFunc(contrasts, proves) {
			return f.Fix
		}
		fix = laterFix(fix, f.Fix)
	}
	return fix
}

func (s Subject) failedSince(t time.Time, h History) bool {
	failed := func(r policy.Run) bool { return r.Failed() && r.OnDefault && r.At.After(t) }
	reported := func(sighting Sighting) bool { return sighting.Trusted && sighting.At.After(t) }
	return slices.ContainsFunc(h.Runs, failed) || slices.ContainsFunc(h.Aside, failed) ||
		slices.ContainsFunc(s.Sightings, reported)
}

// laterFix prefers a change that is named to a word that names none, and then the later.
func laterFix(a, b policy.Fix) policy.Fix {
	named := func(f policy.Fix) bool { return f.Commit != "" || f.PR != 0 }
	var second bool
	switch {
	case a.At.IsZero():
		second = true
	case named(a) != named(b):
		second = named(b)
	case a.Commit != "" && a.Commit == b.Commit:
		second = a.PR == 0 // A pull request stands for its own commits.
	default:
		second = cmp.Or(b.At.Compare(a.At), b.PR-a.PR) > 0
	}
	if second {
		return b
	}
	return a
}
