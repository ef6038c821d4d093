package triage

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// token is a word of prose, or a run of text that stands for one thing.
type token struct {
	// word is what the lexicon sees: a lower-case English word, a mark, or one of the words below.
	word string
	// text is as written. For a seed, it is what sets it.
	text string
	// code is true inside backticks or quotation marks.
	code bool
}

const (
	wordTest    = "<test>"    // an identifier shaped like a test's name
	wordSuite   = "<suite>"   // one shaped like a test class or file
	wordName    = "<name>"    // any other identifier
	wordQuoted  = "<quoted>"  // several words in quotation marks or backticks
	wordCommand = "<command>" // a command that runs tests
	wordNumber  = "<n>"
	wordHex     = "<hex>"
	wordOrdinal = "<nth>"
	wordURL     = "<url>"
	wordRef     = "<ref>" // a pull request or commit
	wordStop    = "."
	wordAsk     = "?"
)

const (
	// maxSpanBytes is the longest quotation, code span or HTML tag.
	maxSpanBytes = 1000
	// maxNameBytes is the longest identifier.
	maxNameBytes = 300
)

// lexer turns the prose of a post into tokens.
type lexer struct {
	repo   string
	tokens []token
	// budget is how many more steps the post may take.
	budget int
}

func (l *lexer) add(word, text string) { l.tokens = append(l.tokens, token{word: word, text: text}) }

func (l *lexer) addWords(words string) {
	for word := range strings.FieldsSeq(words) {
		l.add(word, word)
	}
}

func (l *lexer) scan(text string) {
	for ; text != "" && l.budget > 0; l.budget-- {
		text = l.step(strings.TrimLeft(text, " \t"))
	}
}

// step reads one thing from the start of text and returns the rest.
func (l *lexer) step(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	rest := text[size:]
	switch {
	case kit.HasPrefix(text, "https://", "http://"):
		address := cutURL(text)
		l.address(address)
		return text[max(len(address), len("http://")):]
	case unspaced(r):
		meaning, length := translate(text)
		l.addWords(meaning)
		return text[max(length, size):]
	case strings.HasPrefix(text, "~~"):
		// Struck-out words are taken back.
		_, after := enclosed(text[2:], "~~")
		return after
	case r == '<' && htmlTag(rest):
		_, after := enclosed(rest, ">")
		return after
	case closerOf(r) != "":
		return l.span(r, rest)
	case wordCharacter(r) || strings.ContainsRune("#@-./", r) && startsWord(strings.TrimLeft(head(rest, 2), "-/")):
		end := chunkEnd(text)
		if strings.HasPrefix(text[end:], "(") && strings.HasSuffix(text[:end], "seed") && text[:end] != "seed" {
			// A call in source code, such as random.seed(0).
			l.add(wordName, "")
			return text[end:]
		}
		l.chunk(text[:end])
		return text[end:]
	}
	l.mark(r, rest)
	return rest
}

func (l *lexer) mark(r rune, rest string) {
	switch r {
	case '.', '!', '。', '！':
		l.add(wordStop, "")
	case '?', '？':
		l.add(wordAsk, "")
	case '✅', '🟢', '✔', '✓':
		l.addWords("passes")
	case '❌', '🔴', '✗', '✘':
		l.addWords("fails")
	case ';':
		l.add("but", "")
	case ',', ':', '%', '|':
		l.add(string(r), "")
	case '-', '—', '–':
		if strings.HasPrefix(rest, " ") {
			l.add(",", "")
		}
	}
}

func closerOf(r rune) string {
	switch r {
	case '`', '"', '\'':
		return string(r)
	case '“':
		return "”"
	case '‘':
		return "’"
	case '「':
		return "」"
	}
	return ""
}

// enclosed splits text at a closer that is near enough. Without one, after is all of text.
func enclosed(text, closer string) (inner, after string) {
	if end := strings.Index(head(text, maxSpanBytes), closer); end >= 0 {
		return text[:end], text[end+len(closer):]
	}
	return "", text
}

// span reads a code span or a quotation, whose opening mark has been taken.
func (l *lexer) span(opener rune, text string) string {
	if opener == '`' {
		text = strings.TrimLeft(text, "`")
	}
	inner, after := enclosed(text, closerOf(opener))
	if opener == '`' {
		after = strings.TrimLeft(after, "`")
	} else if startsWord(after) && opener == '\'' {
		return text
	}
	first := len(l.tokens)
	l.spanContent(opener, strings.TrimSpace(inner))
	kept := l.tokens[:first]
	for _, t := range l.tokens[first:] {
		if t.code = true; t.word != wordStop && t.word != wordAsk {
			kept = append(kept, t)
		}
	}
	l.tokens = kept
	return after
}

func (l *lexer) spanContent(opener rune, inner string) {
	_, second, _ := strings.Cut(inner, " ")
	oneWord := !strings.Contains(inner, " ") && !strings.ContainsFunc(inner, unspaced)
	switch {
	case inner == "":
	case isCommand(inner):
		l.add(wordCommand, inner)
	case oneWord || chunkEnd(inner) == len(inner) || setsSeed(inner) || strings.HasSuffix(inner, " FAILED"):
		l.scan(strings.ReplaceAll(inner, "`", ""))
	case opener == '`' && definedTitle(inner) != "":
		l.addWords("test")
		l.add(wordQuoted, definedTitle(inner))
	case strings.Count(inner, " ") == 1 && (strings.Contains(second, "::") || testName(second)):
		// nextest writes the binary, a space, and the test.
		l.scan(second)
	default:
		l.add(wordQuoted, inner)
	}
}

func (l *lexer) address(address string) {
	if ref, ok := reference(address, l.repo); ok {
		l.add(wordRef, ref)
	} else {
		l.add(wordURL, address)
	}
}

func htmlTag(text string) bool {
	text = strings.TrimPrefix(text, "/")
	end := strings.IndexAny(head(text, len("blockquote>")), " />")
	return end > 0 && oneOf(text[:end], "a b i p br em h1 h2 h3 h4 li ul ol td th tr div img sub sup code span table "+
		"tbody thead strong details summary blockquote")
}

func wordCharacter(r rune) bool {
	if r < utf8.RuneSelf {
		letter := 'a' <= r|0x20 && r|0x20 <= 'z'
		return letter || r == '_' || '0' <= r && r <= '9'
	}
	return !unspaced(r) && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func startsWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return wordCharacter(r)
}

// chunkEnd returns the length of the word, identifier, path or option that starts text.
func chunkEnd(text string) int {
	end := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		i += size
		switch {
		case wordCharacter(r):
			end = i
		case r == '[' && end == i-1 && end > 0 && identifier(text[:end]):
			// The parameters of a test.
			if inner, _ := enclosed(text[i:], "]"); inner != "" {
				return i + len(inner) + 1
			}
			return end
		case !strings.ContainsRune(`-./:#\$='’@+`, r):
			return end
		}
	}
	return end
}
