package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/robfig/cron/v3"
	"mvdan.cc/sh/v3/syntax"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/spell"
)

// maxLabelLength is GitHub's limit on a label's name.
const maxLabelLength = 50

// fault is a value of the right type that cannot work.
type fault struct{ key, problem, mend string }

// check finds the first fault, and rewrites each value in its one plain form.
func (r *Repo) check() *fault {
	return cmp.Or(
		checkLabel("labels.flaky", r.Labels.Flaky), checkLabel("labels.test", r.Labels.Test),
		r.checkTags(), r.checkWaivers(), r.checkSweep(), r.checkRecipes(), r.checkArtifacts(), r.checkPaths(),
		r.PullRequests.check(),
	)
}

func checkLabel(key, name string) *fault {
	if utf8.RuneCountInString(name) > maxLabelLength || strings.ContainsFunc(name, unicode.IsControl) {
		return &fault{
			key, "GitHub does not take this name", fmt.Sprintf("write one line of at most %d characters", maxLabelLength),
		}
	}
	return nil
}

var (
	signer   = kit.Lazy(`^[^<>\pC]{1,100} <[^<>\s\pC@]{1,100}@[^<>\s\pC@]{1,100}>$`)
	reviewer = kit.Lazy(`^[A-Za-z0-9][\w-]*(?:/[\w.-]+)?$`)
)

func (p *PullRequests) check() *fault {
	const maxPrefix = 50
	p.TitlePrefix = strings.TrimSpace(p.TitlePrefix)
	if utf8.RuneCountInString(p.TitlePrefix) > maxPrefix || strings.ContainsFunc(p.TitlePrefix, unicode.IsControl) {
		return &fault{"pull_requests.title_prefix", "this cannot start a title",
			fmt.Sprintf("write one line of at most %d characters", maxPrefix)}
	}
	if p.SignOff != "" && !signer().MatchString(p.SignOff) {
		return &fault{"pull_requests.sign_off", fmt.Sprintf("%.60q is not a name and an address", p.SignOff),
			`write one such as "CI Bot <ci@example.org>"`}
	}
	for i, label := range p.Labels {
		if bad := checkLabel(fmt.Sprintf("pull_requests.labels[%d]", i), label); bad != nil {
			return bad
		}
	}
	p.Labels = list.NonEmpty(p.Labels)
	for i, name := range p.Reviewers {
		if p.Reviewers[i] = strings.TrimPrefix(name, "@"); !reviewer().MatchString(p.Reviewers[i]) {
			return &fault{fmt.Sprintf("pull_requests.reviewers[%d]", i), fmt.Sprintf("%.60q is no person or team", name),
				"write a login, or a team as org/team"}
		}
	}
	return nil
}

func (r *Repo) checkTags() *fault {
	for _, tag := range slices.Sorted(maps.Keys(r.Platforms.Tags)) {
		key, words := "platforms.tags."+tag, r.Platforms.Tags[tag]
		if tag == "" || strings.Trim(tag, "abcdefghijklmnopqrstuvwxyz0123456789_-.") != "" || system(tag) != "" {
			return &fault{key, "this cannot be a tag", "use letters, digits and dashes, and not the name of an operating system"}
		}
		if slices.Contains(words, "") {
			return &fault{key, "a word is empty", "remove it"}
		}
		for i, word := range words {
			words[i] = strings.ToLower(word)
		}
		if len(words) == 0 {
			delete(r.Platforms.Tags, tag)
		}
	}
	return nil
}

func (r *Repo) checkRecipes() *fault {
	parts := slices.DeleteFunc(recipe.Names(), func(name string) bool { return name == string(recipe.Plain) })
	for i, name := range r.Sweep.RecipesOff {
		if r.Sweep.RecipesOff[i] = strings.ToLower(name); !list.ContainsFold(parts, name) {
			return &fault{fmt.Sprintf("sweep.recipes_off[%d]", i), fmt.Sprintf("%.60q is not a part of a recipe", name),
				"write one of " + strings.Join(parts, ", ")}
		}
	}
	return nil
}

func (r *Repo) checkWaivers() *fault {
	for i, name := range r.Platforms.Waive {
		platform, bad := r.platform(fmt.Sprintf("platforms.waive[%d]", i), name)
		if bad != nil {
			return bad
		}
		r.Platforms.Waive[i] = string(platform)
	}
	return nil
}

func (r *Repo) platform(key, name string) (flake.Platform, *fault) {
	var os string
	var tags []string
	for word := range strings.SplitSeq(strings.TrimPrefix(strings.ToLower(name), "+"), "+") {
		word = strings.TrimSpace(word)
		switch {
		case os == "" && system(word) != "":
			os = system(word)
		case r.Platforms.Tags[word] != nil:
			tags = append(tags, word)
		default:
			return "", &fault{key, fmt.Sprintf("%.60q is not a platform", name),
				"write linux, windows or macos, and join tags from platforms.tags with +, as in linux+gpu"}
		}
	}
	return flake.NewPlatform(os, tags...), nil
}

func system(word string) string {
	switch word {
	case "linux", "ubuntu":
		return "linux"
	case "windows", "win":
		return "windows"
	case "macos", "mac", "osx", "darwin":
		return "macos"
	}
	return ""
}

func (r *Repo) checkSweep() *fault {
	s := &r.Sweep
	schedule, err := parseSchedule(s.Schedule)
	if err != nil {
		return &fault{"sweep.schedule", fmt.Sprintf("%.200s", err),
			`write minute, hour, day, month and weekday in quotes, such as "17 3 * * *"`}
	}
	if every, ok := schedule.(cron.ConstantDelaySchedule); ok && every.Delay < time.Minute {
		return &fault{"sweep.schedule", "it fires more than once a minute", `write one such as "17 3 * * *"`}
	}
	if schedule.Next(time.Unix(0, 0)).IsZero() {
		return &fault{"sweep.schedule", "that day never comes", "to stop sweeps, set automatic.sweep to false"}
	}
	s.Workflow = strings.TrimPrefix(s.Workflow, ".github/workflows/")
	if ext := path.Ext(s.Workflow); ext != ".yml" && ext != ".yaml" || strings.ContainsAny(s.Workflow, "/\\?#%\n") {
		return &fault{"sweep.workflow", fmt.Sprintf("%.60q is not a workflow's file name", s.Workflow),
			"write a name such as flaketender-sweep.yml"}
	}
	for _, name := range slices.Sorted(maps.Keys(s.RunsOn)) {
		platform, bad := r.platform("sweep.runs_on."+name, name)
		if bad != nil {
			return bad
		}
		if string(platform) != name {
			s.RunsOn[string(platform)] = s.RunsOn[name]
			delete(s.RunsOn, name)
		}
	}
	maps.DeleteFunc(s.RunsOn, func(_, label string) bool { return label == "" })
	return nil
}

func (r *Repo) checkArtifacts() *fault {
	for i, pattern := range r.CI.Artifacts {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return &fault{fmt.Sprintf("ci.artifacts[%d]", i), fmt.Sprintf("%.60q is not a pattern", pattern),
				`write one such as "*junit*"`}
		}
	}
	return nil
}

func (r *Repo) checkPaths() *fault {
	for i := range r.Paths {
		if bad := cmp.Or(r.Paths[i].check(), r.Paths[i].checkDescribed()); bad != nil {
			bad.key = fmt.Sprintf("paths[%d].%s", i, bad.key)
			return bad
		}
	}
	return nil
}

func (p *PathRule) check() *fault {
	// A leading slash means the repository root, as in CODEOWNERS.
	p.Path = strings.TrimPrefix(p.Path, "/")
	if bad := cmp.Or(cleanPath("path", &p.Path), cleanPath("dir", &p.Dir), p.checkRunner(), p.checkRun()); bad != nil {
		return bad
	}
	if !doublestar.ValidatePattern(p.Path) {
		return &fault{"path", fmt.Sprintf("%.60q is not a pattern", p.Path), "close each [ and {"}
	}
	if _, err := splitWords(p.Command); err != nil {
		return &fault{"command", fmt.Sprintf("%.200s", err),
			"write only the words that start the runner; set the folder with dir, and put anything more in a script"}
	}
	if p.SeedVariable != "" && !flake.ValidSeedVariable(p.SeedVariable) {
		return &fault{"seed_variable", fmt.Sprintf("%.60q cannot be set", p.SeedVariable),
			"use capitals, digits and _, with SEED in the name"}
	}
	if p.PinPattern != "" && (!strings.Contains(p.PinPattern, "{seed}") || strings.ContainsAny(p.PinPattern, "\r\n")) {
		return &fault{"pin_pattern", "it must be one line with {seed} in it", `write one such as "set_seed({seed})"`}
	}
	return nil
}

func (p *PathRule) checkDescribed() *fault {
	if bad := cleanPath("report", &p.Report); bad != nil {
		return bad
	}
	if bad := runner.CheckRule(p.settings()); bad != nil {
		return &fault{bad.Key, bad.Problem, bad.Mend}
	}
	return nil
}

// checkRun checks what the rule adds to each run.
func (p *PathRule) checkRun() *fault {
	if _, err := splitWords(p.Args); err != nil {
		return &fault{"args", fmt.Sprintf("%.200s", err), "write only arguments, such as -race -tags=integration"}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		if !syntax.ValidName(name) || strings.ContainsFunc(p.Env[name], unicode.IsControl) {
			return &fault{"env." + name, "this variable cannot be set",
				"use letters, digits and _ in the name, and one line for the value"}
		}
	}
	for i := range p.Suite {
		if bad := cleanPath(fmt.Sprintf("suite[%d]", i), &p.Suite[i]); bad != nil {
			return bad
		}
	}
	p.Suite = list.NonEmpty(p.Suite)
	return nil
}

func (p *PathRule) checkRunner() *fault {
	p.Runner = strings.ToLower(p.Runner)
	names := runner.Names()
	if p.Runner == "" || slices.Contains(names, p.Runner) {
		return nil
	}
	mend := "write one of " + strings.Join(names, ", ")
	if near, ok := spell.Nearest(p.Runner, names); ok {
		mend = fmt.Sprintf("did you mean %q?", near)
	}
	return &fault{"runner", fmt.Sprintf("unknown runner %.60q", p.Runner), mend}
}

func cleanPath(key string, name *string) *fault {
	if *name == "" {
		return nil
	}
	clean := path.Clean(strings.ReplaceAll(*name, `\`, "/"))
	first, _, _ := strings.Cut(clean, "/")
	outside := first == "" || first == ".." || first[0] == '~' || strings.Contains(first, ":")
	if outside || strings.ContainsFunc(clean, unicode.IsControl) {
		return &fault{key, fmt.Sprintf("%.60q is not inside the repository", *name),
			"write a path from the repository root, such as services/api"}
	}
	*name = clean
	return nil
}
