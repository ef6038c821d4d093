package triage

import "slices"

// saysFailing reports whether a post's prose tells of a failure at all.
func (p *post) saysFailing() bool {
	return slices.ContainsFunc(p.sentences, func(s *sentence) bool {
		return s.has(fails|flakyWord|again|unfixed) || s.hasWord("reproduce reproduces reproduced repro back")
	})
}

// looksBack reports whether a post shows the failure as it was, to explain a fix
// or for the record. In doubt it does not: a missed failure costs more than a reopening.
func (p *post) looksBack() bool {
	says := func(is func(*sentence) bool) bool { return slices.ContainsFunc(p.sentences, is) }
	switch {
	case says(func(s *sentence) bool { return s.hasWord("still") }):
		return false
	case says((*sentence).ofOldCode):
		return true
	case p.saysAgain(), says(func(s *sentence) bool {
		return s.question || s.has(unfixed) || s.hasWord("but however yet despite although though after since today new back thought supposedly")
	}):
		return false
	}
	return says(func(s *sentence) bool {
		return s.has(fixedBy|fixMerged) || s.hasWord("original originally old posterity previously") || s.hasPair("used", "to")
	})
}

// ofOldCode reports whether a sentence is about the code without its fix.
func (s *sentence) ofOldCode() bool {
	const fix = "fix patch change " + wordRef
	return s.hasPair("before without reverting", fix) && !s.hasWord("and both") || s.hasWord("with") && s.hasPair(fix, "reverted") || s.hasWord("if when") && s.hasPair("revert", fix)
}

// hasPair reports whether a word of one list comes before a word of the other, with at most an article between.
func (s *sentence) hasPair(firsts, seconds string) bool {
	for i, t := range s.tokens {
		if oneOf(t.word, firsts) && (oneOf(s.word(i+1), seconds) || oneOf(s.word(i+1), "the this that my your") && oneOf(s.word(i+2), seconds)) {
			return true
		}
	}
	return false
}
