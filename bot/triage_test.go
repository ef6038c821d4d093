package bot_test

import (
	"slices"
	"testing"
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
