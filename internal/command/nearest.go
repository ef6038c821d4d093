package command

import (
	"strings"

	"github.com/flaketender/flaketender/internal/spell"
)

// maxTypos is the edit distance up to which a word is taken for a slip.
const maxTypos = 2

// synonyms are what people type who know other bots.
var synonyms = map[string]Name{
	"skip": Quarantine, "disable": Quarantine, "mute": Quarantine, "ignore": Quarantine,
	"unskip": Unquarantine, "enable": Unquarantine, "unmute": Unquarantine,
	"retry": Rerun, "retest": Rerun, "run": Sweep, "stress": Sweep,
	"fix": FixedBy, "fixed": FixedBy, "dupe": Duplicate, "wontfix": Close,
	"no": Not, "untrack": Not, "stop": Not, "add": Test, "remove": Drop,
	"prove": Verify, "snooze": Hold, "pause": Hold, "resume": Unhold,
}

// unknown answers a word that is no command.
func unknown(word string) string {
	if entry, ok := nearest(word); ok {
		return "That is not a command. Did you mean `" + entry.Usage + "`?"
	}
	return "That is not a command. `/flaky help` lists them."
}

func nearest(word string) (Entry, bool) {
	if name, ok := synonyms[word]; ok {
		return lookup(name)
	}
	var best Name
	// A short word is close to too many others.
	least := min(maxTypos, len(word)/2) + 1
	for _, e := range Table {
		name := string(e.Name)
		if len(word) > maxTypos && strings.HasPrefix(name, word) {
			return e, true
		}
		if len(word) > len(name)+maxTypos {
			continue
		}
		if d := spell.Distance(word, name); d < least {
			best, least = e.Name, d
		}
	}
	return lookup(best)
}
