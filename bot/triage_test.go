package bot_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
)

func TestAReportIsLabelledAndAnswered(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.open(stranger, discountTitle, discountReport)
	w.golden("report", issue.Transcript())
}

func TestAPICalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{sweeps: true})
	w.sb.OnDispatch(nil)
	w.open(stranger, "test_total is flaky", "It passes on a re-run.")

	w.sb.ResetCalls()
	issue := w.open(triager, discountTitle, discountReport)
	if calls := w.sb.Calls(); len(calls) > 6 || len(w.repo.Runs()) != 2 {
		t.Errorf("a new flaky issue and its first sweep took %d calls, want at most 6:\n%s", len(calls), calls)
	}
	w.contains(w.status(issue), discountID)

	w.sb.ResetCalls()
	other := w.open(stranger, "Add a dark theme", "The shop is too bright at night.")
	w.say(other, stranger, "Any news?")
	if calls := w.sb.Calls(); len(calls) > 0 {
		t.Errorf("an unrelated issue took calls:\n%s", calls)
	}
}

func TestALaterCommentCanMakeAnIssueFlaky(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.open(stranger, "CI is red", "The build on main failed.")
	if len(issue.AppComments()) > 0 {
		t.Fatal("the bot spoke too soon")
	}
	comment := issue.Comment(triager, "test_discount is flaky. "+discountReport)
	w.step()
	w.contains(w.status(issue), discountID)

	comment.Delete(triager)
	w.step()
	w.contains(w.status(issue), "no longer tracked")
	if labels := issue.State().Labels; len(labels) > 0 {
		t.Errorf("labels %v outlived the report", labels)
	}
}

func TestARemovedLabelStaysOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	issue.Unlabel(triager, "test")
	w.step()
	w.say(issue, stranger, "It happened again.")
	w.days(2)
	if labels := issue.State().Labels; !slices.Equal(labels, []string{"flaky"}) {
		t.Errorf("labels = %v", labels)
	}
}

func TestTheRepositorysOwnLabelIsReused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{labels: []string{"bug", "kind/flake"}})
	if labels := w.reportDiscount().State().Labels; !slices.Equal(labels, []string{"kind/flake", "test"}) {
		t.Errorf("labels = %v", labels)
	}
}

func TestAPastedMarkerIsNotTheStatusComment(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	w.sb.Hold()
	issue := w.repo.OpenIssue(triager, discountTitle, discountReport)
	const pasted = "<!-- flaketender:v1 status -->\nAll fixed."
	comment := issue.Comment(stranger, pasted)
	w.sb.Release()
	w.step()
	w.contains(w.status(issue), discountID)
	if comment.State().Body != pasted {
		t.Error("the bot edited somebody else's comment")
	}
}

func TestADeletedStatusCommentStaysAwayUntilAskedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.reportDiscount()
	w.repo.Comment(issue.AppComments()[0].ID).Delete(maintainer)
	w.step()
	w.say(issue, stranger, "Still happening.")
	if len(issue.AppComments()) != 0 {
		t.Fatal("the comment came back unasked")
	}
	w.say(issue, triager, "/flaky")
	w.contains(w.status(issue), discountID)
}

func TestASecondIssuePointsToTheFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	first, second := w.reportDiscount(), w.open(stranger, "Intermittent failure of "+discountID, "It passes on retry.")
	w.contains(w.status(second), "#1 already tracks this test", "/flaky duplicate #1")
	w.lacks(w.status(first), "#2")
}

const plainFailure = "It failed on main.\n\n```\nFAILED " + discountID + " - " + discountError + "\n```\n"

func TestDoubtWritesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	confirmed := w.open(stranger, "Intermittent failure in the nightly run", "It went red again.")
	dismissed := w.open(stranger, "Intermittent failure in the weekly run", "It went red again.")
	if state := confirmed.State(); !w.record(confirmed).Unsure() || len(state.Labels)+len(confirmed.AppComments()) > 0 {
		t.Fatalf("got %+v after:\n%s", w.record(confirmed).Thread.Report, confirmed.Transcript())
	}
	w.say(confirmed, triager, "/flaky")
	w.say(dismissed, triager, "/flaky not")
	if a, b := w.record(confirmed), w.record(dismissed); !a.Tracked() || a.Unsure() || b.Kept() {
		t.Errorf("confirmed: %+v\ndismissed: %+v", a, b)
	}
}

func TestTheRepositoryTellsItsOwnTestsFromAUsers(t *testing.T) {
	t.Parallel()
	const title, body = "Random failure with shop 2.1", "Hi, `%s` sometimes fails."
	w := newWorld(t, scene{})
	own := w.open(stranger, title, fmt.Sprintf(body, "test_discount"))
	w.contains(w.status(own), discountID)
	users := w.open(stranger, title, fmt.Sprintf(body, "test_my_blog"))
	if len(users.AppComments()) > 0 {
		t.Errorf("a user's test was taken up:\n%s", users.Transcript())
	}
}

func TestAWordIsNotGoInARepositoryWithNoGo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	issue := w.open(triager, "Flaky test: TestCart/empty", "It passes on a re-run.")
	w.lacks(w.status(issue), "go test", "```sh")
}

func TestAFailureIsPickedUpOnceCIShowsItToBeFlaky(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{"by default": "", "in place of filing": fileIssues} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, scene{config: config})
			issue := w.open(stranger, "test_discount fails", plainFailure)
			w.build(sandbox.RunOptions{}, discountError)
			if len(issue.AppComments()) > 0 {
				t.Fatalf("a failure alone was taken for a flake:\n%s", issue.Transcript())
			}
			w.commit()
			w.flake(sandbox.RunOptions{}, map[string]string{"test_discount": discountError})
			w.contains(w.status(issue), discountID)
			if n := len(w.repo.Issues()); n != 1 {
				t.Errorf("%d issues, want 1", n)
			}
		})
	}
}

func TestAFlakeThatCIHasSeenMakesABareFailureAReport(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{})
	w.open(stranger, "test_total is flaky", "It passes on a re-run.")
	w.flake(sandbox.RunOptions{}, map[string]string{"test_discount": discountError})
	w.contains(w.status(w.open(stranger, "test_discount fails", plainFailure)), discountID)
}
