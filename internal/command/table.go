// Package command holds the slash commands: their table, their parser and their help.
package command

import (
	"slices"
	"strings"
)

// Prefix starts every command.
const Prefix = "/flaky"

// Role is the least permission that a command needs. Roles are ordered.
type Role int

// The roles.
const (
	Anyone Role = iota
	Triage
	Write
)

func (r Role) String() string {
	switch r {
	case Anyone:
		return "anyone"
	case Triage:
		return "triage"
	default:
		return "write"
	}
}

// Name says which command it is.
type Name string

// The commands. Track is a bare "/flaky".
const (
	Help         Name = "help"
	Status       Name = "status"
	Repro        Name = "repro"
	Setup        Name = "setup"
	Track        Name = "track"
	Not          Name = "not"
	Test         Name = "test"
	Drop         Name = "drop"
	Seed         Name = "seed"
	Hold         Name = "hold"
	Unhold       Name = "unhold"
	FixedBy      Name = "fixed-by"
	Duplicate    Name = "duplicate"
	Close        Name = "close"
	Rerun        Name = "rerun"
	Sweep        Name = "sweep"
	Reproduce    Name = "reproduce"
	Verify       Name = "verify"
	Pin          Name = "pin"
	Unpin        Name = "unpin"
	Quarantine   Name = "quarantine"
	Unquarantine Name = "unquarantine"
	Bisect       Name = "bisect"
)

// Command is one parsed command. It is stored as JSON.
type Command struct {
	// Name is empty for a word that is no command; then Problem is set.
	Name  Name `json:"name"`
	Needs Role `json:"needs"`
	// Test is the ID of `test` and `drop`, or the value of test=ID.
	Test string `json:"test,omitempty"`
	Seed string `json:"seed,omitempty"`
	// Good marks Seed as one that passes.
	Good bool `json:"good,omitempty"`
	// Text is the ending of `close`, the URL of `rerun`, the reason of
	// `quarantine` or the good revision of `bisect`.
	Text string `json:"text,omitempty"`
	// Mode is "skip" or "gate" for `quarantine`; empty leaves it to the config.
	Mode string `json:"mode,omitempty"`
	// Number is the #N of `fixed-by` and `duplicate`.
	Number int `json:"number,omitempty"`
	Days   int `json:"days,omitempty"`
	Runs   int `json:"runs,omitempty"`
	PR     int `json:"pr,omitempty"`
	// OnPull is true of a command that was given on PR, and passed on to an issue. It is answered there.
	OnPull bool `json:"on_pull,omitempty"`
	// Problem is set if the command is wrong and must not be run. It is
	// Markdown that gives the nearest right form and repeats nothing typed.
	Problem string `json:"problem,omitempty"`
}

// Entry describes one command.
type Entry struct {
	Name  Name
	Usage string
	Needs Role
	Help  string

	// words are the arguments in order, of which the first `required` must be given.
	words    []argument
	required int
	// options are the arguments written as key=value.
	options []argument
	// rest takes all the remaining words as one.
	rest *argument
}

// Table lists every command, in the order of the help.
var Table = []Entry{
	{Name: Help, Usage: "/flaky help", Needs: Anyone, Help: "Lists the commands."},
	{
		Name: Status, Usage: "/flaky status", Needs: Anyone,
		Help:    "Says how much evidence there is, and what is still needed.",
		options: []argument{testArg},
	},
	{
		Name: Repro, Usage: "/flaky repro [SEED]", Needs: Anyone,
		Help:  "Gives the command that reproduces the failure.",
		words: []argument{seedArg}, options: []argument{testArg, seedArg},
	},
	{
		Name: Setup, Usage: "/flaky setup", Needs: Anyone,
		Help: "Gives the workflow to commit, in which the bot repeats tests.",
	},
	{
		Name: Track, Usage: "/flaky", Needs: Triage,
		Help:    "Tracks this issue as a flaky test.",
		options: []argument{testArg},
	},
	{
		Name: Not, Usage: "/flaky not", Needs: Triage,
		Help: "Stops tracking this issue and takes the labels off. Its author may too.",
	},
	{
		Name: Test, Usage: "/flaky test ID", Needs: Triage,
		Help: "Adds a test to this issue.",
		rest: &testArg, required: 1,
	},
	{
		Name: Drop, Usage: "/flaky drop ID", Needs: Triage,
		Help: "Takes a test off this issue.",
		rest: &testArg, required: 1,
	},
	{
		Name: Seed, Usage: "/flaky seed N [good]", Needs: Triage,
		Help:  "Records a failing seed, or with `good` a passing one.",
		words: []argument{seedArg, goodArg}, required: 1, options: []argument{testArg},
	},
	{
		Name: Hold, Usage: "/flaky hold [DAYS]", Needs: Triage,
		Help:  "Stops automatic pins, quarantines and closing for a time.",
		words: []argument{daysArg, daysUnit},
	},
	{Name: Unhold, Usage: "/flaky unhold", Needs: Triage, Help: "Ends a hold."},
	{
		Name: FixedBy, Usage: "/flaky fixed-by #N", Needs: Triage,
		Help:  "Names the pull request that fixes the test.",
		words: []argument{numberArg}, required: 1,
	},
	{
		Name: Duplicate, Usage: "/flaky duplicate #N", Needs: Triage,
		Help:  "Closes this issue and moves its evidence to another.",
		words: []argument{numberArg}, required: 1,
	},
	{
		Name: Close, Usage: "/flaky close [fixed|wontfix|gone]", Needs: Triage,
		Help:  "Closes this issue and records how much evidence there was.",
		words: []argument{endingArg},
	},
	{
		Name: Rerun, Usage: "/flaky rerun [URL]", Needs: Write,
		Help:  "Re-runs the failed jobs. A pull request's author may too, within a cap.",
		words: []argument{urlArg},
	},
	{
		Name: Sweep, Usage: "/flaky sweep [RUNS] [seed=N] [pr=N]", Needs: Write,
		Help:  "Runs the test many times in Actions. Runs of a pull request do not count towards a close.",
		words: []argument{runsArg}, options: []argument{testArg, seedArg, prArg, runsArg},
	},
	{
		Name: Reproduce, Usage: "/flaky reproduce", Needs: Write,
		Help:    "Searches for a way to make the test fail.",
		options: []argument{testArg},
	},
	{
		Name: Verify, Usage: "/flaky verify [pr=N]", Needs: Write,
		Help:    "Runs the test before and after the fix. It also works on a pull request that names the issue.",
		options: []argument{testArg, prArg},
	},
	{
		Name: Pin, Usage: "/flaky pin [SEED]", Needs: Write,
		Help:  "Opens a pull request that pins a seed under which the test passes.",
		words: []argument{seedArg}, options: []argument{testArg, seedArg},
	},
	{
		Name: Unpin, Usage: "/flaky unpin", Needs: Write,
		Help:    "Opens a pull request that takes the pin out.",
		options: []argument{testArg},
	},
	{
		Name: Quarantine, Usage: "/flaky quarantine [WHY] [mode=skip|gate]", Needs: Write,
		Help: "Opens a pull request that quarantines (skips) the test.",
		rest: &reasonArg, options: []argument{testArg, modeArg},
	},
	{
		Name: Unquarantine, Usage: "/flaky unquarantine", Needs: Write,
		Help:    "Opens a pull request that ends the quarantine.",
		options: []argument{testArg},
	},
	{
		Name: Bisect, Usage: "/flaky bisect [good=REV]", Needs: Write,
		Help:    "Finds the other test that makes it fail, or with `good` the first bad commit.",
		options: []argument{testArg, revisionArg, seedArg},
	},
}

// lookup returns the entry of a command.
func lookup(name Name) (Entry, bool) {
	i := slices.IndexFunc(Table, func(e Entry) bool { return e.Name == name })
	if i < 0 {
		return Entry{}, false
	}
	return Table[i], true
}

// HelpTable returns the commands as a Markdown table.
func HelpTable() string {
	var b strings.Builder
	b.WriteString("| Command | Needs | Does |\n|---|---|---|\n")
	for _, e := range Table {
		b.WriteString("| `" + strings.ReplaceAll(e.Usage, "|", `\|`) + "` | " + e.Needs.String() + " | " + e.Help + " |\n")
	}
	return b.String()
}
