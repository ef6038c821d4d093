package js

import (
	"path"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	// Where a config script opens its settings.
	settingsObject = kit.Lazy(`(?:\.set\(|\bdefine(?:Config|Project)\((?:\s*(?:async\s*)?\([^()]*\)\s*=>\s*\()?|` +
		`\bexport\s+default|\bmodule\.exports\s*=)\s*\{`)
	memberKey     = kit.Lazy(`^["']?([\w$]+)["']?\s*(:)?`)
	seedFlag      = kit.Lazy(` --(?:sequence\.)?seed[= ](-?\d+)\b`)
	seedAttribute = kit.Lazy(`\bseed *= *"?(\d+)"?,?`)
	decimal       = kit.Lazy(`^(?:0|-?[1-9]\d{0,14})$`)
)

// seedKeys is the path to the seed in a runner's config, or nil if it has no place for one.
func seedKeys(t flake.Test) []string {
	switch {
	case t.Runner == jasmine && t.Wrapper == karma:
		return []string{"client", "jasmine", "seed"}
	case t.Runner == jasmine:
		return []string{"env", "seed"}
	case t.Runner == vitest:
		return []string{"test", "sequence", "seed"}
	}
	return nil
}

func pinOrder(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	keys, value := seedKeys(t), strconv.Quote(seed.Value)
	file, ok := configOf(p, t)
	switch {
	case unseeded[t.Runner] != "":
		return nil, kit.Refusal(t.Runner + " has no seed to pin; name a seed variable or pin pattern in the config, " +
			"or quarantine the test")
	case keys == nil:
		return nil, kit.Refusal(t.Runner + " takes its seed only as an option, so there is no place to pin it; " +
			"quarantine the test instead")
	case t.Runner == vitest && !decimal().MatchString(seed.Value):
		return nil, kit.Refusal("vitest's seed must be a decimal number")
	case t.Runner == vitest && !ok && shuffles(p, t):
		src, err := p.OpenOrNew(path.Join(rootOf(p, t), "vitest.config.mjs"))
		if err != nil {
			return nil, err
		}
		return src.Pin(seed, note).Insert(0, "", "export default { test: { sequence: { seed: "+seed.Value+" } } };").Changes()
	case t.Runner == vitest:
		value = seed.Value
	case !ok && toolOf(t) == jasmine:
		file, ok = path.Join(rootOf(p, t), "spec/support/jasmine.json"), true
	}
	if !ok {
		return nil, kit.Refusal("the project has no " + configNames(toolOf(t))[0] + " to pin the seed in")
	}
	src, err := p.OpenOrNew(file)
	if err != nil {
		return nil, err
	}
	if path.Ext(file) == ".json" {
		return src.Pin(seed, note).SetJSON(value, keys...)
	}
	return setInScript(src, src.Pin(seed, note), keys, value)
}

// setInScript sets a member of a config script's object, making the objects on the way.
func setInScript(src *kit.Source, edit *kit.Edit, keys []string, value string) ([]kit.Change, error) {
	open, depth, held := descend(src, keys)
	switch {
	case src.Close(open) < 0 || depth < len(keys) && held.To > 0:
		return nil, kit.Refusal(src.Path + " builds its settings in a way that cannot be edited safely; set " +
			strings.Join(keys, ".") + " by hand")
	case depth == len(keys):
		return edit.Replace(held, value).Changes()
	}
	for i := len(keys) - 1; i > depth; i-- {
		value = "{ " + keys[i] + ": " + value + " }"
	}
	text := keys[depth] + ": " + value + ","
	if src.SkipSpace(open+1) < src.NextLine(open) {
		return edit.Replace(kit.Span{From: open, To: open + 1}, "{ "+text).Changes()
	}
	return edit.Body(open, text).Changes()
}

// descend follows keys from a config script's settings as far as it can. It
// returns the last object's "{", how many keys were found, and the value at
// which it stopped, if there is one.
func descend(src *kit.Source, keys []string) (open, depth int, held kit.Span) {
	open = -1
	for _, m := range kit.Matches(settingsObject(), src.Code) {
		// Of several, such as one more under `if (ci)`, take the one that has the key, or else the first.
		if _, _, ok := member(src, m.To-1, keys[0]); ok || open < 0 {
			if open = m.To - 1; ok {
				break
			}
		}
	}
	for ; open >= 0; depth++ {
		_, value, ok := member(src, open, keys[depth])
		switch {
		case !ok:
			return open, depth, kit.Span{}
		case depth == len(keys)-1 && value.From < value.To:
			return open, len(keys), value
		case value.From == value.To || src.Code[value.From] != '{':
			return open, depth, value
		}
		open = value.From
	}
	return open, 0, held
}

// member finds a key in the object that opens at an offset. A shorthand one has an empty value.
func member(src *kit.Source, open int, key string) (whole, value kit.Span, ok bool) {
	for _, whole = range src.Split(kit.Span{From: open + 1, To: src.Close(open)}, ',') {
		if m := memberKey().FindStringSubmatch(whole.Of(src.Bare)); m != nil && m[1] == key {
			value = kit.Span{From: whole.To, To: whole.To}
			if m[2] != "" {
				value.From = min(whole.To, src.SkipSpace(whole.From+len(m[0])))
			}
			return whole, value, true
		}
	}
	return whole, value, false
}

// orderPins finds fixed shuffle seeds: in the runner's config, in a package's scripts, and on a Bazel rule.
func orderPins(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	var places []string
	if file, ok := configOf(p, t); ok && seedKeys(t) != nil {
		places = append(places, file)
	}
	if seedFlag().MatchString(" " + scriptOf(p, t).text) {
		places = append(places, path.Join(rootOf(p, t), manifestName))
	}
	if file, ok := p.Nearest(t.File, bazel.BuildFiles...); ok && t.Runner == jasmine {
		places = append(places, file)
	}
	var found []kit.Mark
	for _, file := range places {
		src, err := p.Open(file)
		if err != nil {
			return nil, err
		}
		found = append(found, src.SuitePins(src.Whole())...)
		if seed, cut := theirSeed(src, seedKeys(t)); isNumericSeed(seed) && !src.Ours(cut.Span) {
			mark := src.Theirs(flake.Pin, src.SkipSpace(cut.From), cut)
			mark.Seed = seed
			found = append(found, mark)
		}
	}
	return kit.SuiteWide(found), nil
}

// theirSeed returns the seed that a file sets, and the splice that takes it out.
func theirSeed(src *kit.Source, keys []string) (string, kit.Splice) {
	unquoted := func(value kit.Span) string { return strings.Trim(value.Of(src.Text), `"'`) }
	switch name := path.Base(src.Path); {
	case name == manifestName, strings.HasPrefix(name, "BUILD"):
		pattern := seedAttribute()
		if name == manifestName {
			pattern = seedFlag()
		}
		if m, ok := src.Whole().Match(pattern, src.Bare); ok {
			return m.Text(1), src.Cut(m.Span)
		}
	case path.Ext(name) == ".json":
		// Jasmine also takes the seed at the top level.
		for _, keys := range [][]string{keys, {"seed"}} {
			if whole, value, ok := src.JSONMember(keys...); ok {
				return unquoted(value), src.CutJSON(whole)
			}
		}
	default:
		if open, depth, value := descend(src, keys); depth == len(keys) {
			whole, _, _ := member(src, open, keys[depth-1])
			if next := src.SkipSpace(whole.To); src.Code[next] == ',' {
				whole.To = next + 1
			}
			return unquoted(value), src.Cut(whole)
		}
	}
	return "", kit.Splice{}
}
