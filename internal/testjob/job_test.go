package testjob

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// running is a workflow of one job, whose one step has a script.
func running(script string) string {
	return "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    strategy:\n      matrix:\n" +
		"        flags: [-race -short]\n    steps:\n      - run: |\n          " +
		strings.ReplaceAll(script, "\n", "\n          ") + "\n"
}

func jobIn(t *testing.T, files kit.MapTree, named string) *Job {
	t.Helper()
	found, err := Find(files, named)
	if err != nil {
		t.Fatal(err)
	}
	return found.Job
}

func TestCommandsThatRunTests(t *testing.T) {
	for _, script := range []string{
		"pytest", "python3 -m pytest -x", "uv run --frozen pytest", "CI=1 coverage run -m pytest", "tox -e py",
		"python -m unittest discover", "go test ./...", "npm test", "pnpm run test:unit", "yarn jest", "npx playwright test",
		"xvfb-run -a npm run test", "./gradlew :app:test", "./gradlew build", "mvn -B verify",
		"mvn -B", "uv run noxfile.py -s test", `.\\gradlew.bat check`,
		"bundle exec rspec", "bundle exec rake", "bin/rails test", "mix test", "vendor/bin/phpunit", "cargo +nightly test",
		"cargo nextest run", "cd build && ctest", "dotnet test", "bazel test //...", "make unit-test", "make cover",
		"./scripts/run_tests.sh", "python manage.py test", "cd lib; go test", "uv run --group test --with x tox run",
		"for d in a b; do (cd $d && go test ./...); done", "go test ./... | tee log", "if ($x) { echo }\ndotnet test",
	} {
		if jobIn(t, kit.MapTree{Dir + "/ci.yml": running(script)}, "") == nil {
			t.Errorf("%q runs tests", script)
		}
	}
	for _, script := range []string{
		"pip install pytest", "pip install \\\n  pytest", "npm ci", "npx playwright install", "echo npm test",
		"# pytest", "test -f x", "mvn package -DskipTests",
		"mvn install -Dmaven.test.skip.exec=true", "go test -list ^Fuzz .", "./gradlew build -x test", "cargo test --no-run",
		"pytest --version", "go install gotest.tools/gotestsum@latest", "go vet ./...", "make lint", "yarn add jest",
		"npm run test:types", "tox -e lint", "python -m pip install tox", "uv run --with pytest ruff check",
		"go test -run '^$' -bench .", "mvn -v", "go test -c", "cat <<E\npytest\nE",
	} {
		if job := jobIn(t, kit.MapTree{Dir + "/ci.yml": running(script)}, ""); job != nil {
			t.Errorf("%q runs no tests, but gave %+v", script, job)
		}
	}
}

func TestCIsCommandBecomesARule(t *testing.T) {
	type rule = config.PathRule
	type env = map[string]string
	project := kit.MapTree{
		"tests/a.txt": "", "src/lib/a.txt": "", "sub/a.txt": "", "pytest.ini": "",
		"Makefile": "FLAGS ?= -race\nexport TZ = UTC\ncheck: lint generate unit\nlint:\n\tgolint\n" +
			"generate:\n\tgo generate\nunit:\n\t@$(GO)go test $(FLAGS) \\\n\t  -tags '$(TAGS)' $$(go list ./...)\n" +
			"loop:\n\t$(MAKE) loop\n",
		"sub/Makefile": "include ../Makefile\n" +
			"cover:\n\t$(foreach d,a b,(cd $(d) && go test $(if $(V),-x,$(FLAGS))) &&) true\n",
		"ci/go.sh": "#!/bin/sh\nTAGS=${TAGS:-slow}\ngo test -tags=$TAGS \"$@\" ./...\n",
		"package.json": `{"scripts": {"test": "jest -i", "gc": "cross-env A=1 node --expose-gc node_modules/.bin/jest -i",
			"test:unit": "npm run build && c8 jest -c unit.js --reporters dot 'tests/*.txt'"}}`,
		"tox.ini":       "[testenv]\ndeps = pytest\ncommands =\n  pytest -v {posargs}\n",
		"sub/tox.ini":   "[testenv]\ncommands = python -m unittest discover\n",
		"src/tox.ini":   "[testenv]\ncommands =\n  !lint: pytest --slow --basetemp={envtmpdir} lib {posargs}\n",
		"tests/tox.ini": "[testenv]\nchangedir = unit\ncommands = pytest {posargs}\n",
		"noxfile.py":    "def tests(session):\n  session.run('pytest', *session.posargs)\n",
	}
	for script, want := range map[string][]rule{
		"go test -v -count=1 -coverprofile c.out ./...":    nil,
		"pytest -c tests/tox.ini":                          {{Runner: "pytest", Args: "-c tests/tox.ini", Dir: "."}},
		"go test -race -timeout 5m -shuffle=on -run X ./a": {{Runner: "go", Args: "-race -timeout 5m"}},
		"go test ${{ matrix.flags }} ./...":                {{Runner: "go", Args: "-race -short"}},
		"go test ./...\ngo test -race ./...":               {{Runner: "go", Args: "-race"}},
		"gotestsum --format dots -- -race ./...":           {{Runner: "go", Args: "-race"}},
		"cd sub; CGO_ENABLED=0 go test":                    {{Path: "sub", Runner: "go", Env: env{"CGO_ENABLED": "0"}}},
		"make check TAGS=db":                               {{Runner: "go", Args: "-race -tags db", Env: env{"TZ": "UTC"}}},
		"make loop unit TAGS=a FLAGS=":                     {{Runner: "go", Args: "-tags a", Env: env{"TZ": "UTC"}}},
		"make -C sub cover": {
			{Path: "sub", Runner: "go", Args: "-race", Env: env{"TZ": "UTC"}},
		},
		"bash ci/go.sh -race":                             {{Runner: "go", Args: "-tags=slow -race"}},
		"API_TOKEN=hunter2hunter2 go test -tags $(cat t)": nil,

		"cargo test --workspace --all-features -p a -- --nocapture": {{Runner: "cargo", Args: "--all-features"}},
		"cargo +nightly test -F a -- --include-ignored": {
			{Runner: "cargo", Command: "cargo +nightly test", Args: "-F a -- --include-ignored"},
		},
		"cargo nextest run": {{Runner: "cargo", Command: "cargo nextest run"}},

		"pytest -vv -n auto --cov src -m 'not slow' -c pytest.ini --db pg --slow src/lib tests": {
			{Runner: "pytest", Args: "-c pytest.ini --db pg --slow", Suite: []string{"src/lib", "tests"}},
		},
		"uv run --group checks pytest":          {{Runner: "pytest", Command: "uv run --group checks pytest"}},
		"coverage run --source=src -m pytest":   {{Runner: "pytest", Command: "python -m pytest"}},
		"python -m coverage run -m unittest -v": nil,
		"python -m django test --settings=s -v 2": {
			{Runner: "unittest", Command: "python -m django test", Args: "--settings=s"},
		},
		"uv run tox run -e py3.12-dj5":    {{Runner: "pytest", Command: "uv run tox -e py-dj5 --"}},
		"tox -e ${{ steps.a.outputs.b }}": {{Runner: "pytest", Command: "tox -e py --"}},
		"cd sub && tox": {
			{Path: "sub", Dir: "sub", Runner: "unittest", Command: "tox exec -e py -- python -m unittest"},
		},
		"cd src && tox -epy311": {{
			Path: "src", Dir: "src", Runner: "pytest", Command: "tox exec -e py -- pytest", Args: "--slow",
			Suite: []string{"src/lib"},
		}},
		"xvfb-run dotnet test -c Release --no-build": {
			{Runner: "dotnet", Command: "xvfb-run dotnet test", Args: "-c Release"},
		},
		"xvfb-run ./gradlew test": {{Runner: "gradle", Command: "xvfb-run ./gradlew"}},
		"PYTHONHASHSEED=0 pytest": {{Runner: "pytest", Env: env{"PYTHONHASHSEED": "0"}}},
		"cd tests && tox":         nil,
		"nox":                     {{Runner: "pytest", Command: "nox -r -s tests --"}},

		"npm test":                          nil,
		"npm test -- --coverage --env=node": {{Runner: "jest", Args: "--env=node"}},
		"xvfb-run -a npm test":              {{Runner: "jest", Command: "xvfb-run -a npx jest", Args: "-i"}},
		"yarn gc": {
			{Runner: "jest", Command: "node --expose-gc node_modules/.bin/jest", Args: "-i", Env: env{"A": "1"}},
		},
		"pnpm run test:unit": {
			{Runner: "jest", Command: "pnpm exec jest", Args: "-c unit.js", Suite: []string{"tests/*.txt"}},
		},
		"./mvnw -B -P ci -Dtest=A -Dmode=fast verify": {{Runner: "maven", Args: "-P ci -Dmode=fast"}},
		"bundle exec rspec --format progress --color": nil,
	} {
		files := maps.Clone(project)
		files[Dir+"/ci.yml"] = running(script)
		if job := jobIn(t, files, ""); job == nil {
			t.Errorf("%s runs tests", script)
		} else if diff := cmp.Diff(want, job.Rules); diff != "" {
			t.Errorf("%s:\n%s", script, diff)
		}
	}
	for script, want := range map[string]string{
		"make check": "make generate", "npm run test:unit": "npm run build", "tox": "tox -e py --notest", "make unit": "",
	} {
		project[Dir+"/ci.yml"] = running(script)
		if job := jobIn(t, project, ""); job.Prelude != want {
			t.Errorf("before %s comes %q, want %q", script, job.Prelude, want)
		}
	}
}

func TestWhatOnlyARunKnowsIsNoted(t *testing.T) {
	job := jobIn(t, kit.MapTree{Dir + "/ci.yml": running("uv run --python $V pytest --db=$(cat db)")}, "")
	notes := strings.Join(job.Notes, " ")
	if !strings.Contains(notes, "--db=…") || !strings.Contains(notes, "--python …") {
		t.Error(notes)
	}
}

func TestARuleKeepsToItsOwnLanguage(t *testing.T) {
	job := jobIn(t, kit.MapTree{
		Dir + "/ci.yml": running("go test -race ./..."), "go.mod": "module a", "a_test.go": "package a",
		"tools/test_a.py": "def test_a(): pass",
	}, "")
	project := config.Repo{Paths: job.Rules}.Project(nil)
	if len(project.Settings("a_test.go").Args) != 1 || len(project.Settings("tools/test_a.py").Args) != 0 {
		t.Errorf("the rules are %+v", job.Rules)
	}
}

func TestFindPrefersTheEverydayJob(t *testing.T) {
	const steps = "    steps:\n      - run: go test ./...\n"
	files := kit.MapTree{
		Dir + "/a-release.yml": "on: push\njobs:\n  test:\n" + steps,
		Dir + "/b-weekly.yml":  "on: {schedule: []}\njobs:\n  test:\n" + steps,
		Dir + "/broken.yml":    "jobs: [",
		Dir + "/ci.yaml": "\ufeffon: pull_request\r\njobs:\n  test-win:\n    runs-on: windows-latest\n" + steps +
			"  test_docs:\n" + steps + "  test-no-cgo:\n" + steps + "  test-graal:\n" + steps +
			"  test:\n    steps:\n      - run: go test -run TestOne\n        working-directory: examples\n" +
			"  linux:\n    strategy:\n      matrix:\n        go: [1, tip, 2, 3]\n        exclude: [{go: 1}]\n" +
			"    steps:\n      - run: go test -tags v${{ matrix.go }}\n  lint:\n    steps:\n      - run: ./check\n",
		"docs/ci.yml": "jobs: [",
	}
	found, err := Find(files, "")
	if err != nil || found.Job.Name != "linux" || found.Job.Rules[0].Args != "-tags v2" || len(found.Notes) != 1 {
		t.Errorf("got %+v, %q, %v", found.Job, found.Notes, err)
	}
	if job := jobIn(t, files, "linux (3)"); job.Rules[0].Args != "-tags v3" {
		t.Errorf("a named leg gave %+v", job)
	}
	if job := jobIn(t, files, "ci.yaml/Lint"); len(job.Steps) != 1 || !strings.Contains(job.Notes[0], "No step") {
		t.Errorf("a job with no test gave %+v", job)
	}
	for name, want := range map[string]string{"test": "several workflows", "tset": "ci.yaml/linux"} {
		if _, err := Find(files, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--job %s: %v", name, err)
		}
	}
}

func TestEveryStepIsKeptOrNamed(t *testing.T) {
	scripts := []string{
		"npm ci", "npm run lint", "npm run test:types", "npm run build", "npx playwright test e2e", "npx vitest", "./upload",
	}
	job := jobIn(t, kit.MapTree{
		Dir + "/ci.yml": "jobs:\n  test:\n    steps:\n      - run: " + strings.Join(scripts, "\n      - run: "),
	}, "")
	kept, notes := fmt.Sprint(job.Steps), strings.Join(job.Notes, " ")
	for _, script := range scripts {
		isKept, wanted := strings.Contains(kept, script), list.AnyIn(script, "npm ci", "build")
		if isKept != wanted || isKept == strings.Contains(notes, script) && script != "npx vitest" {
			t.Errorf("%s: the steps are %s, and the notes %s", script, kept, notes)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("jobs:\n  a:\n    runs-on: ${{ matrix.c.os }}\n    container: x\n" +
		"    strategy: {matrix: {c: [{os: macos}], include: [{d: 1}]}}\n" +
		"    steps:\n    - {if: matrix.d, run: b, with: {e: '${{ inputs.f }}'}}\n    - run: a && pytest\n")
	f.Add(running("make -C . a B=$C; tox -e$D && (cd x; ./test.sh \"$@\") | env A=1 coverage run -m pytest -k"))
	f.Fuzz(func(t *testing.T, text string) {
		job := jobIn(t, kit.MapTree{
			Dir + "/ci.yml": text, "Makefile": text, "package.json": text, "tox.ini": text, "test.sh": text,
		}, "")
		if job != nil && slices.ContainsFunc(job.Notes, func(note string) bool { return list.AnyIn(note, "\n", "\r") }) {
			t.Errorf("a note would break out of its comment: %q", job.Notes)
		}
	})
}

func TestNoSecretIsCopiedUnannounced(t *testing.T) {
	const test = "      - run: go test ./...\n"
	for _, secret := range []string{
		"${{ secrets.PG }}", "${{ SECRETS.pg }}", "${{ secrets['PG'] }}", "${{ secrets[matrix.name] }}",
		"${{toJSON(secrets)}}", "${{ GitHub.Token }}", "${{ github['token'] }}", "${{ toJSON(github) }}",
		"${{ join(secrets.*) }}", "${{ format('{{{0}}}', secrets.PG) }}", "${{ github.ref && secrets.PG }}",
		"ghp" + "_" + strings.Repeat("a1", 18),
	} {
		for route, workflow := range map[string]string{
			"Left out the secret A": "env:\n  A: §\njobs:\n  test:\n    steps:\n" + test,
			"Left out the secret B": "jobs:\n  test:\n    env:\n      B: §\n    steps:\n" + test,
			"Left out the secret C": "jobs:\n  test:\n    steps:\n" + test + "        env:\n          C: §\n",
			"in the service db": "jobs:\n  test:\n" +
				"    services:\n      db:\n        image: pg\n        env:\n          A: §\n    steps:\n" +
				test,
			"in the container": "jobs:\n  test:\n" +
				"    container:\n      image: go\n      credentials:\n        password: §\n    steps:\n" +
				test,
			`in the step "echo A=`: "jobs:\n  test:\n    steps:\n      - run: echo A=§ >> $GITHUB_ENV\n" + test,
			`in the step "a/login@1"`: "jobs:\n  test:\n    steps:\n      - uses: a/login@1\n        with:\n          key: §\n" +
				test,
			`in the step "make"`: "jobs:\n  test:\n    steps:\n      - run: make\n        env:\n          A: §\n" + test,
			"in the test step":   "jobs:\n  test:\n    steps:\n      - run: export A=§ && go test ./...\n",
			"in the matrix": "jobs:\n  test:\n    strategy:\n      matrix:\n        a:\n          - §\n" +
				"    steps:\n      - run: echo ${{ matrix.a }}\n" + test,
		} {
			job := jobIn(t, kit.MapTree{Dir + "/ci.yml": strings.Replace(workflow, "§", secret, 1)}, "")
			if job == nil || len(job.Rules) > 0 || !strings.Contains(strings.Join(job.Notes, "\n"), route) || len(job.Env) > 0 ||
				len(job.TestEnv) > 0 {
				t.Errorf("%s, %s: %+v", secret, route, job)
			}
		}
	}
	for _, plain := range []string{
		"${{ github.ref }}", "${{ github['sha'] }}", "${{ hashFiles('secrets.json') }}", "${{ env.secrets }}", "secrets.txt",
	} {
		if names := secretsIn(plain); names != nil {
			t.Errorf("%s gave %q", plain, names)
		}
	}
}

func TestTheVariablesThatWorkflowsSetFromSecrets(t *testing.T) {
	names := SecretVariables(kit.MapTree{Dir + "/sweep.yml": "env:\n  PG: ${{ secrets.PG }}\n  REF: ${{ github.ref }}\n" +
		"run: echo \"LICENCE=${{ secrets.L }}\" >> $GITHUB_ENV\n"})
	if !slices.Contains(names, "PG") || !slices.Contains(names, "LICENCE") || slices.Contains(names, "REF") {
		t.Error(names)
	}
}

func TestFilesReadAlikeHoweverTheyAreSaved(t *testing.T) {
	clean := kit.MapTree{
		Dir + "/ci.yml": running("npm ci\nnpm run all"), "package.json": `{"scripts": {"all": "make unit"}}`,
		"Makefile": "TAGS = db\nunit:\n\t./t.sh -tags \\\n\t  $(TAGS)\n", "t.sh": "A=1 go test \\\n  \"$@\" -race\n",
	}
	want := []config.PathRule{{Runner: "go", Args: "-tags db -race", Env: map[string]string{"A": "1"}}}
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"clean": strings.Clone, "CRLF": crlf, "BOM": func(text string) string { return "\ufeff" + text },
		"UTF-16": func(text string) string {
			return "\xff\xfe" + strings.Join(strings.Split(crlf(text), ""), "\x00") + "\x00"
		},
	} {
		files := kit.MapTree{}
		for file, text := range clean {
			files[file] = save(text)
		}
		if job := jobIn(t, files, ""); job == nil || !cmp.Equal(job.Rules, want) || job.Prelude != "npm ci" {
			t.Errorf("%s: %+v", name, job)
		}
	}
}
