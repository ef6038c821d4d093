package triage

import "slices"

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
	// "If you run it alone, it passes" supposes nothing.
	if m, ok := s.first(supposed); ok && s.place != inTitle && (s.word(m.Start+2) != "run" || !s.has(byOrder)) {
		limit = m.Start
	}
	for _, m := range s.matches {
		switch {
		case m.Cue&claims == 0 || m.Start >= limit:
		case m.Cue == sometimes && !s.near(m, fails, claimReach) && !s.terseAnswer() &&
			(!s.covers(m.Start, passes) || !s.hasWord("%")):
		case m.Cue == flakyWord && anyWord(s.tokens[:m.Start], "thought assumed mistook took hoped") && s.has(believed):
			// What somebody once took it for is not what it is.
		case s.word(m.Start) == "unstable" && s.describesOther(m):
		case m.Cue == bySeed && !s.has(fails) && !s.has(aboutTest):
		default:
			return m, true
		}
	}
	return match{}, false
}

// describesOther is true for "use of an unstable option", where the word belongs to a noun that is no test.
func (s *sentence) describesOther(m match) bool {
	const reach = 5
	return oneOf(s.word(m.Start-1), "of for an use uses using") && m.End < len(s.tokens) &&
		!slices.ContainsFunc(s.matches, func(other match) bool {
			return other.Cue&(aboutTest|aboutCI|aboutJob|fails) != 0 && other.Start >= m.End && other.Start-m.End <= reach
		}) && !s.hasWord("<name> <quoted> result results")
}

// terseAnswer is true for "About one run in four:", where the failure goes without saying.
func (s *sentence) terseAnswer() bool {
	return s.place != inTitle && (len(s.tokens) <= terseWords || s.word(0) == "not" || s.word(len(s.tokens)-1) == ":" ||
		s.hasWord("happens happen happened occurs occur see seen"))
}

// saysOfTest is true for "the tests are flaky" and "the specs depend on the seed", unlike "flaky tests are a pain".
func (s *sentence) saysOfTest(m match) bool {
	subject, ok := s.first(aboutTest)
	return ok && subject.Start <= m.Start && (m.Cue&(flakyWord|unstable) == 0 || s.near(m, aboutTest, choreReach))
}

// denies reports whether a sentence says that the failure is not flaky.
func (s *sentence) denies() bool {
	ownChange := s.has(ownFault) && !s.has(claims|hedged|believed|supposed|passes|unrelatedChange)
	return (ownChange || s.has(denial) && (!s.has(qualified) || s.hasPair("after", "all")) && !s.tellsRate()) &&
		!s.question && !s.ofForm()
}

// tellsRate is true for "not flaky, but a real race that the test hits 5% of the time", which still passes and fails.
func (s *sentence) tellsRate() bool {
	return s.hasWord("%") && s.has(sometimes|howOften) && !s.has(always)
}

func (s *sentence) saysAlways() bool {
	return s.has(always) && !s.has(qualified|supposed) && (!s.has(claims) || s.has(believed)) &&
		(!s.has(passes) || s.has(corrected)) && !s.question && !s.ofForm()
}
