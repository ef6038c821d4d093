package triage

import "github.com/flaketender/flaketender/internal/phrase"

// statementRules find what people say of fixes, causes and mitigations.
var statementRules = []phrase.Rule[cue]{
	{Cue: fixedBy, Patterns: `
		@fix|closed|closing ~2 in|by|with|via|at|through ~2 <ref>; fix|patch is|was? here|up|pr? :? <ref>
		<ref> ~3 @fix it|this|that|the|these|them; <ref> should|will|might|hopefully ~1 @fix; <ref> to|that|which @fix
		<ref> is|has|contains the|a ~1 fix; <ref> @fix $`},
	{Cue: fixMerged, Patterns: `
		fix|patch|pr ~3 merged|landed; merged|landed|pushed ~2 fix; @be ~1 fixed|resolved now|already
		@fix in|on main|master|trunk; has|have been fixed; ^fixed $`},
	{Cue: blamed, Patterns: `
		introduced|caused|broken|regressed|regression|started|began|arrived|appeared|triggered|bisected|bisect|bisects|
			culprit|blame|suspect ~3 in|by|with|from|to|after|since|is|at ~2 <ref>
		since|suspect|blame ~1 <ref>; due to ~1 <ref>; because of ~1 <ref>
		<ref> ~3 introduced|caused|broke|culprit|blame|cause|responsible; @fail|@flaky ~1 after ~1 <ref>`},
	{Cue: mitigation, Patterns: `
		temporarily|temporary|workaround|mitigate|mitigated|mitigates|mitigation|stopgap|bandaid|hides|masks
		work|worked|works around; band aid; papers|papered over; underlying|root|real ~1 ~3 still|remains`},
	{Cue: pinned, Patterns: `
		pin|pins|pinned|pinning|freeze|freezes|froze|frozen|hardcode|hardcoded|hardcodes|set|sets|setting|fix|fixes|
			fixing ~3 seed
		fixed|constant|static random? seed; seed ~2 pinned|frozen|hardcoded`},
	{Cue: disabled, Patterns: `@skip; marked ~3 @flaky; turned off`},
	{Cue: keepEnabled, Patterns: `
		do|let|should|must|please|rather|prefer us? not ~3 disable|skip|quarantine|mute; keep|leave ~3 enabled|running
		no need to disable|skip|quarantine; against|avoid|without disabling|skipping|quarantining
		not be disabled|skipped|quarantined|muted; hold off ~1 disabling|skipping|quarantining`},
	{Cue: keepOpen, Patterns: `keep|leave this|it issue|one? open; do|please not close this|it`},
	{Cue: wontFix, Patterns: `
		wontfix; ^will not fix; we|i|as will not fix; will not be fixed|fixing; not going|planning to fix; not worth fixing
		as not planned; no plans|plan to fix; we|i will|can live with`},
	{Cue: gone, Patterns: `
		@test @be|has|have been? since|now? removed|deleted|dropped|gone|retired; removed|deleted|dropped this|the|that @test
		@test ~1 no longer exists|exist|runs|run|present; @test @be not in @ci ~1 now|anymore
		@test ~1 not exist|run anymore`},
	{Cue: unfixed, Patterns: `
		not|never ~3 @fix|merged|help|landed; still @fail|@flaky|happens|happening|seeing|occurs; revert|reverted
		until|once|unless|if ~5 @fix|merged|lands|removed|deleted`},
}

// kindRules name the kind of a failure in prose.
var kindRules = []phrase.Rule[cue]{
	{Cue: kindOrder, Patterns: `
		shuffle|shuffled|shuffling|shuffles|randomize|polluter|pollutes|pollution|polluting
		random|test|spec|execution|default @order; not independent of ~1 @order; goes|runs|ran|run first
		shared|global|static|leftover|leaked|leaking state; leak|leaks|leaking|leaked ~1 between|across|into
		never|not ~1 reset|resets|cleared|clears|restored|restores|cleaned|cleans; leaves ~4 behind
		down|due|owing to the? @order; is the @order $; without ~1 restoring|resetting|clearing|cleaning|unsetting|undoing
		forgets|forgot to restore|reset|clear|clean|unset; left behind|over by|from
		another|earlier|previous|preceding|other @test ~2 calls|writes|enables|disables|replaces|caches|sets|changes|
			registers|installs|patches|stubs|mocks|creates|deletes|clears
		victim`},
	{Cue: kindTolerance, Patterns: `
		tolerance|tolerances|atol|rtol|allclose|epsilon|precision|rounding; floating point
		numerical error|errors|noise|mismatch|difference`},
	{Cue: kindTimeout, Patterns: `
		timeout|timeouts|hang|hangs|hanging|hung|deadlock|deadlocks|stuck|stalls|freezes; time|times|timed|timing out
		deadline exceeded; never finishes|completes|returns`},
	{Cue: kindCrash, Patterns: `
		segfault|segfaults|segfaulted|segfaulting|sigsegv|sigabrt|sigbus|crash|crashes|crashed|crashing; segmentation fault
		core dump|dumped; access violation; use after free`},
	{Cue: kindRace, Patterns: `race|races|racy|racey|tsan|threadsanitizer; concurrent map`},
	{Cue: kindNetwork, Patterns: `
		econnreset|econnrefused|enotfound|dns; connection @be? refused|reset|closed|error|errors
		network error|errors|failure|failures|issue|issues|access|request|call; socket hang; broken pipe; bad gateway`},
	{Cue: kindResource, Patterns: `
		oom|oomkilled|eaddrinuse|emfile|enospc; out of memory|disk|space; address|port ~2 in use; too many open files
		no space left; port conflict|collision|clash`},
	{Cue: failsAlone, Patterns: `
		@fail only? when|if? ~2 alone|isolation|individually; @fail ~3 by itself; @fail ~3 on its own`},
	{Cue: runsAlone, Patterns: `run|ran|running only it|this|that; run|ran|running it|this alone`},
}
