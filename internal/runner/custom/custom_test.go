package custom_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var tree = kit.MapTree{
	"t/cart.bats":     "# \"gone\"\n@test \"adds 1.5 kg\" {\n}\n@test \"pays\" {\n}\n@test 'a > b :: c' {\n}\n",
	"t/till/pay.bats": "@test \"pays\" {\n}\n",
	"t/notes.md":      "\"adds 1.5 kg\"\n",
	"t/shelf.test.js": "test('stacks', () => {})\n",
	"t/stock.lua":     "function TestStock:test_counts()\nend\n",
	"py/test_a.py":    "def test_x():\n    pass\n",
}

func rule(command string, more ...string) []byte {
	return []byte("paths:\n  - path: t\n    runner: custom\n    command: |\n      " + command + "\n    " +
		strings.Join(more, "\n    "))
}

func project(t testing.TB, command string, more ...string) kit.Project {
	t.Helper()
	cfg, err := config.Parse(rule(command, more...))
	if err != nil {
		t.Fatal(err)
	}
	return cfg.Project(tree)
}

func TestPlacesAreFilledOrLeftOut(t *testing.T) {
	test := flake.Test{Runner: "custom", File: "t/cart.bats", Suite: []string{"Cart"}, Name: "it's $(1.5) {seed}"}
	alone := kit.Spec{Test: test, Seed: flake.Seed{Value: "7"}}
	whole := kit.Spec{Test: test, Scope: flake.Suite, Whole: true}
	for _, c := range []struct {
		command string
		spec    kit.Spec
		want    string
	}{
		{"run -t {test} --seed={seed} {file}", alone, "run|-t|it's $(1.5) {seed}|--seed=7|cart.bats"},
		{"run -t {test} --seed={seed} --tap {file}", whole, "run|--tap|cart.bats"},
		{"run -f '^{suite} {pattern}$'", alone, `run|-f|^Cart it's \$\(1\.5\) \{seed\}$`},
		{"SEED={seed} run -v -- {suite}.{test}", whole, "env|run|-v|--"},
		{"run -c {suite} {test}", kit.Spec{Test: test, Scope: flake.Suite}, "run|-c|Cart"},
		{`sh -c 'run "$1" "$2"' sh {test} {report} {seed}`, whole, `sh|-c|run "$1" "$2"|sh||../out/junit.xml`},
	} {
		got, err := runner.Command(project(t, c.command, "dir: t", "report: out/junit.xml"), c.spec)
		if line := strings.Join(got.Args, "|"); err != nil || line != c.want {
			t.Errorf("%s gave %s, %v", c.command, line, err)
		}
	}
}

func TestWhatCouldBeAnOptionOrIsNotThereIsRefused(t *testing.T) {
	p := project(t, "run {report} {file} {suite} {pattern}")
	for _, test := range []flake.Test{
		{File: "t/cart.bats", Name: "--exec=x"}, {File: "t/cart.bats", Name: "@args"}, {File: "t/cart.bats", Name: "a\nb"},
		{File: "t/cart.bats", Suite: []string{"-x"}, Name: "a"}, {File: "t/none.bats", Name: "a"}, {Name: "a"},
		{File: "py/test_a.py", Name: "a"},
	} {
		test.Runner = "custom"
		if c, err := runner.Command(p, kit.Spec{Test: test}); !errors.As(err, new(kit.Refusal)) {
			t.Errorf("%+v gave %q, %v", test, c.Args, err)
		}
	}
}

func TestTheConfigSaysWhatIsWrong(t *testing.T) {
	const asCode = "would be read as code"
	for text, want := range map[string]string{
		"paths: [{runner: custom}]":                              "needs a command",
		"paths: [{runner: custom, command: run}]":                "where its JUnit report lands",
		"paths: [{runner: go, report: a.xml}]":                   "add runner: custom",
		string(rule("run", "report: ../a.xml")):                  "not inside the repository",
		string(rule("run {report}", "report: '*.xml'")):          "cannot name the report",
		string(rule("run {report} {name}")):                      "there is no place {name}",
		string(rule("A=1 {test} {report}")):                      "would name the program",
		string(rule("sh -c 'run {test}' {report}")):              asCode,
		string(rule("bash -o pipefail -ec -- {test} {report}")):  asCode,
		string(rule("docker run img /bin/sh {test} {report}")):   asCode,
		string(rule(`Rscript -e 'go("{test}")' {report}`)):       asCode,
		string(rule("node --eval={test} {report}")):              asCode,
		string(rule("make check T={test} R={report}")):           asCode,
		string(rule("ssh box run {file} {report}")):              asCode,
		string(rule("node --only={pattern} {file} -o {report}")): "",
		string(rule("perl {file} --name {test} {report}")):       "",
		string(rule("make check SEED={seed} OUT={report}")):      "",
	} {
		_, err := config.Parse([]byte(text))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", text, err, want)
		}
	}
}

func TestEveryIDOfAReportIsTakenBack(t *testing.T) {
	p := project(t, "run {report} {file} -t {test}")
	for attributes, file := range map[string]string{
		`classname="cart.bats" name="adds 1.5 kg"`:         "t/cart.bats",
		`classname="till/pay.bats" name="pays"`:            "t/till/pay.bats",
		`classname="t_cart_bats" name="pays"`:              "t/cart.bats",
		`classname="The cart" name="adds 1.5 kg"`:          "t/cart.bats",
		`classname="cart.bats" name="a > b :: c"`:          "t/cart.bats",
		`classname="cart.bats" name="made at run time"`:    "t/cart.bats",
		`classname="shelf" name="stacks"`:                  "t/shelf.test.js",
		`classname="shop.TestStock" name="test_counts"`:    "t/stock.lua",
		`file="t/till/pay.bats" classname="x" name="pays"`: "t/till/pay.bats",
	} {
		for _, told := range []string{"", "custom"} {
			var reported flake.Test
			report := strings.NewReader("<testsuite><testcase " + attributes + "/></testsuite>")
			if _, err := runner.Read(report, told, func(run flake.Run) { reported = run.Test }); err != nil {
				t.Fatal(err)
			}
			resolved, _ := runner.Resolve(p, reported)
			ids := []string{resolved.ID, reported.ID}
			if reported.File != "" && told == "" {
				ids = ids[:1] // Without the file, that id fits a namesake too.
			}
			for _, id := range ids {
				found, _ := runner.Find(p, id, "")
				repro := runner.Reproduce(p, found, runner.Failing{})
				if found.Runner != "custom" || found.File != file || !strings.Contains(repro.Repeat, reported.Name) ||
					runner.NewMatcher(p).Match(found, reported) != flake.Identical {
					t.Errorf("%s gave %+v and %+v for %+v", id, found, repro, reported)
				}
			}
		}
	}
}

func TestOnlyAWholeNameIsFound(t *testing.T) {
	p := project(t, "run {report}")
	for _, name := range []string{"gone", "adds", "kg", "cart.bats.stacks"} {
		if found, err := runner.Find(p, name, ""); !errors.Is(err, runner.ErrNotFound) {
			t.Errorf("%s gave %+v, %v", name, found, err)
		}
	}
	if _, err := runner.Find(p, "pays", ""); !errors.As(err, new(*runner.Ambiguous)) {
		t.Errorf("two namesakes gave %v", err)
	}
	if found, err := runner.Find(p, "test_x", ""); err != nil || found.Runner == "custom" {
		t.Errorf("another runner's test gave %+v, %v", found, err)
	}
}

func FuzzANameStaysOneArgument(f *testing.F) {
	for _, name := range []string{"a b", "-x", "{file}", "a :: b", "'; x", "\xff("} {
		f.Add(name)
	}
	p := project(f, "run {test} {report}")
	f.Fuzz(func(t *testing.T, name string) {
		test := flake.Test{Runner: "custom", File: "t/cart.bats", Name: name}
		_, _ = runner.Resolve(p, test)
		c, err := runner.Command(p, kit.Spec{Test: test})
		if err == nil && (!slices.Equal(c.Args[:2], []string{"run", name}) || len(c.Args) != 3 || kit.HasPrefix(name, "-")) {
			t.Errorf("%q gave %q", name, c.Args)
		}
	})
}
