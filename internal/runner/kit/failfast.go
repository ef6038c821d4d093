package kit

import (
	"cmp"
	"regexp"
	"strings"
)

// FailFast describes the option that makes a runner stop at a failure. Many
// runners then print the totals of a whole run, so the option is the only sign.
type FailFast struct {
	// On matches a command line or a NAME=value pair that turns it on, and Off one that overrules that.
	// In On and Setting, the first group that matches a number is how many failures it takes.
	On, Off func() *regexp.Regexp
	// Variables names those that the runner takes options from.
	Variables []string
	// Echo holds the Literals of a line in which a log repeats such a command.
	Echo []string
	// Setting matches the text of the Config files that turn it on.
	Config  []string
	Setting func() *regexp.Regexp
	// Mend says what to do about a command that has it on. It is "take that option out" if empty.
	Mend string
}

// Option is a fail-fast option as somebody wrote it.
type Option struct {
	Text string
	// Limit is the number of failures at which the runner stops.
	Limit int
	Mend  string
}

// Stopped words the problem of a run that reached the limit.
func (o Option) Stopped(runner string) string {
	return runner + " stops at a failure under `" + o.Text + "`, so tests may not have run; " + o.Mend
}

// InCommand finds the option in command lines and variables.
func (f FailFast) InCommand(text string) (Option, bool) {
	if f.Overruled(text) {
		return Option{}, false
	}
	return findOption(f.On, text, cmp.Or(f.Mend, "take that option out"))
}

// InEcho finds the option in a line of a log.
func (f FailFast) InEcho(line string) (Option, bool) {
	if !Contains(line, f.Echo...) {
		return Option{}, false
	}
	return f.InCommand(line)
}

// Overruled reports whether a command turns the option off, whatever the config says.
func (f FailFast) Overruled(text string) bool { return f.Off != nil && f.Off().MatchString(text) }

// InConfig finds the option in one of the Config files.
func (f FailFast) InConfig(file, text string) (Option, bool) {
	return findOption(f.Setting, text, "take that out of "+file)
}

func findOption(pattern func() *regexp.Regexp, text, mend string) (Option, bool) {
	if pattern == nil {
		return Option{}, false
	}
	for _, m := range pattern().FindAllStringSubmatch(text, -1) {
		const longest = 100
		words := []rune(strings.Join(strings.Fields(m[0]), " "))
		option := Option{Text: string(words[max(0, len(words)-longest):]), Limit: 1, Mend: mend}
		if limit := cmp.Or(m[1:]...); limit != "" {
			option.Limit = Number(limit)
		}
		if option.Limit > 0 && !switchedOff().MatchString(m[0]) {
			return option, true
		}
	}
	return Option{}, false
}

// Value matches the start of a Setting's value. One that a program works out counts as on.
const Value = `(?:(\d+)\b|[!(]*[\w.]+)`

var switchedOff = Lazy(`[ :=(](?:false|nil|null|undefined)$`)

// Args matches the arguments of one command, up to and with the space before an option.
const Args = `(?:[ \t][^;&|\n]*?)?[ \t]['"]?`
