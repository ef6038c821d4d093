package golang

import (
	"go/ast"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// failOnEmptySince is the minor version of Ginkgo 2 from which we rely on --fail-on-empty.
const failOnEmptySince = 20

var ginkgoVersion = kit.Lazy(`github.com/onsi/ginkgo(?:/v2)? v(\d+)\.(\d+)`)

func ginkgoSeeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if seeding, ok := p.VariableSeeding(t, by); ok {
		return seeding
	}
	return kit.Seeding{
		By: by, Supported: true, Order: true,
		HowToLog: "Ginkgo prints `Random Seed:` as a suite starts: include that line.",
	}
}

func ginkgoCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	// Only Ginkgo's own command can pass its flags to a package that is not known.
	c, prefix := p.Launch(spec, moduleDir(p, t), "ginkgo", "-r"), "--"
	own := slices.ContainsFunc(c.Args, func(word string) bool { return path.Base(word) == "ginkgo" })
	configured, inOnePackage := p.HasCommand(t.File), t.Resolved && !spec.Whole
	if configured && !own || !configured && inOnePackage {
		c, prefix = launch(p, spec, []testFlag{{"count", "1"}}), "-ginkgo."
	} else {
		c.Add(p.Settings(t.File).Args...)
	}
	major, minor := versionOfGinkgo(p, t)
	if chosen := spec.Chosen(); len(chosen) > 0 {
		c.Add(prefix + "focus=" + focus(chosen))
		if minor >= failOnEmptySince && major > 1 {
			c.Add(prefix + "fail-on-empty")
		}
	}
	c.Option(prefix+"seed", spec.OwnSeed())
	all, report := "randomize-all", "junit-report="
	if major == 1 {
		all, report = "randomizeAllSpecs", "reportFile="
	}
	if spec.Seed.By == randomizeAll {
		c.Add(prefix + all)
	}
	if spec.Scratch != "" {
		c.Reports = "ginkgo.xml"
		c.Add(prefix + report + filepath.Join(spec.Scratch, c.Reports))
	}
	return c, nil
}

func versionOfGinkgo(p kit.Project, t flake.Test) (major, minor int) {
	for _, m := range ginkgoVersion().FindAllStringSubmatch(p.Text(path.Join(moduleDir(p, t), "go.mod")), -1) {
		major, minor = kit.Number(m[1]), kit.Number(m[2])
	}
	return major, minor
}

// focus cannot anchor the start, since Ginkgo puts the suite's name before each spec's text.
func focus(tests []flake.Test) string {
	text := strings.Join(list.Map(tests, func(t flake.Test) string { return regexp.QuoteMeta(specID(t)) }), "|")
	if len(tests) > 1 {
		text = "(" + text + ")"
	}
	return " " + text + `( ?\[.*\])?$`
}

// qualifier is how the file names Ginkgo: "" or "ginkgo.".
func (s spec) qualifier() string {
	for _, imported := range s.syntax.Imports {
		if !strings.Contains(imported.Path.Value, "onsi/ginkgo") {
			continue
		}
		if imported.Name == nil {
			return "ginkgo."
		}
		return strings.TrimLeft(imported.Name.Name+".", ".")
	}
	return ""
}

func (s spec) nameSpan(call *ast.CallExpr) kit.Span {
	end := s.at(call.Fun.End())
	return kit.Span{From: end - len(callName(call)), To: end}
}

var (
	endsInTag = kit.Lazy("\\S\\][\"`]")
	titleLine = kit.Lazy(`^\s*(?:\w+\.)?(?:It|Specify|Context|When|Describe)\(`)
)

// hasLooseTag reports whether a string could give a computed title its tags. Another title or our own guard cannot.
func (f file) hasLooseTag() bool {
	return slices.ContainsFunc(kit.Matches(endsInTag(), f.Bare), func(m kit.Match) bool {
		return !titleLine().MatchString(f.LineText(f.Line(m.From))) && !f.Ours(m.Span)
	})
}

// quarantineSpec prefers Skip to a pending spec, which --fail-on-pending would fail.
func quarantineSpec(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	s, err := specs.Open(p, t)
	if err != nil {
		return nil, err
	}
	start := kit.Skipping(note, "")
	switch {
	case s.Shared == "" && s.Body == 0:
		return start(s.Source).Replace(s.nameSpan(s.call()), "P"+strings.TrimPrefix(callName(s.call()), "F")).Changes()
	case s.body() == nil:
		return nil, kit.Unshared(s)
	}
	b := s.blockOf(s.body())
	if s.Shared == "" {
		return b.prepend(start, b.skipping(s.qualifier()+"Skip", note))
	}
	running := "CurrentSpecReport().FullText()"
	if major, _ := versionOfGinkgo(p, t); major == 1 {
		running = "CurrentGinkgoTestDescription().FullTestText"
	}
	// The name has lost any tags at its end, but the text that Ginkgo compares has them.
	tags := strings.TrimPrefix(s.pattern, withoutLabels(s.pattern))
	hidden := strings.HasSuffix(s.pattern, kit.Wild) && s.hasLooseTag()
	if strings.Contains(tags, kit.Wild) || hidden {
		return nil, kit.Unshared(s)
	}
	skip := b.skipping("\t"+s.qualifier()+"Skip", note)
	return b.prepend(start, b.guarded(s.qualifier()+running, specID(s.Test)+tags, skip)...)
}

func pinSpec(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	s, err := specs.Open(p, t)
	if err != nil {
		return nil, err
	}
	line, patterned := p.PinLine(t, seed)
	switch {
	case !patterned && seed.Variable() == "":
		return pinSuite(p, t, seed, note)
	case !patterned:
		line = s.qualifier() + "GinkgoT()" + setenv(seed)
	}
	return s.Pin(seed, note).Body(s.Body, line).Changes()
}

// pinSuite sets Ginkgo's flag just before the suite runs, which beats the command line.
func pinSuite(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	f, run, err := suiteFile(p, t)
	if err != nil {
		return nil, err
	}
	if run == nil || strings.Contains(f.Code, "GinkgoConfiguration(") {
		return nil, kit.Refusal("the suite's RunSpecs was not found, or has a configuration of its own; " +
			"use --seed=" + seed.Value + " where CI runs it")
	}
	edit := f.Pin(seed, note).Above(f.at(run.Pos()), `_ = flag.Set("ginkgo.seed", "`+seed.Value+`")`)
	if !slices.ContainsFunc(f.syntax.Imports, func(i *ast.ImportSpec) bool { return i.Path.Value == `"flag"` }) {
		edit.Import(f.LineStart(f.at(f.syntax.Decls[0].Pos())), "flag", `import "flag"`)
	}
	return edit.Changes()
}

// suiteFile finds the call of RunSpecs, in the spec's own file or the usual one beside it.
func suiteFile(p kit.Project, t flake.Test) (f file, run *ast.CallExpr, err error) {
	names, err := p.Files(func(name string) bool {
		return path.Dir(name) == path.Dir(t.File) && strings.HasSuffix(name, "suite_test.go")
	})
	if err != nil {
		return f, nil, err
	}
	for _, name := range append(names, t.File) {
		if f, err = openFile(p, name); err != nil {
			return f, nil, err
		}
		eachCall(f.syntax, func(call *ast.CallExpr, name string) bool {
			if strings.HasPrefix(name, "RunSpecs") {
				run = call
			}
			return true
		})
		if run != nil {
			break
		}
	}
	return f, run, nil
}

func specMarks(p kit.Project, s spec, t flake.Test) ([]kit.Mark, error) {
	var marks []kit.Mark
	for _, call := range s.nodes {
		marks = append(marks, s.pendingMarks(call)...)
	}
	if body := s.body(); body != nil {
		marks = append(marks, s.bodyMarks(body, func(text string) bool { return withoutLabels(text) == specID(t) })...)
	}
	f, run, err := suiteFile(p, t)
	if run == nil {
		return marks, err
	}
	start := max(0, f.Enclosing(f.at(run.Pos())))
	return append(marks, kit.SuiteWide(f.Marks(kit.Span{From: start, To: f.at(run.Pos())}))...), nil
}

// pendingMarks finds a P or X before a node's name, and the Pending decorator.
func (s spec) pendingMarks(call *ast.CallExpr) []kit.Mark {
	name := s.nameSpan(call)
	if s.Ours(name) {
		return s.Marks(name)
	}
	if prefix := nodeCall().FindStringSubmatch(callName(call))[1]; prefix == "P" || prefix == "X" {
		return s.TheirSkip(name, kit.Splice{Span: kit.Span{From: name.From, To: name.From + 1}})
	}
	for i, arg := range call.Args[1:] {
		if s.text(arg) == s.qualifier()+"Pending" {
			return s.TheirSkip(name, kit.Splice{Span: kit.Span{From: s.at(call.Args[i].End()), To: s.at(arg.End())}})
		}
	}
	return nil
}
