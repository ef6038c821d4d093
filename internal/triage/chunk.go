package triage

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/spell"
)

const (
	minCommitDigits = 7
	maxCommitDigits = 40
)

var oftenMisspelt = strings.Fields(`intermittently intermittent occasionally occasional sporadically sporadic
	flakiness randomly sometimes spuriously spurious failures failure unstable unreliable nondeterministic
	deterministic inconsistently`)

// chunk adds the tokens of one run of characters without spaces.
func (l *lexer) chunk(text string) {
	if strings.HasPrefix(text, "_") && strings.HasSuffix(text, "_") {
		text = strings.Trim(text, "_") // emphasis
	}
	switch {
	case text == "":
	case oneOf(text, "ITs UnitTests UnitTest"):
		l.add("tests", text)
	case lowerCase(text):
		l.word(text, text)
	case len(text) > maxNameBytes || text[0] == '@':
		l.add(wordName, "")
	case digits(strings.TrimPrefix(text, "-")):
		l.add(wordNumber, text)
	case text[0] == '#' && digits(text[1:]):
		l.add(wordRef, text)
	case l.seedSetting(text) || l.splitLabel(text):
	case hexNumber(text):
		l.add(wordHex, text)
	default:
		l.optionOrName(text)
	}
}

// optionOrName reads a chunk that is no plain word and no number.
func (l *lexer) optionOrName(text string) {
	option := text[0] == '-'
	switch shape := shapeOf(text); {
	case option && list.AnyIn(text, "shuffle", "random"):
		l.add("shuffle", text)
	case kit.HasPrefix(text, "-count=", "--count="):
		l.add("count", text)
	case option && strings.Contains(text, "="), strings.HasPrefix(text, "--") && strings.Count(text, "-") > len("--"):
		l.add(wordName, "")
	case shape != "":
		l.add(shape, text)
	default:
		l.compound(text)
	}
}

func (l *lexer) word(lower, text string) {
	if meaning, ok := glossary()[lower]; ok {
		l.addWords(meaning)
		return
	}
	switch lower {
	case "cannot", "cant":
		l.addWords("can not")
	case "wont":
		l.addWords("will not")
	case "dont", "doesnt", "didnt":
		l.addWords("do not")
	case "isnt":
		l.addWords("is not")
	default:
		if len(lower) >= len("failure") && !lexicon().Knows(lower) {
			lower = spell.Corrected(lower, oftenMisspelt)
		}
		l.add(lower, text)
	}
}

// compound splits "re-run", "kind/flake", "3/10" and "isn't" into the lexicon's words.
func (l *lexer) compound(text string) {
	lower := strings.ReplaceAll(strings.ToLower(text), "’", "'")
	if stem, suffix, found := strings.Cut(lower, "'"); found {
		l.contraction(stem, suffix)
		return
	}
	if a, b, _ := strings.Cut(lower, "/"); digits(a) && digits(b) {
		l.add(wordNumber, a)
		l.add("/", "")
		l.add(wordNumber, b)
		return
	}
	if rest := strings.TrimLeft(lower, "0123456789"); rest != lower {
		switch {
		case slices.Contains([]string{"st", "nd", "rd", "th"}, rest):
			l.add(wordOrdinal, text)
			return
		case rest == "x":
			l.add(wordNumber, "")
			l.addWords("times")
			return
		case strings.Trim(rest, "0123456789.-") == "":
			// A range or a fraction counts things, but is no seed.
			l.add(wordNumber, "")
			return
		}
	}
	if rest, ok := strings.CutPrefix(lower, "re-"); ok {
		lower = "re" + rest
	}
	if lower == "e.g" || lower == "i.e" {
		lower = "eg"
	}
	for part := range strings.FieldsFuncSeq(lower, func(r rune) bool { return !wordCharacter(r) }) {
		l.word(part, text)
	}
}

func (l *lexer) contraction(stem, suffix string) {
	switch {
	case stem == "":
	case suffix == "t":
		l.word(stem+"t", stem)
		if l.tokens[len(l.tokens)-1].word != "not" {
			l.tokens[len(l.tokens)-1].word = strings.TrimSuffix(stem, "n")
			l.addWords("not")
		}
	case suffix == "s" && stem == "let":
		l.addWords("let us")
	default:
		l.word(stem, stem)
		l.addWords(map[string]string{"s": "is", "re": "are", "m": "am", "ve": "have", "d": "would", "ll": "will"}[suffix])
	}
}

// splitLabel splits a label from what follows it without a space, as in "flaky:TestA" and "PR#12".
func (l *lexer) splitLabel(text string) bool {
	i := strings.IndexAny(text, ":#")
	if i <= 0 || strings.HasPrefix(text[i:], "::") {
		return false
	}
	label, rest := text[:i], text[i+1:]
	switch {
	case text[i] == '#' && digits(rest) && (strings.EqualFold(label, "pr") || strings.EqualFold(label, l.repo)):
		l.add(wordRef, text[i:])
	case text[i] == ':' && !identifier(label) && !digits(label):
		l.chunk(label)
		l.add(":", "")
		l.chunk(rest)
	default:
		return false
	}
	return true
}

// seedSetting reads "--seed", "seed=1" and "MY_SEED=1" as the word "seed" and any value.
func (l *lexer) seedSetting(text string) bool {
	key, value, _ := strings.Cut(strings.Replace(text, ":", "=", 1), "=")
	if _, ok := seedKey(key); !ok {
		return false
	}
	l.add("seed", key)
	if value, _, _ = strings.Cut(value, ":"); flake.ValidSeed(value) {
		l.add(wordNumber, value)
	}
	return true
}

func lowerCase(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
}

func digits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func hexNumber(text string) bool {
	return (len(text) >= minCommitDigits || strings.HasPrefix(text, "0x")) && strings.ContainsAny(text, "0123456789") &&
		flake.ValidSeed(text)
}
