package kit

import (
	"slices"
	"strings"
)

// Options is how to read the command with which CI starts a runner, and how to give the runner the same again.
//
// Keep and Drop list options, with spaces between. One with "=" takes a value, and one with "*" stands
// for all that start so. The longest entry that fits decides, or else Drop. What is in neither list is kept.
type Options struct {
	// Drop holds what a sweep decides for itself: which tests run and how often, what is reported, and when to stop.
	Keep, Drop string
	// Prized holds the options that make one of CI's runs show more than another.
	Prized string
	// Idle is an option of its own with which it runs no test.
	Idle string
	// Variables holds those that change how its tests behave, wherever a workflow sets them.
	Variables string
	// Paths is true if its operands are the files and folders of a suite.
	Paths bool
	// Placed is true if its Command puts the config's Args in their places. Otherwise they go last.
	Placed bool
	// Starts holds the commands that run its tests, where Programs does not say enough.
	Starts []Starter
	// Actions gives the command that an action runs, with $name for each of its inputs.
	Actions map[string]string
}

// Starter is a command that runs tests.
type Starter struct {
	Program string
	// Verbs holds words of which one must be an argument, if the program does more than test.
	Verbs string
	// Then is what a config's command has after the program.
	Then string
	// Special is true if the runner would not start so by itself.
	Special bool
	// Wraps is true if only what follows "--" is for the runner.
	Wraps bool
}

// NoVerb stands among Verbs for a call with no operand.
const NoVerb = "(none)"

// Judge says whether an option is kept, and returns the entry that decides, or "".
func (o Options) Judge(option string) (kept bool, entry string) {
	name, _, _ := strings.Cut(option, "=")
	kept, longest := true, 0
	for i, entries := range []string{o.Keep, o.Drop} {
		for each := range strings.FieldsSeq(entries) {
			stem, fit := strings.TrimRight(each, "=*"), 0
			if stem == name {
				fit = len(stem) + 1
			} else if strings.Contains(each, "*") && strings.HasPrefix(name, stem) {
				fit = len(stem)
			}
			if fit > 0 && fit >= longest {
				kept, entry, longest = i == 0, each, fit
			}
		}
	}
	return kept, entry
}

// Sort picks out of a command's arguments the options to keep, each with its value, and the paths of its suite.
func (o Options) Sort(args []string, isPath func(string) bool) (kept [][]string, paths []string) {
	for len(args) > 0 {
		word, count := args[0], 1
		keep, entry := o.Judge(word)
		if !strings.HasPrefix(word, "-") {
			if keep = false; o.Paths && isPath(word) {
				paths = append(paths, word)
			}
		} else if len(args) > 1 && o.takes(word, entry, args[1], isPath) {
			count++
		}
		if keep && o.Drop != "" && (word != "--" || entry == word) {
			kept = append(kept, args[:count])
		}
		args = args[count:]
	}
	return kept, paths
}

// takes reports whether the next word is an option's value. After an unlisted one, any word but a path is.
func (o Options) takes(option, entry, next string, isPath func(string) bool) bool {
	if strings.Contains(option, "=") || option == "--" || strings.HasPrefix(next, "-") {
		return false
	}
	return strings.HasSuffix(entry, "=") || entry != option && o.Paths && !isPath(next)
}

// JoinArgs adds arguments to a command. What follows "--" in either is for the program behind it, and stays there.
func JoinArgs(command, more []string) []string {
	own, passed := CutAtDashes(command)
	moreOwn, morePassed := CutAtDashes(more)
	if len(passed) > 0 && len(morePassed) > 0 {
		morePassed = morePassed[1:]
	}
	return slices.Concat(own, moreOwn, passed, morePassed)
}

// CutAtDashes splits arguments before the first "--".
func CutAtDashes(args []string) (before, from []string) {
	if i := slices.Index(args, "--"); i >= 0 {
		return args[:i:i], args[i:]
	}
	return args, nil
}
