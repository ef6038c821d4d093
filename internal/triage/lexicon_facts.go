package triage

import "github.com/flaketender/flaketender/internal/phrase"

// statementRules find what people say of fixes, causes and mitigations.
var statementRules = []phrase.Rule[cue]{
	{Cue: fixedBy, Patterns: `
		@fix|closed|closing ~2 in|by|with|via|at|through ~2 <ref>; fix|patch is|was? here|up|pr? :? <ref>
		<ref> ~3 @fix it|this|that|the|these|them; <ref> should|will|might|hopefully ~1 @fix; <ref> to|that|which @fix`},
	{Cue: fixMerged, Patterns: `
		fix|patch|pr ~3 merged|landed; @be ~1 fixed|resolved now|already; has|have been fixed; ^fixed $`},
	{Cue: blamed, Patterns: `
		introduced|caused|broken|regressed|regression|started|began|arrived|appeared|triggered|bisected|bisect|bisects|
			culprit|blame|suspect ~3 in|by|with|from|to|after|since|is|at ~2 <ref>
		since|suspect|blame ~1 <ref>; because of ~1 <ref>
		<ref> ~3 introduced|caused|broke|culprit|blame|cause|responsible; @fail|@flaky ~1 after ~1 <ref>`},
	{Cue: mitigation, Patterns: `
		temporarily|temporary|workaround|mitigate|mitigated|mitigates|mitigation|stopgap|bandaid|hides|masks
		work|worked|works around; underlying|root|real ~1 ~3 still|remains`},
	{Cue: pinned, Patterns: `
		pin|pins|pinned|pinning|freeze|freezes|froze|frozen|hardcode|hardcoded|hardcodes|set|sets|setting|fix|fixes|
			fixing ~3 seed
		fixed|constant|static random? seed`},
	{Cue: disabled, Patterns: `@skip; marked ~3 @flaky`},
	{Cue: keepEnabled, Patterns: `
		do|let|should|must|please|rather|prefer us? not ~3 disable|skip|quarantine|mute; keep|leave ~3 enabled|running`},
	{Cue: keepOpen, Patterns: `keep|leave this|it issue|one? open`},
	{Cue: wontFix, Patterns: `wontfix; ^will not fix; we|i|as will not fix`},
	{Cue: gone, Patterns: `
		@test @be|has|have been? since|now? removed|deleted|dropped|gone|retired; @test @be not in @ci ~1 now|anymore`},
	{Cue: unfixed, Patterns: `
		not|never ~3 @fix|merged|help|landed; still @fail|@flaky|happens|happening|seeing|occurs; revert|reverted
		until|once|unless|if ~5 @fix|merged|lands|removed|deleted`},
}

// kindRules name the kind of a failure in prose.
var kindRules = []phrase.Rule[cue]{
	{Cue: kindOrder, Patterns: `
		shuffle|shuffled|shuffling|shuffles|randomize|polluter|pollutes|pollution|polluting
		random|test|spec|execution|default @order; goes|runs|ran|run first
		shared|global|static|leftover|leaked|leaking state
		never|not ~1 reset|resets|cleared|clears|restored|restores|cleaned|cleans; leaves ~4 behind
		without ~1 restoring|resetting|clearing|cleaning|unsetting|undoing
		another|earlier|previous|preceding|other @test ~2 calls|writes|enables|disables|replaces|caches|sets|changes|
			registers|installs|patches|stubs|mocks|creates|deletes|clears`},
	{Cue: kindTolerance, Patterns: `
		tolerance|tolerances|atol|rtol|allclose|epsilon|precision|rounding
		numerical error|errors|noise|mismatch|difference`},
	{Cue: kindTimeout, Patterns: `
		timeout|timeouts|hang|hangs|hanging|hung|deadlock|deadlocks|stuck|stalls|freezes; time|times|timed|timing out`},
	{Cue: kindCrash, Patterns: `
		segfault|segfaults|segfaulted|segfaulting|sigsegv|sigabrt|sigbus|crash|crashes|crashed|crashing
		segmentation fault`},
	{Cue: kindRace, Patterns: `race|races|racy|racey|tsan|threadsanitizer`},
	{Cue: kindNetwork, Patterns: `
		econnreset|econnrefused|enotfound|dns; connection @be? refused|reset|closed|error|errors
		network error|errors|failure|failures|issue|issues|access|request|call; broken pipe; bad gateway`},
	{Cue: kindResource, Patterns: `
		oom|oomkilled|eaddrinuse|emfile|enospc; out of memory|disk|space; address|port ~2 in use
		port conflict|collision|clash`},
	{Cue: failsAlone, Patterns: `@fail only? when|if? ~2 alone|isolation|individually; @fail ~3 by itself`},
	{Cue: runsAlone, Patterns: `run|ran|running only it|this|that`},
}
