package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

func (p *post) readLog(s section) {
	earlier := len(p.failed)
	var unfinished flake.Test
	reading := readSection(s.text, func(run flake.Run) {
		if p.addRun(loggedRun{Run: run, log: s.text}); run.Reason == flake.Unfinished {
			unfinished = run.Test
		}
	})
	logged := p.failed[earlier:]
	// A log that was cut off, or killed, ends in the test that matters.
	if len(logged) == 0 && unfinished.Name != "" {
		p.mentions = append(p.mentions, mention{text: unfinished.ID, runner: unfinished.Runner, weight: listed})
	}
	for _, seen := range reading.Seeds {
		p.addRunnerSeed(seen.Seed, seen.Outcome, s.intro)
	}
	if len(reading.Seeds) == 0 && !slices.ContainsFunc(logged, func(r loggedRun) bool { return r.Value != "" }) {
		p.addPrintedSeeds(s, len(logged) == 0 && reading.Passed > 0 && unfinished.Name == "")
	}
	if len(logged) == 0 || len(logged) == 1 && !logged[0].hasMessage() {
		p.readUnknownLog(s, len(logged) == 0)
	}
}

func (r loggedRun) hasMessage() bool { return r.Failure != nil && r.Failure.Message != "" }

// addRunnerSeed adds a seed that a runner announced. The prose gives its outcome if no log or command does.
func (p *post) addRunnerSeed(seed flake.Seed, logged flake.Outcome, intro *sentence) {
	outcome := map[flake.Outcome]cue{flake.Failed: fails, flake.Passed: passes}[logged]
	sets := func(c shellCommand) bool { return seedIndex(c.seeds, seed) >= 0 }
	if outcome == 0 && !slices.ContainsFunc(p.commands, sets) {
		outcome = intro.lastOutcome()
	}
	p.seeds = append(p.seeds, postedSeed{Seed: seed, outcome: outcome})
}

// addPrintedSeeds adds the seeds of a log in which no runner announced one.
func (p *post) addPrintedSeeds(s section, allPassed bool) {
	for _, seed := range s.printedSeeds() {
		outcome := s.intro.lastOutcome()
		if allPassed && !statesFailure(s.text) {
			outcome = passes
		}
		seed.outcome = cmp.Or(seed.outcome, outcome)
		p.seeds = append(p.seeds, seed)
	}
}

// readSection reads logs, or the part of a JUnit report that somebody pasted.
func readSection(text string, emit func(flake.Run)) runner.Reading {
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
	p.failed = slices.DeleteFunc(p.failed, func(r loggedRun) bool { return starters[r.Test.Runner] && !r.hasMessage() })
}

func (p *post) addRun(run loggedRun) {
	if run.Failed() && len(p.failed) < maxRunsPerPost {
		p.failed = append(p.failed, run)
	}
}

// readUnknownLog takes what it can from output that no runner's reader knows.
func (p *post) readUnknownLog(s section, unnamed bool) {
	const maxLines, maxUnread = 200, 10
	if len(p.unread) == maxUnread {
		return
	}
	var lines []string
	for _, line := range firstN(s.printed, maxLines) {
		if !startsCommand(line) {
			lines = append(lines, runner.CleanLine(head(line, maxSpanBytes)))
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

// hasLog reports whether a post holds a failure's output, or several lines of any.
func (p *post) hasLog() bool {
	const enough = 4
	return len(p.failed)+len(p.unread) > 0 ||
		slices.ContainsFunc(p.sections, func(s section) bool { return len(s.printed) >= enough })
}
