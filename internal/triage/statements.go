package triage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// statements returns what a sentence says of fixes, causes and mitigations.
func (s *sentence) statements() []Statement {
	if s.ofForm() {
		return nil
	}
	found := s.statementsOnRefs()
	if s.has(keepEnabled) {
		found = append(found, Statement{Claim: KeepEnabled})
	}
	if s.question || s.has(supposed) {
		return found
	}
	if s.has(keepOpen) {
		found = append(found, Statement{Claim: KeepOpen})
	}
	switch {
	case s.has(wontFix) && !s.hasWord(wordRef):
		found = append(found, Statement{Claim: WontFix})
	case s.has(gone) && !s.hasWord("if unless should can could"):
		found = append(found, Statement{Claim: Gone})
	case s.has(fixMerged) && !s.has(unfixed|mitigation|pinned|disabled) && len(found) == 0 &&
		!s.hasWord("when after will"):
		found = append(found, Statement{Claim: Fix})
	}
	return found
}

// statementsOnRefs returns what a sentence says of the pull requests and commits that it names.
func (s *sentence) statementsOnRefs() (found []Statement) {
	for i, t := range s.tokens {
		if t.word != wordRef {
			continue
		}
		statement := Statement{Claim: s.claimOn(i)}
		if number, ok := strings.CutPrefix(t.text, "#"); ok {
			statement.Number, _ = strconv.Atoi(number)
		} else {
			statement.Commit = t.text
		}
		if statement.Claim == Mitigation {
			statement.Remedy = s.remedy()
		}
		if statement.Claim != "" && (statement.Number > 0 || statement.Commit != "") {
			found = append(found, statement)
		}
	}
	return found
}

// claimOn says what is claimed of the pull request or commit at i.
// People raise a suspicion as a question, but a question claims no fix.
func (s *sentence) claimOn(i int) Claim {
	switch {
	case s.covers(i, blamed) && !s.covers(i, fixedBy):
		return Suspect
	case s.question || s.has(keepEnabled):
		return ""
	case s.has(mitigation|pinned|disabled) &&
		!s.hasWord("reenables reenabled reenable unskips unskipped unpins removes removed"):
		return Mitigation
	case (s.covers(i, fixedBy) || s.word(i-1) == "and" && s.covers(i-2, fixedBy)) && !s.has(unfixed):
		return Fix
	}
	return ""
}

func (s *sentence) remedy() flake.Remedy {
	switch {
	case s.has(pinned):
		return flake.Pin
	case s.has(disabled):
		return flake.Quarantine
	}
	return ""
}

// kind returns the kind of failure that a sentence names.
func (s *sentence) kind() flake.Kind {
	if (s.question || s.has(supposed)) && s.place != inTitle || s.ofForm() {
		return ""
	}
	// Causes come before symptoms.
	for _, k := range []struct {
		cue  cue
		kind flake.Kind
	}{
		{byOrder | kindOrder, flake.Order}, {kindResource, flake.Resource}, {kindNetwork, flake.Network},
		{kindCrash, flake.Crash},
		{kindRace, flake.Race}, {kindTimeout, flake.Timeout}, {kindTolerance, flake.Tolerance},
	} {
		// A test that passes alone and fails on a busy machine has no polluter.
		if s.has(k.cue) && (k.kind != flake.Order || !s.has(underLoad)) {
			return k.kind
		}
	}
	isMessage := func(t token) bool { return (t.word == wordQuoted || t.word == wordName) && statesFailure(t.text) }
	if i := slices.IndexFunc(s.tokens, isMessage); i >= 0 {
		message := s.tokens[i].text
		if kind := flake.Describe(message).Kind; kind != flake.Assertion || strings.Contains(message, "ssert") {
			return kind
		}
	}
	return ""
}

// statesFailure reports whether printed text holds a failure's message.
func statesFailure(text string) bool {
	return list.AnyIn(text, "Error", "Exception", "error:", "xpected", "ssert", "panic", "imeout", "imed out", "SIG",
		"fault", "DATA RACE", "Sanitizer", "refused", "ECONN", "deadline", "in use", "Failure", "running for over")
}
