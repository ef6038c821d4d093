package command

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
)

const (
	maxDays      = 3650
	maxRuns      = 100_000
	maxNumber    = 1<<31 - 1
	maxTextBytes = 500
)

// argument is one value that a command takes.
type argument struct {
	key string
	// rule says what a right value is, as a sentence.
	rule string
	// set stores the value and reports whether it is right.
	set func(c *Command, value string) bool
}

var (
	testArg = argument{"test", fmt.Sprintf("A test's id has 1 to %d characters.", maxTextBytes),
		func(c *Command, v string) bool {
			c.Test = v
			return plainText(v)
		}}
	reasonArg = argument{"why", fmt.Sprintf("A reason has at most %d characters.", maxTextBytes),
		func(c *Command, v string) bool {
			c.Text = v
			return plainText(v)
		}}
	seedArg = argument{"seed", "A seed is a decimal or hex number.", func(c *Command, v string) bool {
		c.Seed = v
		return flake.ValidSeed(v) && strings.ContainsAny(v, "0123456789")
	}}
	goodArg = argument{"good", "Only `good` may follow the seed.", func(c *Command, v string) bool {
		c.Good = strings.EqualFold(v, "good")
		return c.Good || strings.EqualFold(v, "bad")
	}}
	daysArg = argument{"days", fmt.Sprintf("A hold lasts 1 to %d days.", maxDays), func(c *Command, v string) bool {
		return count(&c.Days, strings.TrimSuffix(strings.ToLower(v), "d"), maxDays)
	}}
	daysUnit = argument{"unit", "A hold is counted in days.", func(_ *Command, v string) bool {
		return strings.TrimSuffix(strings.ToLower(v), "s") == "day"
	}}
	runsArg = argument{"runs", fmt.Sprintf("Give 1 to %d runs.", maxRuns), func(c *Command, v string) bool {
		return count(&c.Runs, v, maxRuns)
	}}
	numberArg = argument{"number", "Give the number of an issue or pull request in this repository.",
		func(c *Command, v string) bool {
			return count(&c.Number, strings.TrimPrefix(v, "#"), maxNumber)
		}}
	prArg = argument{"pr", "Give the number of a pull request.", func(c *Command, v string) bool {
		return count(&c.PR, strings.TrimPrefix(v, "#"), maxNumber)
	}}
	endingArg = argument{"ending", "The ending is `fixed`, `wontfix` or `gone`.", func(c *Command, v string) bool {
		c.Text = strings.ToLower(v)
		return slices.Contains([]string{"fixed", "wontfix", "gone"}, c.Text)
	}}
	modeArg = argument{"mode", "The mode is `skip` or `gate`.", func(c *Command, v string) bool {
		c.Mode = strings.ToLower(v)
		return c.Mode == "skip" || c.Mode == "gate"
	}}
	urlArg = argument{"url", "Give the address of an Actions run or job.", func(c *Command, v string) bool {
		c.Text = strings.Trim(v, "<>")
		u, err := url.Parse(c.Text)
		if err != nil || !plainText(v) {
			return false
		}
		return (u.Scheme == "https" || u.Scheme == "http") && strings.Contains(u.Path, "/actions/runs/")
	}}
	revisionArg = argument{"good", "A revision is a commit, tag or branch.", func(c *Command, v string) bool {
		c.Text = v
		return plainText(v) && alphanumeric(rune(v[0])) && !strings.Contains(v, "..") &&
			!strings.ContainsFunc(v, func(r rune) bool { return !alphanumeric(r) && !strings.ContainsRune("._/-~^", r) })
	}}
)

func count(into *int, value string, limit int) bool {
	n, err := strconv.Atoi(value)
	*into = n
	return err == nil && n >= 1 && n <= limit
}

func plainText(value string) bool {
	return value != "" && len(value) <= maxTextBytes && !strings.ContainsFunc(value, unicode.IsControl)
}

func alphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
