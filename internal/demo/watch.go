package demo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/sandbox"
)

// watch tells how the threads have changed since it last looked, causes before their effects.
func (d *Demo) watch() {
	bot := d.github.Credentials().Login
	for _, repo := range d.repos {
		var events []Event
		for _, issue := range repo.Issues() {
			now := issue.State()
			was, known := d.seen[issue]
			if !known {
				was = sandbox.IssueState{Open: true, Labels: now.Labels}
				events = append(events, Event{Kind: Opened, Number: issue.Number, By: now.Author, Text: now.Title, Body: now.Body})
			}
			events, d.seen[issue] = append(events, changes(issue.Number, bot, was, now)...), now
		}
		for _, pull := range repo.Pulls() {
			now := pull.State()
			switch was, known := d.seen[pull.Issue]; {
			case !known:
				diff := unified(repo.Files(now.Base), repo.Files(now.Head), now.Paths)
				events = append(events, Event{
					Kind: PullOpened, Number: pull.Number, By: now.Author, Text: now.Title, Body: now.Body, Diff: diff,
				})
			case was.Open && now.MergeCommit != "":
				events = append(events, Event{Kind: Merged, Number: pull.Number, By: now.ClosedBy, Text: now.Title})
			default:
				events = append(events, changes(pull.Number, bot, was, now.IssueState)...)
			}
			d.seen[pull.Issue] = now.IssueState
		}
		order := []Kind{Opened, Merged, Reacted, Labelled, Unlabelled, PullOpened, Commented, Closed, Reopened, Edited}
		slices.SortStableFunc(events, func(a, b Event) int {
			return cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind))
		})
		for _, e := range events {
			e.Repo = repo.FullName()
			d.tell(e)
		}
	}
}

// changes compares two states of a thread. In a demo only the bot labels, reacts and reopens.
func changes(number int, bot string, was, now sandbox.IssueState) (events []Event) {
	add := func(e Event) {
		e.Number, e.By = number, cmp.Or(e.By, bot)
		events = append(events, e)
	}
	if added := without(now.Labels, was.Labels); len(added) > 0 {
		add(Event{Kind: Labelled, Text: strings.Join(added, ", ")})
	}
	if removed := without(was.Labels, now.Labels); len(removed) > 0 {
		add(Event{Kind: Unlabelled, Text: strings.Join(removed, ", ")})
	}
	earlier := map[int64]sandbox.CommentState{}
	for _, c := range was.Comments {
		earlier[c.ID] = c
	}
	for _, c := range now.Comments {
		old, known := earlier[c.ID]
		if !known {
			add(Event{Kind: Commented, By: c.Author, Body: c.Body})
		} else if old.Body != c.Body {
			add(Event{Kind: Edited, By: c.Author, Body: c.Body, Before: old.Body})
		}
		for _, reaction := range without(c.Reactions, old.Reactions) {
			add(Event{Kind: Reacted, Text: reaction})
		}
	}
	if was.Open && !now.Open {
		add(Event{Kind: Closed, By: now.ClosedBy, Text: now.Reason})
	} else if now.Open && !was.Open {
		add(Event{Kind: Reopened})
	}
	return events
}

func without(all, some []string) []string {
	return list.Filter(all, func(s string) bool { return !slices.Contains(some, s) })
}

func unified(base, head map[string]string, paths []string) string {
	var diff strings.Builder
	for _, path := range paths {
		diff.WriteString(udiff.Unified("a/"+path, "b/"+path, base[path], head[path]))
	}
	return diff.String()
}
