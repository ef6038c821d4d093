package rehearsal

import (
	"crypto/rand"
	"fmt"
	"path"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/release"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/testjob"
	"github.com/flaketender/flaketender/templates"
)

// signature is in each issue and pull request that a rehearsal opens, so that a later one knows them.
const signature = "Opened by `flaketender rehearse`"

const (
	sourceFile = "coin.go"
	source     = `package coin

import "math/rand"

// Toss must give heads.
func Toss() string { return []string{%s}[rand.Intn(2)] }
`
	testSource = `package coin

import "testing"

func %s(t *testing.T) {
	if got := Toss(); got != "heads" {
		t.Errorf("got %%s, want heads", got)
	}
}
`
	// The bot does only what it is asked to, so that it starts nothing during the clean-up.
	configSource = `labels: {flaky: %q, test: ""}
automatic: {sweep: false, pin: false, quarantine: false, lift: false, reopen: false}
sweep:
  minutes_per_day: 120
  runs_on: {linux: %q}
`
)

// project is a Go module whose one test fails every second time.
type project struct {
	// name is that of the label and the fix's branch. Like test, it is new, so nothing else can have it.
	name, test string
	workflow   string
	files      map[string]string
	// fixed is sourceFile with the fix.
	fixed string
}

func newProject(from release.Source, runsOn string, enterprise bool) project {
	id := strings.ToLower(rand.Text()[:6])
	p := project{name: "rehearsal-" + id, test: "TestToss_" + id, workflow: config.Default().Sweep.Workflow}
	p.fixed = fmt.Sprintf(source, `"heads", "heads"`)
	p.files = map[string]string{
		"go.mod":       "module example.com/coin\n\ngo 1.21\n",
		sourceFile:     fmt.Sprintf(source, `"heads", "tails"`),
		"coin_test.go": fmt.Sprintf(testSource, p.test),
		config.Path:    fmt.Sprintf(configSource, p.name, runsOn),
	}
	runners, _ := runner.Detect(config.Default().Project(kit.MapTree(p.files))) // A map can always be read.
	p.files[path.Join(testjob.Dir, p.workflow)] = templates.Workflow(templates.WorkflowOptions{
		Runners: runners, Source: from, Enterprise: enterprise,
	})
	return p
}

// signed ends a body with the signature of this rehearsal.
func (p project) signed(body string) string {
	return fmt.Sprintf("%s\n\n%s as %s.\n", body, signature, p.name)
}
