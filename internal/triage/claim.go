package triage

const (
	// claimReach is how many words may part "sometimes" from "fails".
	claimReach = 8
	// terseWords is the length of an answer such as "Only now and then".
	terseWords = 5
)

// states reports whether the author asserts what a sentence says. A form's filled-in field counts as asserted.
func (s *sentence) states() bool {
	return !s.question && s.place != inUnticked || s.place == inHeading && s.has(flakyWord)
}

// claims returns the ways in which a sentence says that something both passes and fails.
func (s *sentence) claims() (found cue) {
	if !s.has(claims) || s.has(denial) || s.has(believed) && s.has(always) {
		return 0
	}
	limit := len(s.tokens)
	if m, ok := s.first(supposed); ok && s.place != inTitle {
		limit = m.Start
	}
	for _, m := range s.matches {
		// "Sometimes" is a claim only of a failure, unless it is the whole answer.
		bare := m.Cue == sometimes && !s.near(m, fails|passes, claimReach) && len(s.tokens) > terseWords
		if m.Start < limit && (!bare || s.place == inTitle) {
			found |= m.Cue & claims
		}
	}
	return found
}

func claimsIn(sentences []*sentence) (found cue) {
	for _, s := range sentences {
		found |= s.claims()
	}
	return found
}

// denies reports whether a sentence says that the failure is not flaky.
func (s *sentence) denies() bool {
	return !s.ofForm() && !s.has(supposed) && (s.has(denial) && !s.has(qualified) || s.has(corrected) && s.saysAlways())
}

func (s *sentence) saysAlways() bool {
	return s.has(always) && !s.has(qualified|supposed) && (!s.has(claims) || s.has(believed))
}

// afterTags returns a title without the "[CI]" or "area:" before it.
func (s *sentence) afterTags() *sentence {
	const labelWords = 4
	start := s.tags
	if colon := indexWord(s.tokens, ":"); colon >= 0 && colon <= start+labelWords {
		start = colon + 1
	}
	rest := &sentence{tokens: s.tokens[start:], place: s.place}
	rest.findCues()
	return rest
}
