package triage

import (
	"cmp"
	"html"
	"strings"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/markdown"
	"github.com/flaketender/flaketender/internal/runner"
)

// maxProseSteps is about how many words of one post are read as prose. Logs and links are read in full.
const maxProseSteps = 2500

// stepsPerLine is what a line costs apart from its words.
const stepsPerLine = 3

// maxPrintedLines is how many lines of output are searched for commands.
const maxPrintedLines = 1000

// maxSections is how many code blocks, and gaps between them, are read apart. The rest are read as one.
const maxSections = 30

// layout is a post sorted into what a person said and what a machine printed.
type layout struct {
	sentences []*sentence
	// sections are the code blocks and the text between them. A log may be in either.
	sections []section
	commands []shellCommand
}

type section struct {
	text string
	// printed holds the lines that are not prose.
	printed []string
	// intro is the last sentence before the first of them.
	intro *sentence
}

// layoutBuilder builds a layout line by line.
type layoutBuilder struct {
	layout
	lexer lexer
	// at is the place of the tokens that the lexer holds.
	at    place
	intro *sentence
	open  section
	text  strings.Builder
	// indented is true in a code block made by indentation, and inLog after a line that may be a log's.
	indented, inLog bool
	// underPrinted is true until a blank line follows a printed one.
	underPrinted bool
	// seen holds the lines of earlier posts. inReply is true under the "On ..., X wrote:" of an e-mail.
	seen                    map[string]bool
	inReply, inReleaseNotes bool
	// running is true while lines may be the output of the last command.
	running bool
	// tries counts the lines given to the shell's parser.
	tries        int
	printedLines int
}

// layOut reads a body. seen holds the lines of earlier posts, and unless nil gains this one's.
func layOut(body, repo string, seen map[string]bool) layout {
	l := layoutBuilder{lexer: lexer{repo: repo, budget: maxProseSteps}, seen: seen}
	lines := markdown.Lines(body)
	// ended is a block whose author closed it at the end of a line, where Markdown does not.
	block, ended := 0, 0
	for i, line := range lines {
		if line.Block == ended {
			line.Block = 0
		} else if text, closes := strings.CutSuffix(line.Text, "```"); closes && line.Block != 0 && text != "" {
			line.Text, ended = text, line.Block
		}
		if line.Block != block && len(l.sections) < maxSections {
			l.endSection()
		}
		switch block = line.Block; {
		case l.skips(line):
		case block == 0:
			l.unfenced(line, lines[i+1:])
		case line.Escaped:
			l.printed(html.UnescapeString(line.Text))
		default:
			l.printed(line.Text)
		}
	}
	l.endSection()
	settleQuestions(l.sentences)
	if seen != nil {
		for _, line := range lines {
			seen[strings.TrimSpace(line.Text)] = true
		}
	}
	return l.layout
}

// skips reports whether a line is a slash command, or not the author's own: release notes, or a quoted post.
func (l *layoutBuilder) skips(line markdown.Line) bool {
	trimmed, outside := strings.TrimSpace(line.Text), line.Block == 0
	switch {
	case l.inReleaseNotes || outside && opensReleaseNotes(trimmed):
		l.inReleaseNotes = !strings.Contains(trimmed, "</details>")
	case outside && !line.Quoted && strings.HasPrefix(trimmed, "On ") && strings.HasSuffix(trimmed, "wrote:"):
		l.inReply = true
	default:
		repeated := line.Quoted && (l.inReply || trimmed != "" && l.seen[trimmed])
		return repeated || outside && command.Starts(line.Text)
	}
	return true
}

// settleQuestions makes a statement of a question that is answered with yes.
func settleQuestions(sentences []*sentence) {
	for i := 1; i < len(sentences); i++ {
		before, s := sentences[i-1], sentences[i]
		before.question = before.question && !oneOf(s.word(0), "yes yep yeah")
	}
}

func (l *layoutBuilder) write(text string) {
	l.text.WriteString(text)
	l.text.WriteByte('\n')
}

func (l *layoutBuilder) printed(text string) {
	l.underPrinted = true
	l.endParagraph()
	l.write(text)
	if len(l.open.printed) == 0 && len(l.sentences) > 0 {
		l.open.intro = l.sentences[len(l.sentences)-1]
	}
	// A command may go on over several lines.
	last := len(l.open.printed) - 1
	if last >= 0 && strings.HasSuffix(l.open.printed[last], `\`) && startsCommand(l.open.printed[last]) {
		text = strings.TrimRight(l.open.printed[last], `\ `) + " " + strings.TrimSpace(text)
		l.open.printed = l.open.printed[:last]
	}
	l.open.printed = append(l.open.printed, text)
	if l.printedLines++; l.printedLines > maxPrintedLines {
		return
	}
	known := len(l.commands)
	if !strings.HasSuffix(text, `\`) && strings.Contains(text, " ") && l.tries < maxCommandTries {
		l.command(runner.CleanLine(text), l.open.intro)
	}
	if len(l.commands) > known {
		l.running = true
	} else if c := len(l.commands) - 1; l.running && l.commands[c].result != fails {
		l.commands[c].result = cmp.Or(resultOf(text), l.commands[c].result)
	}
}

// isCommand stops asking the shell's parser once a post has had its share.
func (l *layoutBuilder) isCommand(text string) bool {
	l.tries++
	return l.tries > maxCommandTries || isCommand(text)
}

func (l *layoutBuilder) command(text string, intro *sentence) {
	if l.tries < maxCommandTries && len(l.commands) < maxCommands && startsCommand(text) {
		l.tries++
		if c, ok := parseCommand(text); ok {
			c.intro = intro
			l.commands = append(l.commands, c)
		}
	}
}

// unfenced reads a line outside a fence as output or as prose.
func (l *layoutBuilder) unfenced(line markdown.Line, next []markdown.Line) {
	text := line.Text
	if l.lexer.budget <= 0 {
		l.write(text)
		return
	}
	if code, ok := l.indentedCode(text); ok {
		l.indented = true
		l.printed(code)
		return
	}
	if strings.TrimSpace(text) != "" {
		l.indented, l.inLog = false, !readsAsProse(text) && !strings.HasSuffix(text, ":")
	}
	text = withoutBackticks(html.UnescapeString(text))
	output := looksPrinted(text) || line.Quoted && text != ""
	if output || startsCommand(text) && !readsAsProse(text) && l.isCommand(text) {
		l.printed(text)
		return
	}
	// A message may go on in words, so the lines under a printed one are read both ways.
	if l.underPrinted = l.underPrinted && strings.TrimSpace(text) != "" && !readsAsProse(text); l.underPrinted {
		l.open.printed = append(l.open.printed, text)
	}
	l.prose(text, next)
}

// indentedCode returns a line that four spaces make code. They do not if it goes on from a log.
func (l *layoutBuilder) indentedCode(text string) (string, bool) {
	rest, indented := strings.CutPrefix(text, "    ")
	mayBeCode := l.indented || !l.inLog
	return rest, indented && mayBeCode && !readsAsProse(rest) && !listItem(rest)
}

// withoutBackticks unwraps a line of output that was written as a code span.
func withoutBackticks(text string) string {
	inner := strings.Trim(text, "` ")
	if strings.HasPrefix(text, "`") && !strings.Contains(inner, "`") && looksPrinted(inner) {
		return inner
	}
	return text
}

func (l *layoutBuilder) prose(text string, next []markdown.Line) {
	l.write(text)
	l.lexer.budget -= stepsPerLine
	at, content := placeOf(strings.TrimSpace(text))
	midSentence := content != "" && lowerCase(content[:1]) && !identifier(content[:chunkEnd(content)])
	if wrapped := midSentence && at == inParagraph && l.at != inHeading; !wrapped {
		l.endParagraph()
		l.at = at
	}
	if specTitle(content) || l.intro.has(aboutTest) && strings.Count(content, " > ") > 1 && plausibleTitle(content) {
		l.lexer.tokens = append(l.lexer.tokens, token{word: wordQuoted, text: strings.Trim(content, "* "), code: true})
		return
	}
	if at == inHeading {
		l.intro = nil
		if unanswered(next) {
			return
		}
	}
	before, inline, after := cutInlineCommand(content)
	l.lexer.scan(before)
	if inline != "" {
		l.lexer.add(wordCommand, inline)
		l.lexer.scan(after)
	}
}

func (l *layoutBuilder) endParagraph() {
	if l.lexer.tokens == nil {
		return
	}
	sentences := split(l.lexer.tokens, l.at)
	l.lexer.tokens = nil
	for _, s := range sentences {
		s.intro = l.intro
		for _, t := range s.tokens {
			if t.word == wordCommand {
				l.command(t.text, s)
			}
		}
		header := s.place == inTable && (l.intro == nil || l.intro.place != inTable)
		if s.place == inHeading || header || s.word(len(s.tokens)-1) == ":" {
			l.intro = s
		} else if s.place == inParagraph && l.intro != nil && l.intro.place != inHeading {
			l.intro = nil
		}
	}
	l.sentences = append(l.sentences, sentences...)
}

func (l *layoutBuilder) endSection() {
	l.endParagraph()
	if l.open.text = unwrapped(singleSpaced(l.text.String())); strings.TrimSpace(l.open.text) != "" {
		l.sections = append(l.sections, l.open)
	}
	l.open, l.running, l.inLog, l.underPrinted = section{}, false, false, false
	l.text.Reset()
}
