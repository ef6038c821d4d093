package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// platform is where a post says that the failure happens.
func (p *post) platform(tags map[string][]string) flake.Platform {
	var words []string
	for _, s := range p.sentences {
		field := s.hasWord("os platform platforms") || s.intro.hasWord("os platform platforms system")
		relevant := field || s.place == inTitle || s.has(fails|claims|again)
		if s.question || s.ofForm() || !relevant {
			continue
		}
		// A form's example is not its answer.
		start := 0
		if colon := indexWord(s.tokens, ":"); field && colon >= 0 {
			start = colon
		}
		for i := start; i < len(s.tokens); i++ {
			if !s.excludesPlatform(i) && !strings.HasPrefix(s.word(i), "<") {
				words = append(words, s.word(i))
			}
		}
	}
	return flake.DetectPlatform(strings.Join(words, " "), tags)
}

// excludesPlatform is true for the Linux of "not on Linux" and "passes on Linux".
func (s *sentence) excludesPlatform(i int) bool {
	return oneOf(s.word(i-1), "on in under with") &&
		(s.afterNot(i-1) || s.has(passes) && s.outcome(i, func(token) bool { return false }) == passes)
}

// scope is what a post says must run along with the test.
func (p *post) scope() flake.Scope {
	var scope flake.Scope
	for i, s := range p.sentences {
		next := p.sentences[min(i+1, len(p.sentences)-1)]
		onlyFails := !s.has(passes) && (s.has(fails) || next.has(fails) && !next.has(passes))
		switch {
		case s.question:
		case s.has(failsAlone), s.has(runsAlone) && onlyFails:
			return flake.Alone
		case s.has(byOrder):
			scope = flake.Suite
		}
	}
	return scope
}

// saysAgain reports whether a comment says that the failure was seen once more.
func (p *post) saysAgain() bool {
	return p.anySentence(func(s *sentence) bool {
		seen := s.has(fails|flakyWord) || s.hasWord("happened happens happening seen saw hit occurred same")
		doubtful := s.question || s.hasWord("not no never if will should when")
		return s.has(again) && seen && !doubtful && !s.has(supposed|passes|fixedBy|fixMerged)
	})
}

// showsPass reports whether a link is given as a run that passed.
func (p *post) showsPass(link Link) bool {
	for _, s := range p.sentences {
		if i := slices.IndexFunc(s.tokens, func(t token) bool { return t.text == link.URL }); i >= 0 {
			return s.outcome(i, func(t token) bool { return t.word == wordURL }) == passes && !s.has(passesOnRerun|comesAndGoes)
		}
	}
	return false
}

// proseKinds is what the prose says of the kind of failure.
type proseKinds struct {
	first flake.Kind
	// cause is one that would explain a plain assertion, as an order or a race does.
	cause flake.Kind
}

func kindsInProse(posts []*post) proseKinds {
	var k proseKinds
	for _, p := range posts {
		for _, s := range p.sentences {
			kind := s.kind()
			if kind == flake.Order {
				return proseKinds{kind, kind}
			}
			if k.first = cmp.Or(k.first, kind); s.place == inTitle || kind == flake.Race || kind == flake.Tolerance {
				k.cause = cmp.Or(k.cause, kind)
			}
		}
	}
	return k
}

// addedTo returns the kind that the prose adds to those in the logs.
func (k proseKinds) addedTo(logged []flake.Kind) flake.Kind {
	switch {
	case logged == nil:
		return k.first
	case k.cause == flake.Order || slices.Equal(logged, []flake.Kind{flake.Assertion}):
		return k.cause
	}
	return ""
}
