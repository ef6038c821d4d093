package triage

import "github.com/flaketender/flaketender/internal/phrase"

// signRules find what suggests flakiness only in a thread about a failing test.
// People seldom use a set phrase, but they do say how often, or that it passed later.
var signRules = []phrase.Rule[cue]{
	{Cue: howOften, Patterns: `
		some|few|several|most|many|half|third|quarter|fifth|tenth|handful|couple|fraction|minority|odd of? ~2 runs|builds|nightlies|pushes|prs|attempts|reruns|executions|pipelines|merges
		once|twice|times|time ~1 a|per|every|this|last|in ~2 day|days|week|weeks|fortnight|month|months|sprint; @count this week|month; every @nth|@count ~2 @run|days|weeks
		@count|% of the? last|past|recent ~2 @run; % of the time; after about|roughly|around? ~1 <n>|<name>|@count|hundreds|thousands ~1 iterations|runs|repetitions|loops
		once so far; a? different ~2 each|every time|run; varies|vary|changes|differs ~2 between|across|from ~1 run|runs; habit|tendency of|to; tends to`},
	{Cue: passedLater, Patterns: `
		@pass ~2 again|afterwards|later|eventually|next|otherwise; then|later|afterwards|eventually|usually|mostly|normally|generally|typically|otherwise ~5 @pass
		next|following|subsequent|later|other|remaining|most|identical ~2 @run|one|ones|seeds|orders|values ~3 @pass; @pass ~2 most|other|many ~1 @run|seeds|orders|values
		@pass ~5 @fail ~5 @pass; second|third|another ~2 go|attempt|try|chance; not ~3 happen|occur|reproduce|repro|fail|trigger ~1 again; no commits|changes|change in? between
		never ~1 again; gone|disappeared|vanished ~2 next|again|itself|own; @fix|cleared|recovered|healed itself`},
	// One of these is not enough.
	{Cue: unrelatedChange, Patterns: `
		unrelated|irrelevant; not related; nothing to do with; docs|doc|documentation|readme|comment|comments only; only ~2 readme|docs|documentation|comment|comments|changelog
		not touch|touching; nothing|no ~1 changed|change|changes; without ~1 change|changes|changing|touching; same|identical commit|sha|revision`},
	{Cue: hardToRepeat, Patterns: `
		not|unable|hard|difficult|never ~4 reproduce|repro|reproducible|reproduced|replicate; one off; seen|saw|failed|happened|only ~1 once; @pass ~1 locally; in a loop; stress; under ~2 load`},
	{Cue: timing, Patterns: `race|races|timing; slow|slower|busy|loaded|overloaded ~1 machine|machines|runner|runners|ci|host|hosts|agent|agents; wall clock; too tight|short|strict; fragile|brittle`},
	{Cue: underLoad, Patterns: `under ~3 load; load sensitive|dependent; contention`},
}
