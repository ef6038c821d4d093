package triage

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxSentenceWords splits a sentence that never ends.
const maxSentenceWords = 100

// questionWords holds the words that open a question.
const questionWords = "is are was were do does did can could should would will has have what why how when where " +
	"which who if any anyone"

// place is where in a post a sentence stands.
type place int

const (
	inParagraph place = iota
	inTitle
	inHeading
	inList
	inTable
	// inUnticked is an empty checkbox: a form's other choice, or a list of tests to mend.
	inUnticked
)

// sentence is tokens, and the cues found in them.
type sentence struct {
	tokens   []token
	place    place
	question bool
	// tags is how many tokens at the start of a title stand in square brackets.
	tags int
	// intro is the heading, table header or line ending in a colon that introduces it.
	intro   *sentence
	matches []match
	cues    cue
}

// split cuts the tokens of a paragraph into sentences.
func split(tokens []token, at place) []*sentence {
	var sentences []*sentence
	for len(tokens) > 0 {
		end := 0
		for end < min(len(tokens), maxSentenceWords) && !endsSentence(tokens, end, at) {
			end++
		}
		s := &sentence{place: at, question: end < len(tokens) && tokens[end].word == wordAsk}
		s.tokens = slices.DeleteFunc(tokens[:end:end], func(t token) bool { return t.word == wordStop || t.word == wordAsk })
		if comma := indexWord(s.tokens, ","); comma >= 0 && s.question && at != inTitle && !oneOf(s.word(0), questionWords) {
			// "It fails at random, perhaps a race?" asks only about its last part.
			s.question = !anyWord(s.tokens[:comma], "fails failed failing")
		}
		if len(s.tokens) > 0 {
			s.findCues()
			sentences = append(sentences, s)
		}
		if end < len(tokens) && endsSentence(tokens, end, at) {
			end++
		}
		tokens = tokens[end:]
	}
	return sentences
}

// endsSentence takes a title as one sentence, whatever marks it has.
func endsSentence(tokens []token, i int, at place) bool {
	if tokens[i].word != wordStop && tokens[i].word != wordAsk {
		return false
	}
	return i == len(tokens)-1 || at != inTitle && (i == 0 || !oneOf(tokens[i-1].word, "eg vs cf approx"))
}

func (s *sentence) findCues() {
	words := make([]string, len(s.tokens))
	for i, t := range s.tokens {
		words[i] = t.word
	}
	s.matches = lexicon().Find(words)
	hidden := false
	for _, m := range s.matches {
		// What the hidden words were still tells whose tests they are.
		if s.cues |= m.Cue & (elsewhere | otherFlakes); m.Cue == noise && !s.inFlakyTest(m) {
			hidden = true
			clear(words[m.Start:m.End])
		}
	}
	if hidden {
		s.matches = lexicon().Find(words)
	}
	for i, m := range s.matches {
		if m.Cue == rate {
			s.matches[i].Cue = s.rateCue(m)
		}
	}
	s.matches = slices.DeleteFunc(slices.Clone(s.matches), s.negated)
	for i, m := range s.matches {
		if m.Cue&(fails|passes) != 0 && s.afterNot(m.Start) {
			s.matches[i].Cue ^= fails | passes
		}
		s.cues |= s.matches[i].Cue
	}
}

// inFlakyTest is true for the "connection tests" of "flaky connection tests", which no other meaning may hide.
func (s *sentence) inFlakyTest(m match) bool {
	return slices.ContainsFunc(s.matches, func(other match) bool {
		return other.Cue == flakyTest && other.Start <= m.Start && m.End <= other.End
	})
}

const (
	claims   = flakyWord | unstable | sometimes | comesAndGoes | passesOnRerun | byOrder | bySeed
	allKinds = kindOrder | kindTolerance | kindTimeout | kindCrash | kindRace | kindNetwork | kindResource
)

// rateCue tells "3 of 10 runs" from "10 of 10 runs" and "3 of 10 tests".
func (s *sentence) rateCue(m match) cue {
	var numbers []string
	for _, t := range s.tokens[m.Start:m.End] {
		if t.word == wordNumber || oneOf(t.word, "two three four five ten twenty hundred") {
			numbers = append(numbers, strings.ToLower(t.text))
		}
	}
	hundred := slices.Equal(numbers, []string{"100"})
	switch {
	case s.countsTests(m), slices.Contains(numbers, "0"), hundred && oneOf(s.word(m.Start), wordClasses["pass"]):
		return 0
	case len(numbers) == 2 && numbers[0] == numbers[1] && numbers[0] != "", hundred && s.hasWord("%"):
		return always
	}
	return sometimes
}

// countsTests reports whether a rate is of tests or platforms, and not of runs.
func (s *sentence) countsTests(m match) bool {
	const nouns = "tests specs examples cases files suites matrix platforms versions configurations"
	inside := isValue(s.word(m.Start)) && oneOf(s.word(m.Start+1), "test "+nouns) && !oneOf(s.word(m.Start+2), "run runs")
	after := oneOf(s.word(m.End), nouns) || oneOf(s.word(m.End+1), nouns) && !oneOf(s.word(m.End), "of , the")
	return inside || after || s.word(m.End-2) == "matrix"
}

// negated reports whether the words around a match undo it, as a "not" does.
func (s *sentence) negated(m match) bool {
	if m.Cue == aboutChore {
		// "The upload tests" are tests.
		return oneOf(s.word(m.End), "test tests spec specs")
	}
	if m.Cue&(claims|allKinds|always|blamed|howOften|timing|explained) == 0 {
		return false
	}
	if m.Cue&(passesOnRerun|bySeed) != 0 && slices.ContainsFunc(s.tokens[m.Start:m.End], isNot) {
		return true
	}
	if m.Cue == passesOnRerun {
		return s.afterNot(m.Start) || anyWord(s.tokens[m.Start:m.End], "still should until") ||
			slices.ContainsFunc(s.matches, func(other match) bool { return other.Cue == changed })
	}
	return s.afterNot(m.Start)
}

func isNot(t token) bool { return oneOf(t.word, "not never no nor neither") }

func (s *sentence) afterNot(at int) bool {
	const reach = 4
	for i := at - 1; i >= max(0, at-reach); i-- {
		if isNot(s.tokens[i]) || i == at-1 && oneOf(s.tokens[i].word, "nothing none") {
			return true
		}
		if !oneOf(s.tokens[i].word, "a an be to seem look like appear really actually even longer been get able") {
			break
		}
	}
	return false
}

// has reports whether the sentence has any of the cues. A nil sentence has none.
func (s *sentence) has(cues cue) bool { return s != nil && s.cues&cues != 0 }

func (s *sentence) hasWord(words string) bool { return s != nil && anyWord(s.tokens, words) }

// ofForm reports whether the words may be an issue form's, and so not the author's.
func (s *sentence) ofForm() bool { return s.place == inHeading || s.place == inUnticked }

// word returns the word at i, or "" outside the sentence.
func (s *sentence) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].word
}

// first returns the first match of any of the cues.
func (s *sentence) first(cues cue) (match, bool) {
	return kit.First(s.matches, func(m match) bool { return m.Cue&cues != 0 })
}

// near reports whether one of the cues is within reach words of m.
func (s *sentence) near(m match, cues cue, reach int) bool {
	return s.has(cues) && slices.ContainsFunc(s.matches, func(other match) bool {
		return other.Cue&cues != 0 && other.Start-m.End <= reach && m.Start-other.End <= reach
	})
}

// covers reports whether the word at i is part of a match of one of the cues.
func (s *sentence) covers(i int, cues cue) bool {
	return s.near(match{Start: i, End: i + 1}, cues, -1)
}
