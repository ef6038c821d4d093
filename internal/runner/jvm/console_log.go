package jvm

import (
	"strings"
	"unicode/utf8"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	treeNode     = kit.Lazy(`^([\s│|]*(?:[├└]─|[+']--) )(.+?) (?:\d+ ms )?(✔|✘|↷|■|\[(?:OK|X|S|A)\])(?: (.*))?$`)
	methodSource = kit.Lazy(`^MethodSource \[className = '([^']+)', methodName = '([^']+)'`)
	classSource  = kit.Lazy(`^ClassSource \[className = '([^']+)'`)
	caseInPath   = kit.Lazy(`:(?:\[(\d+)\]|repetition (\d+) of)`)
	// The launcher's last count, and the two endings of JUnit 4's runner.
	consoleTotals = kit.Lazy(`^(?:\[ *(\d+) tests failed +\]|Tests run: \d+,  Failures: (\d+)|OK \(\d+ tests?\))$`)
	// JUnit 4's own runner, which Bazel uses, and Ant's.
	numberedFailure = kit.Lazy(`^(?:\d+\)|Testcase:) (.*\S)\((` + className + `)\)(?::\s+(?:FAILED|Caused an ERROR))?$`)
)

type consoleState struct {
	// branch is the path through the launcher's tree to the last node.
	branch []node
	// crossed holds the tree's failures, which count only if no full account follows.
	crossed []crossed
	// params is the case in the heading of a failure.
	params string
}

type node struct {
	depth                  int
	label, symbol, message string
}

type crossed struct {
	test    flake.Test
	message string
}

func (r *reader) consoleLine(line, text string) bool {
	if (kit.Contains(text, "─ ", "-- ")) && r.treeLine(line) {
		return true
	}
	switch {
	case kit.HasPrefix(text, "JUnit Jupiter:", "JUnit Vintage:"):
		r.params = ""
		if m := caseInPath().FindStringSubmatch(text); m != nil {
			r.params = "[" + m[1] + m[2] + "]"
		}
		r.follow(console, nil)
	case strings.HasPrefix(text, "MethodSource") && methodSource().MatchString(text):
		m := methodSource().FindStringSubmatch(text)
		r.leaf()
		r.crossed = nil
		r.fail(named(console, m[1], m[2]+r.params))
	case strings.HasPrefix(text, "ClassSource") && classSource().MatchString(text):
		r.fail(named(console, classSource().FindStringSubmatch(text)[1], ""))
	case strings.HasPrefix(text, "Test run finished after"):
		r.follow(console, nil)
	case consoleTotals().MatchString(text):
		m := consoleTotals().FindStringSubmatch(text)
		r.end(new(kit.Counted(1, kit.Number(m[1]+m[2]))))
	case text == "FAILURES!!!":
		r.Open = nil
	case text == "There was 1 failure:", strings.HasPrefix(text, "There were "):
		r.Budget = max(r.Budget, 1)
	default:
		return r.numberedLine(text)
	}
	return true
}

func (r *reader) numberedLine(text string) bool {
	m := kit.MatchIf(text[0] == 'T' || kit.StartsWithDigit(text), numberedFailure, text)
	if m == nil {
		return false
	}
	t := named(console, m[2], m[1])
	if t.Package == "" && !looksLikeTest(t) || strings.Contains(m[1], "::") {
		return false
	}
	r.fail(t)
	return true
}

func (r *reader) treeLine(line string) bool {
	m := treeNode().FindStringSubmatch(line)
	if m == nil {
		return false
	}
	next := node{depth: utf8.RuneCountInString(m[1]), label: m[2], symbol: m[3], message: m[4]}
	if n := len(r.branch); n > 0 && r.branch[n-1].depth >= next.depth {
		r.leaf()
	}
	for len(r.branch) > 0 && r.branch[len(r.branch)-1].depth >= next.depth {
		r.branch = r.branch[:len(r.branch)-1]
	}
	if len(r.branch) < maxFollowed {
		r.branch = append(r.branch, next)
	}
	r.follow(console, nil)
	return true
}

// leaf records the last node, now that it is known to have no children.
func (r *reader) leaf() {
	labels := list.Map(r.branch, func(n node) string { return n.label })
	levels := list.Filter(labels, func(label string) bool { return !strings.HasPrefix(label, "JUnit ") })
	if len(levels) == 0 {
		return
	}
	last := &r.branch[len(r.branch)-1]
	t := gradleLevels(levels)
	t.Runner = console
	// Other tools draw such trees too, but neither under an engine nor with signatures.
	ours := len(levels) < len(r.branch) && len(levels) > 1
	switch last.symbol {
	case "✘", "[X]":
		if (ours || strings.HasSuffix(last.label, "()")) && len(r.crossed) < maxFollowed {
			r.crossed = append(r.crossed, crossed{t, last.message})
		}
	case "✔", "[OK]":
		if ours {
			r.Add(t, flake.Passed)
		}
	case "↷", "■", "[S]", "[A]":
		if ours {
			r.Add(t, flake.Skipped).Reason = last.message
		}
	}
	last.symbol = ""
}

func (r *reader) endTree() {
	r.leaf()
	for _, failure := range r.crossed {
		r.Mention(failure.test).Write(failure.message)
	}
	r.branch, r.crossed = nil, nil
}
