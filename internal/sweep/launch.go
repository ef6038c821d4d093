package sweep

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/recipe"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// launch is how a trial's process is treated, beyond what its runner is told.
type launch struct {
	// limit is when it counts as hung, and usual how long it takes with nothing against it.
	limit, usual time.Duration
	env          []string
	confined     bool
	pauses       process.Pauses
	// fork is true if it may be a fork.
	fork bool
}

func (how launch) of(c process.Command) process.Command {
	c.Env, c.Confined, c.Pauses = append(c.Env, how.env...), how.confined, how.pauses
	return c
}

// cost is what a trial takes on an idle machine.
type cost struct {
	took, cpu time.Duration
	memory    int64
	// startUp is the part of took that surely comes before the test.
	startUp time.Duration
}

func (s *stage) noteCost(o *observation) {
	_, known := s.costs[o.level]
	// A failure may have waited for a time-out.
	typical := passed(o.run) || !known && failed(o.run)
	if !typical || o.under.Conditions().Timing() || o.with != nil || o.repeat > 0 || known && o.copies > 1 {
		return
	}
	c := cost{took: o.took, cpu: o.exit.CPU, memory: o.exit.Memory}
	if seen, _ := o.seen(s.test); o.level == alone && (seen.Seconds > 0 || len(o.reported) > 0) {
		// Some of the rest comes after the test.
		c.startUp = max(0, o.took-time.Duration(seen.Seconds*float64(time.Second))) / 2
	}
	s.costs[o.level] = c
}

func (j *job) launchOf(u setup, worker int, fork bool) launch {
	s, asked := u.stage, u.under.Conditions()
	how := launch{limit: j.limit(u), usual: s.costs[u.level].took, confined: asked.Crowd || asked.Load, fork: fork}
	if how.pauses.Longest = asked.Pause; !asked.Crowd {
		// In a crowd, the others use the time for which one is stopped.
		how.pauses.After = s.costs[u.level].startUp
	}
	// Copies that each have a temporary folder do not fight over a name in it.
	if own := filepath.Join(s.temp, strconv.Itoa(worker)); asked.Crowd && os.MkdirAll(own, 0o700) == nil {
		how.env = []string{"TMPDIR=" + own, "TMP=" + own, "TEMP=" + own}
	}
	if asked.Clock != "" {
		how.env = append(how.env, movedClock(asked, how.usual, s.clocks[asked.Clock])...)
		s.clocks[asked.Clock]++
	}
	return how
}

// movedClock returns the variables for the nth trial under a clock. In turn, they run a minute before its moment,
// across it, and a minute after.
func movedClock(asked recipe.Conditions, took time.Duration, n int) []string {
	now := time.Now()
	if zone, err := time.LoadLocation(asked.Zone); err == nil && asked.Zone != "" {
		now = now.In(zone)
	}
	leads := []time.Duration{time.Minute, time.Duration(rand.Float64() * float64(took)), -time.Minute}
	offset := asked.Clock.Moment(now, n%2 == 1).Add(-leads[n%len(leads)]).Sub(now)
	return []string{
		"LD_PRELOAD=" + faketime() + " " + os.Getenv("LD_PRELOAD"), fmt.Sprintf("FAKETIME=%+.3f", offset.Seconds()),
	}
}

// faketime returns the path of libfaketime, or "".
func faketime() string {
	for _, folder := range []string{"/usr/lib/*-linux-*", "/usr/lib64", "/usr/lib", "/usr/local/lib"} {
		// The patterns are well formed.
		if found, _ := filepath.Glob(folder + "/*faketime/libfaketimeMT.so.1"); len(found) > 0 && runtime.GOOS == "linux" {
			return found[0]
		}
	}
	return ""
}

// canApply says why a recipe cannot be used on a stage, here.
func (j *job) canApply(s *stage, r recipe.Recipe) error {
	for _, part := range r.Parts() {
		why := s.lacks(part)
		if slices.Contains(j.RecipesOff, part.Name()) {
			why = "is turned off by sweep.recipes_off in the config"
		}
		if why != "" {
			return errors.New(part.Name() + " " + why)
		}
	}
	return nil
}

// lacks says why a part of a recipe would do nothing, in words that follow its name, or "".
func (s *stage) lacks(part recipe.Recipe) string {
	asked, seeding := part.Conditions(), s.seedingUnder(part)
	spec := s.spec(setup{under: part}, s.temp)
	plain, _ := runner.Command(s.project, spec) // A trial will say what is wrong.
	reaches := true
	switch {
	case asked.Crowd && plain.Exclusive:
		return "cannot be used, as two builds would write the same files"
	case asked.Seed || asked.Order:
		reaches = seeding.Supported && s.takes(flake.Seed{Value: "1", By: seeding.By})
	case asked.Pause > 0:
		reaches = !plain.Detached
	case asked.Clock != "":
		reaches = !runner.FactsOf(s.test.Runner).Runtime.OwnClock && !runner.WrapsAny(s.test.Wrapper)
	case asked.Strain != kit.Strain{}:
		reaches = runner.TakesStrain(s.project, spec)
	}
	if !reaches {
		return "does not reach this test's runner"
	}
	return systemLacks(asked)
}

func systemLacks(asked recipe.Conditions) string {
	_, noZone := time.LoadLocation(asked.Zone)
	switch {
	case asked.Pause > 0 && !process.CanPause, asked.Zone != "" && runtime.GOOS == "windows":
		return "does not work on " + runtime.GOOS
	case asked.Clock != "" && faketime() == "":
		return "needs Linux and libfaketime; install the faketime package"
	case noZone != nil:
		return "needs the zone " + asked.Zone + "; check its name, or install tzdata"
	}
	return ""
}
