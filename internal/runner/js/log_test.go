package js_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/js"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
	"github.com/flaketender/flaketender/internal/testenv"
)

func all() []kit.Runner {
	return []kit.Runner{js.Playwright(), js.Vitest(), js.Jest(), js.Mocha(), js.Jasmine(), js.Node()}
}

// described gives each run with its runner, and with its file where the ID has none.
func described(result runnertest.Result) []string {
	lines := result.Lines()
	for i, run := range result.Runs {
		lines[i] = strings.TrimSuffix(run.Test.Runner+"/"+run.Test.Wrapper, "/") + " " + lines[i]
		if !strings.Contains(run.Test.ID, run.Test.File) {
			lines[i] += " in " + run.Test.File
		}
	}
	for _, problem := range result.Problems {
		lines = append(lines, "problem: "+problem)
	}
	for _, seen := range result.Seeds {
		lines = append(lines, "seed: "+seen.Runner+" "+seen.Seed.Value+" "+string(seen.Outcome))
	}
	return lines
}

// realLogs are the output of the versions in .ci/install.d/node.sh, less the runners' own frames.
func realLogs(t testing.TB) map[string]string {
	files, _ := filepath.Glob("testdata/*.log")
	logs := map[string]string{}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		logs[strings.TrimSuffix(file, ".log")] = string(content)
	}
	return logs
}

func TestRealLogs(t *testing.T) {
	for name, log := range realLogs(t) {
		testenv.Golden(t, name+".golden", strings.Join(described(runnertest.Read(log, all()...)), "\n")+"\n")
	}
}

func failures(log string) (ids []string) {
	for _, run := range runnertest.Read(log, all()...).Runs {
		if run.Outcome == flake.Failed {
			ids = append(ids, run.Test.Runner+" "+run.Test.Name)
		}
	}
	slices.Sort(ids)
	return ids
}

func TestFailuresSurviveLostIndentation(t *testing.T) {
	for name, log := range realLogs(t) {
		var flat strings.Builder
		for line := range strings.Lines(log) {
			flat.WriteString(strings.TrimLeft(line, " \t"))
		}
		if diff := cmp.Diff(failures(log), failures(flat.String())); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestNoFragmentInventsAFailure(t *testing.T) {
	for name, log := range realLogs(t) {
		whole, lines := runnertest.Read(log, all()...).Runs, strings.Split(log, "\n")
		for cut := range lines {
			for _, run := range runnertest.Read(strings.Join(lines[:cut], "\n"), all()...).Runs {
				if !slices.ContainsFunc(whole, func(known flake.Run) bool {
					return flake.Same(known.Test, run.Test) && (known.Outcome == run.Outcome || known.Flaky)
				}) {
					t.Errorf("%s cut at line %d gives %s %s", name, cut, run.Outcome, run.Test.ID)
				}
			}
		}
	}
}

var pastes = []struct{ name, log, want string }{
	{"jest block alone",
		"● Basket › empties\n\n  expect(received).toBe(expected)\n\n  at Object.<anonymous> (src/basket.test.ts:4:9)",
		"jest failed src/basket.test.ts › Basket › empties kind=assertion"},
	{"jest lone title", "● empties\n\nthrown: \"Exceeded timeout of 5000 ms for a test.",
		"jest failed empties kind=timeout"},
	{"jest project on Windows, repeated in the summary",
		"FAIL dom unit src\\a.test.tsx (5.1 s, 80 MB heap size)\n  ● a › b\n\n    boom\n\n  ● Console\n\n" +
			"Summary of all failing tests\nFAIL dom unit src\\a.test.tsx\n  ● a › b\n\n    boom",
		"jest failed src/a.test.tsx › a › b kind=assertion"},
	{"jest namesakes", "FAIL a.test.js\n  ● x › works\n\n    1\n  ● works\n\n    2",
		"jest failed a.test.js › x › works kind=assertion\njest failed a.test.js › works kind=assertion"},
	{"jest seed per invocation",
		"FAIL a.test.js\n ● x\nSeed: 1\nTests: 1 failed, 1 total\nPASS a.test.js\nSeed: 2\nTests: 1 passed, 1 total",
		"jest failed a.test.js › x kind=assertion seed=1\nseed: jest 1 failed\nseed: jest 2 passed"},
	{"jest cross alone", "✕ saves the draft (5003 ms)", "jest failed saves the draft kind=assertion"},
	{"jest pass without its suites", "PASS a.test.js\nx\n✓ works", ""},
	{"vitest project and shared error",
		" FAIL  |web| a.test.ts > s > one\n FAIL   web  a.test.ts > s > two\nError: Test timed out in 5000ms.",
		"vitest failed a.test.ts > s > one kind=timeout\nvitest failed a.test.ts > s > two kind=timeout"},
	{"vitest list cut off", " ❯ a.test.ts (2 tests | 1 failed) 9ms\n   × s > one 5ms",
		"vitest failed a.test.ts > s > one kind=assertion"},
	{"playwright step in the heading",
		"1) [ff] › a.spec.ts:3:5 › s › pays › fill the form ───\n\nError: boom\n\n1 failed\n" +
			"[ff] › a.spec.ts:3:5 › s › pays ───",
		"playwright failed [ff] › a.spec.ts › s › pays kind=assertion"},
	{"playwright summary alone", "  1 flaky\n    tests\\a.spec.ts:3:5 › pays\n  9 passed (1.2m)",
		"playwright passed tests/a.spec.ts › pays flaky kind=assertion"},
	{"playwright loop", "2 failed\n a.spec.ts:3:5 › pays 1 ──\n a.spec.ts:3:5 › pays 2 ──",
		"playwright failed a.spec.ts › pays 1 kind=assertion\nplaywright failed a.spec.ts › pays 2 kind=assertion"},
	{"playwright progress", "[3/9] [ff] › a.spec.ts:3:5 › pays\n[ff] › a.spec.ts:3:5 › pays", ""},
	{"mocha block alone", "7) api\n  GET /\n    answers:\n Error: read ECONNRESET",
		"mocha failed api GET / answers kind=network"},
	{"mocha 3", "1) api answers:\n Error: Timeout of 2000ms exceeded.", "mocha failed api answers kind=timeout"},
	{"mocha 3 hook", "1 failing\n\n1) api \"before each\" hook for \"answers\":\n Error: boom",
		"mocha failed api answers kind=assertion\n" +
			"problem: mocha stopped before its last test: " +
			"a hook failed for api answers, so the rest of its suite did not run; " + kit.SkipInstead},
	{"jasmine-spec-reporter",
		"  Api\n    ✗ answers\n      - Expected 1 to be 2.\n\n1) Api answers\n  - Expected 1 to be 2.\n\n" +
			"Executed 3 of 3 specs (1 FAILED) in 2 secs.\nRandomized with seed 007.",
		"jasmine failed Api answers kind=assertion seed=007\nseed: jasmine 007 failed"},
	{"jasmine green then red",
		"Randomized with seed 1\n2 specs, 0 failures\nRandomized with seed 1 (jasmine --random=true --seed=1)\n" +
			"Randomized with seed 2\nFailures:\n1) a b\n  Message:\n    boom",
		"jasmine failed a b kind=assertion seed=2\nseed: jasmine 1 passed\nseed: jasmine 2 failed"},
	{"karma bundle and variants",
		"Chrome Headless 120.0.1 (Mac OS 10.15.7) Fit cpu {} weighs FAILED\n\tExpected 1 to be 2.\n" +
			"\t at ../../pkg/src/fit_test.ts:2:3 <- out/all_test_bundle.js:9:9\n" +
			"FAILED Fit webgl2 {\"V\":2} weighs\ndebug.js:6 Skipped 10 tests",
		"jasmine/karma failed Fit … weighs kind=assertion in pkg/src/fit_test.ts"},
	{"karma webpack frame",
		"Firefox 99.0 (Ubuntu 0.0.0) App starts FAILED\n\tError: boom\n\t<Jasmine>\n" +
			"\tx@http://localhost:9876/_karma_webpack_/webpack:/src/app.spec.ts:3:1",
		"jasmine/karma failed App starts kind=assertion in src/app.spec.ts"},
	{"karma running mocha", "PhantomJS 2.1.1 (Linux 0.0.0) App starts FAILED\n\tTimeout of 2000ms exceeded.",
		"mocha/karma failed App starts kind=timeout"},
	{"karma-mocha-reporter",
		"FAILED TESTS:\n  App\n    ✖ starts\n      Chrome 90.0 (Linux x86_64)\n    Expected 1 to be 2.",
		"jasmine/karma failed App starts kind=assertion"},
	{"rspec",
		"Randomized with seed 5\nFailures:\n\n  1) Cart adds\n     Failure/Error:\n       expect(1).to eq 2\n\n" +
			"2 examples, 1 failure", ""},
	{"steps in prose",
		"1) Run the tests:\nError: it broke\n2) Look:\n● a bullet\nand more\nSeed: 4\nFAILED to start up\nExpected behaviour",
		""},
	{"go and pytest", "FAIL example.org/x 0.1s\nFAILED tests/test_a.py::test_b - assert 1\nExpected 1 to be 2\n1 failed",
		""},
}

func TestPastes(t *testing.T) {
	for _, c := range pastes {
		if got := strings.Join(described(runnertest.ReadPaste(c.log, all()...)), "\n"); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func FuzzLog(f *testing.F) {
	for _, c := range pastes {
		f.Add(c.log)
	}
	runnertest.Fuzz(f, all()...)
}
