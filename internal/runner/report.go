package runner

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/logscan"
)

var dialects = slices.DeleteFunc(list.Map(runners, func(r kit.Runner) *junit.Dialect { return r.Dialect }),
	func(d *junit.Dialect) bool { return d == nil })

// readReport reads JUnit XML into tally.
func readReport(r io.Reader, runnerName string, tally *logscan.Tally) (Reading, error) {
	var namer caseNamer
	namer.author, namer.told = Named(runnerName)
	problems, err := junit.Read(r, dialects, func(result junit.Result) {
		if slices.ContainsFunc(dialects, func(d *junit.Dialect) bool { return slices.Contains(d.Unbuilt, result.Name) }) {
			tally.Problem(result.ClassName + " did not build")
		}
		run := flake.Run{Outcome: result.Outcome, Flaky: result.Flaky, Seconds: result.Seconds, Reason: result.Reason}
		run.Test, run.Seed = namer.name(result.Case, result.Outcome == flake.Failed)
		failure, output := logscan.CleanOutput(result.Failure), logscan.CleanOutput(result.Output)
		if result.Outcome == flake.Failed && flake.NamingOf(run.Test.Runner).Subtests {
			run.Printed = failure
		}
		// CTest and Bazel give no reason but what the test printed.
		if failure != "" && (output == "" || strings.Contains(failure, "\n") || !flake.Describe(failure).Generic) {
			run.Failure = new(flake.Describe(failure))
		}
		tally.Run(run, strings.TrimSpace(output+"\n"+failure))
	})
	for _, problem := range problems {
		if problem.Stop {
			tally.Stop(problem.Text)
		} else {
			tally.Problem(problem.Text)
		}
	}
	damage, damaged := errors.AsType[junit.DamageError](err)
	if damaged {
		tally.Problem(string(damage))
		err = nil
	}
	reading := tally.Reading(junit.Format)
	reading.Damage = string(damage)
	return reading, err
}

// caseNamer names cases as the log of the runner that wrote them would.
type caseNamer struct {
	// author is the runner that the caller named (told), or else that of the case before.
	author kit.Runner
	told   bool
	// unclaimed counts the cases in a row that no runner knew.
	unclaimed int
}

// Asking every runner costs ten times the parsing. So once none has known
// maxUnclaimed cases in a row, they are asked only about failures and a sample.
const (
	maxUnclaimed = 1000
	sampleOneIn  = 100
)

func (n *caseNamer) name(c junit.Case, failed bool) (flake.Test, flake.Seed) {
	test, ok := n.byAuthor(c)
	ask := !n.told && (failed || n.unclaimed < maxUnclaimed || n.unclaimed%sampleOneIn == 0)
	for i := 0; i < len(runners) && !ok && ask; i++ {
		if runners[i].FromCase != nil {
			if test, ok = runners[i].FromCase(c); ok {
				n.author = runners[i]
			}
		}
	}
	if !ok || test.Name == "" {
		n.unclaimed++
		return plainTest(c), flake.Seed{}
	}
	n.unclaimed = 0
	test.Runner = cmp.Or(test.Runner, n.author.Name)
	if n.author.Log.ReportSeed == nil {
		return test, flake.Seed{}
	}
	return test, n.author.Log.ReportSeed(c)
}

func (n *caseNamer) byAuthor(c junit.Case) (flake.Test, bool) {
	if n.author.FromCase == nil {
		return flake.Test{}, false
	}
	test, ok := n.author.FromCase(c)
	return test, ok || n.told
}

// plainTest names a case of an unknown runner, so that it is still the Same as in that runner's log.
func plainTest(c junit.Case) flake.Test {
	name := cmp.Or(c.Name, c.ClassName, "(unnamed)")
	test := flake.Test{Name: name, File: strings.ReplaceAll(c.File, `\`, "/"), Line: c.Line}
	if c.ClassName != "" && c.ClassName != test.Name {
		test.Suite = []string{c.ClassName}
	}
	test.ID = strings.Join(append(test.Suite, test.Name), ".")
	return test
}
