package triage

import (
	"slices"
	"strings"
)

const (
	// claimReach is how many words may part "sometimes" from "fails", or a claim from its test.
	claimReach = 8
	// choreReach is how near a claim is to a download or a linter that it is about.
	choreReach = 3
	// terseWords is the length of an answer such as "Only now and then".
	terseWords = 5
)

// claim returns the phrase by which a sentence says that something both passes and fails.
func (s *sentence) claim() (match, bool) {
	if !s.has(claims) || s.place == inUnticked || s.has(denial) || s.has(believed) && s.has(always) {
		return match{}, false
	}
	limit := len(s.tokens)
	if m, ok := s.first(supposed); ok && s.place != inTitle {
		limit = m.Start
	}
	for _, m := range s.matches {
		switch {
		case m.Cue&claims == 0 || m.Start >= limit:
		case m.Cue == sometimes && !s.near(m, fails, claimReach) && !s.terseAnswer():
		case m.Cue == bySeed && !s.has(fails) && !s.has(aboutTest):
		default:
			return m, true
		}
	}
	return match{}, false
}

// terseAnswer is true for "About one run in four:", where the failure goes without saying.
func (s *sentence) terseAnswer() bool {
	return s.place != inTitle && (len(s.tokens) <= terseWords || s.word(0) == "not" || s.word(len(s.tokens)-1) == ":" || s.hasWord("happens happen happened occurs occur see seen"))
}

// saysOfTest is true for "the tests are flaky" and "the specs depend on the seed", unlike "flaky tests are a pain".
func (s *sentence) saysOfTest(m match) bool {
	subject, ok := s.first(aboutTest)
	return ok && subject.Start <= m.Start && (m.Cue&(flakyWord|unstable) == 0 || s.near(m, aboutTest, choreReach))
}

// denies reports whether a sentence says that the failure is not flaky.
func (s *sentence) denies() bool {
	return s.has(denial) && !s.has(qualified) && !s.question && s.place != inUnticked && s.place != inHeading
}

func (s *sentence) saysAlways() bool {
	return s.has(always) && !s.has(qualified|supposed) && (!s.has(claims) || s.has(believed)) && !s.has(passes) && !s.question && s.place != inUnticked && s.place != inHeading
}

// setting is what a thread shows apart from any one sentence.
type setting struct {
	title *sentence
	// logged: a log shows a failed test. named: the title or the body names a test.
	logged, named, linked bool
	// request is a wish or a document about flakiness. foreign is a user's trouble in their own project.
	request, wishful, foreign, chore bool
	// failure is true if anything in the thread speaks of one.
	failure bool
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
		c.otherFlakes = c.otherFlakes || s.hasWord("nix nixos nixpkgs derivation devshell flake8 pyflakes")
	}
	c.logged = slices.ContainsFunc(posts, func(p *post) bool { return len(p.failed) > 0 })
	c.named = slices.ContainsFunc(opening.mentions, func(m mention) bool { return !m.guessed && m.weight > mentioned }) || len(opening.sources) > 0
	c.linked = slices.ContainsFunc(opening.links, func(l Link) bool { return l.Kind != AttachmentLink && l.Kind != RawLogLink })
	c.failure = c.logged || slices.ContainsFunc(posts, func(p *post) bool {
		return len(p.unread) > 0 || slices.ContainsFunc(p.sentences, func(s *sentence) bool { return s.has(fails | allKinds | passesOnRerun) })
	})
	specific := c.title.hasWord("<test> <suite>") || slices.ContainsFunc(opening.failed, func(run loggedRun) bool {
		return c.title != nil && slices.ContainsFunc(c.title.tokens, func(t token) bool { return t.word == wordName && t.text == run.Test.Name })
	})
	concrete := c.logged || c.named || c.linked
	c.request = !specific && !c.title.reportsFailure() &&
		(c.title.has(toolTalk) || c.title.asks() || said&requestForm != 0 || !concrete && c.title.speaksOfTools())
	c.wishful = !specific && said&wish != 0 && !c.title.has(fails) && !c.linked
	c.foreign = !specific && (said&elsewhere != 0 && !c.linked || c.title.has(productFault) && !c.title.has(testActs) || c.title.has(productFault) && !c.title.reportsFailure() && !c.logged)
	c.chore = said&aboutChore != 0 && !c.logged && !c.named && said&testActs == 0
	return c
}

// reportsFailure is true for a title that is a whole report: "the retry tests are flaky".
func (s *sentence) reportsFailure() bool {
	if s == nil {
		return false
	}
	m, ok := s.claim()
	return ok && s.has(testActs) && (oneOf(s.word(m.Start-1), "is are") || m.Cue == sometimes && s.hasWord("fail fails failing failed hang hangs crashes out") && !s.hasWord("that which when"))
}

// speaksOfTools is true for "retries for flaky tests", but not for "flaky retry tests".
func (s *sentence) speaksOfTools() bool {
	if !s.has(tooling) {
		return false
	}
	claim, claimed := s.claim()
	return slices.ContainsFunc(s.matches, func(m match) bool {
		described := claimed && claim.Start < m.Start && (claim.Cue != passesOnRerun || s.has(fails)) || s.covers(m.End, aboutTest) && !oneOf(s.word(m.Start), "retry rerun")
		return m.Cue == tooling && !described && !s.covers(m.Start, passesOnRerun)
	})
}

// asks reports whether a title asks for something, after any "area:" before it.
func (s *sentence) asks() bool {
	if s == nil || s.reportsFailure() {
		return false
	}
	const labelWords = 3
	colon := slices.IndexFunc(s.tokens, func(t token) bool { return t.word == ":" })
	if colon < 0 && oneOf(s.word(0), "ci test tests testing infra") {
		colon = 0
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
	return c.logged || c.title.hasWord("<test> <suite> <command>") || c.title.has(testActs) || c.title.has(aboutTest) && c.title.has(kindRace|kindTimeout) || c.named && c.title.has(aboutTest|aboutCI|fails)
}

// counts reports whether a claim is about a test of this project.
func (c setting) counts(s *sentence, m match, opening bool) bool {
	if s.place == inTitle {
		return c.titleCounts(m)
	}
	specific := s.hasWord("<test> <suite>")
	switch {
	case s.near(m, aboutChore, choreReach) && !specific && !s.near(m, aboutTest, 1), c.wishful && !specific, c.foreign && !c.logged && !specific, (s.has(toolTalk) || s.has(requestTitle) && !c.aboutFailingTest()) && !specific:
		return false
	case s.place == inHeading:
		// A form's field, such as "Which tests are flaking?", that was filled in.
		return m.Cue == flakyWord && (s.has(aboutTest) || c.aboutFailingTest())
	case s.question && !specific, s.place == inList && s.word(0) == "i" && s.hasWord("searched checked read confirm confirmed verified"):
		return false
	case s.word(0) == "kind" && m.Cue == flakyWord, c.aboutFailingTest() && !c.foreign:
		return c.failure || m.Cue != comesAndGoes
	case !opening && c.title.has(flakyWord):
		return s.has(testActs)
	case !opening:
		// A comment that mentions a flaky test does not make another matter one.
		return c.title.has(aboutTest|aboutCI) && c.title.has(fails) && !c.chore
	case specific:
		return s.near(m, aboutTest, 2*claimReach)
	case !c.linked && !c.named && !s.has(fails) && !c.title.has(fails) && !c.title.hasWord("fix investigate") && !s.saysOfTest(m):
		// Plans and surveys speak of flaky tests in general.
		return false
	case s.has(testActs) && s.near(m, aboutTest, claimReach):
		return c.title.has(aboutTest|aboutCI|aboutJob) || c.linked || s.has(aboutCI) || s.hasWord("tests specs suite")
	case c.title.has(aboutTest):
		return s.has(aboutTest|aboutCI) || c.title.has(fails|aboutCI) || c.linked || m.Cue == flakyWord
	}
	return c.title.has(aboutCI) && c.title.has(fails|passes) && !c.title.has(inCI) && !c.chore || s.has(aboutCI) && c.linked && !c.chore
}

func (c setting) titleCounts(m match) bool {
	s := c.title
	switch {
	case c.foreign && (m.Cue != flakyWord || !s.has(testActs) || s.has(productFault) || s.hasWord("when after since with using")):
		return false
	case m.Cue == bySeed && !s.has(aboutTest) && !c.logged && !c.named:
		return false
	case s.has(aboutTest):
		return s.has(testActs) || s.near(m, aboutTest, claimReach/2) || c.logged || c.named || c.linked || s.has(aboutCI)
	case c.logged || c.named:
		return true
	case c.chore:
		return false
	case s.has(aboutCI):
		return !s.has(inCI) || m.Cue == flakyWord || c.linked || s.hasWord("failure failures <name>")
	}
	return c.linked && (m.Cue == flakyWord || s.hasWord("failure failures <name> <quoted>") || m.Cue != unstable && s.has(aboutJob)) || m.Cue == flakyWord && (s.has(aboutJob) && !s.hasWord("health check") || len(s.tokens) == 1 || s.word(1) == ":" && s.hasWord("should <quoted> <name>"))
}

// judge says whether a thread reports a flaky test, and why. Later posts overrule earlier ones.
func judge(posts []*post) (flaky bool, reason string) {
	c := settingOf(posts)
	if c.request {
		return false, "It is a request, a question or a document, and reports no failing test."
	}
	reason = "Nothing says that a test both passes and fails on the same code."
	// firm is true once a claim was made without doubt; denied once one was taken back.
	firm, denied := false, false
	// said is the sentence that made the thread flaky.
	var said *sentence
	for _, p := range posts {
		if why := p.showsFlakiness(); why != "" && !flaky && !c.wishful && !c.foreign {
			flaky, reason = true, why
		}
		mended := p.index > 0 && slices.ContainsFunc(p.sentences, func(s *sentence) bool { return s.has(fixedBy | fixMerged | changed) })
		for _, s := range p.sentences {
			m, claimed := s.claim()
			switch {
			case claimed && m.Cue == bySeed && s.has(passes) && len(s.seeds()) == 1 && !s.hasWord("other others another most default different seeds"):
				// One seed that passes and fails shows a difference elsewhere.
			case mended && (m.Cue == passesOnRerun || s.has(denial) && !s.has(corrected) && firm):
			case s.denies(), s.saysAlways() && (!firm || s.has(corrected) || said != nil && said.place != inTitle && slices.Contains(p.sentences, said) && !s.hasWord("with after once under")):
				flaky, firm, denied = false, false, true
				reason = p.where(s) + " says that the failure is not flaky."
			case !claimed || denied && (p.index == 0 && m.Cue != flakyWord || s.has(hedged)):
			case c.otherFlakes && oneOf(s.word(m.Start), "flake flakes") && !s.hasWord(wordTest):
			case c.counts(s, m, p.index == 0) || s.place == inTitle && c.bodyAgrees(p, m):
				if !flaky {
					flaky, said, reason = true, s, p.where(s)+" says that a test "+describe(m.Cue)+"."
				}
				firm = firm || !s.has(hedged|believed) && !s.question && !s.hasWord(wordAsk)
			}
		}
	}
	if !flaky && !denied && c.aboutFailingTest() && c.failure && !c.foreign && !c.wishful {
		if why := suggested(posts); why != "" {
			return true, why
		}
	}
	return flaky, reason
}

// suggested gives the reason if a thread about a failing test implies, without a set phrase, that it also passes.
func suggested(posts []*post) string {
	var signs cue
	for _, p := range posts {
		for _, s := range p.sentences {
			if s.has(fixedBy | fixMerged | changed | blamed) {
				// Whatever passes from here on has been mended.
				break
			}
			signs |= s.signs()
		}
	}
	switch weak := signs & (unrelatedChange | hardToRepeat | timing); {
	case signs&passedLater != 0:
		return "It says that a test failed, and passed at another time."
	case signs&howOften != 0:
		return "It says that a test fails in only some runs."
	case weak&(weak-1) != 0:
		return "It tells of a failure that the code does not explain and that does not repeat."
	}
	return ""
}

func (s *sentence) signs() cue {
	if s.question || s.place == inUnticked || s.place == inHeading || s.has(supposed|always) || s.hasWord("should will expect expected please until") {
		return 0
	}
	signs := s.cues & (howOften | passedLater | unrelatedChange | hardToRepeat | timing)
	if s.has(sometimes) && (s.has(aboutTest|aboutCI) || oneOf(s.word(0), "it this that")) {
		signs |= howOften
	}
	// A pass somewhere else, or with something else, is no second outcome of the same thing.
	if s.hasWord("version versions release upgrade upgraded bump branch revert patch fix <ref> python node go java platforms tests workaround delete remove change set add") && !s.has(unrelatedChange) ||
		s.hasWord("with once if") && !s.hasWord("seed seeds same nothing no") || s.has(changed) {
		signs &^= passedLater
	}
	return signs
}

// bodyAgrees is true where the title makes a claim and only the body says that a test is meant.
func (c setting) bodyAgrees(opening *post, m match) bool {
	return !c.foreign && !c.wishful && slices.ContainsFunc(opening.sentences, func(s *sentence) bool {
		return s.place != inHeading && s.place != inUnticked && s.has(testActs) && (m.Cue == flakyWord || s.has(aboutCI|claims|howOften)) || m.Cue == flakyWord && s.has(aboutCI) && !c.chore
	})
}

// showsFlakiness gives the reason if a post's logs and seeds say it without words.
func (p *post) showsFlakiness() string {
	if slices.ContainsFunc(p.failed, func(r loggedRun) bool { return r.Flaky }) {
		return "A log shows a test that failed and then passed on a retry."
	}
	good := slices.IndexFunc(p.seeds, func(s saidSeed) bool { return s.outcome == passes })
	if good >= 0 && len(p.failed) > 0 && slices.ContainsFunc(p.seeds, func(s saidSeed) bool { return s.outcome == fails && s.Value != p.seeds[good].Value }) &&
		!slices.ContainsFunc(p.sentences, func(s *sentence) bool { return s.hasWord("upgrade upgrading version bump before") }) {
		return "The tests pass with one seed and fail with another."
	}
	return ""
}

func (p *post) where(s *sentence) string {
	switch {
	case s.place == inTitle:
		return "The title"
	case p.index == 0:
		return "The description"
	}
	return "A comment"
}

func describe(c cue) string {
	switch c {
	case flakyWord:
		return "is flaky"
	case unstable:
		return "is unstable"
	case passesOnRerun:
		return "passes when run again"
	case byOrder:
		return "depends on the order of tests"
	case bySeed:
		return "depends on the seed"
	}
	return "fails only some of the time"
}

// FlakyLabel reports whether a label's name means "flaky test", as flaky-test and kind/flake do.
func FlakyLabel(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !wordCharacter(r) || r == '_' })
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return oneOf(word, list) })
	}
	switch {
	case has("not non no nix nixos detection feature"):
		return false
	case has("flaky flakey flake flakiness flakytest flakytests"):
		return true
	}
	return has("flakes intermittent intermittency sporadic spurious unstable flapping flappy random nondeterministic") && has("test tests ci testing spec specs")
}
