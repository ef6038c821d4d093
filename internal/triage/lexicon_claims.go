package triage

import "github.com/flaketender/flaketender/internal/phrase"

// subjectRules say what a sentence is about.
var subjectRules = []phrase.Rule[cue]{
	{Cue: noise, Patterns: `
		@flaky nix|marker|decorator|annotation|attribute
		test|tests environment|environments|env|server|servers|account|accounts|mode|connection|button|page|site|app|
			application|program|script|project|repo
		test device|devices|phone|machine|bench|rig|cluster|instance|network|net|user|users|email|emails|message|
			messages|call|calls|print|prints|signal|tone|card
		test set|data|dataset|accuracy|loss|image|images|video|plan|drive|flight|code|explorer|discovery|notification|
			payment|transaction|sketch|strip|and
		speed|load|stress|ping|pen|penetration|my|your|manual|bandwidth|latency|self|connection|connectivity|blood|
			field|speaker|mic|health test|tests $
		speed|ping|pen|penetration|my|your|manual|bandwidth|self|connection|connectivity|blood|field|speaker|mic test|
			tests|spec|specs
		my|your ~1 test|tests|specs; my|your ci|pipeline|build|builds; to|i|we|please|you|will|can|could test
		a b test|tests; openapi|api|pod|swagger|language|hardware|system|oci|html|css|w3c spec|specs
		nix|nixos|nixpkgs|snow|corn flake|flakes
		flake input|inputs|lock|output|outputs|check|update|registry|parts|utils|support|ref|url|id|ids|template|show|
			build
		flaky|flakey|unstable|unreliable|intermittent|flapping wifi|wi|network|networks|internet|connection|connections|
			connectivity|bluetooth|link|hardware|cable|usb|signal|sensor|mirror|mirrors|vpn|dns
		flaky|flakey|unstable|unreliable upstream|upstreams|backend|backends|server|servers|service|services|api|apis|
			endpoint|endpoints|provider|providers|proxy|peer|peers|disk|disks|device|devices|links
		our|a|this|the test setup; how to fix|debug the|this; write|wrote|add|added|adding|writing a failing test
		bump|upgrade|without|install|installing|import|requires flaky from|to|installed|<n>
		sort|sorting ~1 not? stable|unstable
		unstable toolchain|compiler|branch|channel|feature|features|api|apis|release|version|sort|flag|option|options
		numerically|numerical unstable|instability
		random number|numbers|data|value|values|input|inputs|port|ports|string|strings|forest|access|generator|walk|
			variable|bytes|name|names|sampling|sample|module
		randomly generated|chosen|selected|picked|initialized|initialised|sampled|assigned|ordered
		sometimes|occasionally|often we|i|people|users|you forget|need|want|use|have|do|make|add
		error message|messages|handling|code|codes|margin|page; in order to; out of order`},
	{Cue: aboutTest, Patterns: `@test; ` + anyOf(testWords) + `|quickcheck|proptest|<command>; ^testing; ` +
		anyOf(toolWords) + `|cypress|cucumber|selenium|mocha run|runs|scenario|scenarios|job|step|timing|@fail`},
	{Cue: aboutCI, Patterns: `
		@ci; github|gh actions; merge queue; master|main|trunk @be|goes|went|turns red; continuous integration`},
	{Cue: aboutChore, Patterns: `
		download|downloads|downloading|install|installs|installing|installation|apt|deploy|deploys|deployment|publish|
			publishing|upload|uploads|uploading
		lint|linter|linting|codecov|coveralls|checkout|compile|compilation|compiler|linker|registry|mirror|signing|
			provisioning|outage|coverage
		docker|image pull|push|build|login|hub; rate limit|limits|limited|limiting; link check|checker
		docs|documentation|release build|job|workflow; network|infrastructure failures|issues|problems|errors
		infra|infrastructure|emulator|emulators|conda|quota; maven central; disk space
		before ~2 @test run|ran|start|started`},
	// A test is the grammatical subject, which a passing mention of one is not.
	{Cue: testActs, Patterns: `
		@test ~4 @fail|@flaky|unstable|unreliable|nondeterministic|racy|flapping|flaps|flappy
		@test ~3 time|times|timed|timing out
		@flaky|unstable|unreliable|nondeterministic|racy|flapping|flappy|flickering|intermittent|failing|
			dependent ~3 @test
		failure|failures|timeout|timeouts|flakiness|instability in|of ~3 @test
		@test ~2 depend|depends|rely|relies|passes|pass
		intermittent|random|sporadic|spurious|occasional|@flaky failure|failures in|of <name>`},
	// "Flaky" is said of a test, and not of tests in general.
	{Cue: flakyTest, Patterns: `
		^@flaky ~3 @test $; ^@flaky ~3 @test :|,|in|on|with|for|under|when|after|<quoted>|<name>|<n>
		^fix|find|investigate|address|possible|possibly|potentially|another|more|some ~3 @flaky ~3 @test
		@test ~3 @be ~2 flaky|flakey|flaking; @test @flaky $; @test @flaky :|in|on|<quoted>|<name>`},
	{Cue: flakyName, Patterns: `
		<name>|<quoted> ~3 @flaky|sometimes|intermittently|randomly; ^@flaky ~1 <name>|<quoted>`},
}

// claimRules find the ways of saying that something both passes and fails.
var claimRules = []phrase.Rule[cue]{
	{Cue: flakyWord, Patterns: `@flaky`},
	{Cue: unstable, Patterns: `
		unstable|instable|unstability|instability|instabilities|unreliable|unreliability|racy|racey|flapping|flaps|
			flappy|flapper|wobbly|temperamental|heisenbug|intermittency|intermittencies
		nondeterministic|nondeterminism|indeterministic|undeterministic|nonreproducible|wonky|janky|flakish|flickery|
			twitchy|jittery|unsteady|shaky
		non deterministic|determinism; not ~1 deterministic|stable|reliable
		intermittent|intermittant|sporadic|flickering|flickery|blinking|erratic|inconsistent ~1 @test
		inconsistent|erratic ~2 @test run|runs|results|outcomes
		@test @be ~1 intermittent|sporadic|flickering|erratic|inconsistent
		@test|@ci ~1 inconsistent|different results|answers|outcomes; <test>|<suite> is only? ~1 <n> % reliable|stable
		make ~3 @test ~1 stable|reliable|deterministic; @test ~3 unpredictable|moody|fickle|capricious
		stabilize|stabilise|stabilizing ~3 @test|@ci; timing|time|load sensitive|dependent ~1 @test`},
	{Cue: sometimes, Patterns: `
		intermittent|intermittently|intermittant|intermittantly|intermitent|intermitently|intermittenly|intermitten|
			intermittend|intermittedly
		sporadic|sporadically|sporadicly|sporatic|sporatically|occasional|occasionally|occassional|occassionally|
			ocasional|ocasionally|ocassionally|occasionaly
		sometimes|sometime|somtimes|randomly|randomely|randomness|spurious|spuriously|transient|transiently|rarely|rare|
			seldom|infrequent|infrequently
		periodically|erratically|unpredictably|inconsistently|irregularly|stochastically|probabilistically|
			nondeterministically
		frequently|frequent|often|regularly ~2 @fail|time|times; @fail ~3 frequently|often|regularly
		non deterministically; at|seemingly random
		random|periodic|nondeterministic|stochastic|probabilistic|inconsistent|ephemeral ~2 @fail; @fail @be? random
		from time to time; now and? then; now and again; once in a ~1 while|moon; on and? off; not always $
		chance|probability|odds of ~1 @fail; low|small|high|nonzero ~1 rate; at times; some times|days|nights; by chance
		with ~2 chance|probability; small|low|slight|certain chance|probability; some|most|half|part of? the time
		in|on some ~1 runs|builds|attempts|executions; half|third|quarter|fifth|tenth of ~3 @run; every @nth of? ~1 @run
		every <n> ~2 runs|builds|times; once|twice a|per|this day|week|month; every now and|or ~1 then|again
		every few|couple of? days|weeks|runs|builds
		not always|reliably|consistently pass|passes|passing|succeed|succeeds|green|fail|fails
		not @fail every|each|all the? time|run`},
	{Cue: rate, Patterns: `
		@count ~1 in|of every? ~1 @count ~1 @run; @count @run|@fail in|per every? ~2 @count; @count ~3 out of ~2 @count
		one|once|twice in|per|every ~1 @count; @fail ~2 @count in|of @count; one ~2 in @count; @fail ~2 <n> / <n>
		<n> / <n> of? the? ~1 @run; <n> % of ~3 @run; @fail ~2 <n> %; <n> % failure|fail|flake rate; rate ~3 <n> %
		@count ~1 runs|iterations|times|attempts ~5 @count ~2 failure|failures|failed; @count times ~3 @fail @count
		@count times|runs|x ~4 @count failure|failures`},
	{Cue: comesAndGoes, Patterns: `
		@fail ~2 after|before|between <n> ~2 am|pm
		same|identical commit|sha|revision ~3 @pass; @pass otherwise
		@fail ~2 when|if|under ~7 load|loaded|busy|contention
		when|if the? machine|box|runner|host|ci|system is ~1 slow|busy|loaded|overloaded
		same|identical code|sources|tree ~4 @pass; @pass ~5 same|identical code|sources|tree; both @pass and @fail
		@pass ~3 @fail ~2 same|identical; same|identical tree ~6 @pass
		@fail ~2 when|if ~4 machine|box|runner|host|ci|system|agent|computer is ~1 @slow
		@fail ~3 after|before|between|past midnight; comes and goes; hit or|and miss; coin flip|toss
		sometimes ~3 @pass ~5 sometimes; sometimes ~4 sometimes ~2 @pass
		pass|passes|passing or|and fail|fails|failing ~3 randomly|random|depending|same|without
		@pass only? sometimes|occasionally|intermittently; @pass ~1 most of the time
		usually|mostly|normally passes|pass|green|succeeds; @pass|well ~2 nearly|almost always|every|all
		@pass ~8 @fail ~4 same|identical commit|sha|revision; same commit ~1 two|different results|outcomes
		different test|tests|spec|specs @fail|each|every; different runs ~2 different|inconsistent
		different answers|results|outcomes ~1 back|each|every|between|across ~2 back|run|runs|time; from run to run`},
	{Cue: passesOnRerun, Patterns: `
		@pass ~2 on|after|upon|when|with|in ~3 @rerun
		@pass|away ~3 second|next|subsequent|later|another|third|<nth> ~1 run|runs|attempt|attempts|try|time|go
		@rerun ~10 pass|passes|passed|green|succeed|succeeds|succeeded|success|successful|fine|works|worked|ok
		@rerun ~8 @fix|clears|cleared|helps|helped|cures it|this|them|things|the|that
		@rerun ~6 goes|went|go|got|gets through|away
		@fix|away|disappears|disappeared|clears|cleared ~2 on|by|after|with|when ~2 @rerun
		run|ran|running|triggered ~2 again ~5 pass|passes|passed|green|succeeds|succeeded; @pass ~1 when|if ~3 again
		just|simply|please @rerun the|it|that|your; second|next|subsequent|<nth> run|runs|attempt|try ~3 @pass
		need|needs|needing|needed|takes ~1 second|several|multiple|two|three|few ~2 attempt|attempts|goes|tries|reruns|
			retries
		keep|keeps|kept|have|has|having ~2 @rerun`},
	{Cue: byOrder, Patterns: `
		@order dependent|dependant|dependence|dependency|dependencies|sensitive
		depend|depends|depending|dependent|dependant|rely|relies|relying|sensitive on|upon|to ~4 @order
		depend|depends|depending on which|what ~3 ran|run|runs|came|comes|goes|went; @test is|gets? polluted|poisoned by
		@test pollution|polluter|interdependence|interdependency|interference
		@fail ~6 random|randomized|randomised|shuffled|reverse|reversed|different|certain|some|particular|
			specific ~2 @order
		@fail ~5 shuffle|shuffles|shuffled|shuffling; @fail ~5 of ~1 @order
		only ~3 default|defined|declared|alphabetical|file @order; @pass ~4 @own; @own ~3 @pass
		@pass ~3 by|on itself|themselves; @pass ~3 on its|their own
		@fail ~3 when|if ~4 run|runs|ran|executed ~1 after|before; @pass|@fail ~5 specific|particular|certain @order
		@pass ~3 run ~1 just|only
		only @pass if|when|after|because ~4 run|runs|ran|executed ~1 first|before|earlier|after
		needs|requires|expects|assumes ~3 @test ~3 run|ran|runs ~1 first|before; @fail ~8 not ~2 by|on its? itself|own
		only ~1 @pass ~2 some|certain|one @order; @fail ~1 when|if|unless ~4 @own|collectively
		@fail ~1 when|if ~4 by|on its|their? itself|themselves|own; without ~1 shuffle|shuffling|randomization ~4 @pass
		@pass|not ~6 just|only its|this|that|the ~1 file; shuffled|shuffling ~2 @fail; @own , it|they @pass
		@order of ~1 @test ~1 affects|changes|decides|determines|influences
		@test is|are not ~1 isolated|independent|hermetic
		@fail ~1 when|if|after ~5 run|runs|ran|executed ~1 earlier|first|previously
		run|runs|ran|executed before|after ~2 <test>|<name> ~4 @fail; depending on whether ~4 go|run|come first
		earlier|previous|another|other|preceding @test ~4 leaks|leaves|pollutes|overwrites|mutates|modifies|emptying|
			forgets`},
	{Cue: bySeed, Patterns: `
		some|certain|unlucky|particular|specific|bad|few|several|failing ~1 seeds
		unlucky|failing|bad|particular|certain|specific ~1 seed; @seed dependent|dependant|dependence|sensitive|specific
		depend|depends|depending|dependent|sensitive on|upon|to ~3 @seed
		@fail ~3 with|for|on|under|using ~1 @seed <n>|<hex>|:; seed <n>|<hex> ~4 @fail
		seeds ~4 cause|causes|trigger|fail|break`},
	{Cue: fails, Patterns: `
		@fail; time|times|timed|timing out; goes|went wrong; not ~1 pass|passes|passing|succeed|work|finish|complete
		not found; acting|acts|playing up; bites; bit|bitten me|us|by; tripping|stumbling over|on
		blocks|blocking|blocked ~1 merges|prs|merging; different outcomes|verdicts; cries wolf; not stay green
		chokes|choked|barfs|bombs|bombed|croaks|explodes|exploded|stumbles|flunks|wedges|wedged
		outside ~1 bounds|range|tolerance; <n> did? not $; keeps biting
		reproduce|reproduces|reproduced|reproducible|reproduction|repro|repros|triggers|bad|unlucky|mismatch|exceeds
		shows|hits|exposes it|this; false negative|negatives|positive|positives|alarms`},
	{Cue: passes, Patterns: `@pass; no failure|failures|errors|problem|problems; clean`},
	{Cue: always, Patterns: `
		always|consistently|deterministically|permanently|invariably ~1 @fail
		@fail ~2 always|consistently|deterministically|permanently
		@fail|reproducible|happens|occurs ~4 every|each single? time|run|build|attempt; ^always $
		^every run|time|build|job; consistent|deterministic|permanent ~1 failure|failures; is|are deterministic`},
	{Cue: denial, Patterns: `
		@flaky|intermittent @test? : no|false|nope; ^it|this is not $; ^it|this is not :
		not|never|nor|neither a|an|really|actually|even? a|an|really|actually? @flaky|intermittent|random|sporadic|
			transient|spurious|nondeterministic
		no|nothing @flaky|intermittent|random here|about|involved|at
		wrong|mistaken|wrongly|mislabeled|mislabelled ~4 @flaky; false alarm; take that|it back; my own? fault|mistake
		misdiagnosed|misdiagnosis|misread; i|we got ~3 wrong; bug in my|your change|patch|pr|branch
		my|our|your own? change|changes|patch|pr|branch|commit ~1 broke|breaks|caused|causes it|this|that|them|the|<test>
		caused|broken by my|our own? change|changes|patch|pr|branch|commit`},
	{Cue: again, Patterns: `
		again|another|also|too|recurred|reoccurred|still; as well; same here|failure|error|thing|problem|issue|spec|test
		happened|happens|happening|seen|saw|hit|occurred|occurrence`},
}

// mannerRules find what weakens or turns a claim.
var mannerRules = []phrase.Rule[cue]{
	{Cue: supposed, Patterns: `
		^if|unless|suppose|imagine ~6 @flaky|intermittent|intermittently|randomly|sometimes|unstable; ^if you|your
		^if it @pass|@fail; ^when|whenever|if a|an|any @test
		would|could|will|may|might|can also|possibly|easily|probably|potentially|only|then|likely|sometimes? make|cause|
			lead|introduce|become|create|result|reduce|help
		would be|have|fail|help|like|show|catch|expose|allow|let|mean|also|then|probably|still|make; unlike
		should|must|to handle|retry|tolerate|survive|recover|ignore; say|state|indicate|specify whether|if
		avoid|avoids|prevent|prevents|risk|risks; check|checked|see|know|determine|evaluate|sure|tell whether|if; in case
		in the future; for|report|reporting ~1 @flaky ~2 use|please; use ~4 template|form; make sure; rule|ruled out
		on purpose; deliberately|intentionally|simulate|simulates`},
	{Cue: hedged, Patterns: `
		maybe|perhaps|possibly|possible|probably|might|suspect|suspected|potentially|potential|guess|assume|assumed|
			thought
		looks|seems like`},
	{Cue: corrected, Patterns: `
		actually|correction|mistake|misread|retract; turns|turned out; in fact; after all; i was wrong; never mind
		plain|real|genuine regression; my bad`},
	// A denial or an "always" that holds only somewhere, or only since a fix, takes nothing back.
	{Cue: qualified, Patterns: `
		different|anymore|locally|almost|nearly|if|when|alone|isolation|seed|seeds|<command>|reproduce|reproduces|
			previously
		make ~1 not; any more|longer; for me; other|another failure|failures|test|tests|one; on my; on|under @os
		@flaky before|until|now|since|with; @flaky after <ref>|the|this|that|my`},
	// A pass after a change to the code shows nothing.
	{Cue: changed, Patterns: `
		after|with|once ~3 reverting|revert|reverted|fixing|fix|patch|applying|downgrading|upgrading|setting|adding|
			rebasing|installing|deleting|clearing|pinning
		reverted|rebased|downgraded ~6 and
		^added|fixed|reverted|updated|pinned|removed|restored|bumped|installed|pushed ~8 @rerun`},
	{Cue: believed, Patterns: `
		thought|assumed|suspected|hoped|dismissed|mistook|figured|looked|seemed; took ~2 for; at first`},
	{Cue: bystander, Patterns: `
		after|before|unlike|like|than|from|by|calls|helper|fixture|see|except|cf the|a? test? <test>|<suite>|<name>|
			<quoted>
		helper|fixture ~1 : <test>; <test> ,? which|that|always passes
		<test>|<suite>|<name> ~4 runs|run|ran|ordered|executed first|before|earlier
		<test>|<suite> ~1 never|not been|be|itself|even? @fail|@flaky|affected`},
}

// genreRules tell a report from a request, and from a user's trouble with their own tests.
var genreRules = []phrase.Rule[cue]{
	{Cue: requestTitle, Patterns: `
		^feature|feat|proposal|rfc|enhancement|idea|suggestion|fr|question|discussion|blog|design|adr; feature request
		how to|do|can|should|does|we; ^bump|bumps ~5 from ~3 to; ^changelog; ^try running|rerunning|retrying
		^what is|are|does; ^do not; proposal|idea|rfc|question|suggestion|discussion :
		^print|log|simulate|inject|avoid|prevent|replace|thanks|thank|add|adding|support|allow|implement|provide|
			introduce|create|write|verify|expose|show|display|document|describe|explain|detect|identify|evaluate|consider|
			adopt|integrate|automate|automatically|auto|use|enable|let|surface|publish|generate|export|set|setup|ensure|
			define|making|highlight|distinguish|handle|parse|persist|configure|utilize|utilise|leverage|rename|teach|
			visualize|visualise|research|explore|introducing|propose|offer|notify|alert|send|store|record
		^check|scan|search for
		^retry|retries|rerun|report|mark|list|run|track|handle|collect|measure|separate|tag|flag|quarantine ~2 @flaky|
			failed|failing|unstable|tests tests|specs|in|on|that|as|automatically
		ability|option|way|mechanism|tool|tooling|flag|command|api to|for; possible to`},
	{Cue: toolTalk, Patterns: `
		@flaky @test? detection|detector|dashboard|reporting|reporter|policy|support|handling|management|analytics|
			statistics|stats|metrics|tracker|bot|template|guide|guidelines|docs|documentation|finder|process|badge|score|
			status|count|column|filter|view|tab|feature $
		@flaky @test detection|detector|dashboard|reporting|reporter|policy|support|handling|management|analytics|
			template|guide|retry|retries|feature|label|badge|icon|page|tab|column|job|workflow|bot|mitigation
		page|section|guide|guidelines|docs|documentation|policy|chapter|article|post|talk|advice|dashboard|template|
			label|support|process|strategy ~1 on|about|for|of ~3 @flaky
		@flaky @test? @be|should? not? be? ~1 reported|shown|counted|displayed|detected|listed|retried|rendered|
			recognized|recognised|treated|included|exported
		@flaky @test issue|report? panel|widget|template|form|chart|graph|leaderboard|heatmap|digest|alerts|
			notifications|plugin|service|api
		@flaky badge|entries|element|elements|counts|icon|threshold; xml reader|parser|reporter|output|writer
		as ~1 @flaky; when|if a|an|only ~1 @flaky @test
		@flaky decorator|marker|annotation|attribute|plugin|option|flag|label|tag|package
		^typo|grammar|spelling ~8 @flaky
		^docs|doc|documentation|readme|handbook|typo ~6 @flaky tests|section|page|policy`},
	{Cue: tooling, Patterns: `
		retry|retries|retrying|retried|rerun|reruns|rerunning|automatic|automatically|detect|detects|detection|
			detecting|reporter|reporting|dashboard|analytics|metrics
		support|option|flag|setting|mechanism|tooling|policy|guide|guidelines|documentation|docs|annotation|decorator|
			marker|marking|handling|separate|tolerate|api|ui|badge|summary`},
	{Cue: productFault, Patterns: `
		not ~1 shown|showing|reported|displayed|supported|respected|counted|detected|honored|honoured|populated|
			recorded|discovered
		does|do not ~2 work|support|show|report|count|detect
		report|reporter|summary|ui|dashboard ~1 shows|says|displays|counts|lists; not working; when using
		locator|cy click|fill|type|get|visit|wait|check; @be ignored; @be ~1 reported|shown|counted|marked|displayed as
		incorrectly|wrongly|falsely`},
	{Cue: wish, Patterns: `
		please implement|provide|allow; it would be good; ideally; should be able|possible|configurable
		users want|can|could|would; would be ~1 nice|great|useful|helpful|good|cool|handy|awesome; i|we would like|love
		i|we propose; is there a|an|any way|option; is it possible; could|can you|it|we add|support; please add|support`},
	{Cue: elsewhere, Patterns: `
		my ~1 tests|specs|suite; my test
		my|our own? project|projects|app|application|company|monorepo|codebase|product|customers|users|service
		we|i are|am? use|using ~4 in|for|to; minimal reproduction|repro|reproducible|example
		your library|plugin|tool|package|action|framework; in|on production|prod; test code to reproduce
		i am writing|using|trying ~6 application|app|project|library|site
		we|i upgraded|updated|moved|migrated|switched ~2 from|to <n>
		^cypress|playwright|testcafe|nightwatch|detox|webdriverio|puppeteer version
		this awesome|great|amazing|wonderful|excellent plugin|library|tool|package|framework
		thanks|thank you? for this|the|your ~1 plugin|library|tool|package|framework`},
	{Cue: seeksHelp, Patterns: `
		any idea|ideas|help|suggestions|advice|input
		i am|was trying|using|facing|struggling|running|getting; am i doing|missing
		we are|have ~1 using|experiencing|facing; we use|rely; i use|tried; thanks in advance; please help`},
	{Cue: version, Patterns: `
		version|versions ~1 :|<n>; i|we am|are? use|using ~3 <n>; describe the bug; expected behavior`},
	{Cue: otherFlakes, Patterns: `nix|nixos|nixpkgs|derivation|devshell|flake8|pyflakes`},
}
