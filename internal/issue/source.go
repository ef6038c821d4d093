package issue

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// OfKind picks the pins, or the quarantines.
func OfKind(kind flake.Remedy) func(policy.Remedy) bool {
	return func(remedy policy.Remedy) bool { return remedy.Kind == kind }
}

// Search is what a look for a test at one commit found. If neither Found nor NotThere, it could not tell.
type Search struct {
	Commit          string
	Found, NotThere bool
	// Truncated is true when GitHub listed only some of the files, so that a test may be in another.
	Truncated bool
	// Vague and Likely are as in Source.
	Vague, Likely bool
	// Moved is true when Test is the same test in another file, or under another name.
	Moved    bool
	Test     flake.Test
	Marks    []kit.Mark
	Pinnable bool
	Retries  bool
	Owners   []string
	// Files maps the files that were read to their blobs.
	Files map[string]string
}

// NoteSearch takes in what the source holds of a test. said holds the remedies that people told of.
func (s *Subject) NoteSearch(found Search, said []policy.Remedy, now time.Time) {
	source := &s.Source
	switch {
	case found.Found:
		if found.Moved {
			source.Formerly = append(slices.Clip(source.Formerly), s.Test)
		}
		s.Test, source.Found, source.Missing, source.RemovedAt = found.Test, true, false, time.Time{}
		source.Pinnable, source.Owners = found.Pinnable, found.Owners
		s.noteMarks(found.Marks, said, now)
		source.noteRetry(found.Retries, now)
	case found.NotThere && !found.Truncated:
		if source.Found {
			source.RemovedAt = now
		}
		source.Found, source.Missing = false, true
		s.noteMarks(nil, said, now)
	}
	source.Vague, source.Likely = found.Vague && !source.Found, found.Likely
	source.Commit, source.LookedAt, source.Files, source.Matches = found.Commit, now, found.Files, nil
}

// noteRetry tells a retry that was added from one that the test had when it flaked.
func (s *Source) noteRetry(present bool, now time.Time) {
	retry := policy.Retry{Present: present}
	if was := s.Retry; was != nil {
		retry.Added, retry.Until = present && (was.Added || !was.Present), was.Until
		if was.Added && !present {
			retry.Until = now
		}
	}
	s.Retry = &retry
}

// noteMarks turns the marks in a test's source into its remedies, and remembers those that have gone.
func (s *Subject) noteMarks(marks []kit.Mark, said []policy.Remedy, now time.Time) {
	source := &s.Source
	if source.LookedAt.IsZero() {
		source.OwnSeeds = s.ownSeeds(marks, said)
	}
	var remedies []policy.Remedy
	for _, mark := range marks {
		if source.isPartOfTest(mark) || slices.ContainsFunc(remedies, OfKind(mark.Remedy)) {
			continue
		}
		remedy := policy.Remedy{
			Kind: mark.Remedy, Since: now, Ours: mark.Ours, Liftable: mark.Undo != nil, Gate: mark.Gate, Seed: mark.Seed,
		}
		if n := slices.IndexFunc(source.Remedies, OfKind(mark.Remedy)); n >= 0 {
			remedy.Since, remedy.PR = source.Remedies[n].Since, source.Remedies[n].PR
		}
		remedies = append(remedies, remedy)
	}
	for _, old := range source.Remedies {
		if !slices.ContainsFunc(remedies, OfKind(old.Kind)) {
			source.Lifted = append(source.Lifted, policy.Period{Remedy: old.Kind, From: old.Since, To: now})
		}
	}
	source.Remedies = remedies
}

// isPartOfTest is true of a person's mark that is no remedy. A skip that cannot be
// undone is mostly a conditional one: if it does skip the test, runs show that.
func (s Source) isPartOfTest(mark kit.Mark) bool {
	if mark.Remedy == flake.Pin {
		return !mark.Ours && slices.Contains(s.OwnSeeds, mark.Seed)
	}
	return !mark.Ours && mark.Undo == nil
}

// ownSeeds picks, at the first look, the seeds that the test had when it flaked.
// A pin came later if somebody says so, or if the test failed under other seeds.
func (s Subject) ownSeeds(marks []kit.Mark, said []policy.Remedy) (own []string) {
	if slices.ContainsFunc(said, OfKind(flake.Pin)) {
		return nil
	}
	failing := s.ReportedSeeds()
	for _, mark := range marks {
		another := slices.ContainsFunc(failing, func(seed flake.Seed) bool { return seed.Value != mark.Seed })
		if mark.Remedy == flake.Pin && !mark.Ours && !another {
			own = append(own, mark.Seed)
		}
	}
	return own
}

// remediesOf joins the marks in a test's source with the pull requests that
// brought them, and adds the remedies that only people's words show.
func (r Record) remediesOf(s Subject, requests Requests) []policy.Remedy {
	remedies := slices.Clone(s.Source.Remedies)
	for n, remedy := range remedies {
		for _, pr := range r.PRs {
			if remedy.Ours && pr.applied(remedy.Kind) && pr.Edits(s) {
				remedies[n].PR = pr.Number
			}
		}
	}
	for _, said := range r.Thread.SaidRemedies {
		switch n := slices.IndexFunc(remedies, OfKind(said.Kind)); {
		case n < 0 && !s.Source.ended(said) && requests.liftedAt[said.Kind].Before(said.Since):
			said.Unseen = true
			remedies = append(remedies, said)
		case n >= 0 && !remedies[n].Ours:
			remedies[n].PR, remedies[n].Since = said.PR, clock.Earliest(remedies[n].Since, said.Since)
		}
	}
	return remedies
}

func (s Source) ended(said policy.Remedy) bool {
	lifted := func(p policy.Period) bool { return p.Remedy == said.Kind && p.To.After(said.Since) }
	return !s.RemovedAt.IsZero() || slices.ContainsFunc(s.Lifted, lifted)
}
