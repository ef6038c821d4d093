package small

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const scalatest, sbt, sbtManifest = "scalatest", "sbt", "build.sbt"

// ScalaTest returns its runner, which has a command under sbt.
func ScalaTest() kit.Runner {
	return finish(kit.Runner{
		Name: scalatest, Facts: scalaFacts, Parse: parseScala,
		ID:      func(t flake.Test) string { return kit.Qualify(kit.Last(t.Suite), ": - ", t.Name) },
		Command: scalaCommand,
		Log: kit.LogFormat{
			Literals: []string{"*** FAILED ***", "ABORTED ***", "Spec:", "Suite:", "Test:", "Tests:"},
			New:      func(sink kit.Sink) kit.LogReader { return &scalaReader{reading: newReading(sink, scalatest)} },
		},
	}, &scalaSource, sbtManifest)
}

var scalaFacts = kit.Declare(scalatest, kit.Facts{
	Naming:    flake.Naming{Family: scalatest, Titles: flake.Whole},
	Isolation: kit.OneProcess,
	Setup: []kit.Setup{
		{Action: "actions/setup-java@v4", With: []string{"distribution", "temurin", "java-version", "21"}},
		{Action: "sbt/setup-sbt@v1"},
	},
	Thread: kit.Thread{Words: []string{scalatest}},
})

var scalaSource = source{
	files: &kit.FileSet{Holds: func(file string) bool {
		return strings.HasSuffix(file, ".scala") && kit.Contains(file, "test", "/it/")
	}},
	group: kit.Lazy(`(?m)^[ \t]*(?:\w+ )*class (\w+)`), hole: dollarHole,
	test: kit.Lazy(`(?m)^[ \t]*(?:(?:test|it|they|property|ignore)\(\s*s?|(?:it|they|".*") (?:should|must|can) s?|s?)` +
		`("(?:[^"\\\n]|\\.)*")(?: *[,)]| +(?:in|ignore|taggedAs)\b)`),
	foreign: func(p kit.Project, src *kit.Source) bool {
		return !p.HasNear(src.Path, sbtManifest) ||
			kit.Contains(src.Code, "munit.", "utest.", "specs2.", "zio.test", "weaver.")
	},
	// Some styles print a verb before the title.
	means: func(declared, named flake.Test) bool {
		bare := scalaVerb().ReplaceAllString(named.Name, "")
		inClass := len(named.Suite) == 0 || kit.Last(named.Suite) == kit.Last(declared.Suite)
		return inClass && (kit.Fits(declared.Name, named.Name) || kit.Fits(declared.Name, bare))
	},
}

var (
	scalaVerb   = kit.Lazy(`^(?:should|must|can) `)
	scalaID     = kit.Lazy(`^(\w+): - (.+)$`)
	scalaClass  = kit.Lazy(`^(?:\w+\.)*([A-Z]\w*(?:Spec|Suite|Tests?)):$`)
	scalaResult = kit.Lazy(`^- (.+?)( \*\*\* FAILED \*\*\*| !!! (?:IGNORED|CANCELED) !!!| \(pending\))?` +
		`(?: \((?:\d+ (?:hour|minute|second|millisecond)s?(?:, )?)+\))?$`)
	scalaFrame = kit.Lazy(`\(([A-Z]\w*(?:Spec|Suite|Tests?))\.scala:\d+\)`)
	// scalaPlain matches what means only itself to sbt's parser, inside quotes.
	scalaPlain = kit.Lazy(`^\w[\w ,.:'()/#+=-]*$`)
)

func parseScala(text string) (flake.Test, bool) {
	m := scalaID().FindStringSubmatch(text)
	if m == nil {
		return flake.Test{}, false
	}
	return flake.Test{Suite: []string{m[1]}, Name: m[2]}, true
}

// scalaCommand has sbt read a line, so a name that could end that line is left out and its class is run.
func scalaCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	c, class := p.Launch(spec, p.OutermostDir(t.File, sbtManifest), sbt), kit.Last(t.Suite)
	c.Exclusive = true
	switch {
	case t.Wrapper != sbt && !p.HasNear(t.File, sbtManifest), !strings.Contains(strings.Join(c.Args, " "), sbt):
		return unsure("that sbt builds the project")
	case !scalaID().MatchString(class + ": - x"):
		return unsure("which class the test is in")
	case spec.Whole:
		c.Add("test")
	case spec.Scope == flake.Suite || !scalaPlain().MatchString(t.Name):
		c.Add("testOnly *" + class)
	default:
		c.Add("testOnly *" + class + ` -- -z "` + t.Name + `"`)
	}
	return c, nil
}

type scalaReader struct {
	reading
	class string
	// sure is true once a line could be nothing but ScalaTest's. Until then, "- text" may be any list.
	sure bool
}

func (r *scalaReader) Line(raw string) bool {
	line, inSBT := strings.CutPrefix(strings.TrimSpace(raw), "[info]")
	line = strings.TrimSpace(line)
	switch m := kit.MatchIf(strings.HasPrefix(line, "- "), scalaResult, line); {
	case m != nil && (r.class != "" || strings.Contains(m[2], "FAILED")):
		r.result(m[1], m[2], inSBT)
	case strings.HasPrefix(line, "Tests: succeeded "):
		failed, _, _ := strings.Cut(kit.Last(strings.Split(line, "failed ")), ",")
		passed, _, _ := strings.Cut(strings.TrimPrefix(line, "Tests: succeeded "), ",")
		r.finish(kit.Counted(kit.Number(passed), kit.Number(failed)))
		r.class, r.sure = "", true
	case kit.Contains(line, "*** ABORTED ***", "*** RUN ABORTED ***"):
		r.Problem("scalatest: " + line)
	case strings.HasSuffix(line, ":") && scalaClass().MatchString(line):
		r.class = kit.Group(scalaClass(), line)
		r.follow(nil)
	case r.Open != nil:
		r.Open.Write(line)
		class := kit.Group(scalaFrame(), line)
		if class != "" && r.Open.Test.Suite == nil && !strings.Contains(line, "org.scalatest.") {
			r.Open.Test.Suite = []string{class}
		}
	}
	if !r.Busy() {
		r.class = ""
	}
	return r.Budget > 0
}

func (r *scalaReader) result(name, mark string, inSBT bool) {
	t := flake.Test{Runner: scalatest, Name: name}
	if r.class != "" {
		t.Suite = []string{r.class}
	}
	if inSBT {
		t.Wrapper = sbt
	}
	switch r.follow(nil); {
	case mark == "":
		r.Add(t, flake.Passed)
	case strings.Contains(mark, "FAILED"):
		r.sure = true
		r.follow(r.Add(t, flake.Failed))
	default:
		r.Add(t, flake.Skipped)
	}
}

func (r *scalaReader) Close() {
	if !r.sure {
		r.Discard()
	}
	r.Invocation.Close()
}
