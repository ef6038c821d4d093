package templates

import (
	"cmp"
	"fmt"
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

// attempts lists the ways that have made the test fail, and then the others that the last search tried.
func (p testView) attempts() (all []attempt) {
	add := func(r recipe.Recipe, scope flake.Scope, c proof.Count) {
		if c.Runs > 0 {
			all = append(all, attempt{c, howRun(r, scope), recipe.Recipe(when(r.Provokes(), string(r)))})
		}
	}
	found := cmp.Or(p.Test().Reproduction, &proof.Reproduction{})
	add(found.Recipe, found.Scope, found.Count)
	if way := p.Test().Evidence.Way; way != nil {
		add(way.Recipe, way.Scope, way.Count)
	}
	for _, t := range found.Tried {
		add(t.Recipe, t.Scope, t.Count)
	}
	return list.DistinctBy(all, func(a attempt) string { return a.How + string(a.Recipe) })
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
		"from the report until a fix. It takes none under a pinned seed, nor the failure that started the tracking."
	if s.Failures == 0 {
		return when(failed > 0, "No failure here counts toward a rate. "+sample)
	}
	failed, passed = failed-s.Failures, passed-(s.Runs-s.Failures)
	left := join(" and ", when(passed > 0, count(passed)+" that passed"), when(failed > 0, count(failed)+" that failed"))
	return when(left != "",
		fmt.Sprintf("The failure rate counts %s of these runs, and leaves out %s. %s", count(s.Runs), left, sample))
}

// LeftOut squares the list of failures with the failure rate, in the comment's words.
func (p testView) LeftOut() string {
	counted, left := p.Summary.Failures, leftOut(p.Test())
	return sentences(when(left != "" && counted > 0, "The failure rate counts "+plural(counted, "failed run")+"."), left)
}

// CommentNote gives the status comment's figures where they lag behind the page's.
func (p testView) CommentNote() string {
	s, at := p.Summary, p.Issue.Comment.At
	behind := s.Said.Failures > 0 && (s.Said.Failures != s.Failures || s.Said.Runs != s.Runs)
	return when(behind, fmt.Sprintf("The status comment%s has %d of %s; new counts reach it once a day.",
		when(!at.IsZero(), ", last edited on "+clockTime(at)+","), s.Said.Failures, plural(s.Said.Runs, "run")))
}
