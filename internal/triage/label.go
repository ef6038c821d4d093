package triage

import (
	"slices"
	"strings"
)

// FlakyLabel reports whether a label's name means "flaky test", as flaky-test and kind/flake do.
func FlakyLabel(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !wordCharacter(r) || r == '_' })
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return oneOf(word, list) })
	}
	switch {
	case has("not non no nix nixos detection feature"):
		return false
	case has("flaky flakey flake flakiness flakytest flakytests"):
		return true
	}
	return has("flakes intermittent intermittency sporadic spurious unstable flapping flappy random nondeterministic") &&
		has("test tests ci testing spec specs")
}

// BotsLabel reports whether a label is another bot's own, as "flakybot: flaky" is. That bot would take it for an order.
func BotsLabel(name string) bool {
	owner, _, scoped := strings.Cut(strings.ToLower(name), ":")
	return scoped && strings.HasSuffix(owner, "bot") ||
		slices.ContainsFunc(forms, func(f form) bool { return f.label != "" && strings.EqualFold(f.label, name) })
}

func labelled(labels []string, options Options) bool {
	return slices.ContainsFunc(labels, func(label string) bool {
		return FlakyLabel(label) ||
			slices.ContainsFunc(options.FlakyLabels, func(own string) bool { return strings.EqualFold(own, label) })
	})
}
