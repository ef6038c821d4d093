package runner

import (
	"errors"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// findDescribed reads a typed id as the report of a runner that the config describes would have it, before another
// runner's notation takes it apart. With ErrNotFound, the test is the likeliest reading if that is this runner's.
func findDescribed(p kit.Project, name, runnerName string) (flake.Test, error) {
	all := describedReadings(p, name)
	if len(all) == 0 {
		return flake.Test{}, ErrNotFound
	}
	usual := Parse(name, runnerName)
	elsewhere := usual.File != "" && p.Has(usual.File) && !describes(p, usual.File)
	if elsewhere || runnerName != "" && runnerName != described.Name {
		return flake.Test{}, ErrNotFound
	}
	for _, t := range all {
		if len(all) == 1 && t.File == "" && len(t.Suite) == 0 {
			break // A bare name may be any runner's.
		}
		if found, err := resolve(p, t); !errors.Is(err, ErrNotFound) {
			return found, err
		}
	}
	likeliest := kit.Last(all)
	likeliest.Runner = runnerName
	if t, ok := adopt(p, likeliest); ok {
		return t, ErrNotFound
	}
	return flake.Test{}, ErrNotFound
}

// asDescribed has a last look for a test that was not found. A name that nobody has taken apart may be a report's id.
func asDescribed(p kit.Project, t flake.Test) (flake.Test, error) {
	if t.Runner == "" && t.File == "" && len(t.Suite) == 0 {
		if found, err := findDescribed(p, t.Name, ""); found.Name != "" {
			return found, err
		}
	}
	t, _ = adopt(p, t)
	return t, ErrNotFound
}
