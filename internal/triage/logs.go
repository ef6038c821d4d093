package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

func (p *post) readLogs() {
	for _, s := range p.stretches {
		failures := len(p.failed)
		var unfinished flake.Test
		reading := readStretch(s.text, func(run flake.Run) {
			if p.addRun(loggedRun{Run: run, log: s.text}); run.Reason == flake.Unfinished {
				unfinished = run.Test
			}
		})
		// A log that was cut off, or killed, ends in the test that matters.
		if len(p.failed) == failures && unfinished.Name != "" {
			p.mentions = append(p.mentions, mention{text: unfinished.ID, runner: unfinished.Runner, weight: listed})
		}
		for _, seen := range reading.Seeds {
			outcome := map[flake.Outcome]cue{flake.Failed: fails, flake.Passed: passes}[seen.Outcome]
			if outcome == 0 && !slices.ContainsFunc(p.commands, func(c shellCommand) bool { return seedIndex(c.seeds, seen.Seed) >= 0 }) {
				outcome = s.lead.lastOutcome()
			}
			p.seeds = append(p.seeds, saidSeed{Seed: seen.Seed, outcome: outcome})
		}
		logged := p.failed[failures:]
		if len(reading.Seeds) == 0 && !slices.ContainsFunc(logged, func(r loggedRun) bool { return r.Value != "" }) {
			for _, seed := range s.printedSeeds() {
				outcome := s.lead.lastOutcome()
				if len(logged) == 0 && reading.Passed > 0 && unfinished.Name == "" && !statesFailure(s.text) {
					outcome = passes
				}
				seed.outcome = cmp.Or(seed.outcome, outcome)
				p.seeds = append(p.seeds, seed)
			}
		}
		if !slices.ContainsFunc(logged, func(r loggedRun) bool { return r.Failure != nil && r.Failure.Message != "" }) && len(logged) <= 1 {
			p.readUnknownLog(s, len(logged) == 0)
		}
	}
}

// readStretch reads logs, or the part of a JUnit report that somebody pasted.
func readStretch(text string, emit func(flake.Run)) runner.Reading {
	if start := strings.Index(text, "<testcase "); start >= 0 {
		// What is wrong with a fragment does not matter, and a string cannot fail to be read.
		reading, _ := runner.Read(strings.NewReader("<testsuite>"+text[start:]), "", emit)
		if reading.Failed > 0 {
			return reading
		}
	}
	return runner.ReadText(text, emit)
}

// dropSuiteStarters takes out a test that only starts another runner's suite, where a cut log did not show it as such.
func (p *post) dropSuiteStarters() {
	starters := map[string]bool{}
	for _, r := range p.failed {
		starters[runner.FactsOf(r.Test.Runner).StartedBy] = true
	}
	delete(starters, "")
	p.failed = slices.DeleteFunc(p.failed, func(r loggedRun) bool {
		return starters[r.Test.Runner] && (r.Failure == nil || r.Failure.Message == "")
	})
}

func (p *post) addRun(run loggedRun) {
	if run.Failed() && len(p.failed) < maxRunsPerPost {
		p.failed = append(p.failed, run)
	}
}

// readUnknownLog takes what it can from output that no runner's reader knows.
func (p *post) readUnknownLog(s stretch, unnamed bool) {
	const maxLines, maxUnread = 200, 10
	if len(p.unread) == maxUnread {
		return
	}
	var lines []string
	for _, line := range s.printed[:min(len(s.printed), maxLines)] {
		if !startsCommand(line) {
			lines = append(lines, runner.CleanLine(line[:min(len(line), maxSpanBytes)]))
		}
	}
	var found []mention
	if unnamed {
		found = printedMentions(lines)
		p.mentions = append(p.mentions, found...)
	}
	if text := strings.Join(lines, "\n"); statesFailure(text) {
		failure := flake.Describe(text)
		run := loggedRun{Run: flake.Run{Failure: &failure}, log: s.text}
		if !unnamed {
			run.Test = p.failed[len(p.failed)-1].Test
		} else if len(found) > 0 {
			run.Test = found[0].parse("")
		}
		p.unread = append(p.unread, run)
	}
}
