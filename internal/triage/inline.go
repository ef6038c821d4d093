package triage

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// cutInlineCommand finds a command that was typed into a sentence without backticks.
func cutInlineCommand(text string) (before, command, after string) {
	if len(text) > maxSpanBytes || strings.Contains(text, "`") {
		return text, "", ""
	}
	if end := strings.LastIndex(text, "; done"); end >= 0 {
		start := max(strings.LastIndex(text[:end], "for "), strings.LastIndex(text[:end], "while "))
		if end += len("; done"); start >= 0 && isCommand(text[start:end]) {
			return text[:start], text[start:end], text[end:]
		}
	}
	words := strings.Split(text, " ")
	start := slices.IndexFunc(words, func(word string) bool { _, known := programs[word]; return known })
	if start < 0 {
		return text, "", ""
	}
	end := start + 1
	for end < len(words) && continuesCommand(words[end-1], words[end]) {
		end++
	}
	whole := strings.Join(words[start:end], " ")
	if command = strings.TrimRight(whole, ".,"); !strings.ContainsAny(command, "-/") || !isCommand(command) {
		return text, "", ""
	}
	return strings.Join(words[:start], " "), command, whole[len(command):] + " " + strings.Join(words[end:], " ")
}

// continuesCommand tells an argument from the next word of the sentence.
func continuesCommand(previous, word string) bool {
	optionValue := strings.HasPrefix(previous, "-") && (digits(word) || identifier(word))
	argument := optionValue || strings.ContainsAny(word, "-/=:_") || oneOf(word, "test run")
	return argument && !kit.HasSuffix(previous, ".", ",")
}
