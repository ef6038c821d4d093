package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
)

const (
	maxListed   = 5
	maxFailures = 5
	maxReplays  = 3
)

// test is one test's part of the status comment.
func (w writer) test(test issue.TestStatus) string {
	commands := list.First(test.Repro.Replay, maxReplays)
	if len(commands) == 0 {
		commands = []string{test.Repro.Repeat}
	}
	lead := paragraphs(fence("sh", commands...), sentences(commandNote(test), plain(test.Repro.Caveat)))
	return paragraphs(
		testHeading(test),
		cmp.Or(reproduced(test.Reproduction), lead),
		w.failures(test.Failures),
		sentences(w.ownFix(test), saidKinds(test), cause(test.Finding), w.advice(test.Advice), remedies(test), related(test)),
		w.evidence(test),
	)
}

// reproduced gives the command that a search found to work, with its rate.
func reproduced(found *proof.Reproduction) string {
	if found == nil || fence("sh", found.Command) == "" {
		return ""
	}
	plainly := when(found.Recipe.Provokes() && found.Plain.Runs > 0,
		fmt.Sprintf(", against %d of %d plain ones", found.Plain.Failed, found.Plain.Runs))
	return paragraphs(fence("sh", found.Command), sentences(
		"**Reproduced:** it failed "+rate(found.Failed, found.Runs)+under(found.Recipe)+plainly+".", plain(found.Hint),
		when(!found.Compared, "There was no log to compare that failure with."),
	))
}

func testHeading(test issue.TestStatus) string {
	t := test.Test
	how := t.Runner + when(t.Wrapper != "" && t.Runner != "" && t.Wrapper != t.Runner, " under "+t.Wrapper)
	return join(" ",
		code(t.ID),
		when(t.File != "" && !strings.Contains(t.ID, t.File), "in "+code(t.File)),
		when(how != "", "("+how+")"),
	)
}

func commandNote(test issue.TestStatus) string {
	switch {
	case len(test.Seeds) > 0 || test.Repro.Repeat == "":
		return ""
	case test.Finding.Cause == flake.ByChance:
		return "This repeats the test until it fails."
	default:
		return sentences("No seed was logged, so this repeats the test until it fails.", test.Repro.HowToLog)
	}
}

func kindName(kind flake.Kind) string {
	switch kind {
	case flake.Tolerance:
		return "Tolerance miss"
	case flake.Timeout:
		return "Timeout"
	case flake.Crash:
		return "Crash"
	case flake.Race:
		return "Race"
	case flake.Order:
		return "Order dependence"
	case flake.Network:
		return "Network error"
	case flake.Resource:
		return "Resource error"
	case flake.Assertion:
		return "Assertion"
	default:
		return "Failure with no log here"
	}
}

func platformName(p flake.Platform) string {
	names := map[string]string{"linux": "Linux", "windows": "Windows", "macos": "macOS"}
	os, known := names[p.OS()]
	if !known {
		os = code(p.OS())
	}
	tags := some(p.Tags(), maxListed, func(tag string) string {
		if tag == "gpu" {
			return "GPU"
		}
		return code(tag)
	})
	return join(" ", os, strings.Join(tags, " "))
}

func (w writer) failures(failures []issue.Failure) string {
	var lines []string
	for _, f := range list.First(failures, maxFailures) {
		lines = append(lines, "- "+w.failure(f))
	}
	if more := len(failures) - len(lines); more > 0 {
		lines = append(lines, "- "+plural(more, "rarer failure"))
	}
	return strings.Join(lines, "\n")
}

func (w writer) failure(f issue.Failure) string {
	var links []string
	for i, address := range slices.Concat(list.First(f.Links, maxListed), f.RunLinks) {
		if !w.hideCounts || i < len(f.Links) {
			links = append(links, link(strconv.Itoa(i+1), address))
		}
	}
	seeds := "seed" + when(len(f.Seeds) > 1, "s") + " " + series(some(f.Seeds, maxListed, code))
	if f.Runs > 0 {
		// Each sweep finds more seeds. Those that matter are in the commands.
		seeds = w.running(seeds)
	}
	facts := join("; ",
		join(" and ", when(f.Reports > 0, plural(f.Reports, "report")), w.running(when(f.Runs > 0, plural(f.Runs, "run")))),
		when(len(f.Platforms) > 0, "on "+series(some(f.Platforms, maxListed, platformName))),
		when(len(f.Seeds) > 0, seeds),
		when(len(links) > 0, "log"+when(len(links) > 1, "s")+" "+strings.Join(links, ", ")),
	)
	return "**" + kindName(f.Kind) + "** (" + facts + ")" + when(code(f.Message) != "", ": "+code(f.Message))
}

// ownFix names a test's fix where the issue's other tests may have others.
func (w writer) ownFix(test issue.TestStatus) string {
	return when(len(w.Tests) > 1 && test.Fix.Commit != "" && !test.Fix.Reverted, "**Fix:** "+fixName(test.Fix)+".")
}

// saidKinds names what people say of the failure that no log shows.
func saidKinds(test issue.TestStatus) string {
	var kinds []string
	for _, kind := range test.Kinds {
		ofKind := func(f issue.Failure) bool { return f.Kind == kind }
		if kind != flake.Assertion && !slices.ContainsFunc(test.Failures, ofKind) {
			kinds = append(kinds, strings.ToLower(kindName(kind)))
		}
	}
	return when(len(kinds) > 0 && test.Finding.Cause == "", "The thread points to: "+series(kinds)+".")
}

func cause(f flake.Finding) string {
	switch f.Cause {
	case flake.BySeed:
		return fmt.Sprintf("**Cause:** the seed decides. %s failed %s, and %s passed %s.",
			code(f.BadSeed.Value), everyTime(f.BadRuns), code(f.GoodSeed.Value), everyTime(f.GoodRuns))
	case flake.ByOrder:
		return "**Cause:** the order of the tests. `/flaky bisect` finds the other test."
	case flake.ByChance:
		return "**Cause:** no seed or order decides it, so look at timing and outside state."
	case flake.AlwaysFails:
		return "**Cause:** it failed in every trial."
	default:
		return ""
	}
}

func everyTime(n int) string { return fmt.Sprintf("%d of %s", n, plural(n, "time")) }

func number(x float64) string {
	const digits = 3
	return strconv.FormatFloat(x, 'g', digits, 64)
}

func (w writer) advice(a *flake.Advice) string {
	switch {
	case a == nil || w.State == policy.Closed:
		return ""
	case a.LooksLikeBug && a.Actual != a.Expected:
		miss := w.running(number(a.Actual) + " against " + number(a.Expected))
		return "The miss is large (" + miss + "), so this looks like a bug: do not loosen the tolerance."
	case a.LooksLikeBug:
		return "The miss is far beyond the tolerance, so this looks like a bug: do not loosen it."
	default:
		return fmt.Sprintf("The miss is small: %s covers every failure seen, and %s leaves a margin.",
			w.running(code(a.Setting+"="+number(roundUp(a.Needed)))), w.running(code(a.Setting+"="+number(a.Suggested))))
	}
}

// roundUp keeps a shortened tolerance from falling below what it must cover.
func roundUp(x float64) float64 {
	for shown := x; ; shown *= 1.001 {
		if rounded, err := strconv.ParseFloat(number(shown), 64); err != nil || rounded >= x || x <= 0 {
			return rounded
		}
	}
}

func remedies(test issue.TestStatus) string {
	var parts []string
	for _, s := range test.Remedies {
		by := ""
		switch {
		case s.PR != 0 && s.Ours:
			by = " by #" + strconv.Itoa(s.PR)
		case s.PR != 0:
			by = " by " + quoted(s.PR)
		}
		what := "Skipped"
		switch {
		case s.Kind == flake.Pin:
			what = "Pinned to " + join(" ", when(s.Seed == "", "a"), "seed", code(s.Seed))
		case s.Ours || s.Gate:
			what = "Quarantined"
		}
		parts = append(parts, what+by+", which is a mitigation and not a fix.")
	}
	return sentences(parts...)
}

func related(test issue.TestStatus) string {
	similar := series(some(test.Similar, maxListed, func(n int) string { return "#" + strconv.Itoa(n) }))
	return sentences(
		when(test.SameAs != 0, fmt.Sprintf("#%d already tracks this test.", test.SameAs)),
		when(similar != "", "The same failure is in "+similar+"."),
	)
}
