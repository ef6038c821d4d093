package policy

import (
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// reachDays is how long a build shows that CI runs a job.
const reachDays = 8

// count is the case for a close on one platform, from the CI jobs that have failed there.
type count struct {
	sample
	// streaks has one for each of those jobs, or else one for the platform.
	streaks []Streak
	// cleanDays had passes that count, the first and the last of which are kept.
	cleanDays   int
	first, last *Run
	onHead      bool
}

// witnesses returns the jobs that have failed on a platform, and on none that has a count of its own.
func (s *subject) witnesses(platform flake.Platform, needed []flake.Platform) []jobID {
	var jobs []jobID
	for _, r := range s.failures {
		unclaimed := !slices.Contains(needed, r.Platform) && (platform == "" || !waived(r.Platform, s.cfg.Platforms.Waive))
		here := r.Platform == platform || unclaimed && covers(r.Platform, platform)
		if r.ordinary() && here && !s.broke[r] && !slices.Contains(jobs, r.job()) {
			jobs = append(jobs, r.job())
		}
	}
	// Builds from before jobs were told apart would otherwise wait for passes that now come under a name.
	if named := list.Filter(jobs, func(j jobID) bool { return j.name != "" }); len(named) > 0 {
		return named
	}
	return jobs
}

func (j jobID) ran(r *Run) bool {
	return r.ordinary() && r.Job == j.name && covers(r.Platform, j.platform)
}

func (s *subject) countOn(platform flake.Platform, jobs []jobID) count {
	c, shares := count{}, make([]int, len(jobs))
	if len(jobs) == 0 {
		c.streaks = []Streak{{Platform: platform}}
		return c
	}
	c.sample = s.measure(jobs, shares)
	needed, days := c.passesNeeded(s.cfg.Close), map[int64]bool{}
	for n, job := range jobs {
		// Each job gives the share of the passes that it had of the runs, so that none stands in for another.
		streak := Streak{Platform: platform, Job: job.name, Unreachable: !s.ranLately(job)}
		if needed > 0 {
			streak.Goal = max(1, (needed*shares[n]+c.runs-1)/c.runs)
		}
		for _, r := range s.cleanRuns(job) {
			streak.Passes, days[dayOf(r.At)] = streak.Passes+r.Count, true
			c.take(r, s.onHead(r.Commit, r.At))
		}
		c.streaks = append(c.streaks, streak)
	}
	c.cleanDays = len(days)
	return c
}

func (c *count) take(pass *Run, onHead bool) {
	if c.first == nil || pass.At.Before(c.first.At) {
		c.first = pass
	}
	if c.last == nil || pass.At.After(c.last.At) {
		c.last = pass
	}
	c.onHead = c.onHead || onHead
}

// cleanRuns returns a job's passes since the last failure, on later code than any that failed.
func (s *subject) cleanRuns(job jobID) (passes []*Run) {
	failedOn := map[string]bool{}
	for _, r := range s.failures {
		failedOn[r.Commit] = r.Commit != ""
	}
	for _, r := range slices.Backward(s.runs) {
		if r == s.resetBy || r.At.Before(s.resetAt) {
			break
		}
		if job.ran(r) && !r.Replay && !r.Opener && !failedOn[r.Commit] && s.clears(r) {
			passes = append(passes, r)
		}
	}
	return passes
}

// clears is true of a pass that speaks for the present code.
func (s *subject) clears(r *Run) bool {
	// A retry can leave no trace in a report.
	retried := r.ordinary() && (s.Retry.Added || r.At.Before(s.Retry.Until)) || r.Unnamed && s.Retry.Present
	return r.Passed() && r.OnDefault && s.holdsFix(r) && !s.pinned(r) && !retried && (!r.Unnamed || !s.facts.Disabling)
}

// ranLately is false of a job from which nothing has come for some days.
func (s *subject) ranLately(job jobID) bool {
	for _, r := range slices.Backward(s.runs) {
		if job.ran(r) && (r.OnDefault && r.Passed() || r.Failed()) {
			return s.before(afterDays(r.At, reachDays))
		}
	}
	return false
}

// drawn is true of a run that was collected whatever its outcome, with a seed that nobody chose.
func (s *subject) drawn(r *Run) bool {
	onDefault := r.OnDefault || r.Queued && r.Failed()
	return onDefault && !r.Opener && !r.Replay && !r.Outage && !r.FailuresOnly && !s.pinned(r)
}

// measure takes the jobs' runs up to the last failure, or to the fix, and notes how many each job had.
func (s *subject) measure(jobs []jobID, shares []int) (m sample) {
	end, counted := s.resetAt, map[*Run]bool{}
	if s.fixStands() {
		end = clock.Latest(end, s.Fix.At)
	}
	for _, r := range s.failures {
		counted[r] = !s.broke[r]
	}
	begun := make([]bool, len(jobs))
	m.failedOn = map[int64]bool{}
	for _, r := range s.runs {
		n := slices.IndexFunc(jobs, func(j jobID) bool { return j.ran(r) })
		if n < 0 || r.At.After(end) || !r.Passed() && !counted[r] {
			continue
		}
		// A job's first failure is what had its passes collected, if its output names none.
		switch drawn := s.drawn(r); {
		case r.Failed() && (!drawn || !begun[n]):
			m.unmeasured += r.Count
		case drawn:
			m.runs, shares[n] = m.runs+r.Count, shares[n]+r.Count
			m.failedOn[dayOf(r.At)] = m.failedOn[dayOf(r.At)] || r.Failed()
			m.failures += countRuns([]*Run{r}, (*Run).Failed)
		}
		begun[n] = true
	}
	return m
}

// needs lists what the count takes. It is empty where the failures are too few to measure a rate by.
func (c count) needs(s *subject) (needs []Need) {
	days := c.daysNeeded(s.cfg.Close)
	if c.failures == 0 || days > mostDays {
		return nil
	}
	for _, k := range c.streaks {
		needs = append(needs, Need{
			Kind: NeedPasses, Met: k.Passes >= k.Goal, Have: k.Passes, Goal: k.Goal,
			Platform: k.Platform, Job: k.Job, Unreachable: k.Unreachable,
		})
	}
	platform := c.streaks[0].Platform
	if days > 0 {
		needs = append(needs, Need{
			Kind: NeedDays, Met: c.cleanDays >= days, Have: c.cleanDays, Goal: days, Platform: platform,
		})
	}
	var span time.Duration
	if c.first != nil {
		span = c.last.At.Sub(c.first.At)
	}
	// Passes on so many days span most of them anyway.
	if spell := s.sightings.spell; span < spell && time.Duration(days-2)*day < spell {
		needs = append(needs, Need{Kind: NeedSpan, Have: int(span / day), Goal: int((spell-1)/day) + 1, Platform: platform})
	}
	return needs
}
