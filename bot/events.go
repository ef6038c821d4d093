package bot

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

// onIssue judges an unknown issue from the payload alone, so that an unrelated one costs no API call.
func (r *repository) onIssue(ctx context.Context, event github.Event) error {
	if own, err := r.isSelf(ctx, event.Sender); err != nil {
		return err
	} else if own {
		return r.onOwnEvent(ctx, event)
	}
	issue := *event.Issue
	commanded := false
	if event.Comment != nil && event.Action == "created" {
		var err error
		if commanded, err = r.addCommands(ctx, issue.Number, *event.Comment); err != nil {
			return err
		}
	}
	if issue.IsPull {
		if !commanded {
			return nil
		}
		return r.answerOnPull(ctx, issue.Number)
	}
	if event.Transfer != nil {
		if err := r.followTransfer(ctx, issue.Number, *event.Transfer); err != nil {
			return err
		}
	}
	_, known, err := r.store.IssueUpdatedAt(ctx, r.ID, issue.Number)
	if err != nil {
		return err
	}
	reports := issue.State == github.Open && (r.mentions(issue, issue.Body) || event.Comment != nil && r.mentions(issue, event.Comment.Body))
	if !known && !commanded && !reports {
		return nil
	}
	v := visit{read: true, prompted: !event.Sender.Bot}
	if event.Name != "issues" || event.Action != "deleted" && event.Action != "transferred" {
		v.heard = &issue
	}
	return r.reconcile(ctx, issue.Number, v)
}

func (r *repository) mentions(issue github.Issue, body string) bool {
	return triage.Mentions(issue.Title, body, issue.Labels, triageOptions(r.cfg))
}

func (r *repository) addCommands(ctx context.Context, number int, comment github.Comment) (some bool, err error) {
	if comment.Author.Bot {
		return false, nil
	}
	var commands []store.Command
	for n, c := range command.Parse(comment.Body) {
		commands = append(commands, store.Command{Command: c, Comment: comment.ID, N: n, Author: comment.Author.Login, At: comment.CreatedAt})
	}
	if len(commands) == 0 {
		return false, nil
	}
	return true, r.store.AddCommands(ctx, r.ID, number, commands)
}

// followTransfer looks at a tracked issue in its new home, if the App is there too.
func (r *repository) followTransfer(ctx context.Context, number int, to github.Transfer) error {
	if _, known, err := r.store.IssueUpdatedAt(ctx, r.ID, number); err != nil || !known {
		return err
	}
	home, found, err := r.store.Repo(ctx, to.Repo.ID)
	if err != nil || !found || home.Installation != r.Installation {
		return err
	}
	return r.store.Enqueue(ctx, store.Job{Kind: jobIssue, Installation: home.Installation, Repo: home.ID, Number: to.Number})
}

func (r *repository) onPull(ctx context.Context, pull github.Pull) error {
	if pull.Merged {
		// The push may be heard later, and the issue must see the merged source.
		if err := r.forgetHead(ctx); err != nil {
			return err
		}
	}
	if err := r.noteRevertingPull(ctx, pull); err != nil {
		return err
	}
	watches, err := r.store.Watchers(ctx, r.ID, store.WatchPull, strconv.Itoa(pull.Number))
	if err != nil {
		return err
	}
	return r.lookAgain(ctx, append(issuesOf(watches), referencedNumbers(pull.Title+"\n"+pull.Body)...))
}

func (r *repository) onPush(ctx context.Context, push github.Push) error {
	if push.Branch != r.DefaultBranch || push.Deleted {
		return nil
	}
	if err := r.forgetHead(ctx); err != nil {
		return err
	}
	var mentioned []int
	for _, commit := range push.Commits {
		if err := r.noteReverts(ctx, policy.Fix{At: commit.At, Commit: commit.SHA}, commit.Message); err != nil {
			return err
		}
		mentioned = append(mentioned, referencedNumbers(commit.Message)...)
	}
	if err := r.followSetup(ctx, push); err != nil {
		return err
	}
	if err := r.lookAgain(ctx, mentioned); err != nil {
		return err
	}
	return r.followSource(ctx)
}

func (r *repository) followSetup(ctx context.Context, push github.Push) error {
	switch {
	case push.Forced, len(push.Commits) == 0, touches(push, config.Paths()...):
		return r.configPushed(ctx)
	case touches(push, r.workflowPath()):
		return r.needSetup(ctx, 0)
	}
	return nil
}

func touches(push github.Push, paths ...string) bool {
	for _, commit := range push.Commits {
		if slices.ContainsFunc(commit.Paths, func(path string) bool { return slices.Contains(paths, path) }) {
			return true
		}
	}
	return false
}

// lookAgain enqueues a reading of those issues that have a record.
func (r *repository) lookAgain(ctx context.Context, numbers []int) error {
	var known []int
	for _, number := range distinct(numbers) {
		_, found, err := r.store.IssueUpdatedAt(ctx, r.ID, number)
		if err != nil {
			return err
		}
		if found {
			known = append(known, number)
		}
	}
	return r.store.Enqueue(ctx, r.jobs(jobIssue, known)...)
}

// maxReferences bounds the look-ups that one text can cause.
const maxReferences = 50

var referencePattern = regexp.MustCompile(`(?i)(?:#|\bgh-|/issues/)(\d{1,9})\b`)

func referencedNumbers(text string) []int {
	var numbers []int
	for _, match := range referencePattern.FindAllStringSubmatch(text, maxReferences) {
		if number, err := strconv.Atoi(match[1]); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
