package bot_test

import (
	"fmt"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/sandbox"
)

// Most scenarios share a small pytest project, a report about it, and builds of it.

const cartTests = `import random


def test_total():
    assert total([1, 2]) == 3


def test_discount():
    price = random.randint(1, 100)
    assert discounted(price) < price


def test_shipping():
    assert shipping("home") == 5
`

func cartProject() map[string]string {
	return map[string]string{"pytest.ini": "[pytest]\n", "tests/test_cart.py": cartTests, "README.md": "A shop.\n"}
}

func goCart() map[string]string {
	return map[string]string{
		"go.mod":       "module example.com/shop\n",
		"cart_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestCart(t *testing.T) {}\n",
	}
}

const (
	discountID    = "tests/test_cart.py::test_discount"
	discountTitle = "test_discount is flaky"
	discountError = "AssertionError: the discount left the price at 1"
)

const discountReport = "It fails now and then, and passes on a re-run.\n\n```\n" +
	"=================================== FAILURES ===================================\n" +
	"________________________________ test_discount _________________________________\n" +
	"E       " + discountError + "\n" +
	"tests/test_cart.py:10: AssertionError\n" +
	"=========================== short test summary info ============================\n" +
	"FAILED tests/test_cart.py::test_discount - " + discountError + "\n```\n"

func discountFailure() *flake.Failure { return new(flake.Describe("E       " + discountError)) }

func (w *world) reportDiscount() *sandbox.Issue {
	w.t.Helper()
	return w.open(triager, discountTitle, discountReport)
}

// What a build's report says of one test, besides a failure's message.
const (
	passes = ""
	skips  = "skipped"
	absent = "absent"
)

// cartReport is pytest's JUnit report. Tests pass unless outcomes says otherwise. No two reports are alike.
func (w *world) cartReport(outcomes map[string]string) string {
	w.builds++
	var cases strings.Builder
	for _, name := range []string{"test_total", "test_discount", "test_shipping"} {
		inside := ""
		switch outcome := outcomes[name]; outcome {
		case absent:
			continue
		case passes:
		case skips:
			inside = `<skipped type="pytest.skip" message="skipped"/>`
		default:
			inside = fmt.Sprintf(`<failure message=%q>E       %s</failure>`, outcome, outcome)
		}
		fmt.Fprintf(&cases, `<testcase classname="tests.test_cart" name=%q time="0.1">%s</testcase>`, name, inside)
	}
	suite := fmt.Sprintf(`<testsuite name="pytest" hostname="builder-%d">%s</testsuite>`, w.builds, cases.String())
	return `<?xml version="1.0" encoding="utf-8"?><testsuites>` + suite + `</testsuites>`
}

func resultOf(report string, job sandbox.Job) sandbox.Result {
	job.Conclusion = "success"
	if strings.Contains(report, "<failure") {
		job.Conclusion = "failure"
	}
	if job.Name == "" {
		job.Name = "test"
	}
	junit := sandbox.Artifact{Name: "junit", Files: map[string]string{"junit.xml": report}}
	return sandbox.Result{Jobs: []sandbox.Job{job}, Artifacts: []sandbox.Artifact{junit}}
}

// build completes an Actions run in which test_discount has the given outcome.
func (w *world) build(o sandbox.RunOptions, discount string) *sandbox.Run {
	w.t.Helper()
	run := w.repo.CompleteRun(o, resultOf(w.cartReport(map[string]string{"test_discount": discount}), sandbox.Job{}))
	w.step()
	return run
}

// push writes one file to the default branch.
func (w *world) push(message, path, text string) string {
	return w.repo.Push(sandbox.Push{Message: message, Files: map[string]string{path: text}})
}

// openPull opens a pull request whose change does not matter.
func (w *world) openPull(o sandbox.PullOptions) *sandbox.Pull {
	o.Files = map[string]string{"a": "a"}
	return w.repo.OpenPull(o)
}

// forkPull opens a stranger's pull request from a branch of their fork.
func (w *world) forkPull(branch string) *sandbox.Pull {
	return w.openPull(sandbox.PullOptions{By: stranger, Title: "Mine", Branch: branch, Fork: w.repo.Fork(stranger)})
}

// commit pushes an unrelated change to the default branch.
func (w *world) commit() string {
	w.t.Helper()
	w.builds++
	commit := w.push("Write more", "README.md", fmt.Sprint("A shop, edition ", w.builds))
	w.step()
	return commit
}
