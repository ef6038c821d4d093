package runner

import (
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestAFailFastOptionIsFoundWhereverItIsSet(t *testing.T) {
	for _, c := range []struct {
		runner, command string
		files           kit.MapTree
		stops           bool
	}{
		{"go", "go test ./...", nil, false},
		{"go", "gotestsum -- -race --failfast ./...", nil, true},
		{"go", "./ci/test.sh", kit.MapTree{"ci/test.sh": "go test \\\n  -failfast ./...\n"}, true},
		{"go", "sh test.sh", kit.MapTree{"test.sh": "go test ./... # -failfast\n"}, false},
		{"go", "make test", kit.MapTree{"Makefile": "test:\n\t@./check\n", "check": "#!/bin/sh\ngo test -failfast\n"}, true},
		{"go", "make test", kit.MapTree{"Makefile": "test:\n\tgo test\nquick:\n\tgo test -failfast\n"}, false},
		{"ginkgo", "ginkgo -r", nil, true},
		{"ginkgo", "ginkgo --keep-going ./...", nil, false},
		{"pytest", "sh -xc pytest -v", nil, false},
		{"pytest", "uv run pytest -vx", nil, true},
		{"pytest", "pytest --maxfail=2", nil, false},
		{"pytest", "", kit.MapTree{"pyproject.toml": "addopts = [\n  \"-ra\",\n  \"-x\",\n]\n"}, true},
		{"pytest", "", kit.MapTree{"tox.ini": "addopts = -ra # -x\n[other]\nargs = -x\n"}, false},
		{"pytest", "pytest --maxfail=0", kit.MapTree{"pytest.ini": "addopts = -x\n"}, false},
		{"pytest", "", kit.MapTree{"elsewhere/pytest.ini": "addopts = -x\n"}, false},
		{"unittest", "rm -f a; python -m unittest", nil, false},
		{"unittest", "python manage.py test --failfast", nil, true},
		{"rspec", "", kit.MapTree{".rspec": "--color\r\n--fail-fast\r\n"}, true},
		{"rspec", "rspec --no-fail-fast", kit.MapTree{".rspec": "--fail-fast\n"}, false},
		{"rspec", "", kit.MapTree{"tests/spec_helper.rb": "  config.fail_fast = true\n"}, true},
		{"rspec", "", kit.MapTree{"tests/spec_helper.rb": "  # config.fail_fast = true\n"}, false},
		{"mocha", "yarn test", kit.MapTree{"package.json": `{"scripts": {"test": "npm run unit", "unit": "mocha -b"}}`},
			true},
		{"mocha", "yarn test", kit.MapTree{"package.json": `{"scripts": {"test": "mocha", "quick": "mocha -b"}}`}, false},
		{"mocha", "", kit.MapTree{".mocharc.yml": "bail: true\n"}, true},
		{"jest", "", kit.MapTree{"jest.config.ts": "export default { bail: 0 };\n"}, false},
		{"jest", "", kit.MapTree{"jest.config.ts": "export default { bail: isCI };\n"}, true},
		{"jest", "", kit.MapTree{"package.json": `{"dependencies": {"bail": "2"}, "jest": {"bail": false}}`}, false},
		{"mocha", "", kit.MapTree{".mocharc.js": "module.exports = { bail: !!process.env.CI };\n"}, true},
		{"rspec", "", kit.MapTree{"tests/spec_helper.rb": "c.fail_fast = false\nc.fail_fast = ENV.key?('CI')\n"}, true},
		{"gradle", "gradle test --continue", kit.MapTree{"build.gradle": "test { failFast = onCI }\n"}, true},
		{"gradle", "gradle test --continue", kit.MapTree{"build.gradle": "test { failFast = false }\n"}, false},
		{"jasmine", "", kit.MapTree{"spec/support/jasmine.json": `{"env": {"stopOnSpecFailure": true}}`}, true},
		{"phpunit", "", kit.MapTree{"phpunit.xml.dist": `<phpunit stopOnFailure="true">`}, true},
		{"gradle", "./gradlew :core:test", nil, true},
		{"gradle", "./gradlew test --continue", nil, false},
		{"gradle", "./gradlew test --continue --fail-fast", nil, true},
		{"maven", "mvn test -Dsurefire.skipAfterFailureCount=1", nil, true},
	} {
		var ran *Launch
		if c.command != "" {
			ran = &Launch{Args: strings.Fields(c.command), Exit: process.Exit{Code: 1}}
		}
		excused := []flake.Test{{Runner: c.runner, File: "tests/a"}}
		got := stoppedShort(kit.Project{Tree: c.files}, ran, excused, 1)
		if strings.Contains(got, "stops at a failure") != c.stops {
			t.Errorf("%q with %q gave %q", c.command, c.files, got)
		}
	}
}

func TestOnlyARunnersOwnExitIsExcused(t *testing.T) {
	for _, c := range []struct {
		runner, program string
		exit            process.Exit
		failures        int
		ok              bool
	}{
		{"", "pytest", process.Exit{}, 0, true},
		{"", "pytest", process.Exit{Code: 1}, 0, false},
		{"pytest", "pytest", process.Exit{Code: 1}, 1, true},
		{"pytest", "pytest", process.Exit{Code: 2}, 1, false},
		{"pytest", "make", process.Exit{Code: 2}, 1, true},
		{"pytest", "timeout", process.Exit{Code: 124}, 1, false},
		{"pytest", "pytest", process.Exit{Code: -1, Crash: "signal: killed"}, 1, false},
		{"mocha", "mocha", process.Exit{Code: 2}, 2, true},
		{"mocha", "mocha", process.Exit{Code: 3}, 2, false},
	} {
		ran := &Launch{Args: []string{c.program}, Exit: c.exit}
		if got := stoppedShort(kit.Project{}, ran, []flake.Test{{Runner: c.runner}}, c.failures); (got == "") != c.ok {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}
