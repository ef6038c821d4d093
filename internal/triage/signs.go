package triage

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// strongSigns each suggest flakiness alone. It takes enoughSigns of the weak ones,
	// and twice as many against a stated cause.
	strongSigns = passedLater | howOften
	weakSigns   = unrelatedChange | hardToRepeat | timing | recurs | passes
	enoughSigns = 2

	// enoughWords of chance and of frequency, in whatever order, suggest it beside a log.
	enoughWords = 2
	frequency   = "usually often whenever happen occasionally sometimes rarely mostly typically normally moment " +
		"window tight external"

	anotherTime = "again next afterwards attempt attempts rerun reran retry retried restart restarted tomorrow morning"
	// chance is what differs from one run of the same code to the next.
	chance = "rng random randomly unlucky collide collides collision timing scheduler scheduling minute midnight " +
		"millisecond clock rolls busy pressure contention overloaded starved"
)

// suggested gives the reason if a thread about a failing test implies, without a set phrase, that it also passes.
func suggested(title *sentence, posts []*post) string {
	var signs cue
	for _, p := range posts {
		if signs |= p.signs(); signs&(fixedBy|fixMerged) != 0 {
			break
		}
	}
	weight := bits.OnesCount64(uint64(signs & weakSigns))
	if title.hasWord("<test> <suite>") && !title.hasWord("main master trunk") && posts[0].signs()&unrelatedChange != 0 {
		// That is how most people first meet a flaky test.
		weight++
	}
	if signs&explained != 0 {
		weight /= 2
	}
	switch {
	case signs&passedLater != 0:
		return "It says that a test failed, and passed at another time."
	case signs&howOften != 0:
		return "It says that a test fails in only some runs."
	case signs&explained == 0 && title.hasWord("<test> <suite>") && title.has(fails) && posts[0].says(sometimes):
		return "It says that a test fails in only some runs."
	case signs&explained == 0 && (len(posts[0].failed) > 0 || title.has(testActs)) && posts[0].blamesRace():
		return "It puts a test's failure down to a race."
	case signs&(bySeed|explained) == bySeed && title.hasWord("<test> <suite>"):
		return "It gives a seed with which a test fails."
	case weight >= enoughSigns && (signs&(unrelatedChange|hardToRepeat) != 0 || signs&(timing|recurs) == timing|recurs):
		return "It tells of a failure that the code does not explain and that does not repeat."
	case signs&explained == 0 && len(posts[0].failed) > 0 && posts[0].wordsOfChance() >= enoughWords:
		return "It tells of a failure that turns on timing or chance."
	}
	return ""
}

// says reports whether a plain statement of the post has one of the cues.
func (p *post) says(cues cue) bool {
	return p.anySentence(func(s *sentence) bool { return s.has(cues) && s.signs() != 0 })
}

func (p *post) blamesRace() bool {
	return !p.has(always) &&
		p.anySentence(func(s *sentence) bool {
			return s.has(kindRace) && s.signs() != 0 &&
				(s.hasPair("race", "condition between") || s.hasPair("races", "with against"))
		})
}

func (p *post) wordsOfChance() int {
	seen := map[string]bool{}
	for _, s := range p.sentences {
		for _, t := range s.tokens {
			if !s.ofForm() && !s.question && !t.code && (oneOf(t.word, chance) || oneOf(t.word, frequency)) {
				seen[t.word] = true
			}
		}
	}
	return len(seen)
}

func (p *post) signs() cue {
	var signs cue
	for _, s := range p.sentences {
		if s.has(fixedBy | fixMerged | changed | blamed) {
			// Whatever passes from here on has been mended.
			signs |= explained | s.cues&(fixedBy|fixMerged)
			break
		}
		signs |= s.signs()
	}
	if len(p.links) > 1 {
		signs |= recurs
	}
	// A runner prints its seed whatever the failure, but a person passes one on only if it matters.
	if slices.ContainsFunc(p.seeds, func(s postedSeed) bool {
		return (s.typed || s.By == "randomizedtesting") && len(s.Value) >= minBareSeedDigits
	}) || slices.ContainsFunc(p.failed, func(r loggedRun) bool { return r.By == "randomizedtesting" }) {
		signs |= bySeed
	}
	if slices.ContainsFunc(slices.Concat(p.failed, p.unread), func(r loggedRun) bool {
		return r.Failure != nil && slices.Contains([]flake.Kind{flake.Race, flake.Timeout, flake.Resource}, r.Failure.Kind)
	}) {
		signs |= timing
	}
	return signs
}

func (s *sentence) signs() cue {
	if s.question || s.ofForm() {
		return 0
	}
	if s.has(supposed|always) || s.hasWord("should expect expected please until") || s.hasWord("will") && !s.has(fails) ||
		s.intro.hasWord("expected expect") {
		return s.cues & explained
	}
	signs := s.cues & (strongSigns | weakSigns | explained)
	if s.has(sometimes) {
		signs |= recurs
		if s.has(aboutTest|aboutCI) || s.place == inTitle || oneOf(s.word(0), "it this that") {
			signs |= howOften
		}
	}
	// Word order is too free for phrases here, so the words need only share a sentence.
	if s.has(passes) && (s.hasWord(anotherTime) ||
		s.has(fails) && s.hasPair("first second third other", "run time try go")) && !s.hasWord("now before used") {
		signs |= passedLater
	}
	if s.has(fails) && s.hasWord(chance) && s.hasWord("if when whenever unless depending depends mercy") {
		signs |= howOften
	}
	// A pass somewhere else, or with something else, is no second outcome of the same thing.
	if s.hasWord("<ref>") && !s.hasWord("attempt run") && !s.has(unrelatedChange) ||
		s.hasWord("version versions release upgrade upgraded bump branch revert patch fix python node go java platforms "+
			"tests workaround delete remove change set add") && !s.has(unrelatedChange) ||
		s.hasWord("with once if") && !s.hasWord("seed seeds same identical nothing no") || s.has(changed) {
		signs &^= passedLater | passes
	}
	if s.has(explained) {
		signs &^= passedLater
	}
	if s.has(hardToRepeat|explained) || s.hasWord("now before used") {
		signs &^= passes
	}
	return signs
}

// showsFlakiness gives the reason if a post's logs and seeds say it without words.
func (p *post) showsFlakiness() string {
	if slices.ContainsFunc(p.failed, func(r loggedRun) bool { return r.Flaky }) {
		return "A log shows a test that failed and then passed on a retry."
	}
	if len(p.failed) > 0 && slices.ContainsFunc(p.sections, section.showsRareFailure) {
		return "A log shows a test that fails in only some of many runs."
	}
	good := slices.IndexFunc(p.seeds, func(s postedSeed) bool { return s.outcome == passes })
	if good >= 0 &&
		(len(p.failed) > 0 || slices.ContainsFunc(p.commands, func(c shellCommand) bool { return c.runner != "" })) &&
		slices.ContainsFunc(p.seeds, func(s postedSeed) bool {
			return s.outcome == fails && s.Value != p.seeds[good].Value
		}) &&
		!p.anySentence(func(s *sentence) bool { return s.hasWord("upgrade upgrading version bump before") }) {
		return "The tests pass with one seed and fail with another."
	}
	return ""
}

var stressCount = kit.Lazy(`^ runs so far, [1-9]\d* failures \(\d\d?\.`)

// showsRareFailure reads the last count of Go's stress tool.
func (s section) showsRareFailure() bool {
	last := strings.LastIndex(s.text, " runs so far, ")
	return last >= 0 && stressCount().MatchString(s.text[last:])
}
