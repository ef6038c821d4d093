package phpunit

import (
	"cmp"
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	banner      = kit.Lazy(`^(?:PHPUnit \d\S* (?:#\w|by Sebastian Bergmann)|ParaTest v\S+ upon PHPUnit)`)
	seedLine    = kit.Lazy(`^Random (?:Order )?[Ss]eed:( +)(\d{1,64})$`)
	listTitle   = kit.Lazy(`^There (?:was|were) \d+ (.+?)s?:$|^\d+ tests? triggered `)
	progress    = kit.Lazy(`^[.FEWRISDN]+$|\d+ / \d+ \( *(\d+)%\)$`)
	numbered    = kit.Lazy(`^\d+\) (.+)$`)
	totals      = kit.Lazy(`^(?:OK \((\d+) tests?, \d+ assertions?\)|Tests: (\d+), Assertions: \d+(.*))`)
	failedCount = kit.Lazy(`, (?:Failures|Errors): (\d+)`)
	frame       = kit.Lazy(`((?:[A-Za-z]:)?[^\s:│]+\.php):\d+$`)
	// testdoxClass and testdoxFailure read --testdox, and artisanFailure Laravel's "artisan test".
	// Both print a method's name as a sentence.
	testdoxClass   = kit.Lazy(`^[A-Z][\w ]* \(((?:\w+\\)+\w+)\)$`)
	testdoxFailure = kit.Lazy(`^✘ (.+?)(?: with data set (#\d+|".*"))?(?: +\[?[\d.]+ ms\]?)?$`)
	artisanFailure = kit.Lazy(`^(?:FAILED|•) +((?:\w+\\)+\w+) > (.+?)(?: with data set (#\d+|".*"))?(?:  +\w+)?$`)
)

var logFormat = kit.LogFormat{
	Literals: []string{
		"PHPUnit ", "Random Seed:", "Random seed:", "Random Order Seed:", "There was ", "There were ", "Test::",
		"::test", " with data set ", "No tests executed!", `Tests\`,
	},
	FailFast: []kit.FailFast{{
		On:      kit.Lazy(`--stop-on-(?:failure|error|defect)(?:=(\d+))?`),
		Config:  configNames,
		Setting: kit.Lazy(`stopOn(?:Failure|Error|Defect) *= *["']true["']`),
	}},
	FailedExit: kit.Exits(2),
	New:        func(sink kit.Sink) kit.LogReader { return &reader{run: kit.NewInvocation(sink, name)} },
}

// reader reads PHPUnit's console output, which names only the tests that did not pass.
type reader struct {
	run *kit.Invocation
	state
}

type state struct {
	// open is true from a sure sign of PHPUnit until its totals.
	open bool
	// seed is held back until then, since Ginkgo prints the same line.
	seed string
	// list is what the numbered tests are: "failure", "skipped test" and so on.
	list string
	// unfinished is true while the line of progress has not reached 100%.
	unfinished bool
	// class heads the tests that --testdox lists.
	class string
	entry *kit.Entry
	text  flake.Excerpt
}

func (r *reader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	switch {
	case r.bounds(line), r.listed(line), r.prettified(line):
	case r.entry == nil:
		r.readProgress(line)
	case line == "--", line == "FAILURES!", line == "ERRORS!", kit.HasPrefix(line, "✔ ", "Time: "):
		r.endEntry()
	default:
		r.text.Add(strings.TrimLeft(raw, " │├┐┴"))
		if t := &r.entry.Test; strings.Contains(line, ".php:") && len(t.Suite) > 0 {
			if m := frame().FindStringSubmatch(line); m != nil && path.Base(kit.CleanPath(m[1])) == t.Suite[0]+".php" {
				t.File = kit.GuessPath(m[1])
			}
		}
	}
	return r.open || r.list != "" || r.entry != nil || r.class != ""
}

func (r *reader) bounds(line string) bool {
	switch {
	case strings.Contains(line, "PHPUnit ") && banner().MatchString(line):
		r.Close()
		r.open = true
		r.run.Start()
	case strings.HasPrefix(line, "Random "):
		if m := seedLine().FindStringSubmatch(line); m != nil {
			if r.seed != "" {
				r.Close()
			}
			// PHPUnit aligns the value; Ginkgo does not.
			r.seed, r.open = m[2], r.open || len(m[1]) > 1
		}
	case line == "No tests executed!":
		r.run.Problem("phpunit ran no tests")
		r.end(new(kit.Counted(0, 0)))
	case r.open && strings.HasPrefix(line, "PHP Fatal error:"):
		r.run.Problem(line)
	case kit.HasPrefix(line, "OK (", "Tests: "):
		m := totals().FindStringSubmatch(line)
		if m == nil {
			return false
		}
		r.open, r.run.Size = true, kit.Number(m[1]+m[2])
		r.finish(m[3])
	default:
		return false
	}
	return true
}

func (r *reader) readProgress(line string) {
	if m := kit.MatchIf(r.open && r.list == "", progress, line); m != nil {
		r.unfinished = m[1] != "100"
	}
}

// finish reads the counts that follow the number of assertions, as in ", Errors: 1, Failures: 2.".
func (r *reader) finish(counts string) {
	failed := 0
	for _, m := range failedCount().FindAllStringSubmatch(counts, -1) {
		failed += kit.Number(m[1])
	}
	if r.unfinished && failed > 0 {
		r.run.Stop("its progress ends before 100%", "run it without --stop-on-failure and the like")
	}
	r.end(new(kit.Counted(r.run.Size, failed)))
}

// listed reads the numbered lists. A risky or deprecated test is listed too, but did not fail.
func (r *reader) listed(line string) bool {
	if m := kit.MatchIf(kit.Contains(line, "There w", " triggered "), listTitle, line); m != nil {
		r.endEntry()
		r.list = cmp.Or(m[1], "issue")
		return true
	}
	m := kit.MatchIf(strings.Contains(line, "::"), numbered, line)
	if m == nil {
		return false
	}
	t, ok := parse(m[1])
	if t.Name == "" || !ok && r.list == "" {
		return false
	}
	r.endEntry()
	switch r.list {
	case "", "failure", "error":
		r.fail(t)
	case "skipped test", "incomplete test":
		r.entry = r.run.Add(t, flake.Skipped)
	}
	return true
}

func (r *reader) prettified(line string) bool {
	if strings.Contains(line, `\`) {
		if m := testdoxClass().FindStringSubmatch(line); m != nil {
			r.endEntry()
			r.class = strings.TrimSuffix(m[1], "Test") + "Test"
			return true
		}
		if m := artisanFailure().FindStringSubmatch(line); m != nil {
			r.fail(named(m[1], strings.TrimSuffix(m[2], "…"), []string{m[3], "", ""}))
			return true
		}
	}
	m := kit.MatchIf(r.class != "" && strings.HasPrefix(line, "✘ "), testdoxFailure, line)
	if m != nil {
		r.fail(named(r.class, m[1], []string{m[2], "", ""}))
	}
	return m != nil
}

// squashed is a method's name without what prettifying changes.
func squashed(method string) string {
	return strings.TrimPrefix(wordGaps.Replace(strings.ToLower(method)), "test")
}

// fail starts on a failure. With --testdox it may be printed twice, the second time under its real name.
func (r *reader) fail(t flake.Test) {
	r.endEntry()
	r.open = true
	if r.class != "" {
		for _, e := range r.run.Entries() {
			if e.Test.Params == t.Params && className(e.Test) == className(t) && squashed(e.Test.Name) == squashed(t.Name) {
				e.Clear()
				e.Test.Name, r.entry = t.Name, e
				return
			}
		}
	}
	r.entry = r.run.Add(t, flake.Failed)
}

func (r *reader) endEntry() {
	r.entry.Conclude(r.text.Take())
	r.entry = nil
}

func (r *reader) end(totals *kit.Totals) {
	r.endEntry()
	if r.open {
		r.run.Seed.Value = r.seed
	}
	r.run.End(totals)
	r.state = state{}
}

func (r *reader) Close() { r.end(nil) }

var wordGaps = strings.NewReplacer(" ", "", "_", "")
