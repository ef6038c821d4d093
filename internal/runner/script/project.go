package script

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var vendored = kit.Lazy(`(?:^|/)(?:vendor|deps|_build|node_modules|site-packages|\.?venv|\.tox)/`)

// Own narrows a match to the project's own files, leaving out installed packages.
func Own(match func(string) bool) func(string) bool {
	return func(file string) bool { return match(file) && !vendored().MatchString(file) }
}

// Folders groups the test files by the nearest folder with one of the names in it.
func Folders(p kit.Project, match func(string) bool, names ...string) (dirs []string, files map[string][]string, err error) {
	all, err := p.Files(Own(match))
	files = map[string][]string{}
	nearest := map[string]string{}
	for _, file := range all {
		dir, known := nearest[path.Dir(file)]
		if !known {
			dir = p.NearestDir(file, names...)
			nearest[path.Dir(file)] = dir
		}
		if files[dir] = append(files[dir], file); len(files[dir]) == 1 {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs, files, err
}

// List returns the tests in a test's file. Bisect learns of the others from a run of the whole suite.
func List(p kit.Project, t flake.Test, in func(*kit.Source) []flake.Test) ([]flake.Test, error) {
	tests, err := p.ListIn(func(file string) bool { return file == t.File }, in)
	for i := range tests {
		tests[i].Runner = t.Runner
	}
	return tests, err
}

// Chosen returns the tests that a run names one by one, in the order of the
// source. It is empty for a run of a whole file or project.
func Chosen(spec kit.Spec) []flake.Test {
	tests := spec.Chosen()
	slices.SortStableFunc(tests, func(a, b flake.Test) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return tests
}

// Files returns the distinct files that a run loads, as operands seen from dir. It is empty for a whole project.
func Files(spec kit.Spec, dir string) []string {
	tests := Chosen(spec)
	if len(tests) == 0 && !spec.Whole {
		tests = []flake.Test{spec.Test}
	}
	var files []string
	for _, t := range tests {
		if t.File != "" {
			files = append(files, Operand(dir, t.File))
		}
	}
	return slices.Compact(files)
}

// Operand writes a repository path for a command that runs in dir.
func Operand(dir, file string) string { return kit.Operand(kit.Rel(dir, file)) }

// SuiteWide returns our pins in a file that every test loads.
func SuiteWide(src *kit.Source, within kit.Span) []kit.Mark {
	marks := slices.DeleteFunc(src.Marks(within), func(m kit.Mark) bool { return m.Remedy != flake.Pin })
	return kit.SuiteWide(marks)
}

// TheirPin describes a seed that a person fixed at a span, unless the span is ours.
func TheirPin(src *kit.Source, at kit.Span, seed string, suiteWide bool, undo ...kit.Splice) []kit.Mark {
	if src.Ours(at) {
		return nil
	}
	mark := src.Theirs(flake.Pin, at.From, undo...)
	mark.Seed, mark.SuiteWide = seed, suiteWide
	return []kit.Mark{mark}
}

// TheirSkip describes a skip that a person wrote at a span, unless the span is ours.
func TheirSkip(src *kit.Source, at kit.Span, undo ...kit.Splice) []kit.Mark {
	if src.Ours(at) {
		return nil
	}
	return []kit.Mark{src.Theirs(flake.Quarantine, at.From, undo...)}
}

// Integer writes a seed as a decimal literal, or refuses one that is not a whole number from 0 up.
func Integer(seed flake.Seed) (string, error) {
	if strings.Trim(seed.Value, "0123456789") != "" {
		return "", kit.Refusal("the seed " + seed.Value + " is not a decimal number from 0 up, which is all that this runner takes")
	}
	return cmp.Or(strings.TrimLeft(seed.Value, "0"), "0"), nil
}
