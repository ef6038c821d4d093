package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// maxPlatformBytes is how much of a log is searched for its operating system.
const maxPlatformBytes = 4 << 10

// tier ties each post's facts to the chosen tests.
type tier struct {
	chosen roster
	tags   map[string][]string
	// tests has an entry for each chosen test, or a single one if there is none.
	tests []Named
	// told holds the logs and links that each test's sightings already come from.
	told map[told]bool
	// failing holds the seeds that a log or a person says fail.
	failing []flake.Seed
}

type told struct {
	test int
	text string
}

func tie(posts []*post, chosen roster, options Options) (tests []Named, unplaced []Sighting) {
	t := tier{chosen: chosen, tags: options.PlatformTags, tests: make([]Named, max(1, len(chosen))), told: map[told]bool{}}
	for i, c := range chosen {
		t.tests[i].Test = c.test
	}
	attributeSeeds(posts, chosen)
	good := t.sortSeeds(posts)
	for _, p := range posts {
		t.addPost(p, good)
	}
	spoken := spokenKinds(posts)
	for i := range t.tests {
		t.tests[i].finish(spoken)
	}
	if len(chosen) == 0 {
		return nil, t.tests[0].Sightings
	}
	return t.tests, nil
}

// sortSeeds notes the failing seeds and returns the passing ones. A seed said to do both fails.
func (t *tier) sortSeeds(posts []*post) (good []flake.Seed) {
	for _, p := range posts {
		for _, run := range p.failed {
			t.failing = addSeed(t.failing, run.Seed)
		}
		for _, seed := range p.seeds {
			if seed.outcome == fails {
				t.failing = addSeed(t.failing, seed.Seed)
			}
		}
	}
	for _, p := range posts {
		for _, seed := range p.seeds {
			if seed.outcome == passes && seedIndex(t.failing, seed.Seed) < 0 {
				good = addSeed(good, seed.Seed)
			}
		}
	}
	return good
}

// subjects returns the tests that a post speaks of: those it names, or else all that came before it.
func (t *tier) subjects(p *post, runs map[int][]loggedRun) []int {
	var found []int
	for i, c := range t.chosen {
		if runs[i] != nil || len(p.failed) == 0 && slices.ContainsFunc(p.mentions, func(m mention) bool { return c.calledBy(m.text) }) || c.post == p.index {
			found = append(found, i)
		}
	}
	if found == nil && (len(p.failed) == 0 || len(t.chosen) == 0) {
		for i := range t.tests {
			found = append(found, i)
		}
	}
	return found
}

func (c candidate) calledBy(name string) bool {
	name, _, _ = strings.Cut(name, "[")
	return c.test.Name != "" && (strings.HasSuffix(name, c.test.Name) || strings.Contains(name, " ") && strings.HasSuffix(c.test.Name, name))
}

func (t *tier) addPost(p *post, good []flake.Seed) {
	spoken, scope := p.platform(t.tags), p.scope()
	recalled, unsaid := p.index > 0 && p.looksBack(), p.index > 0 && !p.saysFailing()
	systems := map[string]flake.Platform{}
	runs := t.runsByTest(p)
	for i, seed := range p.seeds {
		p.seeds[i].tied = slices.ContainsFunc(t.chosen, func(c candidate) bool { return slices.ContainsFunc(seed.names, c.calledBy) })
	}
	for _, i := range t.subjects(p, runs) {
		n := &t.tests[i]
		var own []Sighting
		for _, run := range slices.Concat(runs[i], runs[anyTest]) {
			if run.log != "" && t.told[told{i, run.log}] {
				continue
			}
			if _, known := systems[run.log]; !known {
				systems[run.log] = flake.DetectPlatform(run.log[:min(len(run.log), maxPlatformBytes)], nil)
			}
			own = addRun(own, run, systems[run.log])
		}
		for _, run := range slices.Concat(runs[i], runs[anyTest]) {
			t.told[told{i, run.log}] = true
		}
		own = t.addLinks(own, i, p)
		own = t.addSeeds(own, i, p, good)
		if own == nil && (n.Sightings == nil && (len(t.chosen) == 0 || t.chosen[i].post == p.index) || p.saysAgain()) {
			own = []Sighting{{}}
		}
		for _, s := range own {
			s.Post, s.Scope, s.Recalled, s.Unsaid = p.index, scope, recalled, unsaid
			s.Platform = combine(s.Platform, spoken, flake.NewPlatform("", flake.DetectPlatform(n.Test.Name, t.tags).Tags()...))
			if !slices.ContainsFunc(n.Sightings, s.repeats) {
				n.Sightings = append(n.Sightings, s)
			}
		}
	}
}

// anyTest is the owner of a log that names no test.
const anyTest = -1

func (t *tier) runsByTest(p *post) map[int][]loggedRun {
	runs := map[int][]loggedRun{}
	for _, run := range slices.Concat(p.failed, p.unread) {
		if i := t.chosen.find(run.Test); i != anyTest || run.Outcome == "" {
			runs[i] = append(runs[i], run)
		}
	}
	return runs
}

// addRun adds a failure to a post's sightings. A log often shows one twice, in full and in a summary.
func addRun(own []Sighting, run loggedRun, system flake.Platform) []Sighting {
	s := Sighting{Failure: run.Failure, Platform: combine(run.Platform, system)}
	if s.Failure != nil && s.Failure.Message == "" && s.Failure.Kind == flake.Assertion {
		s.Failure = nil
	}
	if run.Value != "" {
		s.Seeds = []flake.Seed{run.Seed}
	}
	if run.link != "" {
		s.Links = []string{run.link}
	}
	for i := range own {
		known := &own[i]
		if (known.Failure == nil || s.Failure == nil || flake.SameFailure(known.Failure, s.Failure) || run.Outcome == "" && s.Failure.Kind == flake.Assertion) &&
			(known.Seeds == nil || s.Seeds == nil || slices.Equal(known.Seeds, s.Seeds)) && (known.Links == nil || s.Links == nil || slices.Equal(known.Links, s.Links)) {
			known.Failure = cmp.Or(known.Failure, s.Failure)
			known.Seeds, known.Links = slices.Compact(append(known.Seeds, s.Seeds...)), slices.Compact(append(known.Links, s.Links...))
			return own
		}
	}
	return append(own, s)
}

// addLinks gives each new link to a failure that has none, or else a sighting of its own.
func (t *tier) addLinks(own []Sighting, i int, p *post) []Sighting {
	for _, link := range p.links {
		if t.told[told{i, link.URL}] || p.showsPass(link) {
			continue
		}
		t.told[told{i, link.URL}] = true
		at := slices.IndexFunc(own, func(s Sighting) bool { return slices.Contains(s.Links, link.URL) })
		if at < 0 {
			if at = slices.IndexFunc(own, func(s Sighting) bool { return s.Links == nil }); at < 0 {
				at, own = len(own), append(own, Sighting{})
			}
			own[at].Links = []string{link.URL}
		}
		own[at].Platform = combine(own[at].Platform, flake.DetectPlatform(link.URL, t.tags))
	}
	return own
}

func (t *tier) addSeeds(own []Sighting, i int, p *post, good []flake.Seed) []Sighting {
	n := &t.tests[i]
	for _, seed := range p.seeds {
		inLog := slices.ContainsFunc(p.failed, func(run loggedRun) bool { return run.Value == seed.Value })
		names := func(c candidate) bool { return slices.ContainsFunc(seed.names, c.calledBy) }
		has := func(s Sighting) bool { return seedIndex(s.Seeds, seed.Seed) >= 0 }
		switch {
		case inLog, seed.tied && !names(t.chosen[i]):
		case seedIndex(good, seed.Seed) >= 0:
			n.GoodSeeds = addSeed(n.GoodSeeds, seed.Seed)
		case seed.outcome == passes || slices.ContainsFunc(n.Sightings, has):
		default:
			if own == nil {
				own = []Sighting{{}}
			}
			own[0].Seeds = addSeed(own[0].Seeds, seed.Seed)
		}
	}
	return own
}

// repeats reports whether s is an earlier sighting told again: the same seed, and no other build.
func (s Sighting) repeats(earlier Sighting) bool {
	return s.Seeds != nil && s.Links == nil && slices.Equal(s.Seeds, earlier.Seeds) && flake.SameFailure(s.Failure, earlier.Failure) && s.Platform == earlier.Platform
}

// finish adds what holds for the whole thread.
func (n *Named) finish(spoken proseKinds) {
	if n.Sightings == nil {
		n.Sightings = []Sighting{{}}
	}
	by := ""
	for _, s := range n.Sightings {
		if s.Failure != nil && !slices.Contains(n.Kinds, s.Failure.Kind) {
			n.Kinds = append(n.Kinds, s.Failure.Kind)
		}
		for _, seed := range s.Seeds {
			if _, inTest := flake.GeneratorOf(seed.By); !inTest {
				by = cmp.Or(by, seed.By)
			}
		}
	}
	kind := spoken.beside(n.Kinds)
	if kind != "" && !slices.Contains(n.Kinds, kind) {
		n.Kinds = append(n.Kinds, kind)
	}
	// People write "seed 5" once a log has shown what sets it.
	fill := func(seeds []flake.Seed) {
		for i := range seeds {
			seeds[i].By = cmp.Or(seeds[i].By, by)
		}
	}
	fill(n.GoodSeeds)
	for i := range n.Sightings {
		s := &n.Sightings[i]
		fill(s.Seeds)
		if s.Scope == "" && kind == flake.Order {
			s.Scope = flake.Suite
		}
	}
}

// combine takes the first system that is known, and every tag.
func combine(platforms ...flake.Platform) flake.Platform {
	var system string
	var tags []string
	for _, p := range platforms {
		system, tags = cmp.Or(system, p.OS()), append(tags, p.Tags()...)
	}
	return flake.NewPlatform(system, tags...)
}
