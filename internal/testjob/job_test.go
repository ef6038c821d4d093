package testjob

import (
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestCommandsThatRunTests(t *testing.T) {
	for _, script := range []string{
		"pytest", "python3 -m pytest -x", "uv run --frozen pytest", "CI=1 coverage run -m pytest", "tox -e py",
		"python -m unittest discover", "go test ./...", "npm test", "pnpm run test:unit", "yarn jest", "npx playwright test",
		"xvfb-run -a npm run test", "./gradlew :app:test", "./gradlew build", "mvn -B verify",
		"bundle exec rspec", "bundle exec rake", "bin/rails test", "mix test", "vendor/bin/phpunit", "cargo +nightly test",
		"cargo nextest run", "cd build && ctest", "dotnet test", "bazel test //...", "make unit-test", "make cover",
		"./scripts/run_tests.sh", "python manage.py test",
	} {
		if _, _, found := cutAtTests(script); !found {
			t.Errorf("%q runs tests", script)
		}
	}
	for _, script := range []string{
		"pip install pytest", "pip install \\\n  pytest", "npm ci", "npx playwright install", "echo npm test",
		"# pytest", "test -f x", "mvn package -DskipTests", "./gradlew build -x test", "cargo test --no-run",
		"pytest --version", "go install gotest.tools/gotestsum@latest", "go vet ./...", "make lint", "yarn add jest",
	} {
		if _, command, found := cutAtTests(script); found {
			t.Errorf("%q runs no tests, but gave %q", script, command)
		}
	}
}

func TestFindPrefersTheEverydayJob(t *testing.T) {
	const steps = "    steps:\n      - run: go test ./...\n"
	job, unread, err := Find(kit.MapTree{
		".github/workflows/a-release.yml": "on: push\njobs:\n  test:\n" + steps,
		".github/workflows/broken.yml":    "jobs: [",
		".github/workflows/ci.yaml": "\ufeffon: pull_request\r\njobs:\n  test-win:\n    runs-on: windows-latest\n" +
			steps + "  test:\n" + steps,
		"docs/ci.yml": "jobs: [",
	})
	if err != nil || job.File != ".github/workflows/ci.yaml" || job.Name != "test" ||
		!slices.Equal(unread, []string{".github/workflows/broken.yml"}) {
		t.Errorf("got %+v, %v, %v", job, unread, err)
	}
}

func FuzzFind(f *testing.F) {
	f.Add("jobs:\n  a:\n    runs-on: ${{ matrix.c.os }}\n    container: x\n" +
		"    strategy: {matrix: {c: [{os: macos}], include: [{d: 1}]}}\n" +
		"    steps:\n    - {if: matrix.d, run: b, with: {e: '${{ inputs.f }}'}}\n    - run: a && pytest\n")
	f.Fuzz(func(t *testing.T, text string) {
		job, _, err := Find(kit.MapTree{".github/workflows/ci.yml": text})
		if err != nil {
			t.Fatal(err)
		}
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
			job, _, err := Find(kit.MapTree{Dir + "/ci.yml": strings.Replace(workflow, "§", secret, 1)})
			if err != nil || job == nil || !strings.Contains(strings.Join(job.Notes, "\n"), route) || len(job.Env) > 0 ||
				len(job.TestEnv) > 0 {
				t.Errorf("%s, %s: %+v, %v", secret, route, job, err)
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
