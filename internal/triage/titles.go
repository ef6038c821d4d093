package triage

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

func plausibleTitle(text string) bool {
	return len(strings.Fields(text)) <= maxTitleWords && len(text) <= maxNameBytes && !strings.HasPrefix(text, "-") &&
		!strings.Contains(text, "Error:") && !strings.Contains(text, "==") && !strings.EqualFold(text, "flaky test") && !errorMessage(text)
}

// errorMessage tells "connection reset by peer" from the title "retries when the connection is reset".
func errorMessage(text string) bool {
	first, _, _ := strings.Cut(strings.ToLower(text), " ")
	return oneOf(first, "connection address timeout timed context too no cannot unable failed could expected unexpected segmentation exceeded error panic:") &&
		(flake.Describe(text).Kind != flake.Assertion || oneOf(first, "expected unexpected cannot unable failed could"))
}

// titleAfterLabel returns the spec in a title such as "Flaky test: cart › should add an item".
func titleAfterLabel(title string) (mention, bool) {
	for _, end := range [...]string{" is flaky", " is flakey", " flaky", " fails intermittently"} {
		title = strings.TrimSuffix(title, end)
	}
	for _, separator := range [...]string{": ", "] ", " - "} {
		for {
			label, rest, found := strings.Cut(title, separator)
			lower := strings.ToLower(label)
			if !found || len(strings.Fields(label)) > 4 || !strings.Contains(lower, "flak") && !strings.Contains(lower, "test") {
				break
			}
			// A report's class, with its path, may come before the titles.
			if class, titles, ok := strings.Cut(rest, " - "); ok && strings.Contains(class, "Tests.") && strings.Count(titles, " ") > 1 {
				return mention{text: titles, weight: titled, guessed: true}, plausibleTitle(titles)
			}
			if title = strings.TrimSpace(rest); wordedAsSpec(title) && !strings.HasPrefix(title, "[") && !strings.ContainsAny(title, "`\"") {
				return mention{text: title, weight: titled, guessed: true}, plausibleTitle(title)
			}
		}
	}
	return mention{}, false
}

// wordedAsSpec tells "handles an empty cart" from "timeouts on Windows".
func wordedAsSpec(text string) bool {
	const verbs = "handles renders returns shows creates displays allows sends updates loads opens closes adds removes deletes emits calls supports saves rejects accepts redirects navigates"
	first, _, spaced := strings.Cut(text, " ")
	return spaced && oneOf(first, verbs) || slices.ContainsFunc([]string{" should ", " › ", " > ", " [It] "}, func(sign string) bool { return strings.Contains(" "+text, sign) })
}

// definedTitle returns the title in the head of a definition, such as `it "adds an item"`, or "".
func definedTitle(code string) string {
	for _, head := range [...]string{"it ", "it(", "test ", "test("} {
		if rest, ok := strings.CutPrefix(code, head); ok && rest != "" && (rest[0] == '"' || rest[0] == '\'') {
			title, _ := enclosed(rest[1:], rest[:1])
			return title
		}
	}
	return ""
}
