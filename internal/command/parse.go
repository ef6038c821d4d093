package command

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/markdown"
)

// maxPerComment is how many commands of one comment are read.
const maxPerComment = 10

// codeIndent is the indentation at which Markdown shows a line as code.
const codeIndent = 4

// noFlake ends "/flaky not" as a sentence, which may go on to give a reason. "Not flaky any more" means fixed.
var noFlake = regexp.MustCompile(`(?i)^(?:a )?flak(?:e|e?y)(?: test)?(?:$|[,.;:!]| [-–—(])`)

// Parse returns the commands in a comment, in order. Past maxPerComment, one
// last Command holds a Problem that says so.
func Parse(body string) []Command {
	var commands []Command
	for _, line := range markdown.Lines(body) {
		prefix, rest, ok := cutPrefix(line.Text)
		if !ok || line.Quoted || line.Block != 0 {
			continue
		}
		if len(commands) == maxPerComment {
			problem := fmt.Sprintf("Only the first %d commands of a comment are read. Post the rest in another.", maxPerComment)
			return append(commands, Command{Problem: problem})
		}
		c := parseLine(strings.ToValidUTF8(rest, "\ufffd"))
		// A slip may be meant for another bot, so it changes nothing.
		if prefix != Prefix && c.Needs > Anyone {
			entry, _ := lookup(c.Name)
			c = Command{Problem: "Commands start with `" + Prefix + "`. Did you mean `" + entry.Usage + "`?"}
		}
		commands = append(commands, c)
	}
	return commands
}

// Starts reports whether a line of prose is a command, right or wrong.
func Starts(line string) bool {
	_, _, ok := cutPrefix(line)
	return ok
}

// cutPrefix takes Prefix, a slip for it, or the bot's name before a command's, off the start of a line.
func cutPrefix(line string) (prefix, rest string, ok bool) {
	text := strings.TrimLeft(line, " ")
	end := len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) }))
	prefix, rest = strings.ToLower(text[:end]), strings.TrimSpace(text[end:])
	switch prefix {
	case Prefix, "/flake", "/flakes", "/flakey", "/flakky", "/falky", "/flaketender":
		ok = true
	case "@flaketender", "@flaketender[bot]":
		word, _ := cutWord(rest)
		_, ok = lookup(Name(strings.ToLower(word)))
	}
	return prefix, rest, ok && len(line)-len(text) < codeIndent
}

func parseLine(text string) Command {
	first, rest := cutWord(text)
	name := Name(strings.ToLower(first))
	if first == "" || strings.HasPrefix(string(name), "test=") {
		name, rest = Track, text
	}
	if name == Not && noFlake.MatchString(rest) {
		rest = ""
	}
	entry, ok := lookup(name)
	if !ok {
		return Command{Problem: unknown(string(name))}
	}
	c := Command{Name: name, Needs: entry.Needs}
	if rule := entry.fill(&c, rest); rule != "" {
		return Command{Name: name, Needs: entry.Needs, Problem: rule + " Write `" + entry.Usage + "`."}
	}
	return c
}

// fill stores the arguments in c. It returns the rule that they break, or "".
func (e Entry) fill(c *Command, text string) (rule string) {
	if e.rest != nil && e.options == nil {
		// An id is taken whole: its spaces, quotes and equals signs are its own.
		return e.rest.store(c, strings.TrimPrefix(text, e.rest.key+"="))
	}
	var words []string
	for text != "" {
		var word string
		word, text = cutWord(text)
		key, value, found := strings.Cut(word, "=")
		i := slices.IndexFunc(e.options, func(a argument) bool { return strings.EqualFold(a.key, key) })
		if !found || i < 0 {
			words = append(words, word)
		} else if rule := e.options[i].store(c, value); rule != "" {
			return rule
		}
	}
	switch {
	case e.rest != nil && len(words) > 0:
		return e.rest.store(c, strings.Join(words, " "))
	case len(words) < e.required:
		return e.words[len(words)].rule
	case len(words) > len(e.words) && c.Test != "":
		return "Put a test's id in quotes if it has spaces."
	case len(words) > len(e.words):
		return "That is more than the command takes."
	}
	for i, word := range words {
		if rule := e.words[i].store(c, strings.TrimRight(word, ".,")); rule != "" {
			return rule
		}
	}
	return ""
}

func (a argument) store(c *Command, value string) (rule string) {
	if inner, after, ok := cutQuoted(value); ok && after == "" {
		value = inner
	}
	if !a.set(c, value) {
		return a.rule
	}
	return ""
}

// cutWord splits off the first word. Quotes at its start, or after its key=, keep spaces in it.
func cutWord(text string) (word, rest string) {
	value := text
	if after, ok := strings.CutPrefix(strings.TrimLeftFunc(text, unicode.IsLetter), "="); ok {
		value = after
	}
	if _, after, ok := cutQuoted(value); ok {
		value = after
	}
	end := len(text) - len(strings.TrimLeftFunc(value, func(r rune) bool { return !unicode.IsSpace(r) }))
	return text[:end], strings.TrimSpace(text[end:])
}

// cutQuoted reads a leading quotation. Phones turn straight quotes into curly ones.
func cutQuoted(text string) (inner, after string, ok bool) {
	for _, pair := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}} {
		if rest, opens := strings.CutPrefix(text, pair[0]); opens {
			return strings.Cut(rest, pair[1])
		}
	}
	return "", "", false
}
