package triage

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// ellipses end a name that was cut short, from which no filter may be built.
var ellipses = []string{"...", "…", "[...]", "[…]"}

func plausibleTitle(text string) bool {
	short := len(text) <= maxNameBytes && len(strings.Fields(text)) <= maxTitleWords
	code := strings.HasPrefix(text, "-") || list.AnyIn(text, "Error:", "==")
	cut := kit.HasSuffix(text, ellipses...)
	return short && !code && !cut && !strings.EqualFold(text, "flaky test") && !errorMessage(text)
}

// errorMessage tells "connection reset by peer" from the title "retries when the connection is reset".
func errorMessage(text string) bool {
	first, _, _ := strings.Cut(strings.ToLower(text), " ")
	return oneOf(first, "connection address timeout timed context too no cannot unable failed could expected unexpected "+
		"segmentation exceeded error panic:") &&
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
			if !found || len(strings.Fields(label)) > 4 || !list.AnyIn(strings.ToLower(label), "flak", "test") {
				break
			}
			title = strings.TrimSpace(rest)
			if wordedAsSpec(title) && !strings.HasPrefix(title, "[") && !strings.ContainsAny(title, "`\"") {
				return mention{text: title, weight: namedInTitle, guessed: true}, plausibleTitle(title)
			}
		}
	}
	return mention{}, false
}

// wordedAsSpec tells "handles an empty cart" from "timeouts on Windows".
func wordedAsSpec(text string) bool {
	const verbs = "handles renders returns shows creates displays allows sends updates loads opens closes adds removes " +
		"deletes emits calls supports saves rejects accepts redirects navigates"
	first, _, spaced := strings.Cut(text, " ")
	return spaced && oneOf(first, verbs) || list.AnyIn(" "+text, " should ", " Should ", " › ", " > ", " [It] ")
}

// definedTitle returns the title in the head of a definition, such as `it "adds an item"`, or "".
func definedTitle(code string) string {
	for _, start := range [...]string{"it ", "it(", "test ", "test("} {
		if rest, ok := strings.CutPrefix(code, start); ok && rest != "" && (rest[0] == '"' || rest[0] == '\'') {
			title, _ := enclosed(rest[1:], rest[:1])
			return title
		}
	}
	return ""
}
