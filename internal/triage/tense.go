package triage

// saysFailing reports whether a post's prose tells of a failure at all.
func (p *post) saysFailing() bool {
	return p.anySentence(func(s *sentence) bool {
		return s.has(fails|flakyWord|again|unfixed) || s.hasWord("reproduce reproduces reproduced repro back")
	})
}

// recallsFailure reports whether a post shows the failure as it was, to explain a fix
// or for the record. In doubt it does not: a missed failure costs more than a reopening.
func (p *post) recallsFailure() bool {
	switch {
	case p.anySentence(func(s *sentence) bool { return s.hasWord("still") }):
		return false
	case p.anySentence((*sentence).ofOldCode):
		return true
	case p.saysAgain(), p.anySentence(func(s *sentence) bool {
		return s.question || s.has(unfixed) ||
			s.hasWord("but however yet despite although though after since today new back thought supposedly")
	}):
		return false
	}
	return p.anySentence(func(s *sentence) bool {
		return s.has(fixedBy|fixMerged) || s.hasWord("original originally old posterity previously") ||
			s.hasPair("used", "to")
	})
}

// ofOldCode reports whether a sentence is about the code without its fix.
func (s *sentence) ofOldCode() bool {
	const fix = "fix patch change " + wordRef
	reverted := s.hasWord("with") && s.hasPair(fix, "reverted") || s.hasWord("if when") && s.hasPair("revert", fix)
	return reverted || s.hasPair("before without reverting", fix) && !s.hasWord("and both")
}

// hasPair reports whether a word of one list comes before a word of the other, with at most an article between.
func (s *sentence) hasPair(firsts, seconds string) bool {
	for i, t := range s.tokens {
		if oneOf(t.word, firsts) &&
			(oneOf(s.word(i+1), seconds) || oneOf(s.word(i+1), "the this that my your") && oneOf(s.word(i+2), seconds)) {
			return true
		}
	}
	return false
}
