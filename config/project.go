package config

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/robfig/cron/v3"
	"mvdan.cc/sh/v3/syntax"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Project joins a tree, which may be nil, with the rules under paths.
func (r Repo) Project(tree kit.Tree) kit.Project {
	return kit.Project{Tree: tree, For: func(file string) kit.Settings {
		for _, rule := range r.Paths {
			if rule.matches(file) {
				// Parse has refused a command that does not split.
				words, _ := splitWords(rule.Command)
				return kit.Settings{
					Runner: rule.Runner, Dir: rule.Dir, Command: words, SeedVariable: rule.SeedVariable, PinPattern: rule.PinPattern,
				}
			}
		}
		return kit.Settings{}
	}}
}

// matches is true for a file that the path names, or that lies in a folder that
// it names. Only a rule for everything matches the unknown file "".
func (p PathRule) matches(file string) bool {
	switch p.Path {
	case "", ".", "*", "**":
		return true
	}
	if file == "" {
		return false
	}
	pattern := p.Path
	if strings.HasPrefix(pattern, "*") && !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
}

// Platform reads a platform as a person writes it, such as "Linux+GPU" or "gpu".
func (r Repo) Platform(name string) (flake.Platform, error) {
	platform, bad := r.platform("", name)
	if bad != nil {
		return "", &Error{Problem: bad.problem, Mend: bad.mend}
	}
	return platform, nil
}

// NextSweep returns the first scheduled sweep after a time, or zero if there is none.
func (r Repo) NextSweep(after time.Time) time.Time {
	schedule, err := parseSchedule(r.Sweep.Schedule)
	if err != nil {
		return time.Time{}
	}
	return schedule.Next(after.UTC())
}

func parseSchedule(spec string) (cron.Schedule, error) {
	// The library panics on a time zone with nothing after it, and zones would differ between servers.
	if strings.Contains(spec, "TZ=") {
		return nil, errors.New("schedules are in UTC and take no time zone")
	}
	return cron.ParseStandard(spec)
}

// splitWords splits a command as a shell would, and refuses whatever needs a
// shell to run. Leading NAME=value words are handed to env.
func splitWords(command string) ([]string, error) {
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(command)) {
		if err != nil {
			return nil, fmt.Errorf("it is not a plain list of words (%w)", err)
		}
		text, ok := literal(word.Parts, false)
		if !ok {
			return nil, errors.New("no shell reads it, so it cannot expand variables or commands")
		}
		words = append(words, text)
	}
	if len(words) > 0 {
		if name, _, assigns := strings.Cut(words[0], "="); assigns && syntax.ValidName(name) {
			words = append([]string{"env"}, words...)
		}
	}
	return words, nil
}

// literal removes a word's quotes. It is false if the word holds an expansion.
func literal(parts []syntax.WordPart, quoted bool) (string, bool) {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			inner, ok := literal(p.Parts, true)
			if !ok {
				return "", false
			}
			text.WriteString(inner)
		case *syntax.Lit:
			for i := 0; i < len(p.Value); i++ {
				// A backslash before a letter is kept: it is part of a Windows path.
				if p.Value[i] == '\\' && i+1 < len(p.Value) && escapes(p.Value[i+1], quoted) {
					i++
				}
				text.WriteByte(p.Value[i])
			}
		default:
			return "", false
		}
	}
	return text.String(), true
}

func escapes(next byte, quoted bool) bool {
	return strings.IndexByte("\"\\$`", next) >= 0 || !quoted && strings.IndexByte(" '&|;<>()*?#", next) >= 0
}
