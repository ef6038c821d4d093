package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

func mustParse(t *testing.T, text string) Repo {
	t.Helper()
	repo, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return repo
}

func TestParseChangesOnlyWhatTheFileSets(t *testing.T) {
	for text, change := range map[string]func(*Repo){
		"":                                  func(*Repo) {},
		"# nothing\n":                       func(*Repo) {},
		"---\n":                             func(*Repo) {},
		"%YAML 1.2\n---\nversion: 1\n...":   func(*Repo) {},
		"close:\n  # quiet_days: 5\n":       func(*Repo) {},
		"Dry-Run: YES":                      func(r *Repo) { r.DryRun = true },
		`{"dryRun": "true"}`:                func(r *Repo) { r.DryRun = true },
		"automatic: {pin: off}":             func(r *Repo) { r.Automatic.Pin = false },
		"labels:\n  test: ''\n  flaky: 42":  func(r *Repo) { r.Labels = Labels{Flaky: "42"} },
		"close: {min_passes: 1_000}":        func(r *Repo) { r.Close.MinPasses = 1000 },
		"close: {quiet_days: 010}":          func(r *Repo) { r.Close.QuietDays = 10 },
		"close: {min_rate: 2%, risk: 1e-3}": func(r *Repo) { r.Close.MinRate, r.Close.Risk = 0.02, 0.001 },
		"remedies: {mode: GATE}":            func(r *Repo) { r.Remedies.Mode = "gate" },
		"ci: {artifacts: reports}":          func(r *Repo) { r.CI.Artifacts = []string{"reports"} },
		"platforms: {waive: [Mac, gpu]}":    func(r *Repo) { r.Platforms.Waive = []string{"macos", "+gpu"} },
		"platforms: {tags: {gpu: [], ARM: [Aarch64]}}": func(r *Repo) {
			r.Platforms.Tags = map[string][]string{"arm": {"aarch64"}}
		},
		"sweep: {workflow: .github/workflows/s.yaml}": func(r *Repo) { r.Sweep.Workflow = "s.yaml" },
		"sweep:\n  runs_on: {GPU+Linux: big, osx: '', windows: }": func(r *Repo) {
			r.Sweep.RunsOn = map[string]string{"linux": "ubuntu-latest", "linux+gpu": "big"}
		},
		"paths:\n- &a {path: ./a/, dir: 'x\\y'}\n- path: /b\n  <<: *a": func(r *Repo) {
			r.Paths = []PathRule{{Path: "a", Dir: "x/y"}, {Path: "b", Dir: "x/y"}}
		},
	} {
		want := Default()
		change(&want)
		if diff := cmp.Diff(want, mustParse(t, text)); diff != "" {
			t.Errorf("Parse(%q) (-want +got):\n%s", text, diff)
		}
	}
}

func TestParseReadsFilesAsTheyAreSaved(t *testing.T) {
	const text = "labels:\n  flaky: wäckelig\nsweep:\n  schedule: \"0 4 * * 1\"\n"
	windows := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune(windows)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{windows, string(wide), strings.ReplaceAll(text, " ", "\u00a0")} {
		if diff := cmp.Diff(mustParse(t, text), mustParse(t, saved)); diff != "" {
			t.Errorf("Parse(%q):\n%s", saved, diff)
		}
	}
}

func TestParseSaysWhereAndHowToMend(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		says string
	}{
		{"close:\n  quite_days: 2", 2, `did you mean "quiet_days"?`},
		{"close:\nquiet_days: 2", 2, `indent it under "close"`},
		{"close:\n  dry_run: true", 2, "top level"},
		{"zebra: 1", 1, "the keys here are version, dry_run"},
		{"shiny: 1\nversion: 2", 2, "upgrade flaketender"},
		{"\ndry_run: maybe", 2, "true or false"},
		{"dry_run:true", 1, "a space after each colon"},
		{"close:\n  quiet_days: -1", 2, "whole number from 0 to 365"},
		{"close:\n  quiet_days: 1.5", 2, "whole number"},
		{"close:\n  risk: .nan", 2, "a number from"},
		{"close: 3", 1, "`key: value`"},
		{"labels:\n  flaky: [a, b]", 2, "one line of text"},
		{"labels:\n  flaky: " + strings.Repeat("x", 51), 2, "at most 50"},
		{"dry_run: true\ndry_run: false", 2, "keep one"},
		{"dry_run: true\nDRY-RUN: false", 2, "keep one"},
		{"```yaml\ndry_run: true\n```", 1, "Markdown fence"},
		{"close:\n\tquiet_days: 1", 2, "not tabs"},
		{"dry_run: true\n---\ndry_run: false", 3, "second YAML document"},
		{"remedies:\n  mode: delete", 2, "skip or gate"},
		{"sweep:\n  schedule: daily", 2, "17 3 * * *"},
		{"sweep:\n  schedule: TZ=UTC", 2, "UTC"},
		{"sweep:\n  schedule: 0 0 30 2 *", 2, "never comes"},
		{"sweep:\n  workflow: ../x.yml", 2, "file name"},
		{"sweep:\n  runs_on:\n    linux+tpu: x", 3, "platforms.tags"},
		{"platforms:\n  waive:\n  - linux\n  - beos", 4, "not a platform"},
		{"platforms:\n  tags:\n    a+b: [x]", 3, "cannot be a tag"},
		{"ci:\n  artifacts:\n  - *junit*", 3, "quotes"},
		{"ci:\n  artifacts: ['[a']", 2, "not a pattern"},
		{"paths:\n- runner: zebra", 2, "unknown runner"},
		{"paths:\n- path: a\n- dir: a/../../b", 3, "not inside the repository"},
		{"paths:\n- dir: /etc", 2, "not inside the repository"},
		{"paths:\n- dir: C:\\src", 2, "not inside the repository"},
		{"paths:\n- path: 'a[b'", 2, "not a pattern"},
		{"paths:\n- command: cd a && pytest", 2, "put anything more in a script"},
		{"paths:\n- command: pytest \"$(id)\"", 2, "cannot expand"},
		{"paths:\n- seed_variable: PATH", 2, "SEED in the name"},
		{"pull_requests:\n  sign_off: CI Bot", 2, "ci@example.org"},
		{"pull_requests:\n  title_prefix: \"a\\nb\"", 2, "one line"},
		{"pull_requests:\n  reviewers: [two words]", 2, "org/team"},
		{"paths:\n- pin_pattern: seed(1)", 2, "{seed}"},
		{"close: &a\n  <<: *a", 2, "aliases expand"},
		{"paths: " + strings.Repeat("[", 30000), 1, "nested too deeply"},
		{strings.Repeat("- ", 30000), 1, "nested too deeply"},
		{strings.Repeat("#\n", maxFileBytes), 0, "over 64 KB"},
	} {
		_, err := Parse([]byte(c.text))
		var bad *Error
		if !errors.As(err, &bad) || bad.Line != c.line || !strings.Contains(bad.Error(), c.says) {
			t.Errorf("Parse(%.50q) = %v; want line %d and %q", c.text, err, c.line, c.says)
		}
	}
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	if repo, err := Load(dir); err != nil || !cmp.Equal(repo, Default()) {
		t.Errorf("with no file: %+v, %v", repo, err)
	}
	name := filepath.Join(dir, Path)
	misspelt := []byte("dryrn: true")
	if err := errors.Join(os.Mkdir(filepath.Dir(name), 0o755), os.WriteFile(name, misspelt, 0o644)); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), name+": line 1") {
		t.Errorf("with a bad file: %v", err)
	}
}

func TestProjectUsesTheFirstMatchingRule(t *testing.T) {
	project := mustParse(t, `
paths:
  - {path: web, dir: web, command: 'CI=1 npx "my \"jest\"" a\ b ''$x'' .\run.bat'}
  - {path: "*_test.go", dir: go}
  - {path: "svc/*/tests", dir: svc}
  - {seed_variable: MY_SEED}
`).Project(nil)
	for file, want := range map[string]kit.Settings{
		"web/a/b.js":       {Dir: "web", Command: []string{"env", "CI=1", "npx", `my "jest"`, "a b", "$x", `.\run.bat`}},
		"a/b/c_test.go":    {Dir: "go"},
		"svc/x/tests/t.py": {Dir: "svc"},
		"website/a.js":     {SeedVariable: "MY_SEED"},
		"":                 {SeedVariable: "MY_SEED"},
	} {
		if diff := cmp.Diff(want, project.Settings(file)); diff != "" {
			t.Errorf("%q:\n%s", file, diff)
		}
	}
}

func TestNextSweepIsInUTC(t *testing.T) {
	after := time.Date(2026, 3, 1, 13, 0, 0, 0, time.FixedZone("east", 9*60*60))
	got := mustParse(t, "sweep: {schedule: '17 3 * * *'}").NextSweep(after)
	if want := time.Date(2026, 3, 2, 3, 17, 0, 0, time.UTC); !got.Equal(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("close: &a {quiet_days: 2}\nsweep:\n  schedule: '@daily'\n  runs_on: {linux+gpu: x}\n")
	f.Add("paths:\n- &p\n  path: a/**\n  command: A=1 \"b c\" d\n- <<: *p\n  dir: !!str x\nplatforms: {waive: gpu}")
	f.Fuzz(func(t *testing.T, text string) {
		repo, err := Parse([]byte(text))
		var bad *Error
		switch {
		case err != nil && (!errors.As(err, &bad) || bad.Problem == "" || bad.Mend == ""):
			t.Fatalf("an error with no problem or mend: %v", err)
		case err == nil && repo.check() != nil:
			t.Fatalf("the accepted config fails its own check: %+v", repo.check())
		case err == nil && strings.HasPrefix(repo.Project(nil).Settings("a/b").Dir, "../"):
			t.Fatal("the working folder is outside the repository")
		}
	})
}

func TestSundayMayEndTheWeek(t *testing.T) {
	saturday := time.Date(2026, 1, 3, 12, 0, 0, 0, time.UTC)
	for weekdays, want := range map[string]time.Weekday{
		"7": time.Sunday, "MON-SUN": time.Sunday, "2,5-7": time.Sunday, "0-7": time.Sunday, "sun": time.Sunday,
		"1-6": time.Monday,
	} {
		cfg, err := Parse([]byte(`sweep: {schedule: "0 3 * * ` + weekdays + `"}`))
		if got := cfg.NextSweep(saturday).Weekday(); err != nil || got != want {
			t.Errorf("%s: %v, %v", weekdays, got, err)
		}
	}
	if _, err := Parse([]byte(`sweep: {schedule: "@every 1s"}`)); err == nil {
		t.Error("a schedule of every second was taken")
	}
}
