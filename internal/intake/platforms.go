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

// artifactPlatform is that of the job that made an artifact. Artifacts name no
// job, so it is the one whose name is most like theirs, among those running at the time.
func artifactPlatform(a github.Artifact, jobs []github.Job, cfg config.Repo) flake.Platform {
	named := flake.DetectPlatform(a.Name, cfg.Platforms.Tags)
	jobs = list.Filter(jobs, func(j github.Job) bool { return gather.JobPlatform(j, cfg).Covers(named) })
	if running := list.Filter(jobs, func(j github.Job) bool {
		return !a.CreatedAt.Before(j.StartedAt) && !a.CreatedAt.After(j.CompletedAt)
	}); len(running) > 0 {
		jobs = running
	}
	var platforms []flake.Platform
	best := -1
	for _, j := range jobs {
		switch shared := sharedWords(a.Name, j.Name); {
		case shared > best:
			best, platforms = shared, []flake.Platform{gather.JobPlatform(j, cfg)}
		case shared == best:
			platforms = list.Distinct(append(platforms, gather.JobPlatform(j, cfg)))
		}
	}
	switch {
	case len(platforms) == 1:
		return platforms[0]
	case len(platforms) == 0, named.OS() != "":
		return named
	case len(list.DistinctBy(platforms, flake.Platform.OS)) == 1:
		return flake.NewPlatform(platforms[0].OS(), named.Tags()...)
	default:
		return unplaced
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
