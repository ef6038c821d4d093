package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
)

// visit is why an issue is being looked at.
type visit struct {
	// read starts from GitHub. Otherwise the stored reading serves, unless something must be written.
	read bool
	// prompted is true when a person has just acted on the issue, which puts it ahead of the backlog.
	prompted bool
	// heard is the issue as a delivery gave it.
	heard *github.Issue
	// backlog is true for the first look at an old issue.
	backlog bool
	// batched leaves the handing out of sweep tasks to the caller.
	batched bool
	// machine is a planner that is asking for work now.
	machine *planner
}

// issue is the bot at work on one issue, which it alone holds meanwhile.
type issue struct {
	*repository
	visit visit
	rec   store.Issue
	// earlier holds the tests as the last pass left them.
	earlier []store.Subject
	// stored is false until the issue has a record.
	stored bool

	// live and comments are set once GitHub has been read.
	live     *github.Issue
	comments []github.Comment
	// trouble is a look-up that failed. Labels and the comment go ahead without it; decisions wait.
	trouble error
	// sourceUnread is true when that look-up was for a test's source.
	sourceUnread bool
	// setback is a write that failed, and on which nothing waits. The job is tried again for it.
	setback error
	// comeBack is when to look again, apart from what the policy asks.
	comeBack time.Time

	commands   []order
	wishes     wishes
	duplicates []store.Issue
	tasks      []store.Task
	actions    []store.Action
	facts      policy.Facts
	decision   policy.Decision
}

func issueName(number int) string { return "issue/" + strconv.Itoa(number) }

// reconcile makes an issue what its facts say it should be. It is safe to repeat at any time.
func (r *repository) reconcile(ctx context.Context, number int, v visit) error {
	err := r.locked(ctx, issueName(number), func(ctx context.Context) error {
		rec, stored, err := r.store.Issue(ctx, r.ID, number)
		if err != nil {
			return err
		}
		rec.Number = number
		i := &issue{repository: r, visit: v, rec: rec, earlier: rec.Subjects, stored: stored}
		return i.run(ctx)
	})
	if err != nil {
		return fmt.Errorf("issue %d: %w", number, err)
	}
	return nil
}

func (i *issue) run(ctx context.Context) error {
	if wait, err := i.waitsInBacklog(ctx); wait || err != nil {
		return errors.Join(err, i.save(ctx))
	}
	if err := i.loadCommands(ctx); err != nil {
		return err
	}
	if !i.mustRead() {
		if err := i.review(ctx); !errors.Is(err, errMustRead) {
			return err
		}
	}
	if err := i.needSetup(ctx, setupMaxAge); err != nil {
		return err
	}
	if err := i.read(ctx); errors.Is(err, errIssueGone) {
		return i.forget(ctx)
	} else if err != nil {
		return err
	}
	i.deleteDoubles(ctx)
	if !i.rec.Tracked() {
		return errors.Join(i.leave(ctx), i.setback)
	}
	err := i.tend(ctx)
	if err == nil {
		err = errors.Join(i.trouble, i.setback)
	}
	if err != nil {
		i.lookAgainAt(i.now().Add(retryAfter))
	}
	return errors.Join(err, i.save(ctx))
}

func (i *issue) mustRead() bool {
	unanswered := slices.ContainsFunc(i.commands, func(c order) bool { return c.State == store.CommandNew || c.State == store.CommandWaiting })
	return i.visit.read || unanswered || i.rec.Thread.ReadAt.IsZero() || i.rec.Thread.Partial || i.linkDue()
}

var errMustRead = errors.New("the stored reading is not enough")

// review decides from stored facts, so an unchanged issue costs no API call.
// It may edit the comment and queue sweeps. Any other write needs a fresh reading.
func (i *issue) review(ctx context.Context) error {
	if !i.rec.Tracked() {
		return i.save(ctx)
	}
	i.wishes = wishesOf(i.commands)
	if err := i.assess(ctx); err != nil {
		return err
	}
	due, err := i.dueActions(ctx)
	if err != nil {
		return err
	}
	if i.trouble != nil || i.commentMissing() || len(i.staleRemedyPRs()) > 0 ||
		slices.ContainsFunc(due, func(a policy.Action) bool { return a.Kind != policy.Sweep }) {
		i.trouble = nil
		return errMustRead
	}
	if err := errors.Join(i.act(ctx, due), i.answerSweeps(ctx)); err != nil {
		return err
	}
	if err := i.updateComment(ctx); err != nil {
		return err
	}
	return i.save(ctx)
}

// tend brings a tracked issue up to date after a fresh reading.
func (i *issue) tend(ctx context.Context) error {
	if err := i.assess(ctx); err != nil {
		return err
	}
	if allowed, err := i.firstLookAllowed(ctx); !allowed {
		return err
	}
	if i.rec.Comment.ID == 0 {
		// The first answer waits for no linked log.
		if err := i.present(ctx); err != nil {
			return err
		}
	}
	if i.followLinks(ctx) {
		if err := errors.Join(i.interpret(ctx), i.assess(ctx)); err != nil {
			return err
		}
	}
	err := i.obey(ctx)
	if err == nil && i.trouble == nil {
		var due []policy.Action
		if due, err = i.dueActions(ctx); err == nil {
			err = errors.Join(i.act(ctx, due), i.withdrawRemedyPRs(ctx), i.answerSweeps(ctx))
		}
	}
	return errors.Join(err, i.present(ctx))
}

// leave deals with an issue that is not, or is no longer, a flaky test.
func (i *issue) leave(ctx context.Context) error {
	if err := errors.Join(i.obey(ctx), i.takeLabelsOff(ctx), i.retireComment(ctx), i.trouble); err != nil {
		return err
	}
	if !i.stored && len(i.commands) == 0 {
		return nil
	}
	return i.save(ctx)
}

// forget stops work on an issue that was deleted or moved. The record stays, as a 404 may be a passing loss of access.
func (i *issue) forget(ctx context.Context) error {
	if !i.stored {
		return nil
	}
	i.rec.Gone = true
	return i.save(ctx)
}

func (i *issue) lookAgainAt(t time.Time) { i.comeBack = clock.Earliest(i.comeBack, t) }

// note keeps a failed optional look-up, and reports whether there was none.
func (i *issue) note(err error) bool {
	if err != nil && i.trouble == nil {
		i.trouble = err
	}
	return err == nil
}

// putUpWith lets work go on after a refusal, which is on record, and tries again later.
func (i *issue) putUpWith(err error) error {
	if err != nil && refused(err) {
		i.lookAgainAt(i.now().Add(retryAfter))
		return nil
	}
	return err
}

// goOnAfter lets work go on after any failure of a write that nothing depends on.
func (i *issue) goOnAfter(err error) { i.setback = errors.Join(i.setback, i.putUpWith(err)) }

func (i *issue) save(ctx context.Context) error {
	i.rec.DueAt, i.rec.WantsSweep = i.comeBack, false
	if i.live != nil {
		i.rec.Thread.Partial = i.trouble != nil || i.setback != nil
	}
	var watches []store.Watch
	if i.rec.Tracked() {
		i.rec.DueAt = clock.Earliest(clock.Earliest(i.comeBack, i.decision.Wake), i.nextLinkTry())
		i.rec.WantsSweep = i.decision.WantsSweep
		watches = watchesOf(i.rec)
	}
	i.stored = true
	return i.store.SaveIssue(ctx, i.ID, i.rec, watches)
}

// checkpoint stores the record before a write, in a form that is read afresh after a crash.
func (i *issue) checkpoint(ctx context.Context) error {
	rec := i.rec
	rec.Thread.Partial, rec.DueAt = true, i.now().Add(retryAfter)
	i.stored = true
	return i.store.SaveIssue(ctx, i.ID, rec, watchesOf(rec))
}
