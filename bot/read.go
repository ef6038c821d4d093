package bot

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/status"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

const (
	// trustMaxAge is how long a looked-up role serves for weighing reports.
	trustMaxAge = time.Hour
	// maxRoleLookUps is how many people are asked about one by one. For more, a list of the triagers costs less.
	maxRoleLookUps = 20
	// newIssueAge is how long an untouched issue is taken to have an empty timeline.
	newIssueAge = 10 * time.Minute
)

var errIssueGone = errors.New("the issue was deleted or moved")

// read takes the issue's present state from GitHub, and decides whether it is tracked.
func (i *issue) read(ctx context.Context) error {
	live, err := i.gh.Issue(ctx, i.rec.Number)
	if heard := i.visit.heard; errors.Is(err, github.ErrNotFound) && heard != nil && !heard.UpdatedAt.Before(i.rec.Thread.UpdatedAt) {
		// GitHub can tell of an issue before a read finds it. A deleted one gives 410.
		live, err = *heard, nil
	}
	if absent(err) || err == nil && live.IsPull {
		return errIssueGone
	} else if err != nil {
		return err
	}
	i.live, i.rec.Gone = &live, false
	if live.Comments > 0 || i.stored || len(i.commands) > 0 {
		if i.comments, err = i.gh.Comments(ctx, live.Number); err != nil {
			return err
		}
	}
	if i.polling() {
		if err := errors.Join(i.addUnheardCommands(ctx, live.Number, i.comments), i.loadCommands(ctx)); err != nil {
			return err
		}
	}
	i.admitCommands(ctx)
	if err := errors.Join(i.loadDuplicates(ctx), i.locateComment(ctx)); err != nil {
		return err
	}
	i.wishes = wishesOf(i.commands)

	t := &i.rec.Thread
	t.ReadAt, t.UpdatedAt, t.Title, t.URL = i.now(), live.UpdatedAt, live.Title, live.HTMLURL
	t.Open, t.Locked, t.Assignees = live.State == github.Open, live.Locked, live.Assignees
	return i.interpret(ctx)
}

// interpret works out what the thread says, and looks up what that leads to.
func (i *issue) interpret(ctx context.Context) error {
	own, err := i.isSelf(ctx, i.live.Author)
	if err != nil {
		return err
	}
	own = own && i.app != nil
	thread, authors := i.thread(own)
	options := triageOptions(i.cfg)
	options.Linked = linkedRuns(i.rec.Links)
	report := triage.Read(thread, options)
	i.rec.Thread.Report = report

	if !i.wanted(report) {
		i.rec.TrackedAt, i.rec.Status = time.Time{}, status.Issue{}
		return nil
	}
	if i.rec.TrackedAt.IsZero() {
		i.rec.TrackedAt = i.now()
		i.rec.Backlog = i.rec.Backlog && i.live.CreatedAt.Before(i.SeenAt) || i.live.CreatedAt.Before(i.SeenAt.Add(-day))
	}
	i.weighPosts(ctx, thread, authors)
	i.readTimeline(ctx)
	i.readRemedyPRs(ctx)
	i.rec.Subjects = carryOver(subjectsOf(i.rec, i.wishes, i.duplicates), i.rec.Subjects)
	for n := range i.rec.Subjects {
		if !i.note(i.locate(ctx, &i.rec.Subjects[n])) {
			i.sourceUnread = true
		}
	}
	i.rec.Subjects = mergeResolved(i.rec.Subjects)
	return nil
}

// thread is the issue as triage sees it: without the bot's own words and labels, which prove nothing.
func (i *issue) thread(own bool) (triage.Thread, []github.User) {
	thread := triage.Thread{
		Repo:   i.FullName,
		Labels: filter(i.live.Labels, func(name string) bool { return !containsFold(i.rec.LabelsAdded, name) }),
		Posts:  []triage.Post{{Author: i.live.Author.Login, Time: i.live.CreatedAt}},
	}
	if !own {
		thread.Title, thread.Posts[0].Body = i.live.Title, i.live.Body
	}
	authors := []github.User{i.live.Author}
	for _, c := range i.comments {
		thread.Posts = append(thread.Posts, triage.Post{Author: c.Author.Login, Body: c.Body, Time: c.CreatedAt})
		authors = append(authors, c.Author)
	}
	return thread, authors
}

func triageOptions(cfg config.Repo) triage.Options {
	return triage.Options{FlakyLabels: filter([]string{cfg.Labels.Flaky}, func(l string) bool { return l != "" }), PlatformTags: cfg.Platforms.Tags}
}

func linkedRuns(links map[string]store.LinkedLog) map[string][]flake.Run {
	runs := make(map[string][]flake.Run, len(links))
	for url, log := range links {
		runs[url] = log.Failed
	}
	return runs
}

// wanted says whether to track the issue. Once runs or a remedy bear a report out, only a maintainer can take it back.
func (i *issue) wanted(report triage.Report) bool {
	if i.wishes.track != nil {
		return *i.wishes.track
	}
	borneOut := len(i.rec.PRs) > 0 || slices.ContainsFunc(i.rec.Status.Tests, func(t status.Test) bool { return t.Evidence.Failures > 0 })
	return report.Flaky || len(i.rec.Filed) > 0 || len(i.duplicates) > 0 || borneOut
}

// weighPosts finds out whose word counts, for the posts that the report cites.
func (i *issue) weighPosts(ctx context.Context, thread triage.Thread, authors []github.User) {
	trusted := map[string]bool{}
	for _, post := range i.rec.Thread.Posts {
		// Rights count as they were when a person first spoke, unless that look-up may have failed.
		if post.Trusted || !i.rec.Thread.Partial && i.trouble == nil {
			trusted[post.Author] = post.Trusted
		}
	}
	weighty := weightyPosts(i.rec.Thread.Report)
	var unknown []string
	for _, n := range weighty {
		if _, known := trusted[authors[n].Login]; !known && !authors[n].Bot {
			unknown = append(unknown, authors[n].Login)
		}
	}
	for _, login := range i.triagersAmong(ctx, distinct(unknown)) {
		trusted[login] = true
	}
	posts := map[int]store.Post{}
	for _, n := range weighty {
		posts[n] = store.Post{Author: authors[n].Login, At: thread.Posts[n].Time, Trusted: trusted[authors[n].Login]}
	}
	i.rec.Thread.Posts = posts
}

func (i *issue) triagersAmong(ctx context.Context, logins []string) []string {
	if len(logins) > maxRoleLookUps {
		// Where the list is refused, GitHub may still tell of each person.
		if all, err := i.gh.Triagers(ctx); !refused(err) && !absent(err) {
			i.note(err)
			return filter(logins, func(login string) bool { return containsFold(all, login) })
		}
	}
	return filter(logins, func(login string) bool {
		role, err := i.role(ctx, login, trustMaxAge)
		return i.note(err) && role >= github.RoleTriage
	})
}

func weightyPosts(report triage.Report) []int {
	var posts []int
	for _, named := range report.Tests {
		for _, s := range named.Sightings {
			posts = append(posts, s.Post)
		}
	}
	for _, s := range report.Unplaced {
		posts = append(posts, s.Post)
	}
	for _, s := range report.Statements {
		posts = append(posts, s.Post)
	}
	for _, p := range report.Posted {
		posts = append(posts, p.Post)
	}
	return distinct(posts)
}

func (i *issue) readTimeline(ctx context.Context) {
	live := i.live
	untouched := !i.stored && live.State == github.Open && live.Comments == 0 &&
		!live.UpdatedAt.After(live.CreatedAt) && i.now().Sub(live.CreatedAt) < newIssueAge
	var events []github.TimelineEvent
	if !untouched {
		var err error
		if events, err = i.gh.Timeline(ctx, live.Number); !i.note(err) {
			return
		}
	}
	for _, event := range events {
		if event.Kind == github.EventUnlabeled && !i.self(ctx, event.Actor) && !containsFold(i.rec.LabelsSeen, event.Label) {
			i.rec.LabelsSeen = append(i.rec.LabelsSeen, event.Label)
		}
	}
	t := &i.rec.Thread
	turns := turnsOf(events, func(u github.User) bool { return i.self(ctx, u) })
	t.ReopenedAt, t.Turns = turns.reopenedAt, turns.count
	i.findFixes(ctx, events)
	t.Closed = i.closure(ctx, turns)
}

// self is isSelf for a look-up that may fail like any other.
func (i *issue) self(ctx context.Context, user github.User) bool {
	own, err := i.isSelf(ctx, user)
	return i.note(err) && own
}

func (i *issue) loadDuplicates(ctx context.Context) error {
	watches, err := i.store.Watchers(ctx, i.ID, store.WatchOriginal, strconv.Itoa(i.rec.Number))
	if err != nil {
		return err
	}
	i.duplicates = nil
	for _, w := range watches {
		duplicate, _, err := i.store.Issue(ctx, i.ID, w.Number)
		if err != nil {
			return err
		}
		i.duplicates = append(i.duplicates, duplicate)
	}
	return nil
}
