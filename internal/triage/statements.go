package triage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// statements returns what a sentence says of fixes, causes and stopgaps.
func (s *sentence) statements() []Statement {
	if s.place == inHeading || s.place == inUnticked {
		return nil
	}
	var found []Statement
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
	if s.has(keepEnabled) {
		found = append(found, Statement{Claim: KeepEnabled})
	}
	if s.question || s.has(supposed) {
		return found
	}
	switch {
	case s.has(wontFix) && !s.hasWord(wordRef):
		found = append(found, Statement{Claim: WontFix})
	case s.has(gone) && !s.hasWord("if unless should can could"):
		found = append(found, Statement{Claim: Gone})
	case s.has(fixMerged) && !s.has(unfixed|stopgap|pinned|disabled) && len(found) == 0 && !s.hasWord("when after will"):
		found = append(found, Statement{Claim: Fix})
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
	case s.has(stopgap|pinned|disabled) && !s.hasWord("reenables reenabled reenable unskips unskipped unpins removes removed"):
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
	if (s.question || s.has(supposed)) && s.place != inTitle || s.place == inUnticked || s.place == inHeading {
		return ""
	}
	// Causes come before symptoms.
	for _, k := range []struct {
		cue  cue
		kind flake.Kind
	}{
		{byOrder | kindOrder, flake.Order}, {kindResource, flake.Resource}, {kindNetwork, flake.Network}, {kindCrash, flake.Crash},
		{kindRace, flake.Race}, {kindTimeout, flake.Timeout}, {kindTolerance, flake.Tolerance},
	} {
		// A test that passes alone and fails on a busy machine has no polluter.
		if s.has(k.cue) && (k.kind != flake.Order || !s.has(underLoad)) {
			return k.kind
		}
	}
	if i := slices.IndexFunc(s.tokens, func(t token) bool { return (t.word == wordQuoted || t.word == wordName) && statesFailure(t.text) }); i >= 0 {
		if kind := flake.Describe(s.tokens[i].text).Kind; kind != flake.Assertion || strings.Contains(s.tokens[i].text, "ssert") {
			return kind
		}
	}
	return ""
}

// statesFailure reports whether printed text holds a failure's message.
func statesFailure(text string) bool {
	return slices.ContainsFunc([]string{
		"Error", "Exception", "error:", "xpected", "ssert", "panic", "imeout", "imed out", "SIG", "fault", "DATA RACE", "Sanitizer", "refused", "ECONN", "deadline", "in use", "Failure", "running for over",
	}, func(sign string) bool { return strings.Contains(text, sign) })
}
