package testjob

import (
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestStepsFollowScriptsInOrder(t *testing.T) {
	p := kit.Project{Tree: kit.MapTree{
		"Makefile": "check: test lint\ntest:\n\t@echo testing\n\tgo test ./...\n" +
			"lint:\n\tgo vet\nagain:\n\tmake again\n",
		"web/package.json": `{"scripts": {"test": "run-s unit lint", "unit": "jest", "lint": "eslint ."}}`,
		"ci.sh":            "pytest \"$@\"\nupload --token \"$TOKEN\"\n",
	}}
	for script, want := range map[string]string{
		"make test":                       "go: go test ./...",
		"make check":                      "go: go test ./..., : go vet",
		"make lint test":                  ": go vet, go: go test ./...",
		"make again":                      ": make again",
		"cd web && yarn test":             "jest: jest, : eslint .",
		"bash ci.sh -c a.ini":             "pytest: pytest -c a.ini, : upload --token …",
		"timeout 9 bash -ec 'rspec; ./b'": "rspec: rspec, : ./b",
	} {
		steps := list.Map(Steps(p, []string{"sh", "-c", script}, "."), func(s runner.Step) string {
			return s.Runner + ": " + s.Text
		})
		if got := strings.Join(steps, ", "); got != want {
			t.Errorf("%s gave %q, want %q", script, got, want)
		}
	}
}
