package intake

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/list"
)

// unplaced is the platform of an artifact that several systems' jobs could
// have made. Its passes clear no failure that is known to be on one of them.
const unplaced flake.Platform = "unplaced"

var platformPattern = regexp.MustCompile(`^[a-z0-9_.+ /-]{0,100}$`)

// PlatformNamed reads a platform such as "linux+gpu", and adds what a job's name shows.
func PlatformNamed(name, jobName string, cfg config.Repo) (flake.Platform, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if !platformPattern.MatchString(name) {
		return "", fmt.Errorf("%w: platform must be a system and any tags, such as linux+gpu", input.ErrBad)
	}
	// A "+" that was not escaped in the query arrives as a space.
	given := flake.Platform(strings.ReplaceAll(name, " ", "+"))
	shown := flake.DetectPlatform(name+" "+jobName, cfg.Platforms.Tags)
	system := cmp.Or(flake.DetectPlatform(given.OS(), nil).OS(), shown.OS())
	return flake.NewPlatform(system, list.NonEmpty(slices.Concat(given.Tags(), shown.Tags()))...), nil
}

// maker finds the job that made an artifact, and its platform. Artifacts name no job, so it is the one whose name
// is most like theirs, among those running at the time. Where several are as alike, the job's ID is 0.
func maker(a github.Artifact, jobs []github.Job, cfg config.Repo) (github.Job, flake.Platform) {
	named := flake.DetectPlatform(a.Name, cfg.Platforms.Tags)
	jobs = list.Filter(jobs, func(j github.Job) bool { return gather.JobPlatform(j, cfg).Covers(named) })
	if running := list.Filter(jobs, func(j github.Job) bool {
		return !a.CreatedAt.Before(j.StartedAt) && !a.CreatedAt.After(j.CompletedAt)
	}); len(running) > 0 {
		jobs = running
	}
	best := 0
	for _, j := range jobs {
		best = max(best, sharedWords(a.Name, j.Name))
	}
	jobs = list.Filter(jobs, func(j github.Job) bool { return sharedWords(a.Name, j.Name) == best })
	platforms := list.Distinct(list.Map(jobs, func(j github.Job) flake.Platform { return gather.JobPlatform(j, cfg) }))
	switch {
	case len(jobs) == 1:
		return jobs[0], platforms[0]
	case len(platforms) == 1:
		return github.Job{}, platforms[0]
	case len(platforms) == 0, named.OS() != "":
		return github.Job{}, named
	case len(list.DistinctBy(platforms, flake.Platform.OS)) == 1:
		return github.Job{}, flake.NewPlatform(platforms[0].OS(), named.Tags()...)
	default:
		return github.Job{}, unplaced
	}
}

func sharedWords(a, b string) int {
	words := func(text string) []string {
		between := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		return list.Distinct(strings.FieldsFunc(strings.ToLower(text), between))
	}
	others := words(b)
	return len(list.Filter(words(a), func(word string) bool { return slices.Contains(others, word) }))
}
