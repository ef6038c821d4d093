package bot_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
)

// buildAs completes a run of one job, whose report gives the cart's tests a module.
func (w *world) buildAs(job, module, discount string) {
	w.t.Helper()
	report := strings.ReplaceAll(w.cartReport(map[string]string{"test_discount": discount}), "tests.test_cart", module)
	w.repo.CompleteRun(sandbox.RunOptions{}, resultOf(report, sandbox.Job{Name: job}))
	w.step()
}

// counted returns the passes that count for an issue's test, and whether a failure's message is among its own.
func (w *world) counted(issue *sandbox.Issue, message string) (passed int, failed bool) {
	w.t.Helper()
	return w.passes(issue), strings.Contains(w.status(issue), message)
}

func TestANamesakesRunsAreNotTheTrackedTests(t *testing.T) {
	t.Parallel()
	files := cartProject()
	files["plugin/tests/test_cart.py"] = cartTests
	w := newWorld(t, scene{files: files})
	w.buildAs("test", "plugin.tests.test_cart", "KeyError: early")
	issue := w.reportDiscount()
	for _, outcome := range []string{"KeyError: plugin", "KeyError: plugin", "KeyError: plugin", passes} {
		w.commit()
		w.buildAs("test", "plugin.tests.test_cart", outcome)
	}
	if passed, failed := w.counted(issue, "KeyError"); passed > 0 || failed || len(w.botPulls()) > 0 {
		t.Errorf("the plugin's runs counted:\n%s", w.repo.Transcript())
	}
	w.buildAs("test", "tests.test_cart", passes)
	if got := w.record(issue).Subjects[0].Test.ID; got != discountID || w.passes(issue) != 1 {
		t.Errorf("%s has %d passes", got, w.passes(issue))
	}

	w.say(issue, maintainer, "/flaky test plugin/"+discountID)
	if got := w.record(issue).Subjects; len(got) != 2 {
		t.Fatalf("adding the namesake gave %+v", got)
	}
	w.say(issue, maintainer, "/flaky drop plugin/"+discountID)
	if got := w.record(issue).Subjects; len(got) != 1 || got[0].Test.ID != discountID {
		t.Errorf("dropping the namesake left %+v", got)
	}
}

func twoServices() map[string]string {
	files := map[string]string{}
	for _, service := range []string{"billing", "shipping"} {
		for name, content := range cartProject() {
			files["services/"+service+"/"+name] = content
		}
	}
	return files
}

func TestTwoServicesWithOnePathAreKeptApart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{files: twoServices()})
	issue := w.open(triager, "services/billing/"+discountID+" is flaky", "It passes on a re-run.")
	builds := func(job string, outcomes ...string) {
		for _, outcome := range outcomes {
			w.commit()
			w.buildAs(job, "tests.test_cart", outcome)
		}
	}
	builds("shipping", "KeyError: zone", "KeyError: zone", "KeyError: zone", passes)
	if passed, failed := w.counted(issue, "KeyError: zone"); passed > 0 || failed || len(w.botPulls()) > 0 {
		t.Fatalf("shipping's runs counted:\n%s", w.repo.Transcript())
	}
	builds("test", "KeyError: whose", "KeyError: whose", "KeyError: whose", passes)
	if passed, failed := w.counted(issue, "KeyError: whose"); passed > 0 || !failed || len(w.botPulls()) > 0 {
		t.Fatalf("runs of either service must only hold the issue open:\n%s", w.repo.Transcript())
	}
	builds("billing", passes)
	if w.passes(issue) != 1 {
		t.Errorf("billing's pass did not count:\n%s", w.status(issue))
	}
	builds("billing", discountError, passes, discountError, passes, discountError)
	if paths := w.onlyOpenPull().State().Paths; !slices.Equal(paths, []string{"services/billing/tests/test_cart.py"}) {
		t.Errorf("the quarantine edits %v", paths)
	}
}

func TestOneServicesPassDoesNotMakeAnothersFailureAFlake(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{files: twoServices(), config: "automatic:\n  file_issues: true\n"})
	for _, jobs := range [][2]string{{"billing", "shipping"}, {"test 1", "test 2"}} {
		w.commit()
		w.buildAs(jobs[0], "tests.test_cart", discountError)
		w.buildAs(jobs[1], "tests.test_cart", passes)
		if len(w.repo.Issues()) > 0 {
			t.Fatalf("jobs %v:\n%s", jobs, w.repo.Transcript())
		}
	}
	w.buildAs("shipping", "tests.test_cart", discountError)
	w.buildAs("shipping", "tests.test_cart", passes)
	issues := w.repo.Issues()
	if len(issues) != 1 || w.record(issues[0]).Subjects[0].Test.ID != "services/shipping/"+discountID {
		t.Errorf("shipping's flake was not filed:\n%s", w.repo.Transcript())
	}
}
