// Package message is what the bot has to say, as data. Package templates puts it into words.
package message

// Message is one of this package's types. Its strings are untrusted unless they say otherwise.
type Message interface{ message() }

// Titled is an issue or a pull request.
type Titled interface {
	Message
	titled()
}

// Several is messages that share a comment. One that is nil or repeated is left out.
type Several []Message

func (Several) message() {}

// Stock is a message with nothing to fill in.
type Stock int

func (Stock) message() {}

// The stock messages.
const (
	Help Stock = iota
	// Untracked replaces the status comment.
	Untracked
	NotTracked
	OnlyOnIssues
	NoTest
	NoSweeps
	Closed
	ForkPR
	NeedSeed
	FindingSeed
	FailingSeed
	NoFailedRun
	RerunCap
	OwnDuplicate
	NoBudget
	NothingToLift
	LiftNoted
	InPlace
)
