package triage

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/markdown"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// headBytes is how much of a line shows what sort of line it is.
const headBytes = 200

var (
	printedStarts = []string{
		"File \"", "Traceback (", "E  ", "--- ", "=== ", "====", "____", "[ ", "goroutine ", "panic: ", "Caused by: ",
		"thread '", "FAIL ", "FAIL:", "FAIL\t", "FAILED ", "ERROR: ",
		"PASS ", "ok  ", "ok \t", "●", "✓", "✕", "✔", "plugins: ", "platform ", "def ", "self.", "assert ", "raise ", "# ./",
		"Run options: ", "Randomized with seed", "Using --", "npm ERR", "$ ",
	}
	printedParts = []string{" ... ", " PASSED", " SKIPPED", "<<< ", " STARTED", "Error: ", "Exception: ", "[INFO]",
		"[DEBUG]", " INFO ", " DEBUG ", " WARN "}
)

// looksPrinted reports whether a line outside any code block came from a program.
func looksPrinted(line string) bool {
	line = head(line, headBytes)
	text := strings.TrimSpace(line)
	switch at, _ := placeOf(text); {
	case text == "" || at != inParagraph && at != inTable:
		return false
	case kit.HasPrefix(line, "    ", "\t"):
		return !readsAsProse(text)
	case strings.HasPrefix(text, "at ") && strings.ContainsAny(text, "(:<"), strings.HasSuffix(text, " FAILED"):
		return true
	case kit.HasPrefix(text, printedStarts...):
		return !strings.HasPrefix(text, "[ ]")
	case at == inParagraph && len(runner.CleanLine(text)) < len(text)-1 && !strings.Contains(text, "\u00a0"):
		return true
	}
	return list.AnyIn(text, printedParts...) && !readsAsProse(text) && !strings.Contains(text, "`")
}

// readsAsProse reports whether a line has the small words of a sentence.
func readsAsProse(line string) bool {
	const enough = 2
	n := 0
	for word := range strings.FieldsSeq(head(line, headBytes)) {
		switch word {
		case "I", "we", "We", "it", "It", "the", "The", "this", "This", "is", "are", "was", "and", "but", "that",
			"sometimes", "fails", "when":
			n++
		}
	}
	return n >= enough
}

// placeOf takes the Markdown marker off a trimmed line.
func placeOf(text string) (place, string) {
	if rest := strings.TrimLeft(text, "#"); rest != text && strings.HasPrefix(rest, " ") {
		return inHeading, rest
	}
	bold := strings.TrimSuffix(text, ":")
	if strings.HasPrefix(bold, "**") && strings.HasSuffix(bold, "**") && strings.Count(bold, "**") == 2 {
		return inHeading, text
	}
	if strings.HasPrefix(text, "|") {
		return inTable, text
	}
	marker, rest, _ := strings.Cut(text, " ")
	if !oneOf(marker, "- * + •") && (!strings.HasSuffix(marker, ".") || !digits(marker[:len(marker)-1])) {
		return inParagraph, text
	}
	rest = strings.TrimSpace(rest)
	if item, ok := strings.CutPrefix(rest, "[ ]"); ok {
		return inUnticked, item
	}
	return inList, strings.TrimPrefix(strings.TrimPrefix(rest, "[x]"), "[X]")
}

// resultOf says whether a line of output shows a run failing or passing.
func resultOf(line string) cue {
	line = " " + strings.ToLower(head(line, headBytes))
	switch {
	case strings.Contains(line, " 0 fail"):
		return passes
	case list.AnyIn(line, "fail", "error", "panic"):
		return fails
	case list.AnyIn(line, " pass", "success") || strings.HasPrefix(line, " ok") || strings.HasSuffix(line, " ok"):
		return passes
	}
	return 0
}

// specTitle reports whether a line is nothing but a spec's titles, as in "Cart > adds an item".
func specTitle(line string) bool {
	if len(line) > maxNameBytes || strings.ContainsAny(line, "`\"|") || strings.Contains(strings.ToLower(line), "flak") {
		return false
	}
	bold := strings.HasPrefix(line, "**should ") && strings.HasSuffix(line, "**")
	return bold || list.AnyIn(line, " › ", " > should ", "[It] ")
}

func listItem(line string) bool {
	at, _ := placeOf(strings.TrimSpace(line))
	return at == inList || at == inUnticked
}

// singleSpaced undoes the blank line that copying from a web page puts after every line of a log.
func singleSpaced(text string) string {
	const enough = 4
	if pairs := strings.Count(text, "\n\n"); pairs >= enough && strings.Count(text, "\n")-2*pairs <= 1 {
		return strings.ReplaceAll(text, "\n\n", "\n")
	}
	return text
}

var wrappedTitles = kit.Lazy(`(?m)^ *FAIL .*(?:\n +> .*)+`)

// unwrapped joins a failed test's titles where somebody put each on a line of its own.
func unwrapped(text string) string {
	if !strings.Contains(text, "FAIL ") || !strings.Contains(text, "  > ") {
		return text
	}
	oneLine := func(lines string) string { return strings.Join(strings.Fields(lines), " ") }
	return wrappedTitles().ReplaceAllStringFunc(text, oneLine)
}

// unanswered reports whether what follows a form's heading is nothing, or no.
func unanswered(next []markdown.Line) bool {
	const lookAhead = 8
	for _, line := range firstN(next, lookAhead) {
		at, text := placeOf(strings.TrimSpace(head(line.Text, headBytes)))
		if text == "" || at == inUnticked {
			continue
		}
		answer := strings.ToLower(strings.Trim(text, "_*.- "))
		first, _, _ := strings.Cut(strings.ReplaceAll(answer, ",", " "), " ")
		nextHeading := at == inHeading && strings.HasPrefix(line.Text, "#")
		return line.Block == 0 && (nextHeading || answer == "" || oneOf(first, "no n/a na none nope false never"))
	}
	return true
}

// opensReleaseNotes is true for the fold in which a dependency's update lists that project's changes.
func opensReleaseNotes(line string) bool {
	_, rest, found := strings.Cut(head(line, headBytes), "<summary>")
	summary, _, _ := strings.Cut(rest, "</summary>")
	return found && slices.Contains([]string{"commits", "changelog", "release notes"}, strings.ToLower(summary))
}
