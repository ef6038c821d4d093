package issue

import (
	"fmt"
	"time"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/github"
)

// A person's commands past these counts an hour, in one repository, get no answer at all.
const (
	commandsPerHour         = 100
	strangerCommandsPerHour = 10
)

// CommandState is how far a slash command has got.
type CommandState string

// The states of a command. Accepted, Waiting and Done ones are facts about the issue.
const (
	CommandNew      CommandState = "new"
	CommandAccepted CommandState = "accepted"
	// CommandWaiting was answered, and waits for a sweep.
	CommandWaiting CommandState = "waiting"
	CommandDone    CommandState = "done"
	CommandRefused CommandState = "refused"
)

// Refusal is why a command was not admitted.
type Refusal int

// The refusals.
const (
	NotRefused Refusal = iota
	// TooMany gets no answer.
	TooMany
	Mistyped
	Denied
	NoSuchPull
	NoSuchIssue
	OwnDuplicate
)

// Command is one slash command of one comment.
type Command struct {
	command.Command
	Comment int64
	// N is its place in the comment.
	N      int
	Author string
	At     time.Time
	State  CommandState

	// Judged is true from when a new command is admitted or refused until it is answered.
	// It and the fields below are not stored: a command stays new until then.
	Judged  bool
	Role    github.Role
	Refusal Refusal
	// Original is GitHub's id of the issue that `duplicate` names.
	Original int64
}

// CommandsIn returns the commands of a comment. A bot gives none.
func CommandsIn(comment github.Comment) (commands []Command) {
	if comment.Author.Bot {
		return nil
	}
	for n, c := range command.Parse(comment.Body) {
		commands = append(commands, Command{
			Command: c, Comment: comment.ID, N: n, Author: comment.Author.Login, At: comment.CreatedAt,
		})
	}
	return commands
}

// Key names the command, and what it leads to.
func (c Command) Key() string { return fmt.Sprintf("command-%d-%d", c.Comment, c.N) }

// Due is true of a command that is to be carried out.
func (c Command) Due() bool { return c.State == CommandAccepted || c.State == CommandWaiting }

// Unfinished is true until a command is done or refused.
func (c Command) Unfinished() bool { return c.State == CommandNew || c.Due() }

// RoleMatters reports whether its author's rights can decide, given their commands in the hour before.
func (c Command) RoleMatters(earlier int) bool {
	return earlier < commandsPerHour && (c.Needs > command.Anyone || earlier >= strangerCommandsPerHour)
}

// Judge says whether its author may give it. An exempt one needs no rights.
func (c Command) Judge(earlier int, exempt bool) Refusal {
	needed := map[command.Role]github.Role{command.Triage: github.RoleTriage, command.Write: github.RoleWrite}[c.Needs]
	switch {
	case earlier >= commandsPerHour, earlier >= strangerCommandsPerHour && c.Role < github.RoleTriage:
		return TooMany
	case c.Problem != "":
		return Mistyped
	case c.Role < needed && !exempt:
		return Denied
	default:
		return NotRefused
	}
}

// Settle accepts or refuses a new command.
func (c *Command) Settle(refusal Refusal) {
	c.Judged, c.Refusal, c.State = true, refusal, CommandRefused
	if refusal == NotRefused {
		c.State = CommandAccepted
	}
}
