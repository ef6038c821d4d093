package flake

import (
	"cmp"
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
)

// maxPlaceName is longer than any file's name that people write.
const maxPlaceName = 100

// framePlace is a file and a line, as traces and Python write them.
var framePlace = lazy(`([\w./\\@+-]+\.(?:go|py|[cm]?[jt]sx?|java|kt|scala|groovy|rb|rs|exs?|php|[cf]s|c|cc|[ch]pp|h))` +
	`(?::|", line |:line |\()(\d{1,7})\b`)

// placeOf returns the line of a test's own file that is nearest to the failure, or "".
func placeOf(output, message string) string {
	var traced, before, after string
	stated, opening := false, cut(message, 20)
	for line := range strings.Lines(output) {
		line = cut(line, maxLineBytes)
		place := testPlace(line)
		stated = stated || opening != "" && strings.Contains(strings.Join(strings.Fields(line), " "), opening)
		switch {
		case place == "":
		case !stated && strings.Contains(line, "Error Trace:"):
			traced = place
		case stated:
			after = cmp.Or(after, place)
		default:
			before = place
		}
	}
	// testify gives the place before the message, as Python does. Most others give it after, innermost first.
	return cmp.Or(traced, after, before)
}

func testPlace(line string) string {
	if !list.AnyIn(line, "est", "pec") {
		return ""
	}
	for _, match := range framePlace().FindAllStringSubmatch(line, -1) {
		file := strings.ReplaceAll(match[1], `\`, "/")
		name := path.Base(file)
		installed := list.AnyIn(file, "node_modules/", "-packages/", "/lib/python", "/gems/", "/pkg/mod/", "/src/testing/")
		ofATest := list.AnyIn(strings.ToLower(name), "test", "spec") || list.AnyIn(file, "test/", "tests/", "spec/", "_/")
		if ofATest && !installed && !hasPrefix(name, "testing.", "_testmain.") && len(name) <= maxPlaceName {
			return name + ":" + match[2]
		}
	}
	return ""
}

// Alike reports whether a provoked failure is a reported one: it is at the same place, or says the same. Words that
// any test could say are not enough if the two places are known to differ.
func Alike(provoked, reported Failure) bool {
	switch bothPlaced := provoked.Place != "" && reported.Place != ""; {
	case bothPlaced && provoked.Place == reported.Place:
		return true
	case provoked.Kind == Race && reported.Kind == Race:
		return true
	case provoked.Signature == Hang || reported.Signature == Hang:
		return provoked.Kind == reported.Kind && provoked.Generic && reported.Generic
	default:
		return SameFailure(&provoked, &reported) && (!provoked.Generic || !bothPlaced)
	}
}

// Hang is the Signature of a test that was killed at a time limit, and so said nothing.
const Hang = "hang"
