package triage

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Marker starts every comment of the bot's. Such a post adds nothing.
const Marker = "<!-- flaketender:"

const (
	maxRunsPerPost = 100
	// maxTitleBytes is above GitHub's limit of 256 characters.
	maxTitleBytes = 1024
	// maxTagBytes is the room for tags such as "[Bug] [UI]".
	maxTagBytes = 40
)

// post is the facts of one post, before they are linked to tests.
type post struct {
	layout
	index int
	// failed holds the runs that failed, or passed only on a retry.
	failed []loggedRun
	// unread holds failures in logs that name no test.
	unread   []loggedRun
	seeds    []postedSeed
	links    []Link
	sources  []flake.Test
	mentions []mention
	// form is the template of the bot that filed the issue, if one did.
	form form
}

type loggedRun struct {
	flake.Run
	// log is the text that it was read from, and link where that is, if elsewhere.
	log, link string
}

// readPosts reads each post on its own. The title is the first sentence of the first.
func readPosts(thread Thread, options Options) []*post {
	sources := thread.Posts
	if len(sources) == 0 {
		sources = []Post{{}}
	}
	var seen map[string]bool
	if len(sources) > 1 {
		seen = map[string]bool{}
	}
	var posts []*post
	for i, source := range sources {
		p := &post{index: i, layout: layOut(runner.Uncolour(source.Body), thread.Repo, seen)}
		if i == 0 {
			p.addTitle(runner.Uncolour(thread.Title), thread.Repo)
		} else if strings.HasPrefix(strings.TrimSpace(source.Body), Marker) {
			continue
		}
		for _, s := range p.sections {
			p.readLog(s)
		}
		p.dropSuiteStarters()
		p.readLinks(thread.Repo, options.Linked)
		// Of another bot's comment only logs count, and two outcomes on one commit.
		if i > 0 && isBot(source.Author) {
			if len(p.failed) == 0 && !p.has(fails) {
				continue
			}
			other := func(s *sentence) bool { return !s.has(comesAndGoes) || !s.hasWord("commit") }
			p.sentences, p.commands = slices.DeleteFunc(p.sentences, other), nil
		}
		if p.readProse(); i == 0 {
			p.readForm(thread.Title, source.Body)
		}
		posts = append(posts, p)
	}
	return posts
}

// anySentence reports whether one of the post's sentences passes a test.
func (p *post) anySentence(is func(*sentence) bool) bool { return slices.ContainsFunc(p.sentences, is) }

// has reports whether one of the post's sentences has any of the cues.
func (p *post) has(cues cue) bool {
	return p.anySentence(func(s *sentence) bool { return s.has(cues) })
}

func isBot(login string) bool {
	login = strings.ToLower(login)
	return kit.HasSuffix(login, "[bot]", "-bot", "_bot", "robot", "-butler", "-commenter") ||
		strings.HasPrefix(login, "app/") ||
		oneOf(login, "github-actions stale dependabot codecov renovate dosubot coderabbitai gopherbot rustbot")
}

func (p *post) addTitle(title, repo string) {
	title = strings.ToValidUTF8(head(title, maxTitleBytes), "")
	l := layoutBuilder{lexer: lexer{repo: repo, budget: maxProseSteps}, at: inTitle}
	words := title
	if kit.HasSuffix(title, ellipses...) {
		words = title[:strings.LastIndex(title, " ")+1]
	}
	l.lexer.scan(words)
	l.endParagraph()
	if end := strings.LastIndex(head(title, maxTagBytes), "] "); end > 0 && title[0] == '[' && len(l.sentences) > 0 {
		tags := lexer{budget: maxTagBytes}
		tags.scan(title[:end])
		l.sentences[0].tags = min(len(tags.tokens), len(l.sentences[0].tokens))
	}
	p.sentences, p.commands = append(l.sentences, p.sentences...), append(l.commands, p.commands...)
	if m, ok := titleAfterLabel(title); ok {
		p.mentions = append(p.mentions, m)
	}
}

func (p *post) readLinks(repo string, linked map[string][]flake.Run) {
	for _, s := range p.sections {
		for _, address := range addresses(s.text) {
			if test, ok := sourceLink(address, repo); ok && len(p.sources) < maxLinksPerPost {
				p.sources = append(p.sources, test)
			}
			link, ok := classify(address)
			if !ok || len(p.links) == maxLinksPerPost || slices.ContainsFunc(p.links, link.same) {
				continue
			}
			link.Post = p.index
			p.links = append(p.links, link)
			for _, run := range linked[link.URL] {
				p.addRun(loggedRun{Run: run, link: link.URL})
			}
		}
	}
}

func (p *post) readProse() {
	for _, s := range p.sentences {
		s.markCommits()
		if len(p.mentions) < maxRunsPerPost {
			p.mentions = append(p.mentions, s.mentions()...)
		}
		if len(p.seeds) < maxSeedsPerPost {
			p.seeds = append(p.seeds, s.seeds()...)
		}
	}
	for _, c := range p.commands {
		if c.intro != nil && c.intro.question && !c.intro.has(fails) {
			continue
		}
		for _, name := range c.names {
			whole := shapeOf(name) == wordSuite
			p.mentions = append(p.mentions, mention{text: name, weight: listed, whole: whole, runner: c.runner})
		}
		for _, seed := range c.seeds {
			p.seeds = append(p.seeds, postedSeed{Seed: seed, outcome: c.outcome(), names: c.names, typed: true})
		}
	}
}

// outcome is a command's result, as its output or the prose gives it.
func (c shellCommand) outcome() cue {
	if c.result != 0 {
		return c.result
	}
	if _, remark, found := strings.Cut(c.text, " # "); found {
		if said := remarkOutcome(remark); said != 0 {
			return said
		}
	}
	if c.intro != nil {
		isThis := func(t token) bool { return t.word == wordCommand && withoutPrompt(t.text) == c.text }
		if i := slices.IndexFunc(c.intro.tokens, isThis); i >= 0 {
			return c.intro.outcomeOf(i)
		}
	}
	return c.intro.lastOutcome()
}

// remarkOutcome is what a comment in a code block says of a run.
func remarkOutcome(remark string) cue {
	l := lexer{budget: maxSentenceWords}
	l.scan(remark)
	if said := split(l.tokens, inParagraph); len(said) > 0 {
		return said[0].lastOutcome()
	}
	return 0
}

// markCommits takes hex numbers for commits in a sentence that is not about seeds.
func (s *sentence) markCommits() {
	if !s.hasWord(wordHex) || s.hasWord("seed seeds") && !s.has(pinned) || s.intro.hasWord("seed seeds") {
		return
	}
	for i, t := range s.tokens {
		if t.word == wordHex && isCommit(t.text) {
			s.tokens[i].word = wordRef
		}
	}
	s.cues = 0
	s.findCues()
}
