package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// maxPlatformBytes is how much of a log is searched for its operating system.
const maxPlatformBytes = 4 << 10

// linker links each post's facts to the chosen tests.
type linker struct {
	chosen testList
	tags   map[string][]string
	// tests has an entry for each chosen test, or a single one if there is none.
	tests []Named
	// used holds the logs and links that each test's sightings already come from.
	used map[source]bool
	// systems remembers the operating system that each log shows.
	systems map[string]flake.Platform
	// failing holds the seeds that a log or a person says fail.
	failing []flake.Seed
}

// source is a log or a link, as used for one test.
type source struct {
	test int
	text string
}

func linkFacts(posts []*post, chosen testList, options Options) (tests []Named, unplaced []Sighting) {
	l := linker{
		chosen: chosen, tags: options.PlatformTags, tests: make([]Named, max(1, len(chosen))),
		used: map[source]bool{}, systems: map[string]flake.Platform{},
	}
	for i, c := range chosen {
		l.tests[i].Test, l.tests[i].Guessed = c.test, c.doubtful()
	}
	attributeSeeds(posts, chosen)
	good := l.sortSeeds(posts)
	for _, p := range posts {
		l.addPost(p, good)
	}
	spoken := kindsInProse(posts)
	for i := range l.tests {
		l.tests[i].finish(spoken)
	}
	if len(chosen) == 0 {
		return nil, l.tests[0].Sightings
	}
	return l.tests, nil
}

// sortSeeds notes the failing seeds and returns the passing ones. A seed said to do both fails.
func (l *linker) sortSeeds(posts []*post) (good []flake.Seed) {
	for _, p := range posts {
		for _, run := range p.failed {
			l.failing = addSeed(l.failing, run.Seed)
		}
		for _, seed := range p.seeds {
			if seed.outcome == fails {
				l.failing = addSeed(l.failing, seed.Seed)
			}
		}
	}
	for _, p := range posts {
		for _, seed := range p.seeds {
			if seed.outcome == passes && seedIndex(l.failing, seed.Seed) < 0 {
				good = addSeed(good, seed.Seed)
			}
		}
	}
	return good
}

// subjects returns the tests that a post speaks of: those it names, or else all that came before it.
func (l *linker) subjects(p *post, runs map[int][]loggedRun) []int {
	var found []int
	for i, c := range l.chosen {
		names := func(m mention) bool { return c.calledBy(m.text) }
		if runs[i] != nil || len(p.failed) == 0 && slices.ContainsFunc(p.mentions, names) || c.post == p.index {
			found = append(found, i)
		}
	}
	if found == nil && (len(p.failed) == 0 || len(l.chosen) == 0) {
		for i := range l.tests {
			found = append(found, i)
		}
	}
	return found
}

func (c candidate) calledBy(name string) bool {
	name, _, _ = strings.Cut(name, "[")
	endOfTitle := strings.Contains(name, " ") && strings.HasSuffix(c.test.Name, name)
	return c.test.Name != "" && (strings.HasSuffix(name, c.test.Name) || endOfTitle)
}

func (l *linker) addPost(p *post, good []flake.Seed) {
	spoken, scope := p.platform(l.tags), p.scope()
	recalled, unsaid := p.index > 0 && p.recallsFailure(), p.index > 0 && !p.saysFailing()
	runs := l.runsByTest(p)
	for _, i := range l.subjects(p, runs) {
		n := &l.tests[i]
		own := l.fromLogs(i, slices.Concat(runs[i], runs[anyTest]))
		own = l.addLinks(own, i, p)
		own = l.addSeeds(own, i, p, good)
		firstNamed := n.Sightings == nil && (len(l.chosen) == 0 || l.chosen[i].post == p.index)
		if own == nil && (firstNamed || p.saysAgain()) {
			own = []Sighting{{}}
		}
		for _, s := range own {
			s.Post, s.Scope, s.Recalled, s.Unsaid = p.index, scope, recalled, unsaid
			inName := flake.NewPlatform("", flake.DetectPlatform(n.Test.Name, l.tags).Tags()...)
			s.Platform = combine(s.Platform, spoken, inName)
			if !slices.ContainsFunc(n.Sightings, s.repeats) {
				n.Sightings = append(n.Sightings, s)
			}
		}
	}
}

// fromLogs returns a test's sightings in the logs that no earlier post has shown.
func (l *linker) fromLogs(i int, runs []loggedRun) (own []Sighting) {
	for _, run := range runs {
		if run.log != "" && l.used[source{i, run.log}] {
			continue
		}
		if _, known := l.systems[run.log]; !known {
			l.systems[run.log] = flake.DetectPlatform(head(run.log, maxPlatformBytes), nil)
		}
		own = addRun(own, run, l.systems[run.log])
	}
	for _, run := range runs {
		l.used[source{i, run.log}] = true
	}
	return own
}

// anyTest is the owner of a log that names no test.
const anyTest = -1

func (l *linker) runsByTest(p *post) map[int][]loggedRun {
	runs := map[int][]loggedRun{}
	for _, run := range slices.Concat(p.failed, p.unread) {
		if i := l.chosen.find(run.Test); i != anyTest || run.Outcome == "" {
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
		same := known.Failure == nil || s.Failure == nil || flake.SameFailure(known.Failure, s.Failure)
		vague := run.Outcome == "" && s.Failure != nil && s.Failure.Kind == flake.Assertion
		if (same || vague) && agree(known.Seeds, s.Seeds) && agree(known.Links, s.Links) {
			known.Failure = cmp.Or(known.Failure, s.Failure)
			known.Seeds = slices.Compact(append(known.Seeds, s.Seeds...))
			known.Links = slices.Compact(append(known.Links, s.Links...))
			return own
		}
	}
	return append(own, s)
}

// agree reports whether two lists are equal, or one is unknown.
func agree[T comparable](a, b []T) bool { return a == nil || b == nil || slices.Equal(a, b) }

// addLinks gives each new link to a failure that has none, or else a sighting of its own.
func (l *linker) addLinks(own []Sighting, i int, p *post) []Sighting {
	for _, link := range p.links {
		if l.used[source{i, link.URL}] || p.showsPass(link) {
			continue
		}
		l.used[source{i, link.URL}] = true
		at := slices.IndexFunc(own, func(s Sighting) bool { return slices.Contains(s.Links, link.URL) })
		if at < 0 {
			if at = slices.IndexFunc(own, func(s Sighting) bool { return s.Links == nil }); at < 0 {
				at, own = len(own), append(own, Sighting{})
			}
			own[at].Links = []string{link.URL}
		}
		own[at].Platform = combine(own[at].Platform, flake.DetectPlatform(link.URL, l.tags))
	}
	return own
}

func (l *linker) addSeeds(own []Sighting, i int, p *post, good []flake.Seed) []Sighting {
	n := &l.tests[i]
	for _, seed := range p.seeds {
		inLog := slices.ContainsFunc(p.failed, func(run loggedRun) bool { return run.Value == seed.Value })
		names := func(c candidate) bool { return slices.ContainsFunc(seed.names, c.calledBy) }
		has := func(s Sighting) bool { return seedIndex(s.Seeds, seed.Seed) >= 0 }
		switch {
		case inLog, slices.ContainsFunc(l.chosen, names) && !names(l.chosen[i]):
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
	sameSeeds := s.Seeds != nil && slices.Equal(s.Seeds, earlier.Seeds)
	return sameSeeds && s.Links == nil && flake.SameFailure(s.Failure, earlier.Failure) && s.Platform == earlier.Platform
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
	kind := spoken.addedTo(n.Kinds)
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
