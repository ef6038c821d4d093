package triage

import "slices"

// feature is one thing that a thread can show. Its weight is in weights.txt, and its name is stored with a report.
type feature struct {
	name string
	// holds is nil for what only the repository can show.
	holds func(*reading) bool
	// reason is empty where the feature is never the one to give.
	reason string
}

const (
	hasLabel        = "label"
	inRepository    = "in-repository"
	notInRepository = "not-in-repository"
)

// decisive is the hard evidence: any of it makes a report, whatever else is said.
var decisive = []feature{
	{hasLabel, func(r *reading) bool { return r.labelled }, "It has a label that means a flaky test."},
	{"log-alone", (*reading).logAlone, "It is a log alone, so its failed tests are taken as reported."},
	{"flaky-test-in-title", (*reading).titleCallsTestFlaky, "The title says that a test is flaky."},
	{"both-outcomes-of-subject", (*reading).logsBothOfSubject, bothLogged},
	{"flake-tracker", func(r *reading) bool { return r.opening.form.flakes }, "A bot that tracks flaky tests filed it."},
}

// retraction takes back whatever was only said.
var retraction = feature{"taken-back", (*reading).takenBack, "It says that the failure is not flaky."}

const bothLogged = "A log shows a test that both failed and passed."

// ofTest asks whether a thread is about a failing test of this project.
var ofTest = question{"test", "Nothing shows that it is about a test of this project.", []feature{
	{"title-speaks-of-test", titleHas(aboutTest), ""},
	{"title-names-test", func(r *reading) bool { return r.title.hasWord("<test> <suite>") }, ""},
	{"title-test-acts", titleHas(testActs), ""},
	{"title-speaks-of-ci", titleHas(aboutCI), ""},
	{"title-flaky-test", (*reading).titleCallsTestFlaky, ""},
	{"body-test-fails", bodyHas(aboutTest, fails|claims), ""},
	{"title-name-is-flaky", titleHas(flakyName), ""},
	{"title-names-thing", func(r *reading) bool { return r.title.hasWord(wordName) && r.title.has(claims) }, ""},
	{"comment-test-fails", (*reading).commentSaysTestFlakes, ""},
	{"title-flaky-tag", (*reading).titleHasFlakyTag, ""},
	{"the-suite", (*reading).speaksOfTheSuite, ""},
	{"which-test-varies", (*reading).saysWhichTestVaries, ""},
	{"body-names-test", func(r *reading) bool { return r.opening.namesTest() }, ""},
	{"logged-test", func(r *reading) bool { return r.anyPost(func(p *post) bool { return len(p.failed) > 0 }) }, ""},
	{"bot-form", func(r *reading) bool { return r.opening.form.sign != "" }, ""},
	{inRepository, nil, ""},

	{notInRepository, nil, "The test that it names is not in this repository."},
	{"title-asks", (*reading).titleAsks, "It is a request, a question or a document."},
	{"title-question", func(r *reading) bool { return r.title.question }, "It is a question."},
	{"title-flaky-as-topic", titleHas(toolTalk), "It is about flaky tests in general."},
	{"title-flaky-as-object", (*reading).titleIsOfFlakyTests, "It is about flaky tests in general."},
	{"title-tooling", titleHas(tooling), "It is about the tools that handle tests."},
	{"title-product-fault", titleHas(productFault), "It is about a fault of the product."},
	{"title-chore", titleHas(aboutChore), "It is about a step of CI that is no test."},
	{"body-chore", (*reading).blamesChore, "It is about a step of CI that is no test."},
	{"body-wish", bodyHas(wish), "It asks for something new."},
	{"body-tooling", bodyHas(toolTalk | productFault), "It is about the tools that handle tests."},
	{"own-project", func(r *reading) bool { return r.opening.has(elsewhere) }, "It is about a user's own project."},
	{"names-product", (*reading).namesProduct, "It reads as a user's report."},
	{"tool-repository", (*reading).inToolRepository, "It reads as a user's report."},
	{"pastes-source", func(r *reading) bool { return r.opening.pastesTest() }, "It reads as a user's report."},
	{"greets", (*reading).greets, "It reads as a user's report."},
	{"seeks-help", func(r *reading) bool { return r.opening.has(seeksHelp) }, "It reads as a user's report."},
	{"gives-version", func(r *reading) bool { return r.opening.has(version) }, "It reads as a user's report."},
	{"other-flakes", func(r *reading) bool { return r.opening.has(otherFlakes) }, "It is about another sort of flake."},
	{"nothing-fails", func(r *reading) bool { return !r.tellsOfFailure() }, "It tells of no failure."},
}}

const (
	saysFlaky     = " says that a test is flaky."
	saysSometimes = " says that a test fails only some of the time."
)

// ofChance asks whether what fails also passes, on the same code.
var ofChance = question{"chance", "Nothing says that a test both passes and fails on the same code.", []feature{
	{"title-flaky", titleClaims(flakyWord), "The title" + saysFlaky},
	{"title-unstable", titleClaims(unstable), "The title says that a test is unstable."},
	{"title-sometimes", titleClaims(claims &^ (flakyWord | unstable)), "The title" + saysSometimes},
	{"body-flaky", bodyClaims(flakyWord | unstable), "The description" + saysFlaky},
	{"body-sometimes", bodyClaims(sometimes | comesAndGoes), "The description" + saysSometimes},
	{"comment-flaky", commentClaims(flakyWord | unstable), "A comment" + saysFlaky},
	{"comment-sometimes", commentClaims(sometimes | comesAndGoes), "A comment" + saysSometimes},
	{"passes-on-rerun", anyClaims(passesOnRerun), "It says that a test passes when run again."},
	{"by-order", anyClaims(byOrder), "It says that a test depends on the order of tests."},
	{"by-seed", anyClaims(bySeed), "It says that a test depends on the seed."},
	{"both-outcomes", (*reading).logsBothOutcomes, bothLogged},
	{"gives-seed", (*reading).offersSeed, "It gives a seed with which a test fails."},
	{"passed-later", anyHas(passedLater), "It says that a test failed, and passed at another time."},
	{"passes-next-time", together(passes, nextTime), "It says that a test failed, and passed at another time."},
	{"passes-and-fails", together(passes|fails, ""), "It says that a test both passes and fails."},
	{"turns-on-chance", together(fails, chanceWords), "It tells of a failure that turns on timing or chance."},
	{"how-often", anyHas(howOften | sometimes), "It says that a test fails in only some runs."},
	{"unrelated-change", anyHas(unrelatedChange), "It tells of a failure that the change does not explain."},
	{"hard-to-repeat", anyHas(hardToRepeat), "It tells of a failure that is hard to repeat."},
	{"timing", anyHas(timing | underLoad), "It tells of a failure that turns on timing or chance."},
	{"recurs", (*reading).recurs, "It tells of the same failure in several builds."},
	{"failure-tracker", func(r *reading) bool { return r.opening.form.counts }, "A bot counts this test's failures."},

	{"always", (*reading).saysAlways, "It says that the test fails every time."},
	{"lasting-cause", anyHas(explained), "It gives a cause that would make a test fail every time."},
}}

// evidence returns the names of the features that a thread shows.
func (r *reading) evidence() (names []string) {
	for _, f := range slices.Concat(decisive, []feature{retraction}, ofTest.features, ofChance.features) {
		if f.holds != nil && f.holds(r) {
			names = append(names, f.name)
		}
	}
	return names
}

func titleHas(cues cue) func(*reading) bool {
	return func(r *reading) bool { return r.title.has(cues) }
}

// bodyHas holds if one sentence of the description has something of each set of cues.
func bodyHas(sets ...cue) func(*reading) bool {
	return func(r *reading) bool {
		return slices.ContainsFunc(r.body, func(s *sentence) bool {
			return !slices.ContainsFunc(sets, func(cues cue) bool { return !s.has(cues) })
		})
	}
}

// Word order is too free for phrases here, so these need only share a sentence with an outcome.
const (
	nextTime    = "again next afterwards later second attempt attempts rerun reran retry retried restart restarted"
	chanceWords = "rng random unlucky collide collision timing scheduler scheduling minute midnight night " +
		"millisecond clock busy load pressure contention overloaded"
)

// together holds if a plain statement has all of some cues, and one of some words if any are given.
func together(cues cue, words string) func(*reading) bool {
	return func(r *reading) bool {
		return slices.ContainsFunc(r.statements(), func(s *sentence) bool {
			return s.cues&cues == cues && !s.has(supposed|changed|explained|always) && (words == "" || s.hasWord(words))
		})
	}
}

func anyHas(cues cue) func(*reading) bool {
	return func(r *reading) bool { return r.said&cues != 0 }
}

func titleClaims(cues cue) func(*reading) bool {
	return func(r *reading) bool { return r.title.claims()&cues != 0 }
}

func bodyClaims(cues cue) func(*reading) bool {
	return func(r *reading) bool { return claimsIn(r.body)&cues != 0 }
}

func commentClaims(cues cue) func(*reading) bool {
	return func(r *reading) bool { return claimsIn(r.comments)&cues != 0 }
}

func anyClaims(cues cue) func(*reading) bool {
	return func(r *reading) bool { return (claimsIn(r.body)|claimsIn(r.comments))&cues != 0 }
}
