package js_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/js"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

// scripted has scripts written as "name=line", one a line.
func scripted(scripts string) kit.MapTree {
	all := map[string]string{}
	for line := range strings.SplitSeq(scripts, "\n") {
		name, text, _ := strings.Cut(line, "=")
		all[name] = text
	}
	manifest, _ := json.Marshal(map[string]map[string]string{"scripts": all})
	return kit.MapTree{"package.json": string(manifest), "test/a.test.js": "", "test/b.test.js": ""}
}

var scripts = []struct{ runner, scripts, command, want string }{
	{"jest", "test=TZ=UTC node --expose-gc node_modules/.bin/jest", "", "TZ=UTC node --expose-gc node_modules/.bin/jest"},
	{"jest", "test=node node_modules/jest/bin/jest.js -i", "", "npx jest -i"},
	{"jest", "test=node --experimental-vm-modules $(yarn bin jest)", "",
		"NODE_OPTIONS=--experimental-vm-modules npx jest"},
	{"jest", "test=npm run lint && cross-env A=1 npm run -s unit -- --maxWorkers 2\nunit=B=2 jest --ci\nlint=eslint .", "",
		"A=1 B=2 npx jest --maxWorkers 2"},
	{"jest", `test=export TZ=UTC; NODE_OPTIONS="$NODE_OPTIONS --no-warnings" HOME=$PWD jest`, "",
		"TZ=UTC NODE_OPTIONS=--no-warnings npx jest"},
	{"jest", "test=run-s check:*\ncheck:js=jest --testTimeout 9 --coverage -t slow --bail --shard 1/2", "",
		"npx jest --testTimeout 9"},
	{"jest", "test=dotenv -e .env.test -- jest", "", "npx dotenv -e .env.test -- jest"},
	{"jest", "test=npm test", "", "npx jest"},
	{"jest", "test=jest -i", "npm test", "npm test --"},
	{"jest", "ci=jest -i && tsc", "npm run ci", "npx jest -i"},
	{"jest", "test=jest -i", "node --expose-gc node_modules/.bin/jest", "node --expose-gc node_modules/.bin/jest"},
	{"vitest", "test=pnpm unit run\nunit=vitest --typecheck --pool forks --no-isolate --reporter dot --ui", "",
		"npx vitest run --typecheck --pool forks --no-isolate"},
	{"mocha", "test=nyc mocha -r test/env -R spec --check-leaks -t 900 test/ > out.txt", "",
		"npx mocha -r test/env --check-leaks -t 900 test/"},
	{"node", "test=c8 node --import ./setup.js --test --test-reporter spec test/*.test.js", "",
		"node --import ./setup.js --test test/a.test.js test/b.test.js"},
	{"node", "test=node --import tsx --test 'test/**/*.ts'", "npm test", "node --import tsx --test 'test/**/*.ts'"},
	{"node", "test=tsx --test --experimental-test-coverage", "", "npx tsx --test"},
	{"node", "test=borp -C --expose-gc --timeout 5", "", "node --expose-gc --test"},
	{"node", "test:e2e=A=1 node --test e2e/\ntest:unit=B=1 node --test test/", "", "B=1 node --test test/"},
}

func wholeRun(runnerName, scripts, command string) (kit.Command, error) {
	p := runnertest.Project(kit.Settings{Command: strings.Fields(command)}, scripted(scripts))
	test := flake.Test{Runner: runnerName, File: "test/a.test.js", Name: "x"}
	return runner.Command(p, kit.Spec{Test: test, Scope: flake.Suite, Whole: true})
}

func TestCommandsFollowScripts(t *testing.T) {
	for _, s := range scripts {
		if c, err := wholeRun(s.runner, s.scripts, s.command); err != nil || runner.Line(c) != s.want {
			t.Errorf("%s\ngave %s, %v\nwant %s", s.scripts, runner.Line(c), err, s.want)
		}
	}
}

func FuzzScripts(f *testing.F) {
	for _, s := range scripts {
		f.Add(s.scripts)
	}
	f.Fuzz(func(t *testing.T, scripts string) {
		for _, name := range []string{"jest", "node"} {
			if c, err := wholeRun(name, scripts, ""); err == nil && len(c.Args) < 2 {
				t.Errorf("%s has no command: %q", name, c.Args)
			}
		}
	})
}

func TestNodeSelectsASubtestByTheTestAroundIt(t *testing.T) {
	files := kit.MapTree{"a.test.js": "const { test, suite } = require('node:test')\n" +
		"suite('shop', () => { test('opens (1)', (t) => t.test('at nine', f)) })"}
	runnertest.Commands(t, "node", []runnertest.Command{{
		Test: "a.test.js > shop > opens (1) > at nine", Files: files, Spec: kit.Spec{Scope: flake.Alone},
		Want: `node --test --test-name-pattern='^opens \(1\)$' a.test.js`,
	}})
}

func TestNodesOwnReport(t *testing.T) {
	test, ok := js.Node().FromCase(junit.Case{
		Name: "says &quot;hi&quot;", ClassName: "test", Suites: []string{"cart"},
		Properties: map[string]string{"@hostname": "ci"},
	})
	if id := js.Node().ID(test); !ok || id != `cart > says "hi"` {
		t.Errorf("got %s, %v", id, ok)
	}
}
