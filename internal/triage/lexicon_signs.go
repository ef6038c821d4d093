package triage

import "github.com/flaketender/flaketender/internal/phrase"

// signRules find what suggests flakiness only in a thread about a failing test.
// People seldom use a set phrase, but they do say how often, or that it passed later.
var signRules = []phrase.Rule[cue]{
	{Cue: howOften, Patterns: `
		some|few|several|most|many|half|third|quarter|fifth|tenth|handful|couple|fraction|minority|odd|part|share|
			portion of? ~2 runs|builds|nightlies|nights|pushes|prs|attempts|reruns|executions|pipelines|merges
		once|twice|times|time|or ~1 a|per|every|each|this|last|in ~2 day|days|week|weeks|fortnight|month|months|sprint
		@count this week|month; every @nth|@count ~2 @run|days|weeks
		@count|% of|in the? last|past|recent ~2 @run|days|weeks; % of the time
		after about|roughly|around? ~1 <n>|<name>|@count|hundreds|thousands ~1 iterations|runs|repetitions|loops|tries
		a? different ~2 each|every time|run; varies|vary|changes|differs ~2 between|across|from ~1 run|runs; tends to
		prone|susceptible to ~1 @fail; @count ~1 @run out? of|in ~1 @count
		@count failure|failures|times|timeouts|crashes ~1 in|of|over|across ~2 @count
		@count @run ~4 @count ~1 @pass|@fail; not ~2 on? every|each|all single? time|run|runs|build|builds
		not consistent|consistently|predictable|repeatable|reliably; not|hardly ~2 % reliable|reproducible|stable
		luck|lucky|unlucky|dice|roulette|gamble|crapshoot|toss|moody|capricious|fickle|finicky|unpredictable|whim|
			gremlin|gremlins|hiccup|hiccups|blip|fluke
		no apparent|obvious|clear|good? reason|pattern
		depend|depends|depending|dependent on ~3 timing|scheduling|scheduler|load|speed|clock|time|day|date|worker|
			thread|goroutine|phase|moment|rng
		@fail ~5 midnight|weekends|mondays|fridays|dst|daylight
		@slow ~1 machine|machines|runner|runners|ci|host|hosts|agent|agents|builders|workers
		@test ~3 race|races condition|conditions; race condition? in|on ~2 @test; back and forth
		@fail ~6 weekly|fortnightly; can|may|might ~1 @fail if|when|on; not all the time; more often than not
		but not always; pops|crops|popping|cropping up; @fail ~1 a lot; pass|success|failure rate ~8 <n> %
		false|bogus|phantom failure|failures|red; other way round|around; @nth @rerun; not|less|more often`},
	{Cue: passedLater, Patterns: `
		@pass ~2 again|afterwards|later|eventually|next|otherwise
		then|later|afterwards|eventually|usually|mostly|normally|generally|typically|otherwise|just ~5 @pass
		next|following|subsequent|later|other|remaining|most|identical|default|rest ~3 @run|one|ones|seeds|orders|order|
			values|day|days ~3 @pass
		@pass ~2 most|other|many ~1 @run|seeds|orders|values; @pass ~5 @fail ~5 @pass
		second|third|another ~2 go|attempt|try|chance; not ~3 happen|occur|appear|reproduce|repro|fail|trigger ~1 again
		other seed|seeds|order|orders ~4 @pass; never ~1 again
		gone|disappeared|vanished|vanish|vanishes|disappear|disappears ~2 next|again|itself|own|@rerun
		not get it to ~1 again; attempt|run|try <n> :? @pass; nothing|no ~1 changed|change|changes between
		takes|needs|took|needed ~3 restarts|retries|reruns|attempts|tries`},
	// One of these is not enough.
	{Cue: unrelatedChange, Patterns: `
		unrelated|irrelevant; not ~2 related; nothing to do with; docs|doc|documentation|readme|comment|comments only
		only ~3 readme|docs|documentation|comment|comments|changelog|typo|docstring|docstrings|markdown|whitespace
		not|nobody|never|none|neither ~2 touch|touching|touched|touches; nothing|no ~1 changed|change|changes
		without ~1 change|changes|changing|touching; same|identical|one commit|sha|revision|binary; not ~1 near
		same|identical job|tree; no commits`},
	{Cue: hardToRepeat, Patterns: `
		not|unable|hard|difficult|never|neither|no ~4 reproduce|reproduces|repro|reproducible|reproduced|replicate
		one off; seen|saw|failed|happened|only ~1 once; @pass ~3 locally; in a loop; stress; under ~2 load; count ~1 <n>
		@count iterations|repeats|repetitions`},
	{Cue: timing, Patterns: `
		race|races|timing; wall clock; too tight|short|strict; fragile|brittle; sleep|sleeps; in parallel
		random|randomized|randomised|rng`},
	{Cue: recurs, Patterns: `
		twice|repeatedly|recurring|recurs|recurred|reoccurred|lately
		keep|keeps|kept ~1 @fail|timing|erroring|seeing|hitting|happening; @nth time
		@count|multiple|many times|occasions; seen|saw|happened|hit|@fail ~2 again
		another one|instance|occurrence|failure|sighting; @rerun; <ref> ,|and <ref> ,|and <ref>
		@count|multiple|many|various different|unrelated|separate? prs|builds|runs|branches|nightlies; me too|neither
		same here`},
	{Cue: explained, Patterns: `
		upgraded|updated|moved|migrated|switched ~2 from|to <n>
		since|after|with ~2 upgrade|upgrading|upgraded|update|updating|bump|bumping|refactor|merge|merging|migration|
			switching|yesterday
		since <ref>; regression|bisected; no longer; after|since the ~2 rewrite|refactoring|change|switch|release
		previous|older|earlier|old release|version; <n> bit
		endian|architecture|architectures|arches|archs|s390x|ppc64|ppc64le|i386|i686|armhf|musl; as root; hard coded
		hardcoded; out of date; outdated
		python|node|go|java|jdk|ruby|php|rust|gcc|clang|numpy|version|rails|django <n>|nightly; on|under @os ~4 @pass
		@pass ~2 on|under @os; @pass with|on <n>|<name>; missing|renamed|removed|expired|deprecated|unsupported
		not installed|set|supported|available|implemented; every|any|all|whatever random|single|the? seed|seeds
		regardless of; @rerun ~2 not help|helps|fix; @rerun ~3 same; still @fail`},
	{Cue: underLoad, Patterns: `under ~3 load; load sensitive|dependent; contention`},
}
