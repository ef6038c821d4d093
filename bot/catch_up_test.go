package bot_test

import (
	"slices"
	"testing"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/server"
	"github.com/flaketender/flaketender/internal/server/servertest"
)

// restartable returns a world, and a function that replaces its server with a new one on the same database.
func restartable(t *testing.T) (w *world, restart func()) {
	t.Helper()
	var settings config.Server
	w = newWorld(t, scene{settings: func(s *config.Server) { settings = *s }})
	return w, func() {
		t.Helper()
		if err := w.srv.Stop(t.Context()); err != nil {
			t.Fatal(err)
		}
		w.srv = servertest.Start(t, w.sb, server.Options{Settings: settings, Clock: w.clock.Now})
		w.settle()
	}
}

func (w *world) expectAnswer(command *sandbox.Comment) {
	w.t.Helper()
	if len(command.State().Reactions) == 0 {
		w.t.Errorf("the command was never taken; deliveries: %+v", w.sb.Deliveries())
	}
}

func TestADeliveryOutlastsManyRestarts(t *testing.T) {
	t.Parallel()
	w, restart := restartable(t)
	issue := w.reportDiscount()
	w.sb.SetDisorder(sandbox.Disorder{Drop: 1})
	command := issue.Comment(triager, "/flaky help")
	w.settle()
	for range 6 {
		restart()
	}
	w.sb.SetDisorder(sandbox.Disorder{})
	restart()
	w.expectAnswer(command)
}

func TestADeliveryThatFailsJustAfterAStartIsAskedForSoon(t *testing.T) {
	t.Parallel()
	w, restart := restartable(t)
	issue := w.reportDiscount()
	restart()
	w.sb.SetDisorder(sandbox.Disorder{Drop: 1})
	command := issue.Comment(triager, "/flaky help")
	w.wait(10 * time.Second)
	w.sb.SetDisorder(sandbox.Disorder{})
	w.wait(5 * time.Second)
	w.expectAnswer(command)
}

func TestCatchUpsThatPileUpReadTheLogOnce(t *testing.T) {
	t.Parallel()
	w, restart := restartable(t)
	w.sb.SetFaults(sandbox.Faults{Rate: 1, Kinds: []sandbox.Fault{sandbox.SecondaryLimit}})
	for range 3 {
		restart()
	}
	w.sb.SetFaults(sandbox.Faults{})
	w.sb.ResetCalls()
	w.wait(20 * time.Second)
	others := func(call sandbox.Call) bool { return call.Route != "/app/hook/deliveries" }
	if listings := slices.DeleteFunc(w.sb.Calls(), others); len(listings) != 1 {
		t.Errorf("the log was read %d times", len(listings))
	}
}

func TestPollsDoNotPileUpThroughAnOutage(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{settings: polling})
	w.step()
	w.sb.SetFaults(sandbox.Faults{Rate: 1, Kinds: []sandbox.Fault{sandbox.ServerError}})
	issue := w.repo.OpenIssue(triager, discountTitle, discountReport)
	for range 5 {
		w.step()
	}
	if depth, err := w.srv.Store.QueueDepth(t.Context()); depth.Waiting > 0 || err != nil {
		t.Errorf("after five polls that failed: %+v, %v", depth, err)
	}
	w.sb.SetFaults(sandbox.Faults{})
	w.step()
	w.contains(w.status(issue), discountID)
}
