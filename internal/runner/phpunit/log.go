package phpunit

import (
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/script"
)

var (
	banner    = kit.Lazy(`^(?:PHPUnit \d\S* (?:#\w|by Sebastian Bergmann)|ParaTest v\S+ upon PHPUnit)`)
	seedLine  = kit.Lazy(`^Random (?:Order )?[Ss]eed:( +)(\d{1,64})$`)
	listTitle = kit.Lazy(`^There (?:was|were) \d+ (.+?)s?:$|^\d+ tests? triggered `)
	numbered  = kit.Lazy(`^\d+\) (.+)$`)
	totals    = kit.Lazy(`^(?:OK \((\d+) tests?, \d+ assertions?\)|Tests: (\d+), Assertions: \d+(.*))`)
	frame     = kit.Lazy(`((?:[A-Za-z]:)?[^\s:│]+\.php):\d+$`)
	// testdoxClass and testdoxFailure read --testdox, and artisanFailure Laravel's "artisan test".
	// Both print a method's name as a sentence.
	testdoxClass   = kit.Lazy(`^[A-Z][\w ]* \(((?:\w+\\)+\w+)\)$`)
	testdoxFailure = kit.Lazy(`^✘ (.+?)(?: with data set (#\d+|".*"))?(?: +\[?[\d.]+ ms\]?)?$`)
	artisanFailure = kit.Lazy(`^(?:FAILED|•) +((?:\w+\\)+\w+) > (.+?)(?: with data set (#\d+|".*"))?(?:  +\w+)?$`)
)

func logFormat() kit.LogFormat {
	return kit.LogFormat{
		Literals: []string{
			"PHPUnit ", "Random Seed:", "Random seed:", "Random Order Seed:", "There was ", "There were ", "Test::", "::test",
			" with data set ", "No tests executed!", `Tests\`,
		},
		New: func(sink kit.Sink) kit.LogReader {
			return &reader{session: script.Session{Sink: sink, Runner: name}}
		},
	}
}

// reader reads PHPUnit's console output, which names only the tests that did not pass.
type reader struct {
	session script.Session
	state
}

type state struct {
	// open is true from a sure sign of PHPUnit until its totals.
	open bool
	// seed is held back until then, since Ginkgo prints the same line.
	seed string
	// list is what the numbered tests are: "failure", "skipped test" and so on.
	list string
	// class heads the tests that --testdox lists.
	class string
	entry *script.Entry
	text  flake.Excerpt
}

func (r *reader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	switch {
	case r.bounds(line), r.listed(line), r.prettified(line):
	case r.entry == nil:
	case line == "--", line == "FAILURES!", line == "ERRORS!", strings.HasPrefix(line, "✔ "), strings.HasPrefix(line, "Time: "):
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
	case strings.HasPrefix(line, "Random "):
		if m := seedLine().FindStringSubmatch(line); m != nil {
			if r.seed != "" {
				r.Close()
			}
			// PHPUnit aligns the value; Ginkgo does not.
			r.seed, r.open = m[2], r.open || len(m[1]) > 1
		}
	case line == "No tests executed!":
		r.session.Sink.Problem("phpunit ran no tests")
		r.end(flake.NotRun)
	case r.open && strings.HasPrefix(line, "PHP Fatal error:"):
		r.session.Sink.Problem(line)
	case strings.HasPrefix(line, "OK (") || strings.HasPrefix(line, "Tests: "):
		m := totals().FindStringSubmatch(line)
		if m == nil {
			return false
		}
		r.open, r.session.Total = true, script.Number(m[1]+m[2])
		r.end(script.Verdict(r.session.Total, strings.Count(m[3], " Failures:")+strings.Count(m[3], " Errors:")))
	default:
		return false
	}
	return true
}

// listed reads the numbered lists. A risky or deprecated test is listed too, but did not fail.
func (r *reader) listed(line string) bool {
	if strings.HasPrefix(line, "There w") || strings.Contains(line, " triggered ") {
		if m := listTitle().FindStringSubmatch(line); m != nil {
			r.endEntry()
			if r.list = m[1]; m[1] == "" {
				r.list = "issue"
			}
			return true
		}
	}
	if !strings.Contains(line, "::") {
		return false
	}
	m := numbered().FindStringSubmatch(line)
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
		r.entry = r.session.Add(t, flake.Skipped)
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
	if r.class == "" || !strings.HasPrefix(line, "✘ ") {
		return false
	}
	m := testdoxFailure().FindStringSubmatch(line)
	if m != nil {
		r.fail(named(r.class, m[1], []string{m[2], "", ""}))
	}
	return m != nil
}

// squashed is a method's name without what prettifying changes.
func squashed(method string) string {
	return strings.TrimPrefix(strings.NewReplacer(" ", "", "_", "").Replace(strings.ToLower(method)), "test")
}

// fail starts on a failure. With --testdox it may be printed twice, the second time under its real name.
func (r *reader) fail(t flake.Test) {
	r.endEntry()
	r.open = true
	if r.class != "" {
		for _, e := range r.session.Entries() {
			if e.Test.Params == t.Params && className(e.Test) == className(t) && squashed(e.Test.Name) == squashed(t.Name) {
				e.Test.Name, e.Output, r.entry = t.Name, "", e
				return
			}
		}
	}
	r.entry = r.session.Add(t, flake.Failed)
}

func (r *reader) endEntry() {
	e, text := r.entry, script.Take(&r.text)
	r.entry = nil
	switch {
	case e == nil:
	case e.Outcome == flake.Skipped:
		e.Reason, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	default:
		r.session.Explain(e, text)
	}
}

func (r *reader) end(outcome flake.Outcome) {
	r.endEntry()
	if r.open {
		r.session.Seed.Value = r.seed
	}
	r.session.End(outcome)
	r.state = state{}
}

func (r *reader) Close() { r.end("") }
