// Package phrase finds many short word patterns in a sentence at once, in time
// linear in its length.
//
// Patterns are separated by ";" or a new line, and their parts by spaces:
//
//	a|b|@class   one of these words, or of a named class
//	a|b?         the same, or nothing
//	~3           up to three words of any kind
//	^ and $      the start and the end of the sentence
//
// A pattern starts, after any ^, with words that are not optional. A line that
// ends in | goes on in the next.
package phrase

import (
	"slices"
	"strconv"
	"strings"
)

// Match says that words[Start:End] fit a pattern of Cue.
type Match[Cue any] struct {
	Cue        Cue
	Start, End int
}

// Rule gives the patterns of one cue.
type Rule[Cue any] struct {
	Cue      Cue
	Patterns string
}

// Set is compiled rules. It is safe for concurrent use.
type Set[Cue any] struct {
	// ids numbers the known words from 1.
	ids     map[string]int
	byFirst map[int][]*pattern[Cue]
}

type pattern[Cue any] struct {
	cue      Cue
	anchored bool
	rest     []part
}

type part struct {
	words    []int
	sketch   sketch
	optional bool
	gap      int
	end      bool
}

// sketch is a set of words that may hold more than was put in. It rules most patterns out at little cost.
type sketch [4]uint64

const sketchWordBits = 64

func (s *sketch) add(id int) { s[id/sketchWordBits%len(s)] |= 1 << (id % sketchWordBits) }

func (s *sketch) meets(other *sketch) bool {
	return s[0]&other[0]|s[1]&other[1]|s[2]&other[2]|s[3]&other[3] != 0
}

// possible is false if a sentence has no word for one of the parts.
func possible(parts []part, sentence *sketch) bool {
	for i := range parts {
		if p := &parts[i]; p.words != nil && !p.optional && !p.sketch.meets(sentence) {
			return false
		}
	}
	return true
}

// Compile builds a Set. A class is words separated by spaces. The rules are
// part of the program, so an unknown class panics.
func Compile[Cue any](classes map[string]string, rules []Rule[Cue]) *Set[Cue] {
	s := &Set[Cue]{ids: map[string]int{}, byFirst: map[int][]*pattern[Cue]{}}
	for _, rule := range rules {
		patterns := strings.ReplaceAll(strings.ReplaceAll(rule.Patterns, "\t", ""), "|\n", "|")
		for text := range strings.FieldsFuncSeq(patterns, func(r rune) bool { return r == ';' || r == '\n' }) {
			text, anchored := strings.CutPrefix(strings.TrimSpace(text), "^")
			var parts []part
			for field := range strings.FieldsSeq(text) {
				parts = append(parts, s.part(classes, field))
			}
			if parts == nil {
				continue
			}
			p := &pattern[Cue]{cue: rule.Cue, anchored: anchored, rest: parts[1:]}
			for _, id := range parts[0].words {
				s.byFirst[id] = append(s.byFirst[id], p)
			}
		}
	}
	return s
}

func (s *Set[Cue]) part(classes map[string]string, field string) part {
	if gap, err := strconv.Atoi(field[1:]); err == nil && field[0] == '~' {
		return part{gap: gap}
	}
	if field == "$" {
		return part{end: true}
	}
	field, optional := strings.CutSuffix(field, "?")
	p := part{optional: optional}
	for choice := range strings.SplitSeq(field, "|") {
		if name, isClass := strings.CutPrefix(choice, "@"); isClass {
			if choice = classes[name]; choice == "" {
				panic("phrase: unknown class " + name)
			}
		}
		for word := range strings.FieldsSeq(choice) {
			if s.ids[word] == 0 {
				s.ids[word] = len(s.ids) + 1
			}
			p.words = append(p.words, s.ids[word])
			p.sketch.add(s.ids[word])
		}
	}
	slices.Sort(p.words)
	p.words = slices.Compact(p.words)
	return p
}

// Knows reports whether any pattern has the word.
func (s *Set[Cue]) Knows(word string) bool { return s.ids[word] != 0 }

// Find returns the matches in order of their start.
func (s *Set[Cue]) Find(words []string) []Match[Cue] {
	ids := make([]int, len(words))
	var sentence sketch
	for i, word := range words {
		if ids[i] = s.ids[word]; ids[i] != 0 {
			sentence.add(ids[i])
		}
	}
	var matches []Match[Cue]
	for start, id := range ids {
		for _, p := range s.byFirst[id] {
			if p.anchored && start > 0 || !possible(p.rest, &sentence) {
				continue
			}
			if end, ok := fit(p.rest, ids, start+1); ok {
				matches = append(matches, Match[Cue]{p.cue, start, end})
			}
		}
	}
	return matches
}

// fit matches parts from ids[at], and returns where they end.
func fit(parts []part, ids []int, at int) (end int, ok bool) {
	if len(parts) == 0 {
		return at, true
	}
	p := &parts[0]
	switch {
	case p.end:
		return at, at == len(ids)
	case p.gap > 0:
		for next := at; next <= min(at+p.gap, len(ids)); next++ {
			if end, ok := fit(parts[1:], ids, next); ok {
				return end, true
			}
		}
		return 0, false
	case at < len(ids) && ids[at] != 0:
		if _, found := slices.BinarySearch(p.words, ids[at]); found {
			if end, ok := fit(parts[1:], ids, at+1); ok {
				return end, true
			}
		}
	}
	if p.optional {
		return fit(parts[1:], ids, at)
	}
	return 0, false
}
