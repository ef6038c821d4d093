package templates

import (
	"fmt"
	"slices"

	"github.com/flaketender/flaketender/internal/message"
)

// Body writes a message as Markdown. It is empty if there is nothing to say.
func Body(m message.Message) string {
	text := words(m)
	return text + when(text != "", "\n")
}

// Title writes the title of an issue or a pull request.
func Title(m message.Titled) string {
	switch m := m.(type) {
	case message.RemedyPR:
		return pullTitle(m)
	case message.FiledIssue:
		return flakyTitle(m.Flakes...)
	case message.RefiledIssue:
		return flakyTitle(m.Flake)
	case message.ConfigProblem:
		return "flaketender cannot read its config"
	default:
		panic(fmt.Sprintf("no title for %T", m))
	}
}

func words(m message.Message) string {
	switch m := m.(type) {
	case nil:
		return ""
	case message.Several:
		return several(m)
	case message.Stock:
		return stock[m]

	case message.Mistyped:
		return m.Problem
	case message.Denied:
		return denied(m.Command)
	case message.WhichTest:
		return whichTest(m.Tests)
	case message.NotFound:
		return code(m.Test.ID) + " was not found on the default branch, or its name fits several tests. Give its full id with `/flaky test ID`."
	case message.NoSuchIssue:
		return quoted(m.Number) + " is no issue of this repository."
	case message.NoSuchPull:
		return quoted(m.Number) + " is no pull request of this repository."
	case message.NoSafeEdit:
		return noSafeEdit(m)
	case message.CannotLift:
		return code(m.Test.ID) + " has to be restored by hand: " + code(m.Reason) + "."
	case message.AlreadyOpen:
		return fmt.Sprintf("#%d is already open for that.", m.Number)
	case message.MissingPermission:
		return "The App lacks the " + code(m.Name) + " permission here. An owner can grant it in the installation's settings."
	case message.GitHubRefused:
		return "GitHub refused that: " + code(m.Reason)
	case message.Status:
		return statusReply(m.Issue)
	case message.Repro:
		return reproReply(m.Tests)
	case message.Setup:
		return setupReply(m.Path, m.Workflow)
	case message.SweptPR:
		return sweptPR(m.Number, m.Result, m.Needed)
	case message.Bisected:
		return bisected(m.Result)
	case message.SweepLost:
		return "The sweep gave no answer: " + code(m.Problem)

	case message.Closing:
		return closing(m.Issue)
	case message.ClosingOnCommand:
		return closingOnCommand(m.Issue, m.Login, m.As)
	case message.StaleWarning:
		return staleWarning(m.Issue)
	case message.Reopening:
		return reopening(m.Issue, m.Action)
	case message.RemedyFailed:
		return remedyFailed(m.Test, m.Action)
	case message.Reminder:
		return reminder(m.Test, m.Action)
	case message.KnownFlakes:
		return knownFlakes(m)

	case message.RemedyPR:
		return pullBody(m)
	case message.FiledIssue:
		return filedIssue(m)
	case message.RefiledIssue:
		return refiledIssue(m)
	case message.ConfigProblem:
		return configProblem(m)
	default:
		panic(fmt.Sprintf("no words for %T", m))
	}
}

func several(messages message.Several) string {
	var blocks []string
	for _, m := range messages {
		if text := words(m); !slices.Contains(blocks, text) {
			blocks = append(blocks, text)
		}
	}
	return fitting(blocks)
}

// fitting joins as many whole blocks as fit in a comment.
func fitting(blocks []string) string {
	for len(paragraphs(blocks...)) > maxBody {
		blocks = blocks[:len(blocks)-1]
	}
	return paragraphs(blocks...)
}
