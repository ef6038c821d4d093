package gather

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/triage"
	"github.com/flaketender/flaketender/templates"
)

// newIssueAge is how long an untouched issue is taken to have an empty timeline.
const newIssueAge = 10 * time.Minute

// Reading asks for the issue's present state on GitHub, and all that it leads to.
type Reading struct{}

func (Reading) answer(ctx context.Context, r Reader, s *Snapshot) error {
	if err := r.NeedSetup(ctx); err != nil {
		return err
	}
	s.Repo, s.Failed, s.Answered = r.describe(), nil, Answered{}
	live, err := r.GitHub.Issue(ctx, s.Record.Number)
	if heard := s.Visit.Heard; errors.Is(err, github.ErrNotFound) && heard != nil {
		// GitHub can tell of an issue before a read finds it. A deleted one gives 410.
		if !heard.UpdatedAt.Before(s.Record.Thread.UpdatedAt) {
			live, err = *heard, nil
		}
	}
	if s.Gone = github.Absent(err) || err == nil && live.IsPull; s.Gone || err != nil {
		return github.UnlessAbsent(err)
	}
	s.Live, s.Record.Gone = &live, false
	t := &s.Record.Thread
	t.ReadAt, t.UpdatedAt, t.Title, t.URL = r.Now(), live.UpdatedAt, live.Title, live.HTMLURL
	t.Open, t.Locked, t.Assignees, t.Labels = live.State == github.Open, live.Locked, live.Assignees, live.Labels
	if err := r.readComments(ctx, s); err != nil {
		return err
	}
	if s.Duplicates, err = r.duplicatesOf(ctx, live.Number); err != nil {
		return err
	}
	return r.interpret(ctx, s)
}

// readComments lists the comments, and takes from them the commands and the bot's own.
func (r Reader) readComments(ctx context.Context, s *Snapshot) (err error) {
	if s.Live.Comments > 0 || s.Stored || len(s.Commands) > 0 {
		if s.comments, err = r.GitHub.Comments(ctx, s.Live.Number); err != nil {
			return err
		}
	}
	if r.Polling() {
		if err := errors.Join(r.AddUnheardCommands(ctx, s.Live.Number, s.comments), r.loadCommands(ctx, s)); err != nil {
			return err
		}
	}
	s.note(r.admitCommands(ctx, s))
	s.Requests = issue.RequestsOf(s.Commands)
	// A survey would take any bot's comment for this one's.
	if own := r.own(ctx, s); !r.Surveying() {
		s.Doubles = doubles(list.Filter(s.comments, func(c github.Comment) bool { return own(c.Author) }))
	}
	status, err := r.OwnComment(ctx, s.comments, templates.StatusKey)
	if err == nil {
		s.Record.Comment.Follow(status, r.Now())
	}
	return err
}

// own tells the bot from everybody else, with a look-up that may fail like any other.
func (r Reader) own(ctx context.Context, s *Snapshot) func(github.User) bool {
	return func(user github.User) bool {
		own, err := r.IsSelf(ctx, user)
		return s.note(err) && own
	}
}

// doubles returns the comments that repeat the key of an earlier one.
func doubles(own []github.Comment) []github.Comment {
	seen := map[string]bool{}
	return list.Filter(own, func(c github.Comment) bool {
		key := templates.MarkerKey(c.Body)
		again := seen[key]
		seen[key] = key != ""
		return again
	})
}

func (r Reader) duplicatesOf(ctx context.Context, number int) (duplicates []issue.Record, err error) {
	watches, err := r.Store.Watchers(ctx, r.ID, issue.WatchOriginal, strconv.Itoa(number))
	for _, w := range watches {
		duplicate, _, readErr := r.Store.Issue(ctx, r.ID, w.Number)
		duplicates, err = append(duplicates, duplicate), errors.Join(err, readErr)
	}
	return duplicates, err
}

// interpret works out what the thread says and whether it is tracked, and looks up what that leads to.
func (r Reader) interpret(ctx context.Context, s *Snapshot) error {
	rec, live := &s.Record, s.Live
	own, err := r.IsSelf(ctx, live.Author)
	if err != nil {
		return err
	}
	thread := Thread(r.FullName, *live, s.comments)
	if own && !r.Surveying() {
		thread.Title, thread.Posts[0].Body = "", "" // The bot's own words prove nothing.
	}
	rec.Triage(thread, r.Config)
	r.askRepository(ctx, s)
	wanted := func() bool { return rec.Wanted(s.Requests, s.Duplicates) && !rec.Unflagged(s.Requests, r.Config) }
	var events []github.TimelineEvent
	unread := false
	if wanted() {
		events, err = r.timeline(ctx, s)
		unread = !s.note(err)
		rec.NoteUnlabelling(events, r.Config, r.own(ctx, s))
	}
	if !wanted() {
		rec.Untrack(s.Requests.Track != nil || rec.Unflagged(s.Requests, r.Config))
		return r.Refresh(ctx, s)
	}
	if rec.TrackedAt.IsZero() {
		rec.Track(live.CreatedAt, r.SeenAt, r.Now())
	}
	r.weighPosts(ctx, s, thread)
	for n := range rec.PRs {
		s.note(r.followPull(ctx, &rec.PRs[n]))
	}
	if unread {
		r.findTests(ctx, s, rec.Thread.SaidRemedies)
	} else {
		r.readTimeline(ctx, s, events)
	}
	s.Readable = r.links().readable(*rec)
	return r.Refresh(ctx, s)
}

// findTests lists the issue's tests, and looks for each in the source.
func (r Reader) findTests(ctx context.Context, s *Snapshot, said []policy.Remedy) {
	rec := &s.Record
	rec.Subjects = rec.ListSubjects(s.Requests, s.Duplicates)
	for n := range rec.Subjects {
		if !s.note(r.locate(ctx, rec.Number, &rec.Subjects[n], said)) {
			s.SourceUnread = true
		}
	}
	rec.Subjects = issue.MergeResolved(rec.Subjects)
}

// Thread is an issue and its comments as triage takes them.
func Thread(repo string, live github.Issue, comments []github.Comment) triage.Thread {
	posts := []triage.Post{{Author: live.Author.Login, Body: live.Body, Time: live.CreatedAt}}
	for _, c := range comments {
		posts = append(posts, triage.Post{Author: c.Author.Login, Body: c.Body, Time: c.CreatedAt})
	}
	return triage.Thread{Repo: repo, Title: live.Title, Labels: live.Labels, Posts: posts}
}

func (r Reader) timeline(ctx context.Context, s *Snapshot) ([]github.TimelineEvent, error) {
	live := s.Live
	touched := s.Stored || live.State != github.Open || live.Comments > 0 || live.UpdatedAt.After(live.CreatedAt)
	if !touched && r.Now().Sub(live.CreatedAt) < newIssueAge {
		return nil, nil
	}
	return r.GitHub.Timeline(ctx, live.Number)
}

// readTimeline works out what has been done about the issue. A known fix outlasts a failed look-up.
func (r Reader) readTimeline(ctx context.Context, s *Snapshot, events []github.TimelineEvent) {
	rec, t, live := &s.Record, &s.Record.Thread, *s.Live
	states := issue.StateChangesOf(events, r.own(ctx, s))
	t.ReopenedAt, t.StateChanges = states.ReopenedAt, states.Count
	t.AssigneeActiveAt = issue.AssigneeActiveAt(live, events, s.comments)
	changes := r.findChanges(ctx, s, events)
	known := len(s.Failed) == 0 || t.Fix.At.IsZero()
	if known {
		t.SaidRemedies = issue.SaidRemedies(changes)
	}
	// Which of them a change fixes goes by the files that the tests are found in.
	if r.findTests(ctx, s, t.SaidRemedies); known {
		t.Changes = rec.Judge(changes)
	}
	closed, byRole := rec.Closure(live, states)
	if byRole {
		var err error
		closed.NotPlanned, err = r.isTriager(ctx, states.Closer.Login)
		s.note(err)
	}
	t.Closed = closed
}

// followPull brings one of the bot's pull requests up to date.
func (r Reader) followPull(ctx context.Context, pr *issue.RemedyPR) error {
	if !pr.MayChange() {
		return nil
	}
	pull, err := r.GitHub.Pull(ctx, pr.Number)
	if err != nil {
		return github.UnlessAbsent(err)
	}
	justClosed := pull.State == github.Closed && !pull.Merged && !pull.ClosedAt.Equal(pr.At)
	if justClosed && pr.Lift && !pr.Withdrawn {
		events, err := r.GitHub.Timeline(ctx, pr.Number)
		if err != nil {
			return err
		}
		pr.Lapsed = issue.StateChangesOf(events, func(github.User) bool { return false }).Closer.Bot
	}
	if pr.Follow(pull); pull.Merged {
		return r.ForgetHead(ctx)
	}
	return nil
}
