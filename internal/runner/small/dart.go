package small

import (
	"cmp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const dart, flutter, pubspec, dartSeed = "dart", "flutter", "pubspec.yaml", "--test-randomize-ordering-seed"

// Dart returns the runner of package:test, which `flutter test` wraps.
func Dart() kit.Runner {
	return finish(kit.Runner{
		Name: dart, Facts: dartFacts, Parse: parseFiled(dartID),
		ID:      func(t flake.Test) string { return kit.Qualify(t.File, ": ", title(t)) },
		Command: dartCommand,
		Log: kit.LogFormat{
			Literals: []string{"_test.dart", " +0: ", " [E]", dartSeed, " (failed)", "All tests passed!", "Some tests failed."},
			FailFast: []kit.FailFast{{On: kit.Lazy(`\b(?:dart|flutter) test` + kit.Args + `--fail-fast\b`)}},
			New:      func(sink kit.Sink) kit.LogReader { return &dartReader{reading: newReading(sink, dart)} },
		},
	}, &dartSource, pubspec)
}

var dartFacts = kit.Declare(dart, kit.Facts{
	Naming:    flake.Naming{Family: flutter, Titles: flake.Joined},
	Isolation: kit.PerUnit,
	Sources:   []string{".dart"},
	Seeds:     kit.Seeds{OnlyShuffles: true},
	Programs: []kit.Program{
		{Name: dart, Verbs: []string{"test"}, Selectors: []string{"--plain-name"}},
		{
			Name: flutter, Verbs: []string{"test"}, Selectors: []string{"--plain-name"},
			Wrapper: flutter, WindowsSuffix: ".bat",
		},
	},
	// Flutter's SDK has Dart's in it.
	Setup:  []kit.Setup{{Action: "subosito/flutter-action@v2", Script: "flutter pub get"}},
	Thread: kit.Thread{Extensions: []string{".dart"}, TestFiles: []string{"_test.dart"}},
})

var dartSource = source{
	files: &kit.FileSet{Holds: kit.Named("*_test.dart")}, hole: dollarHole,
	group: kit.Lazy(`(?m)^[ \t]*group\(\s*()`), test: kit.Lazy(`(?m)^[ \t]*test\w*\(\s*r?()`),
}

func dartCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t, program := spec.Test, dart
	if !strings.HasSuffix(t.File, ".dart") && !p.HasNear(t.File, pubspec) {
		return unsure("which file the test is in")
	}
	dir := p.NearestDir(t.File, pubspec)
	if before, _, nested := strings.Cut("./"+t.File, "/test/"); nested && p.Tree == nil {
		dir = before
	}
	if t.Wrapper == flutter || p.Contains(dir+"/"+pubspec, "sdk: flutter") {
		program = flutter
	}
	c := p.Launch(spec, dir, program, "test")
	c.Add(spec.Files(c.Dir)...)
	if spec.Scope != flake.Suite {
		c.Option("--plain-name", title(t))
	}
	c.Option(dartSeed, spec.OwnSeed())
	if spec.Scratch != "" {
		c.Add("--reporter=expanded")
	}
	return c, nil
}

var (
	dartID       = kit.Lazy(`^(\S+\.dart): (.+)$`)
	dartProgress = kit.Lazy(`^\d+:\d\d \+(\d+)((?: ~\d+)?(?: -(\d+))?): (.+?)( \[E\])?$`)
	// dartMarked and dartCounts are the lines of the reporter for GitHub Actions.
	dartMarked = kit.Lazy(`^(::group::|##\[group\])?(✅|❌|❎) (.+?)( \(failed(?: after test completion)?\)| \(skipped\))?$`)
	dartCounts = kit.Lazy(`^(?:🎉 |::error::|##\[error\]|Error: )?\d+ tests? passed(?:, \d+ (?:failed|skipped))*\.$`)
	dartSeeded = kit.Lazy(`^Shuffling test order with ` + dartSeed + `=(\d+)`)
	dartFrame  = kit.Lazy(`(?:^|[\s(])(?:file://)?([^\s(]+_test\.dart)[ :]\d+`)
	dartHook   = kit.Lazy(`^loading \S+$|\((?:setUpAll|tearDownAll)\)$`)
)

type dartReader struct {
	reading
	// running is the test on the last progress line, passed the count of passes on it, and others the other counts.
	running flake.Test
	passed  int
	others  string
	// file is the last that was loaded. A run of one file does not repeat it.
	file string
}

func (r *dartReader) Line(raw string) bool {
	line := strings.TrimSpace(raw)
	if m := kit.MatchIf(kit.StartsWithDigit(line), dartProgress, line); m != nil {
		r.progress(kit.Number(m[1]), m[2], kit.Number(m[3]), m[4], m[5] != "")
	} else if m := dartMarked().FindStringSubmatch(line); m != nil && (r.Started() || strings.Contains(m[3], ".dart: ") ||
		m[1] != "" && m[4] != "") {
		r.result(m[3], map[string]flake.Outcome{"✅": flake.Passed, "❌": flake.Failed, "❎": flake.Skipped}[m[2]])
	} else {
		r.other(line)
	}
	return r.Busy()
}

func (r *dartReader) other(line string) {
	switch seed := kit.Group(dartSeeded(), line); {
	case seed != "":
		r.Reseed(flake.Seed{Value: seed})
		r.follow(nil)
	case r.Started() && dartCounts().MatchString(line):
		r.finish(kit.Counted(kit.Count(line, "test"), kit.Count(line, "failed")))
	case strings.Contains(line, "EXCEPTION CAUGHT BY") && r.running.Name != "" && r.Open == nil:
		r.running.Wrapper = flutter
		r.fail(r.running)
	case r.Open != nil:
		r.Open.Write(line)
		t := &r.Open.Test
		if t.File == "" {
			t.File = kit.GuessPath(kit.Group(dartFrame(), line))
		}
		if kit.Contains(line, "package:flutter_test/", "package:flutter/") {
			t.Wrapper = flutter
		}
	}
}

// progress reads a line that is printed when a test starts, and again if it fails. Only the next one shows a pass.
func (r *dartReader) progress(passed int, others string, failed int, text string, erred bool) {
	if passed == r.passed+1 && others == r.others && r.running.Name != "" {
		r.FindOrAdd(r.running, flake.Passed, func(e *kit.Entry) bool { return flake.Same(e.Test, r.running) })
	}
	r.passed, r.others, r.running = passed, others, flake.Test{}
	r.follow(nil)
	switch {
	case erred:
		r.result(text, flake.Failed)
	case kit.HasPrefix(text, "All tests passed!", "Some tests failed.", "All tests skipped.", "All other tests passed!"):
		r.finish(kit.Counted(passed, failed))
		r.file, r.passed, r.others = "", 0, ""
	case strings.HasPrefix(text, "loading ") && strings.HasSuffix(text, ".dart"):
		r.file = kit.GuessPath(strings.TrimPrefix(text, "loading "))
	case !dartHook().MatchString(text):
		r.running = r.named(text)
	}
}

func (r *dartReader) named(text string) flake.Test {
	t, _ := parseFiled(dartID)(text)
	return flake.Test{Runner: dart, File: cmp.Or(t.File, r.file), Name: cmp.Or(t.Name, text)}
}

func (r *dartReader) result(text string, outcome flake.Outcome) {
	r.follow(nil)
	switch t := r.named(text); {
	case dartHook().MatchString(t.Name):
		if outcome == flake.Failed {
			r.Problem("dart test failed outside any test: " + text)
		}
	case outcome == flake.Failed:
		r.fail(t)
	default:
		r.Add(t, outcome)
	}
}
