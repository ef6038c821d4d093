package effect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/store"
)

// writeLands is how long after it began GitHub may still apply a write whose reply was lost.
const writeLands = 10 * time.Second

var errSetupUnknown = errors.New("the config has not been read as it stands, and may ask for a dry run")

// MayWrite is asked before every write. With a config that is not known, the job fails, and so is tried again.
func (w Writer) MayWrite() (bool, error) {
	switch {
	case w.DryRun():
		return false, nil
	case !w.Setup.Known():
		return false, errSetupUnknown
	}
	return true, nil
}

// repeatable makes a write that does no harm twice, and so needs no intent.
func (w Writer) repeatable(ctx context.Context, action issue.Action, write func() error) error {
	switch may, err := w.MayWrite(); {
	case err != nil:
		return err
	case !may:
		return w.Record(ctx, action, issue.DryRun)
	}
	switch err := write(); {
	case err == nil:
		return w.Record(ctx, action, issue.Done)
	case github.Refused(err):
		action.Reason += " It could not be done: " + err.Error()
		return errors.Join(err, w.Record(ctx, action, issue.Blocked))
	default:
		return fmt.Errorf("%s: %w", action.Kind, err)
	}
}

// once makes a write at most once. Its intent is stored first. If an earlier
// try has an unknown outcome, write is given the time of that try, and must
// look for its result before it writes.
func (w Writer) once(ctx context.Context, action issue.Action, write func(tried time.Time) error) error {
	earlier, found, err := w.Store.Action(ctx, w.ID, action.Number, action.Key)
	// A dry run must not record over an intent, whose write may have been made.
	if err != nil || earlier.State == issue.Done || found && w.DryRun() {
		return err
	}
	var tried time.Time
	if found && earlier.State != issue.DryRun {
		tried = w.OnGitHub(earlier.At)
	}
	return w.repeatable(ctx, action, func() error {
		action.State = issue.Intended
		if err := w.Store.SaveAction(ctx, w.ID, action); err != nil {
			return err
		}
		return write(tried)
	})
}

// create makes something that this job has looked for and not found. The look
// shows nothing if an earlier try could still land after it, so the job then starts again.
func (w Writer) create(ctx context.Context, action issue.Action, write func() error) error {
	lastTry := store.Value[time.Time](fmt.Sprintf("creating/%d/%s", action.Number, action.Key))
	tried, err := lastTry.Get(ctx, w.Store, w.ID)
	if err != nil {
		return err
	}
	if landed := tried.Add(writeLands); w.Began.Before(landed) {
		return store.Snooze(max(0, landed.Sub(w.Now())))
	}
	if err := lastTry.Set(ctx, w.Store, w.ID, w.Now()); err != nil {
		return err
	}
	err = write()
	if _, limited := errors.AsType[*github.Wait](err); err == nil || limited || github.Refused(err) {
		// The outcome is known. If this fails, a later try waits a few seconds for nothing.
		_ = lastTry.Delete(ctx, w.Store, w.ID)
	}
	return err
}
