package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
	"github.com/flaketender/flaketender/internal/recipe"
)

// attempt is one way in which the test was run again and again.
type attempt struct {
	proof.Count
	How    string
	Recipe recipe.Recipe
}

// attempts lists the way that makes the test fail, and then the others that the last search tried.
func (p testView) attempts() []attempt {
	test := p.Test()
	var tried []proof.Tried
	if found := test.Reproduction; found != nil {
		tried = append([]proof.Tried{{Recipe: found.Recipe, Scope: found.Scope, Count: found.Count}},
			list.Filter(found.Tried, func(t proof.Tried) bool {
				return t.Runs > 0 && (t.Recipe != found.Recipe || t.Scope != found.Scope)
			})...)
	}
	if way := test.Evidence.Way; way != nil && (len(tried) == 0 || tried[0].Recipe != way.Recipe) {
		tried = slices.Insert(tried, 0, proof.Tried{Recipe: way.Recipe, Scope: way.Scope, Count: way.Count})
	}
	return list.Map(tried, func(t proof.Tried) attempt {
		return attempt{t.Count, howRun(t.Recipe, t.Scope), recipe.Recipe(when(t.Recipe.Provokes(), string(t.Recipe)))}
	})
}

func howRun(r recipe.Recipe, scope flake.Scope) string {
	where := map[flake.Scope]string{flake.Alone: "Alone", flake.Suite: "With other tests"}[scope]
	return cmp.Or(where, "Run") + "," + cmp.Or(under(r), " as usual")
}

// InVain says, in Markdown, what was tried where nothing made the test fail.
func (p testView) InVain() string { return writer{Status: p.Status}.inVain(p.Test().Evidence) }

// comparison is the test's runs before and after a change, on one platform.
type comparison struct {
	policy.Proof
	Result badge
	// How is plain text, and Why is Markdown.
	How, Why string
}

func (p testView) comparisons() []comparison {
	e := p.Test().Evidence
	proofs := e.Proofs
	if e.Refutation != nil {
		proofs = []policy.Proof{*e.Refutation}
	}
	results := map[proof.Verdict]badge{
		proof.Fixed: {"No longer fails", "good"}, proof.Rarer: {"Rarer", "warn"}, proof.NotFixed: {"Still fails", "bad"},
	}
	return list.Map(proofs, func(c policy.Proof) comparison {
		result := cmp.Or(results[c.Verdict], badge{"No answer yet", "plain"})
		return comparison{c, result, howRun(c.Recipe, c.Scope), strings.TrimSpace(whyNot(c.Contrast))}
	})
}

// RateNote squares the chart with the failure rate, which counts only a fair sample.
func (p testView) RateNote() string {
	failed, passed := 0, 0
	for _, lane := range p.Timeline.Lanes {
		failed, passed = failed+lane.Total.Failed+lane.Total.FailedElsewhere, passed+lane.Total.Passed
	}
	s := p.Summary
	const sample = "A rate takes a fair sample: runs on the default branch, in a job where the test has failed, " +
		"from the report until a fix. That leaves out a pinned seed, and the failure that started the tracking."
	if s.Failures == 0 {
		return when(failed > 0, "No failure here counts toward a rate. "+sample)
	}
	failed, passed = failed-s.Failures, passed-(s.Runs-s.Failures)
	left := join(" and ", when(passed > 0, count(passed)+" that passed"), when(failed > 0, count(failed)+" that failed"))
	return when(left != "",
		fmt.Sprintf("The failure rate counts %s of these runs, and not %s. %s", count(s.Runs), left, sample))
}

// CommentNote gives the status comment's figures where they lag behind the page's.
func (p testView) CommentNote() string {
	s, at := p.Summary, p.Issue.Comment.At
	behind := s.Said.Failures > 0 && (s.Said.Failures != s.Failures || s.Said.Runs != s.Runs)
	return when(behind, fmt.Sprintf("The status comment%s has %d of %s; new counts reach it once a day.",
		when(!at.IsZero(), ", last edited on "+clockTime(at)+","), s.Said.Failures, plural(s.Said.Runs, "run")))
}
