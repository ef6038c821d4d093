package triage

import (
	"slices"
	"sync"

	"github.com/flaketender/flaketender/internal/phrase"
)

// cue is a set of things that a phrase can mean.
type cue uint64

const (
	// noise hides its words from every other cue: a "test server" is no test.
	noise cue = 1 << iota

	// What a sentence is about.
	aboutTest
	aboutCI
	aboutChore
	testActs
	flakyTest
	flakyName

	// What it says of it.
	flakyWord
	unstable
	sometimes
	comesAndGoes
	// rate is a count such as "3 in 100", which rateCue turns into sometimes or always.
	rate
	passesOnRerun
	byOrder
	bySeed
	fails
	passes
	always
	denial
	again

	// What only suggests it.
	howOften
	passedLater
	unrelatedChange
	hardToRepeat
	timing
	recurs
	underLoad
	// explained is a cause that would make a test fail every time.
	explained

	// How it says so.
	supposed
	hedged
	corrected
	qualified
	changed
	believed
	bystander

	// What sort of issue it is.
	requestTitle
	wish
	toolTalk
	tooling
	productFault
	elsewhere
	seeksHelp
	version
	otherFlakes

	// Statements.
	fixedBy
	fixMerged
	blamed
	mitigation
	pinned
	disabled
	keepEnabled
	keepOpen
	wontFix
	gone
	unfixed

	// Kinds of failure, and scope.
	kindOrder
	kindTolerance
	kindTimeout
	kindCrash
	kindRace
	kindNetwork
	kindResource
	failsAlone
	runsAlone
)

type match = phrase.Match[cue]

var lexicon = sync.OnceValue(func() *phrase.Set[cue] {
	return phrase.Compile(wordClasses,
		slices.Concat(subjectRules, claimRules, signRules, mannerRules, genreRules, statementRules, kindRules))
})

// wordClasses are the word lists that several rules share. Words in angle
// brackets stand for tokens: see token.word.
var wordClasses = map[string]string{
	"test": `test tests spec specs testcase testcases unittest unittests testsuite testsuites suite suites doctest
		doctests e2e ut uts systest systests <test> <suite>`,
	"flaky": `flaky flakey flakiness flakyness flakeyness flakeiness flakieness flakines flaking flaked flake
		flakes flakily flakier flakiest falkey flakye flakiy flaxy flacky flasky flackey flakky falky flaki flkay fleaky
		flakly flakie flawky fluky deflake deflaking unflake heisentest heisentests heisenfailure heisenfailures watchflakes`,
	"fail": `fail fails failed failing failure failures faild failes faling failling red broke breaks break
		breaking broken error errors errored erroring hang hangs hanging hung stuck stalls freezes crash crashes crashed
		crashing segfault segfaults segfaulted segfaulting panic panics panicked timeout timeouts deadlock deadlocks
		trips tripped dies misbehaves misbehaving aborts misses exits throws raises exception`,
	"pass": `pass passes passed passing green succeed succeeds succeeded succeeding success successful
		successfully fine ok okay work works worked good happy oks`,
	"rerun": `rerun reruns rerunning reran retry retries retried retrying restart restarts restarted restarting
		retrigger retriggered retriggering retest rebuild relaunch relaunched rekick kicked kicking requeued requeue
		requeuing requeueing rekicked rekicking refly reflying reflew resubmit resubmitted resubmitting reexecute
		reexecuted reexecuting reexecution retriggers retested retesting relaunching recheck respin respun reroll
		rerolled rerolling`,
	"run": `run runs time times build builds attempt attempts try tries execution executions iteration iterations
		job jobs push pushes pr prs commit commits rebuild rebuilds nightlies nightly pipeline pipelines merges
		invocation invocations`,
	"count": `<n> one two three four five six seven eight nine ten twelve fifteen twenty thirty forty fifty
		hundred thousand dozen once twice few couple several`,
	"nth": "other second third fourth fifth sixth seventh eighth ninth tenth twentieth hundredth <nth> few couple",
	"be": `is are was were be been being seems seem looks look appears appear became become becomes gets get got
		remains`,
	"ci": `ci cicd travis jenkins circleci appveyor buildkite teamcity buildbot prow gha nightly nightlies
		presubmit postsubmit cirrus`,
	"det":   "a an the this that these those some our its their",
	"seed":  "seed seeds seeded",
	"order": "order orders ordering orderings",
	"fix": `fix fixes fixed fixing resolve resolves resolved address addresses addressed solve solves solved
		deflaked deflakes`,
	"skip": `disable disables disabled disabling skip skips skipped skipping quarantine quarantines quarantined
		quarantining mute mutes muted muting xfail xfailed`,
	"own":  "alone isolation individually standalone separately",
	"slow": "slow slower slowly busy loaded overloaded starved contended underpowered throttled",
	"os":   "linux ubuntu windows macos mac osx darwin arm arm64",
}
