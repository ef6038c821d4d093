package testjob

import (
	"slices"
	"testing"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestCommandsThatRunTests(t *testing.T) {
	for _, script := range []string{
		"pytest", "python3 -m pytest -x", "uv run --frozen pytest", "CI=1 coverage run -m pytest", "tox -e py", "python -m unittest discover",
		"go test ./...", "npm test", "pnpm run test:unit", "yarn jest", "npx playwright test", "xvfb-run -a npm run test",
		"./gradlew :app:test", "./gradlew build", "mvn -B verify", "bundle exec rspec", "bundle exec rake", "bin/rails test", "mix test",
		"vendor/bin/phpunit", "cargo +nightly test", "cargo nextest run", "cd build && ctest", "dotnet test", "bazel test //...",
		"make unit-test", "make cover", "./scripts/run_tests.sh", "python manage.py test",
	} {
		if _, _, found := cutAtTests(script); !found {
			t.Errorf("%q runs tests", script)
		}
	}
	for _, script := range []string{
		"pip install pytest", "pip install \\\n  pytest", "npm ci", "npx playwright install", "echo npm test", "# pytest", "test -f x",
		"mvn package -DskipTests", "./gradlew build -x test", "cargo test --no-run", "pytest --version", "go install gotest.tools/gotestsum@latest",
		"go vet ./...", "make lint", "yarn add jest",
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
		".github/workflows/ci.yaml":       "\ufeffon: pull_request\r\njobs:\n  test-win:\n    runs-on: windows-latest\n" + steps + "  test:\n" + steps,
		"docs/ci.yml":                     "jobs: [",
	})
	if err != nil || job.File != ".github/workflows/ci.yaml" || job.Name != "test" || !slices.Equal(unread, []string{".github/workflows/broken.yml"}) {
		t.Errorf("got %+v, %v, %v", job, unread, err)
	}
}

func FuzzFind(f *testing.F) {
	f.Add("jobs:\n  a:\n    runs-on: ${{ matrix.c.os }}\n    container: x\n    strategy: {matrix: {c: [{os: macos}], include: [{d: 1}]}}\n" +
		"    steps:\n    - {if: matrix.d, run: b, with: {e: '${{ inputs.f }}'}}\n    - run: a && pytest\n")
	f.Fuzz(func(t *testing.T, text string) {
		job, _, err := Find(kit.MapTree{".github/workflows/ci.yml": text})
		if err != nil {
			t.Fatal(err)
		}
		if job != nil && slices.ContainsFunc(job.Notes, func(note string) bool { return containsAny(note, "\n", "\r") }) {
			t.Errorf("a note would break out of its comment: %q", job.Notes)
		}
	})
}
