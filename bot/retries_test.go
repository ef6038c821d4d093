package bot_test

import (
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
)

func TestADryRunForgetsNoWriteWhoseReplyWasLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{log: slog.New(slog.DiscardHandler)})
	reported := w.reportDiscount()
	w.say(reported, maintainer, "/flaky close")
	reported.Lock(maintainer)
	w.commit()
	w.sb.FailNext(sandbox.LostReply, http.MethodPost, "/issues")
	w.sb.FailAll(sandbox.ServerError, http.MethodGet, "/issues")
	w.build(sandbox.RunOptions{}, discountError)
	w.configure(w.repo, dryRun)
	w.wait(10 * time.Minute)
	w.sb.Recover()
	w.configure(w.repo, "dry_run: false\n")
	reported.Label(maintainer, "bug")
	w.step()
	if n := len(w.repo.Issues()); n != 2 {
		t.Errorf("%d issues, want the first and one that follows it", n)
	}
}

func TestAnUnrelatedIssueThatKeepsFailingIsNotKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{log: slog.New(slog.DiscardHandler)})
	unrelated := w.open(stranger, "Docs", "Please write docs")
	w.sb.FailAll(sandbox.Forbidden, http.MethodGet, "/permission")
	w.say(unrelated, stranger, "/flaky")
	if due := w.record(unrelated).DueAt; !due.IsZero() {
		t.Errorf("it is due again at %s", due)
	}
}

func TestLabelsComeOffInTheEnd(t *testing.T) {
	t.Parallel()
	for fault, persons := range map[sandbox.Fault][]string{sandbox.ServerError: {"flaky"}, sandbox.Forbidden: nil} {
		w := newWorld(t, scene{log: slog.New(slog.DiscardHandler)})
		reported := w.repo.OpenIssue(triager, discountTitle, discountReport, persons...)
		w.step()
		w.sb.FailAll(fault, http.MethodDelete, "/labels/{name}")
		w.say(reported, maintainer, "/flaky not")
		w.wait(2 * time.Hour)
		w.sb.Recover()
		w.wait(7 * time.Hour)
		if labels := reported.State().Labels; len(labels) > 0 {
			t.Errorf("after %s, labels = %v", fault, labels)
		}
	}
}
