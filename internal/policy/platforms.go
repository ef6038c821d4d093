package policy

import (
	"cmp"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// covers spares the common cases Covers' work, as it is called for every run.
func covers(ran, failed flake.Platform) bool {
	return ran == failed || failed == "" || ran.Covers(failed)
}

func anyCovers(ran []flake.Platform, failed flake.Platform) bool {
	return slices.ContainsFunc(ran, func(p flake.Platform) bool { return covers(p, failed) })
}

// within reports whether p is surely a case of general: "linux+gpu" is within "linux" and "+gpu".
func within(p, general flake.Platform) bool {
	return (general.OS() == "" || general.OS() == p.OS()) && p.Covers(general)
}

func waived(p flake.Platform, waivers []string) bool {
	return slices.ContainsFunc(waivers, func(w string) bool { return within(p, flake.Platform(w)) })
}

// neededPlatforms returns the platforms that each need a streak, sorted. It is
// never empty: with nothing known, or everything waived, any platform will do.
func neededPlatforms(failed []flake.Platform, waivers []string) []flake.Platform {
	failed = slices.Compact(slices.Sorted(slices.Values(failed)))
	failed = slices.DeleteFunc(failed, func(p flake.Platform) bool { return waived(p, waivers) })
	var needed []flake.Platform
	for _, p := range failed {
		vaguer := p.OS() == "" && slices.ContainsFunc(failed, func(q flake.Platform) bool { return q != p && within(q, p) })
		if !vaguer {
			needed = append(needed, p)
		}
	}
	if len(needed) == 0 {
		return []flake.Platform{""}
	}
	return needed
}

// sweepPlatform picks the cheapest machine that can clear a failure: the one
// with the fewest tags, and Linux where the system does not matter.
func sweepPlatform(reach []flake.Platform, failed flake.Platform) (flake.Platform, bool) {
	able := list.Filter(reach, func(p flake.Platform) bool { return covers(p, failed) })
	if len(able) == 0 {
		return "", false
	}
	cost := func(p flake.Platform) int {
		if p.OS() == cmp.Or(failed.OS(), "linux") {
			return 2 * len(p.Tags())
		}
		return 2*len(p.Tags()) + 1
	}
	byCost := func(a, b flake.Platform) int { return cmp.Or(cmp.Compare(cost(a), cost(b)), cmp.Compare(a, b)) }
	return slices.MinFunc(able, byCost), true
}
