package golang

import (
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxRelatives is how far from a result its parents and subtests are looked for.
const maxRelatives = 200

var (
	loggedLine  = kit.Lazy(`^\S+\.go:\d+:`)
	testifyName = kit.Lazy(`^\s*Test:\s+(Test\S+)$`)
)

// output takes a line that is neither a result nor an announcement.
func (in *invocation) output(line string) {
	switch {
	case in.crash != nil:
		in.crash.add(line)
		return
	case line == "":
		in.flat = false
		return
	case line[0] != ' ' && line[0] != '\t' && in.control(line):
		return
	}
	trimmed := trimIndent(line)
	if strings.HasPrefix(trimmed, "[") && specSummary().MatchString(trimmed) {
		in.specs = true
	}
	switch parent := in.running[path.Dir(in.ended)]; {
	case in.current != nil:
		in.current.Write(line)
	case parent.Entry != nil && loggedLine().MatchString(trimmed):
		parent.Write(line) // gotestsum does not announce that a test goes on after its subtest.
	case in.last != nil:
		in.continueLast(line, trimmed)
	case in.started == 0 && (strings.HasPrefix(trimmed, "Error Trace:") || startsCrash(trimmed)):
		in.active, in.crash = true, newCrash(trimmed)
	}
}

// printedAt notes how far the result just read was indented.
func (in *invocation) printedAt(indent int) {
	if in.indents == nil {
		in.indents = map[int]*kit.Entry{}
	}
	in.indents[indent] = in.last
}

// continueLast adds a line to the failure just printed, or to the parent under which it is indented.
// What is not indented is the next test's, unless pasting lost the indentation.
func (in *invocation) continueLast(line, trimmed string) {
	const level = 4
	parent, indented := in.indents[len(line)-len(trimmed)-level], trimmed != line
	if parent != nil && strings.HasPrefix(in.last.Test.Name, parent.Test.Name+"/") && loggedLine().MatchString(trimmed) {
		in.last = parent
	}
	in.flat = in.flat || !indented && (in.recapping || loggedLine().MatchString(line))
	if in.flat || indented {
		in.last.Write(line)
	}
}

// control reads the lines of the testing package and the runtime.
func (in *invocation) control(line string) bool {
	switch seed, shuffled := strings.CutPrefix(line, "-test.shuffle "); {
	case shuffled && flake.ValidSeed(seed):
		if pkg := in.pkg; in.started > 0 {
			in.end(cutOff)
			in.pkg = pkg
		}
		in.Seed = flake.Seed{Value: seed, By: shuffle}
	case line == "testing: warning: no tests to run":
		in.noTests = true
	case startsCrash(line):
		in.crash = newCrash(line)
	default:
		return false
	}
	in.active = true
	return true
}

// outputOf returns a failure's output. A parent's is that of its failed
// subtest, and a subtest takes from its parents the seed that they logged.
func outputOf(done []*kit.Entry, at int) string {
	name, inherited, text := done[at].Test.Name, done[at].Inherited, done[at].Text()
	if !inherited && !strings.Contains(name, "/") {
		return text
	}
	for _, other := range done[max(0, at-maxRelatives):min(len(done), at+maxRelatives)] {
		switch {
		case other.Outcome != flake.Failed:
		case inherited && strings.HasPrefix(other.Test.Name, name+"/") && other.Text() != "":
			return other.Text() + text
		case strings.HasPrefix(name, other.Test.Name+"/") && text == "":
			text = other.Text()
		case strings.HasPrefix(name, other.Test.Name+"/"):
			text = seedLines(other.Text()) + text
		}
	}
	return text
}

// seedLines drops the location of each line, so that none is taken for the failure.
func seedLines(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		if strings.Contains(line, "SEED") {
			kept.WriteString(loggedLine().ReplaceAllString(trimIndent(line), ""))
		}
	}
	return kept.String()
}
