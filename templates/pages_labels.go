package templates

import (
	"cmp"
	"strings"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/policy"
)

func platformLabel(p flake.Platform) string {
	return cmp.Or(strings.ReplaceAll(platformName(p), "`", ""), "Unknown platform")
}

// badge is a short label. Tone is a class in style.css.
type badge struct{ Label, Tone string }

func stateBadge(state policy.State, ending policy.Ending) badge {
	switch state {
	case policy.NeedsTest:
		return badge{"No test named", "plain"}
	case policy.Reported:
		return badge{"Reported", "plain"}
	case policy.Failing:
		return badge{"Failing", "bad"}
	case policy.Broken:
		return badge{"Broken", "bad"}
	case policy.Pinned:
		return badge{"Pinned", "warn"}
	case policy.Quarantined:
		return badge{"Quarantined", "warn"}
	case policy.Verifying:
		return badge{"Verifying", "info"}
	case policy.Lifting:
		return badge{"Passes again", "info"}
	}
	return endingBadge(ending)
}

func endingBadge(ending policy.Ending) badge {
	switch ending {
	case policy.Fixed:
		return badge{"Fixed", "good"}
	case policy.NoLongerFailing:
		return badge{"No longer failing", "good"}
	case policy.NotReproduced:
		return badge{"Not reproduced", "plain"}
	case policy.Stale:
		return badge{"Closed as stale", "plain"}
	case policy.Gone:
		return badge{"Test gone", "plain"}
	case policy.Accepted:
		return badge{"Accepted", "plain"}
	case policy.Duplicate:
		return badge{"Duplicate", "plain"}
	default:
		return badge{"Closed, unverified", "plain"}
	}
}

func seedBadge(state dashboard.SeedState) badge {
	return map[dashboard.SeedState]badge{
		dashboard.SeedFailing:  {"Failed", "bad"},
		dashboard.SeedReplayed: {"Passes now", "good"},
		dashboard.SeedReported: {"Reported", "plain"},
		dashboard.SeedGood:     {"Good seed", "info"},
	}[state]
}

func remedied(remedy flake.Remedy) string {
	if remedy == flake.Pin {
		return "Pinned"
	}
	return "Quarantined"
}

func filterName(f dashboard.Filter) string {
	return cmp.Or(map[dashboard.Filter]string{
		dashboard.Open: "Open", dashboard.All: "Any state", dashboard.Mitigated: "Pinned or quarantined",
		dashboard.Verified: "Closed as verified", dashboard.Filter(policy.Closed): "Closed",
	}[f], stateBadge(policy.State(f), "").Label)
}

func sortName(o dashboard.Sort) string {
	return map[dashboard.Sort]string{
		dashboard.ByHarm: "Most harm", dashboard.ByRate: "Highest failure rate", dashboard.ByRecent: "Latest failure",
		dashboard.ByRemedy: "Longest pinned or skipped", dashboard.ByName: "Name",
	}[o]
}

// actionName names a kind of action. One that it does not know keeps its own name.
func actionName(kind string) string {
	return cmp.Or(map[string]string{
		"label": "Labelled the issue", "unlabel": "Took a label off", "comment": "Commented",
		"edit": "Updated the status comment", "reply": "Replied", "command": "Took a command", "file": "Filed the issue",
		"withdraw": "Withdrew its pull request", "rerun": "Re-ran failed jobs",
		"announce_pull": "Labelled its pull request, and asked for review", "delete_branch": "Deleted its branch",
		string(policy.Close): "Closed the issue", string(policy.Reopen): "Reopened the issue",
		string(policy.Refile):    "Opened a linked issue",
		string(policy.WarnStale): "Warned of a stale close",
		string(policy.Apply):     "Proposed a pinned seed or quarantine",
		string(policy.Lift):      "Proposed taking the pinned seed or quarantine out",
		string(policy.Sweep):     "Asked for repeated runs", string(policy.Remind): "Sent a reminder",
		string(policy.RemedyFailed): "Said that the pinned seed or quarantine did not help",
	}[kind], strings.ReplaceAll(kind, "_", " "))
}
