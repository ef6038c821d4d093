package triage

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// reading is a thread as its features see it.
type reading struct {
	labelled bool
	// project is the repository's name in lower case, if known.
	project string
	posts   []*post
	opening *post
	// title has no tokens where there is none.
	title *sentence
	// subject is the title after any "[CI]" or "area:".
	subject *sentence
	// body and comments hold what people state: no question, and nothing that a form says for them.
	body, comments []*sentence
	// said holds the cues of all three, up to the news of a fix, after which a pass shows nothing.
	said cue
}

func newReading(thread Thread, posts []*post, options Options) *reading {
	r := &reading{
		labelled: labelled(thread.Labels, options), project: path.Base(strings.ToLower(thread.Repo)),
		posts: posts, opening: posts[0], title: &sentence{place: inTitle},
	}
	mended := false
	for _, p := range posts {
		for _, s := range p.sentences {
			mended = mended || p.index > 0 && s.has(fixedBy|fixMerged|changed)
			switch {
			case s.place == inTitle:
				r.title = s
			case !s.states(), mended && !s.has(flakyWord|denial):
				continue
			case p.index == 0:
				r.body = append(r.body, s)
			default:
				r.comments = append(r.comments, s)
			}
			if !s.has(supposed | changed) {
				r.said |= s.cues
			}
		}
	}
	r.subject = r.title.afterTags()
	return r
}

func (r *reading) statements() []*sentence {
	return slices.Concat([]*sentence{r.title}, r.body, r.comments)
}

func (r *reading) anyPost(is func(*post) bool) bool { return slices.ContainsFunc(r.posts, is) }

// logAlone is true where there is no title. No issue is without one, and whoever hands over a log wants its failures.
func (r *reading) logAlone() bool { return len(r.title.tokens) == 0 && len(r.opening.failed) > 0 }

// titleCallsTestFlaky is true for "Flaky login tests", "the tests are flaky" and "Deflake TestLogin".
func (r *reading) titleCallsTestFlaky() bool {
	ofTest := r.title.hasWord("<test> <suite>") || r.title.has(flakyTest) || r.subject.has(flakyTest)
	return ofTest && r.title.claims()&flakyWord != 0 && !r.title.question && !r.takenBack()
}

// titleHasFlakyTag is true for "[Flaky] ..." and "Flake: ...".
func (r *reading) titleHasFlakyTag() bool {
	m, found := r.title.first(flakyWord)
	return found && m.End <= len(r.title.tokens)-len(r.subject.tokens)
}

// speaksOfTheSuite is true for "the tests" and "your test suite", where a user says "my tests".
func (r *reading) speaksOfTheSuite() bool {
	return r.title.hasPair("test", "suite") || r.opening.anySentence(func(s *sentence) bool {
		return s.hasPair("the your", "tests testsuite specs suite unit")
	})
}

// titleIsOfFlakyTests is true where the title does something with them, as "Retries for flaky tests" does.
func (r *reading) titleIsOfFlakyTests() bool {
	m, found := r.subject.first(flakyWord)
	return found && m.Start > 1 && r.subject.covers(m.End, aboutTest) && !r.titleCallsTestFlaky()
}

// logsBothOfSubject is false of a log that only illustrates a wish.
func (r *reading) logsBothOfSubject() bool {
	return r.logsBothOutcomes() && (r.title.hasWord("<test> <suite>") || r.title.has(testActs) && !r.title.has(tooling))
}

func (r *reading) commentSaysTestFlakes() bool {
	return slices.ContainsFunc(r.comments, func(s *sentence) bool { return s.has(testActs) && s.claims() != 0 })
}

// titleAsks is true of a title that asks for something, after any "area:" before it.
func (r *reading) titleAsks() bool {
	return r.title.has(requestTitle) || r.subject.has(requestTitle)
}

// blamesChore is true where a download or a linter fails, and no test is named.
func (r *reading) blamesChore() bool {
	return r.said&aboutChore != 0 && len(r.opening.failed) == 0 && !r.opening.namesTest()
}

func (r *reading) greets() bool { return len(r.body) > 0 && oneOf(r.body[0].word(0), "hi hello hey") }

// namesProduct is true where the project is called by its name, which its users do far more than its authors.
func (r *reading) namesProduct() bool {
	return r.opening.anySentence(func(s *sentence) bool {
		return slices.ContainsFunc(s.tokens, func(t token) bool { return strings.EqualFold(t.text, r.project) })
	})
}

// inToolRepository is true of a project that is there for other people's tests, so that its issues speak of those.
func (r *reading) inToolRepository() bool {
	return list.AnyIn(r.project, "test", "mock", "fake", "flak", "spec", "unit", "retry", "rerun", "report") ||
		slices.Contains(runner.Names(), r.project)
}

// pastesTest is true of a post with a test's source. A project's own people link to it.
func (p *post) pastesTest() bool {
	return len(p.failed) == 0 && slices.ContainsFunc(p.sections, func(s section) bool {
		return slices.ContainsFunc(firstN(s.printed, maxPrintedLines), func(line string) bool {
			line = strings.TrimSpace(line)
			return testMark(line) || definedTitle(line) != "" || kit.HasPrefix(line, "import ", "describe", "func Test")
		})
	})
}

// saysWhichTestVaries is true for "a different test each time", which is why such a report names none.
func (r *reading) saysWhichTestVaries() bool {
	return slices.ContainsFunc(r.statements(), func(s *sentence) bool {
		return s.has(claims|howOften|fails) && s.hasPair("different same various", "test tests spec specs")
	})
}

func (r *reading) tellsOfFailure() bool {
	claimed := r.title.has(aboutTest|aboutCI|flakyName) && r.title.claims() != 0 && !r.titleIsOfFlakyTests()
	return claimed || r.anyPost(func(p *post) bool {
		return len(p.failed)+len(p.unread) > 0 || p.has(fails|allKinds|passesOnRerun)
	})
}

func (r *reading) logsBothOutcomes() bool { return r.anyPost((*post).logsBothOutcomes) }

func (r *reading) recurs() bool {
	builds := 0
	for _, p := range r.posts {
		builds += p.linkedBuilds()
	}
	return builds > 1 || r.said&recurs != 0
}

// takenBack is true if the last word on whether the failure is flaky is that it is not.
func (r *reading) takenBack() bool {
	for _, s := range slices.Backward(slices.Concat(r.body, r.comments)) {
		if s.denies() || s.claims() != 0 && !s.has(hedged) {
			return s.denies()
		}
	}
	return false
}

// saysAlways is false beside a seed, under which a flaky test does fail every time.
func (r *reading) saysAlways() bool {
	return !r.offersSeed() && slices.ContainsFunc(r.statements(), (*sentence).saysAlways)
}

// logsBothOutcomes is true if a post's logs and seeds show it without words.
func (p *post) logsBothOutcomes() bool {
	withOutcome := func(outcome cue) bool {
		return slices.ContainsFunc(p.seeds, func(s postedSeed) bool { return s.outcome == outcome })
	}
	return slices.ContainsFunc(p.failed, func(r loggedRun) bool { return r.Flaky }) || len(p.failed) > 0 &&
		(slices.ContainsFunc(p.sections, section.showsRareFailure) || withOutcome(passes) && withOutcome(fails))
}

var stressCount = kit.Lazy(`^ runs so far, [1-9]\d* failures \(\d\d?\.`)

// showsRareFailure reads the last count of Go's stress tool.
func (s section) showsRareFailure() bool {
	last := strings.LastIndex(s.text, " runs so far, ")
	return last >= 0 && stressCount().MatchString(s.text[last:])
}

// offersSeed is true for a seed that somebody passes on. A runner prints its own whatever the failure.
func (r *reading) offersSeed() bool {
	offered := func(s postedSeed) bool {
		_, drawnInTest := flake.GeneratorOf(s.By)
		return (s.typed || drawnInTest || s.outcome == passes) && len(s.Value) >= minBareSeedDigits
	}
	return r.anyPost(func(p *post) bool { return slices.ContainsFunc(p.seeds, offered) })
}

func (p *post) namesTest() bool {
	return len(p.sources) > 0 ||
		slices.ContainsFunc(p.mentions, func(m mention) bool { return !m.guessed && m.weight > mentioned })
}

func (p *post) linkedBuilds() (n int) {
	for _, link := range p.links {
		if link.Kind != AttachmentLink && link.Kind != RawLogLink {
			n++
		}
	}
	return n
}
