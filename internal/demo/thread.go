package demo

import (
	"cmp"
	"context"
	"fmt"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/triage"
)

// Thread plays a thread a post at a time, in a repository of its own that holds
// no source. A file does not say who has which rights, so every poster can write.
func (d *Demo) Thread(ctx context.Context, file string, thread triage.Thread) (Issue, error) {
	d.tell(Event{Kind: Chapter, Text: file})
	roles := map[string]string{}
	for _, post := range thread.Posts {
		roles[author(post)] = "write"
	}
	repo, err := d.createRepo(ctx, fmt.Sprint("thread-", len(d.repos)+1), nil, roles)
	if err != nil {
		return Issue{}, err
	}
	var issue *sandbox.Issue
	for _, post := range thread.Posts {
		err := d.act(ctx, func() {
			if issue == nil {
				issue = repo.OpenIssue(author(post), cmp.Or(thread.Title, "(no title)"), post.Body, thread.Labels...)
				d.files[issue] = file
			} else {
				issue.Comment(author(post), post.Body)
			}
		})
		if err != nil {
			return Issue{}, fmt.Errorf("%s: %w", file, err)
		}
	}
	// A change of counts alone waits for the next day.
	err = d.wait(ctx, day)
	return d.describe(issue), err
}

func author(post triage.Post) string { return cmp.Or(post.Author, reporter) }
