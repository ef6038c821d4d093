package triage

import (
	"slices"
	"strings"
)

// counts reports whether a claim is about a test of this project.
func (c setting) counts(s *sentence, m match, opening bool) bool {
	if s.place == inTitle {
		return c.titleCounts(m)
	}
	specific := s.hasWord("<test> <suite>")
	switch {
	case s.near(m, aboutChore, choreReach) && !specific && !s.near(m, aboutTest, 1), c.wishful && !specific,
		c.foreign && !c.logged && !specific, (s.has(toolTalk) && (!s.has(disabled) || !c.aboutFailingTest()) ||
			s.has(requestTitle) && !c.aboutFailingTest()) && !specific:
		return false
	case s.place == inHeading:
		// A form's field, such as "Which tests are flaking?", that was filled in.
		return m.Cue == flakyWord && (s.has(aboutTest) || c.aboutFailingTest())
	case s.question && !specific,
		s.place == inList && s.word(0) == "i" && s.hasWord("searched checked read confirm confirmed verified"):
		return false
	case opening && s.choosesFlaky(m), s.word(0) == "kind" && m.Cue == flakyWord, c.aboutFailingTest() && !c.foreign:
		return c.failure || m.Cue != comesAndGoes
	case !opening && c.title.has(flakyWord):
		return s.has(testActs)
	case !opening:
		// A comment that mentions a flaky test does not make another matter one.
		return c.title.has(aboutTest|aboutCI) && c.title.has(fails) && !c.chore
	case specific:
		return s.near(m, aboutTest, 2*claimReach)
	case !c.linked && !c.named && !s.has(fails) && !c.title.has(fails) &&
		!c.title.hasWord("fix investigate") && !s.saysOfTest(m):
		// Plans and surveys speak of flaky tests in general.
		return false
	case s.has(testActs) && s.near(m, aboutTest, claimReach):
		return c.title.has(aboutTest|aboutCI|aboutJob) || c.linked || s.has(aboutCI) || s.hasWord("tests specs suite")
	case s.has(aboutTest) && s.has(fails) && c.title.has(aboutJob|aboutCI) && c.title.has(fails) && !s.has(aboutChore) &&
		!c.title.has(aboutChore) && !s.hasWord("before not"):
		return true
	case c.title.has(aboutTest):
		return s.has(aboutTest|aboutCI) || c.title.has(fails|aboutCI) || c.linked || m.Cue == flakyWord ||
			m.Cue == sometimes && s.hasWord("fails failed failing") && !s.hasWord("not never no none nothing") && !c.chore &&
				!c.foreign && (c.testsSpoken || s.hasWord("assertion assert"))
	}
	return c.title.has(aboutCI) && (c.title.has(fails|passes) || c.testsSpoken) && !c.title.has(inCI) && !c.chore ||
		s.has(aboutCI) && c.linked && !c.chore
}

// choosesFlaky is true for a form's answer or ticked box that says no more than "Flaky test".
func (s *sentence) choosesFlaky(m match) bool {
	field := m.Start > 0 && s.word(m.Start-1) == ":" && oneOf(s.word(m.Start-2), "type category kind")
	answer := m.Start == 0 && s.intro.hasWord("type category kind") ||
		m.Start == 0 && s.place == inList && len(s.tokens) <= m.End+1
	return m.Cue == flakyWord && s.word(m.End) == "test" && (field || answer)
}

func (c setting) titleCounts(m match) bool {
	s := c.title
	switch {
	case c.foreign &&
		(m.Cue != flakyWord || !s.has(testActs) || s.has(productFault) || s.hasWord("when after since with using")):
		return false
	case m.Cue == bySeed && !s.has(aboutTest) && !c.logged && !c.named:
		return false
	case s.has(aboutTest):
		return s.has(testActs) || s.near(m, aboutTest, claimReach/2) || c.logged || c.named || c.linked || s.has(aboutCI)
	case c.logged || c.named:
		return true
	case c.chore:
		return false
	case m.Start == s.tags && s.covers(m.End, fails) && (c.traced || m.Cue == flakyWord &&
		oneOf(s.word(m.End), "failure failures") && oneOf(s.word(m.End+1), ", : on") == (m.End+1 < len(s.tokens))):
		// "Flaky failure" and no more, or "Intermittent crash" over a test's output.
		return true
	case m.Cue == flakyWord && s.namesOnly(m):
		return true
	case s.has(aboutCI):
		return !s.has(inCI) || m.Cue == flakyWord || c.linked || s.hasWord("failure failures <name>")
	}
	return c.linked && (m.Cue == flakyWord || s.hasWord("failure failures <name> <quoted>") ||
		m.Cue != unstable && s.has(aboutJob)) || m.Cue == flakyWord && (s.has(aboutJob) && !s.hasWord("health check") ||
		len(s.tokens) == 1 || s.word(1) == ":" && s.hasWord("should <quoted> <name>"))
}

// namesOnly is true for "Sync_Twice is flaky" and "Flaky sync_twice".
// People say that of tests, and describe a product's trouble in words.
func (s *sentence) namesOnly(m match) bool {
	long := func(i int) bool {
		return s.word(i) == wordName && !strings.ContainsAny(s.tokens[i].text, ".-") && (strings.Contains(s.tokens[i].text,
			"_") || strings.Contains(s.tokens[i].text, "::") || humps(s.tokens[i].text) >= testHumps)
	}
	return s.word(m.Start-1) == "is" && long(m.Start-2) && (s.word(m.Start-3) == "" || s.word(m.Start-3) == ":") ||
		m.Start == 0 && long(len(s.tokens)-1) && len(s.tokens) <= m.End+2 && s.word(m.End) != "in"
}

// bodyAgrees is true where the title makes a claim and only the body says that a test is meant.
func (c setting) bodyAgrees(opening *post, m match) bool {
	anywhere := func(cues cue) bool {
		return slices.ContainsFunc(opening.sentences, func(s *sentence) bool {
			return s.has(cues) && s.place != inHeading && s.place != inUnticked
		})
	}
	if !c.foreign && !c.wishful && !c.chore && c.title.has(fails) && c.title.hasWord(wordName) &&
		anywhere(aboutTest) && anywhere(aboutCI) {
		return true
	}
	return !c.foreign && !c.wishful && slices.ContainsFunc(opening.sentences, func(s *sentence) bool {
		return s.place != inHeading && s.place != inUnticked && s.has(testActs) && !s.onlyPasses() &&
			(m.Cue == flakyWord || s.has(aboutCI|claims|howOften)) || m.Cue == flakyWord && s.has(aboutCI) && !c.chore
	})
}

// onlyPasses is true for "the tests pass", with nothing against it.
func (s *sentence) onlyPasses() bool {
	return s.has(aboutTest) && s.has(passes) && !s.has(fails|claims|strongSigns|supposed) &&
		!s.hasWord("should expected expect") && !s.intro.hasWord("expected expect")
}

// harmless is true where nothing fails, so that what is unstable is no test.
func (c setting) harmless(s *sentence, m match) bool {
	return m.Cue == unstable && !c.failure &&
		(c.allPass || s.place != inTitle && !s.has(aboutTest|aboutCI) && !oneOf(s.word(0), "it this they these"))
}
