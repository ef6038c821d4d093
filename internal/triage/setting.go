package triage

import "slices"

// setting is what a thread shows apart from any one sentence.
type setting struct {
	title *sentence
	// logged: a log shows a failed test. named: the title or the body names a test.
	logged, named, linked bool
	// request is a wish or a document about flakiness. foreign is a user's trouble in their own project.
	request, wishful, foreign, chore bool
	// failure is true if anything in the thread speaks of one.
	failure bool
	// testsSpoken is true if the opening post speaks of a test, and testsFail if it does so along with a failure.
	testsSpoken, testsFail bool
	// everySeed is true if the opening post says that no seed passes.
	everySeed bool
	// cutShort is true if a log names a test and a failure, but gives no result.
	cutShort bool
	// allPass is true if the opening post says that the tests pass.
	allPass bool
	// traced is true if the opening post's output came from a test framework, though it names no test.
	traced bool
	// otherFlakes is true where a "flake" is a Nix package or a linter.
	otherFlakes bool
}

func settingOf(posts []*post) setting {
	opening := posts[0]
	var c setting
	var said cue
	for _, s := range opening.sentences {
		if s.place == inTitle {
			c.title = s
		}
		if s.place != inUnticked {
			said |= s.cues
		}
		if s.ownsTests() {
			said |= elsewhere
		}
		c.testsFail = c.testsFail || s.has(aboutTest) && s.has(fails) && !s.has(supposed) && !s.ofForm()
		c.otherFlakes = c.otherFlakes || s.hasWord("nix nixos nixpkgs derivation devshell flake8 pyflakes")
	}
	c.logged = slices.ContainsFunc(posts, func(p *post) bool { return len(p.failed) > 0 })
	c.named = slices.ContainsFunc(opening.mentions, func(m mention) bool { return !m.guessed && m.weight > mentioned }) ||
		len(opening.sources) > 0
	c.linked = slices.ContainsFunc(opening.links, func(l Link) bool {
		return l.Kind != AttachmentLink && l.Kind != RawLogLink
	})
	c.failure = c.logged || slices.ContainsFunc(posts, func(p *post) bool {
		return len(p.unread) > 0 || p.has(fails|allKinds|passesOnRerun)
	})
	specific := c.title.hasWord("<test> <suite>") || slices.ContainsFunc(opening.failed, func(run loggedRun) bool {
		return c.title != nil &&
			slices.ContainsFunc(c.title.tokens, func(t token) bool { return t.word == wordName && t.text == run.Test.Name })
	})
	specific = specific || c.title.headsReport() || len(opening.failed) > 0 && c.title.opensWithSubject()
	concrete := c.logged || c.named || c.linked
	c.request = !specific && !c.title.reportsFailure() &&
		(c.title.has(toolTalk) || c.title.asks() || said&requestForm != 0 && (c.title.has(tooling) || !c.testsFail ||
			!c.title.covers(0, flakyWord)) || !concrete && (c.title.speaksOfTools() || c.title.hasTopic()))
	c.wishful = !specific && said&wish != 0 && !c.title.has(fails) && !c.linked
	c.foreign = !specific && (said&elsewhere != 0 && !c.linked || c.title.has(productFault) && !c.title.has(testActs) ||
		c.title.has(productFault) && !c.title.reportsFailure() && !c.logged)
	c.cutShort = slices.ContainsFunc(opening.unread, func(run loggedRun) bool { return run.Test.Name != "" })
	c.allPass = slices.ContainsFunc(opening.sentences, (*sentence).onlyPasses)
	c.traced = opening.showsTestOutput()
	c.testsSpoken = said&aboutTest != 0
	c.everySeed = said&anySeed != 0
	c.chore = said&aboutChore != 0 && !c.logged && !c.named && said&testActs == 0
	return c
}

// ownsTests is true for "my tests" and "my Playwright tests": a project's own people say "the tests".
func (s *sentence) ownsTests() bool {
	i := indexWord(s.tokens, "my")
	tool := runnerWords[s.word(i+1)] != "" ||
		oneOf(s.word(i+1), "cypress selenium cucumber espresso detox testcafe e2e ui")
	return i >= 0 && (oneOf(s.word(i+1), "tests specs") || tool && oneOf(s.word(i+2), "test tests spec specs suite")) &&
		!s.hasWord("in during from")
}

// headsReport is true for a title that opens as reports do, with "Flaky login test", whatever follows.
func (s *sentence) headsReport() bool {
	const singular = "test spec"
	return s != nil && s.covers(0, flakyWord) && !s.has(toolTalk) && !s.covers(3, tooling) &&
		!oneOf(s.word(1), singular) && oneOf(s.word(2), singular)
}

// opensWithSubject is true for "Store tests share a table", whose first word could also ask for something.
func (s *sentence) opensWithSubject() bool {
	return s != nil && oneOf(s.word(0), "store record export log display alert document support") &&
		oneOf(s.word(1), "test tests spec specs")
}

// hasTopic is true for a title in which flaky tests are what something else is for or about.
func (s *sentence) hasTopic() bool {
	if s == nil || s.hasWord("fix fixing fixes tracking tracker umbrella list meta investigate investigation issue epic "+
		"due lots lot number couple rid") {
		return false
	}
	m, ok := s.first(flakyWord)
	general := oneOf(s.word(m.End), "tests specs") ||
		s.word(m.End) == "test" && oneOf(s.word(m.End+1), "issues reports results")
	object := oneOf(s.word(m.Start-1), "for about against regarding") ||
		!s.has(fails) && (oneOf(s.word(m.Start-1), "of on with") || s.word(m.Start-2) == "to")
	return ok && general && (object || oneOf(s.word(0), "should can could shall do does what"))
}

// reportsFailure is true for a title that is a whole report: "the retry tests are flaky".
func (s *sentence) reportsFailure() bool {
	if s == nil {
		return false
	}
	m, ok := s.claim()
	return ok && s.has(testActs) && (oneOf(s.word(m.Start-1), "is are") ||
		m.Cue == sometimes && s.hasWord("fail fails failing failed hang hangs crashes out") && !s.hasWord("that which when"))
}

// speaksOfTools is true for "retries for flaky tests", but not for "flaky retry tests".
func (s *sentence) speaksOfTools() bool {
	if !s.has(tooling) {
		return false
	}
	claim, claimed := s.claim()
	return slices.ContainsFunc(s.matches, func(m match) bool {
		described := claimed && claim.Start < m.Start && (claim.Cue != passesOnRerun || s.has(fails)) ||
			s.covers(m.End, aboutTest) && !oneOf(s.word(m.Start), "retry rerun")
		subject, acts := s.first(testActs)
		described = described || acts && !claimed && s.has(fails) && subject.End < m.Start && !s.hasWord("should be")
		described = described || s.word(m.End) == "test" && s.covers(m.End+1, claims|fails)
		return m.Cue == tooling && !described && !s.covers(m.Start, passesOnRerun)
	})
}

// asks reports whether a title asks for something, after any "area:" before it.
func (s *sentence) asks() bool {
	if s == nil || s.reportsFailure() {
		return false
	}
	if oneOf(s.word(1), "test tests spec specs") && s.covers(2, fails|claims) || s.word(0) == "list" && s.word(1) == "of" {
		// In "Export test flaky", the first word is no verb.
		return false
	}
	const labelWords = 3
	colon := indexWord(s.tokens, ":")
	if colon < 0 && oneOf(s.word(0), "ci test tests testing infra") {
		colon = 0
	}
	if s.tags > 0 && s.word(s.tags) != ":" {
		colon = s.tags - 1
	}
	if m, claimed := s.claim(); colon >= 0 && colon <= labelWords && (!claimed || m.Start > colon) {
		rest := sentence{tokens: s.tokens[colon+1:]}
		if rest.findCues(); rest.has(requestTitle) {
			return true
		}
	}
	m, ok := s.first(requestTitle)
	if first, claimed := s.claim(); ok && claimed && first.Start < m.Start {
		return false
	}
	return ok
}

// aboutFailingTest is true where "it" in a sentence would be a failing test.
func (c setting) aboutFailingTest() bool {
	return c.logged || c.cutShort || c.title.hasWord("<test> <suite> <command>") || c.title.has(testActs) ||
		c.title.has(aboutTest) && c.title.has(kindRace|kindTimeout) ||
		c.named && (c.title.has(aboutTest|aboutCI|fails) || c.title.hasWord("testing")) || c.testsFail && !c.chore &&
		(c.title.has(aboutTest) || c.title.has(aboutCI) && c.title.has(fails) && !c.title.has(inCI))
}
