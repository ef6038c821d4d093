package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/robfig/cron/v3"
	"mvdan.cc/sh/v3/syntax"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Project joins a tree, which may be nil, with the rules under paths.
func (r Repo) Project(tree kit.Tree) kit.Project {
	settings := list.Map(r.Paths, PathRule.settings)
	return kit.Project{Tree: tree, For: func(file string) kit.Settings {
		for i, rule := range r.Paths {
			if rule.matches(file) && runner.MayRun(rule.Runner, file) {
				return settings[i]
			}
		}
		return kit.Settings{}
	}}
}

func (p PathRule) settings() kit.Settings {
	s := kit.Settings{
		Runner: p.Runner, Dir: p.Dir, Suite: p.Suite, SeedVariable: p.SeedVariable, PinPattern: p.PinPattern,
		Report: p.Report,
	}
	// Parse has refused words that do not split.
	s.Command, _ = splitWords(p.Command)
	s.Args, _ = splitWords(p.Args)
	if len(s.Command) > 0 {
		if name, _, assigns := strings.Cut(s.Command[0], "="); assigns && syntax.ValidName(name) {
			s.Command = append([]string{"env"}, s.Command...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		s.Env = append(s.Env, name+"="+p.Env[name])
	}
	return s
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
	fields := strings.Fields(spec)
	if len(fields) == cronFields {
		fields[cronFields-1] = sundayFirst(fields[cronFields-1])
	}
	return cron.ParseStandard(strings.Join(fields, " "))
}

const cronFields = 5

var endsOnSunday = kit.Lazy(`(?i)^(?:(\w+)-)?(?:7|sun)$`)

// sundayFirst rewrites weekdays that count Sunday as the last, as crontab allows and the library does not.
func sundayFirst(weekdays string) string {
	days := strings.Split(weekdays, ",")
	for i, day := range days {
		switch m := endsOnSunday().FindStringSubmatch(day); {
		case m == nil:
		case m[1] == "" || m[1] == "7" || strings.EqualFold(m[1], "sun") && !strings.HasSuffix(day, "7"):
			days[i] = "0"
		default:
			days[i] = m[1] + "-6,0"
		}
	}
	return strings.Join(days, ",")
}

// splitWords splits a command as a shell would, and refuses whatever needs a shell to run.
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
