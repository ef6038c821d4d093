package ruby

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// rootFiles show the folder that a project's tests are run from.
var rootFiles = []string{".rspec", "Gemfile", "gems.rb", "*.gemspec", "Rakefile"}

// projectDir may also be the folder that holds spec/ or test/.
func projectDir(p kit.Project, file string) string {
	return p.WorkDir(file, slices.Concat(rootFiles, []string{"spec/spec_helper.rb", "test/test_helper.rb"})...)
}

// launch starts a command under Bundler if the project has a Gemfile. Without a tree, it most likely has.
func launch(p kit.Project, spec kit.Spec, words ...string) kit.Command {
	if p.Tree == nil || p.HasNear(spec.Test.File, "Gemfile", "gems.rb") {
		words = append([]string{"bundle", "exec"}, words...)
	}
	return p.Launch(spec, projectDir(p, spec.Test.File), words...)
}

// helperOf returns the file that sets up a test's suite, or "".
func helperOf(p kit.Project, t flake.Test) string {
	helper, _ := p.Nearest(t.File, "spec_helper.rb", "test_helper.rb", "minitest_helper.rb", "helper.rb")
	return helper
}

// setUpFile is the helper if the test's file loads it, and otherwise that file itself.
func setUpFile(p kit.Project, t flake.Test) string {
	helper := helperOf(p, t)
	name := strings.TrimSuffix(path.Base(helper), ".rb")
	if helper != "" && (p.Contains(t.File, name, "rails_helper", "application_system_test_case") ||
		p.Contains(optionsFile(p, t), name)) {
		return helper
	}
	return t.File
}

// isMinitestSpec tells a minitest/spec file from an RSpec one, which looks the same.
func isMinitestSpec(p kit.Project, file, text string) bool {
	if kit.Contains(text, "RSpec.", "rspec") {
		return false
	}
	if strings.Contains(text, "minitest") || !isSpecFile(file) {
		return true
	}
	return !p.HasNear(file, ".rspec") && p.Contains(helperOf(p, flake.Test{File: file}), "minitest")
}

func detector(runner string) func(kit.Project) ([]string, error) {
	return func(p kit.Project) ([]string, error) {
		dirs, files, err := p.Folders(mayHoldMinitest, rootFiles...)
		return slices.DeleteFunc(dirs, func(dir string) bool {
			if runner == minitestName && slices.ContainsFunc(files[dir], isTestFile) {
				return false
			}
			first, ok := kit.First(files[dir], isSpecFile)
			return !ok || isMinitestSpec(p, first, p.Text(first)) != (runner == minitestName)
		}), err
	}
}

// pinVariable gives a variable a default as the suite loads. A value from outside still wins.
func pinVariable(p kit.Project, t flake.Test, variable string, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	src, err := p.Open(setUpFile(p, t))
	if err != nil {
		return nil, err
	}
	// Above the first statement, so that it comes before anything required, but below the magic comments.
	setting := `ENV["` + variable + `"] ||= "` + seed.Value + `"`
	return src.Pin(seed, note).Insert(src.LineStart(src.SkipSpace(0)), "", setting).Changes()
}

var (
	seedSetting = kit.Lazy(`(?m)^[ \t]*(?:ENV\[["']\w*SEED\w*["']\][ \t]*(?:\|\|)?=[ \t]*["'](\d+)["']|` +
		`\w+\.seed[ \t]*=[ \t]*(\d+))[ \t\r]*$`)
	seedCall = kit.Lazy(`^(?:(?:Kernel|Random)\.)?srand[ (]\s*(\d+)\)?\s*$`)
	skipCall = kit.Lazy(`^(?:skip|pending)(?:[ \t(]+["'%]|\(?\)?[ \t]*(?:;|\r?\n|$))`)
	modifier = kit.Lazy(`\b(?:if|unless|do)\b`)
)

// setUpMarks finds the pins in the file that sets up a test's suite.
func setUpMarks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	src, err := p.Open(setUpFile(p, t))
	if err != nil {
		return nil, err
	}
	var marks []kit.Mark
	for _, m := range kit.Matches(seedSetting(), src.Bare) {
		if !src.InLiteral(m.From) && (src.Path != t.File || src.Indent(m.From) == "") {
			marks = append(marks, src.SuitePins(m.Span)...)
			marks = append(marks, src.TheirPin(m.Span, m.Text(1)+m.Text(2), true, src.Cut(m.Span))...)
		}
	}
	return marks, nil
}

// bodyMarks finds our marks on a test, and the unconditional skips and seeds among its own statements.
func (f file) bodyMarks(n *node) []kit.Mark {
	marks := f.Marks(n.span)
	if n.body == 0 {
		return marks
	}
	first := f.SkipSpace(n.body)
	for at := first; at < n.span.To; at = f.SkipSpace(f.StatementEnd(at)) {
		span := f.Trim(at, f.StatementEnd(at))
		text := span.Of(f.Code)
		if span.To > n.span.To || f.Indent(at) != f.Indent(first) || modifier().MatchString(text) {
			continue
		}
		var undo []kit.Splice
		if span.To < n.span.To && !strings.Contains(text, ";") {
			undo = []kit.Splice{f.Cut(span)}
		}
		if skipCall().MatchString(text) {
			marks = append(marks, f.TheirSkip(span, undo...)...)
		} else if m := seedCall().FindStringSubmatch(text); m != nil {
			marks = append(marks, f.TheirPin(span, m[1], false, undo...)...)
		}
	}
	return marks
}
