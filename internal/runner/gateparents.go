package runner

import (
	"slices"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
)

// all returns the reports, and the command's output if there is one.
func (g *Gate) all() []gateInput {
	if g.output == nil {
		return g.reports
	}
	return append(slices.Clip(g.reports), *g.output)
}

// parentFailure says which test may have a failure of its own behind that of a quarantined subtest, or returns "".
func (g *Gate) parentFailure() string {
	for _, in := range g.all() {
		for _, parent := range in.parents {
			r, _ := Named(parent.Test.Runner)
			if _, match := g.listing(parent.Test, in.from); r.Log.OwnFailure == nil || match == flake.Identical {
				continue
			}
			found, _ := Resolve(g.project, g.matcher.Place(parent.Test, in.from)) // What it printed counts even so.
			if why := r.Log.OwnFailure(g.project, found, parent.Printed); why != "" {
				return parent.Test.ID + " may have failed apart from its quarantined subtest: " + why +
					"; fix that, move it into a subtest, or quarantine the whole test"
			}
		}
	}
	return ""
}

// hiddenGroups says which runner's reports may leave out a failure that nothing else would show, or returns "".
func (g *Gate) hiddenGroups(ran *Launch) string {
	if ran != nil && ran.Exit.Code == 0 {
		return ""
	}
	for _, r := range runners {
		unseen := 0
		for _, in := range g.all() {
			if in.Format == junit.Format {
				unseen += in.grouped[r.Name]
			} else if len(in.Problems) == 0 {
				unseen -= in.grouped[r.Name]
			}
		}
		if unseen > 0 && r.Log.ShowsGroups != "" {
			return r.Name + "'s JUnit report leaves out the failure of a suite, or of a test with subtests; " +
				r.Log.ShowsGroups + ", and give gate the command after --"
		}
	}
	return ""
}
