package triage

import "slices"

// judge says whether a thread reports a flaky test, and why. Later posts overrule earlier ones.
func judge(posts []*post) (flaky bool, reason string) {
	c := settingOf(posts)
	if c.request {
		return false, "It is a request, a question or a document, and reports no failing test."
	}
	reason = "Nothing says that a test both passes and fails on the same code."
	// firm is true once a claim was made without doubt; denied once one was taken back.
	firm, denied := false, false
	// mended is true once a comment has told of a fix, after which a pass shows nothing.
	mended := false
	// said is the sentence that made the thread flaky.
	var said *sentence
	for _, p := range posts {
		if why := p.showsFlakiness(); why != "" && !flaky && !c.wishful && !c.foreign {
			flaky, reason = true, why
		}
		mended = mended || p.index > 0 && p.has(fixedBy|fixMerged|changed)
		for _, s := range p.sentences {
			m, claimed := s.claim()
			switch {
			case claimed && m.Cue == bySeed && s.has(passes) && len(s.seeds()) == 1 &&
				!s.hasWord("other others another most default different seeds"):
				// One seed that passes and fails shows a difference elsewhere.
			case claimed && m.Cue == bySeed && c.everySeed:
			case mended && (m.Cue == passesOnRerun || s.has(denial) && !s.has(corrected) && firm):
			case s.denies(), s.saysAlways() && (!firm || s.has(corrected) ||
				said != nil && said.place != inTitle && slices.Contains(p.sentences, said) && !s.hasWord("with after once under")):
				flaky, firm, denied = false, false, true
				reason = p.where(s) + " says that the failure is not flaky."
			case !claimed || denied && (p.index == 0 && m.Cue != flakyWord || s.has(hedged)):
			case c.harmless(s, m):
			case c.otherFlakes && oneOf(s.word(m.Start), "flake flakes") && !s.hasWord(wordTest):
			case c.counts(s, m, p.index == 0) || s.place == inTitle && c.bodyAgrees(p, m):
				if !flaky {
					flaky, said, reason = true, s, p.where(s)+" says that a test "+describe(m.Cue)+"."
				}
				firm = firm || !s.has(hedged|believed) && !s.question && !s.hasWord(wordAsk)
			}
		}
	}
	if !flaky && !denied && c.aboutFailingTest() && c.failure && !c.foreign && !c.wishful {
		if why := suggested(c.title, posts); why != "" {
			return true, why
		}
	}
	return flaky, reason
}

func (p *post) where(s *sentence) string {
	switch {
	case s.place == inTitle:
		return "The title"
	case p.index == 0:
		return "The description"
	}
	return "A comment"
}

func describe(c cue) string {
	switch c {
	case flakyWord:
		return "is flaky"
	case unstable:
		return "is unstable"
	case passesOnRerun:
		return "passes when run again"
	case byOrder:
		return "depends on the order of tests"
	case bySeed:
		return "depends on the seed"
	}
	return "fails only some of the time"
}
