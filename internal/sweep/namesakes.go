package sweep

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
)

// about returns what a process showed of this stage's test and of what is inside it, and nothing of a namesake.
func (s *stage) about(o *observation) *observation {
	own := *o
	var unclearReport, unclearLog bool
	own.reported, unclearReport = s.ownRuns(o, o.reported)
	own.logged, unclearLog = s.ownRuns(o, o.logged)
	own.unclear = unclearReport || unclearLog
	return &own
}

// ownRuns picks out the test's runs. They are unclear when a namesake ran too, and the two did not end alike.
func (s *stage) ownRuns(o *observation, runs []flake.Run) (own []flake.Run, unclear bool) {
	from, picked := o.origin(runs), o.level != whole && len(o.with) == 0
	var unsure []flake.Run
	for _, run := range renumbered(s.test, runs) {
		if !runner.MayCover(s.test, run.Test) {
			continue
		}
		// A runner that was given one file may write its path from any folder above it.
		inPickedFile := picked && strings.HasSuffix(s.test.File, "/"+run.Test.File)
		switch match := s.matcher.Covers(s.test, s.matcher.Place(run.Test, from)); {
		case match == flake.Identical, inPickedFile:
			own = append(own, run)
		case match == flake.Unsure:
			unsure = append(unsure, run)
		}
	}
	switch {
	case len(own) > 0:
		return own, false
	case !picked && slices.ContainsFunc(unsure, flake.Run.Failed) && slices.ContainsFunc(unsure, flake.Run.Passed):
		return nil, true
	}
	return unsure, false
}

// renumbered gives a test's counter to the runs that differ only in that, if none has it.
func renumbered(t flake.Test, runs []flake.Run) []flake.Run {
	plain := flake.NamingOf(t.Runner).Unnumbered
	if plain == nil || slices.ContainsFunc(runs, func(run flake.Run) bool { return runner.MayCover(t, run.Test) }) {
		return runs
	}
	runs = slices.Clone(runs)
	for i, run := range runs {
		if plain(run.Test.Name) == plain(t.Name) {
			runs[i].Test.Name = t.Name
		}
	}
	return runs
}

func (o *observation) origin(runs []flake.Run) runner.Origin {
	from := runner.Origin{Dir: o.command.Dir}
	for _, run := range runs {
		from.Saw(run.Test)
	}
	return from
}
