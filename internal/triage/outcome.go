package triage

import (
	"slices"
)

// outcome says what the sentence says of the word at i: fails, passes or neither.
// Its clause decides, read in the direction in which the clause is written:
// "fails with 1 and passes with 2", or "1 fails and 2 passes".
func (s *sentence) outcome(i int, subject func(token) bool) cue {
	start, end := i, i
	for start > 0 && !s.breaksClause(start-1) {
		start--
	}
	for end < len(s.tokens) && !s.breaksClause(end) {
		end++
	}
	if found := s.outcomeWithin(i, start, end, subject); found != 0 {
		return found
	}
	found := s.outcomeWithin(i, 0, len(s.tokens), subject)
	if found != 0 && slices.ContainsFunc(s.tokens[start:end], isNot) && oneOf(s.word(start-1), "but while whereas ,") {
		// "1 passes, but 2 does not."
		return found ^ (fails | passes)
	}
	return found
}

func (s *sentence) outcomeWithin(i, start, end int, subject func(token) bool) cue {
	var before, after cue
	firstCue := end
	for _, m := range s.matches {
		if m.Cue&(fails|passes) == 0 || m.Start < start || m.Start >= end {
			continue
		}
		firstCue = min(firstCue, m.Start)
		if m.Start < i {
			before = m.Cue
		} else if after == 0 {
			after = m.Cue
		}
	}
	if after == 0 || before != 0 && !slices.ContainsFunc(s.tokens[start:firstCue], subject) {
		return before
	}
	return after
}

func (s *sentence) breaksClause(i int) bool {
	if s.word(i) == "," {
		return !isValue(s.word(i+1)) || !isValue(s.word(i-1))
	}
	return oneOf(s.word(i), "but while whereas though although however")
}

func isValue(word string) bool { return word == wordNumber || word == wordHex }
