package templates

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

const (
	maxListed   = 5
	maxFailures = 5
	maxReplays  = 3
)

// summary says what is wrong with a test or, once that is over, how it ended.
func (w writer) summary(test issue.TestStatus) string {
	failure, over := mainFailure(test), w.over(test)
	heading := testHeading(test)
	if message := code(failure.Message); message != "" {
		others := len(list.Filter(test.Failures, func(f issue.Failure) bool { return f.Message != "" })) - 1
		heading += either(over || fixStands(test), " failed", " fails") + onPlatforms(failure) + " with " + message +
			when(others > 0, ", and in "+plural(others, "other way"))
	}
	if w.State != policy.Closed && len(w.standings()) > 1 {
		state := standing(test)
		heading = "**" + strings.ToUpper(state[:1]) + state[1:] + ":** " + heading
	}
	// The headline has said that much of any other.
	detailed := slices.ContainsFunc(test.Remedies, func(r policy.Remedy) bool { return r.PR != 0 || r.Seed != "" })
	facts := sentences(w.ownFix(test), when(detailed, remedies(test)), saidKinds(test), cause(test.Finding), related(test))
	if over {
		facts = when(w.Ending != policy.Duplicate, sentences("It "+w.running(record(test)), w.ownFix(test)))
	}
	return sentences(heading+when(facts != "" || failure.Message != "", "."), facts)
}

// mainFailure is the first that a log shows.
func mainFailure(test issue.TestStatus) issue.Failure {
	for _, f := range test.Failures {
		if f.Message != "" {
			return f
		}
	}
	return issue.Failure{}
}

func onPlatforms(f issue.Failure) string {
	return when(len(f.Platforms) > 0, " on "+series(some(f.Platforms, maxListed, platformName)))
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
		// It is also the kind of any error that fits no other.
		return "Failure"
	default:
		return "Failure with no log"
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
		lines = append(lines, "- "+plural(more, "other failure"))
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
	runs := w.running(when(f.Runs > 0, plural(f.Runs, "failed run")))
	facts := join("; ",
		join(" and ", when(f.Reports > 0, plural(f.Reports, "report")), runs)+onPlatforms(f),
		when(len(f.Seeds) > 0, seeds),
		when(len(links) > 0, "log"+when(len(links) > 1, "s")+" "+strings.Join(links, ", ")),
	)
	return "**" + kindName(f.Kind) + "** (" + facts + ")" + when(code(f.Message) != "", ": "+code(f.Message))
}

// ownFix names a test's fix where the issue's other tests may have others.
func (w writer) ownFix(test issue.TestStatus) string {
	return when(len(w.Tests) > 1 && test.Fix.Commit != "" && !test.Fix.Reverted, "Its fix is "+fixName(test.Fix)+".")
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
	return when(len(kinds) > 0 && test.Finding.Cause == "", "The thread suggests: "+series(kinds)+".")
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
		return "**Cause:** not chance, since it failed every one of its repeated runs."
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

// remedies says what brought a pin or a skip.
func remedies(test issue.TestStatus) string {
	return sentences(list.Map(test.Remedies, func(r policy.Remedy) string {
		by := when(r.PR != 0, " by "+either(r.Ours, "#"+strconv.Itoa(r.PR), quoted(r.PR)))
		if r.Kind == flake.Pin {
			return "Its seed is pinned" + when(code(r.Seed) != "", " to "+code(r.Seed)) + by + "."
		}
		return "It is " + either(r.Ours || r.Gate, "quarantined", "skipped") + by + "."
	})...)
}

func related(test issue.TestStatus) string {
	similar := series(some(test.Similar, maxListed, func(n int) string { return "#" + strconv.Itoa(n) }))
	return sentences(
		when(test.SameAs != 0, fmt.Sprintf("#%d already tracks this test.", test.SameAs)),
		when(similar != "", "The same failure is in "+similar+"."),
	)
}
