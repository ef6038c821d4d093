package issue

import (
	"cmp"
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

const (
	// MaxSeeds is how many seeds, and links, a failure lists.
	MaxSeeds = 20
	// shownBuilds is how many of a failure's latest builds are linked.
	shownBuilds = 2
	maxFailures = 20
)

// failureGroup gathers the reports and runs that show one failure.
type failureGroup struct {
	example *flake.Failure
	Failure
	posts []int64
}

// failuresOf groups reports and failed runs by how they failed, in the order first seen.
func failuresOf(sightings []Sighting, runs []policy.Run) []Failure {
	var groups []*failureGroup
	groupOf := func(f *flake.Failure) *failureGroup {
		n := slices.IndexFunc(groups, func(g *failureGroup) bool { return alike(g.example, f) })
		if n < 0 {
			n, groups = len(groups), append(groups, newFailureGroup(f))
		}
		return groups[n]
	}
	described := func(s Sighting) bool { return s.Failure != nil && s.Failure.Message != "" }
	for _, s := range list.Filter(sightings, described) {
		groupOf(s.Failure).addSighting(s)
	}
	for _, run := range runs {
		groupOf(run.Failure).addRun(run)
	}
	// A report with no log is taken to be of the one failure that is known, or of its kind.
	known := slices.Clone(groups)
	for _, s := range list.Filter(sightings, func(s Sighting) bool { return !described(s) }) {
		fits := list.Filter(known, func(g *failureGroup) bool { return s.Failure == nil || s.Failure.Kind == g.Kind })
		if len(fits) == 1 {
			fits[0].addSighting(s)
		} else if len(known) == 0 || len(s.Links) > 0 || len(s.Seeds) > 0 {
			groupOf(s.Failure).addSighting(s)
		}
	}
	return list.Map(list.First(groups, maxFailures), (*failureGroup).tidy)
}

func alike(a, b *flake.Failure) bool {
	if a == nil || b == nil {
		return a == b
	}
	return flake.SameFailure(a, b) || a.Kind == b.Kind && a.Message == b.Message
}

func newFailureGroup(f *flake.Failure) *failureGroup {
	g := &failureGroup{example: f}
	if f != nil {
		g.Kind, g.Message = f.Kind, f.Message
		if !f.Generic {
			g.Signature = f.Signature
		}
	}
	return g
}

func (g *failureGroup) addSighting(s Sighting) {
	g.posts = append(g.posts, s.At.UnixMilli()+int64(s.Post))
	g.Links = append(g.Links, s.Links...)
	g.Platforms = append(g.Platforms, s.Platform)
	for _, seed := range s.Seeds {
		g.Seeds = append(g.Seeds, seed.Value)
	}
}

func (g *failureGroup) addRun(run policy.Run) {
	g.Runs += run.Count
	g.RunLinks = append(g.RunLinks, run.URL)
	g.Platforms = append(g.Platforms, run.Platform)
	g.Seeds = append(g.Seeds, run.Seed.Value)
}

func (g *failureGroup) tidy() Failure {
	f := g.Failure
	f.Reports = len(list.Distinct(g.posts))
	f.Seeds, f.Links = list.First(list.NonEmpty(f.Seeds), MaxSeeds), list.First(list.NonEmpty(f.Links), MaxSeeds)
	f.RunLinks = list.Filter(list.NonEmpty(f.RunLinks), func(url string) bool { return !slices.Contains(f.Links, url) })
	f.RunLinks = f.RunLinks[max(0, len(f.RunLinks)-shownBuilds):]
	// "GPU" says nothing beside "Windows GPU".
	all := list.NonEmpty(f.Platforms)
	f.Platforms = list.Filter(all, func(p flake.Platform) bool {
		saysMore := func(other flake.Platform) bool { return other.OS() != "" && other.Covers(p) }
		return p.OS() != "" || !slices.ContainsFunc(all, saysMore)
	})
	slices.SortFunc(f.Platforms, cmp.Compare)
	return f
}
