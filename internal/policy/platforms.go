package policy

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
)

// covers spares the common cases Covers' work, as it is called for every run.
func covers(ran, failed flake.Platform) bool {
	return ran == failed || failed == "" || ran.Covers(failed)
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
