package triage

import (
	"slices"
	"strings"
)

// Read reads a thread.
func Read(thread Thread, options Options) Report {
	posts := readPosts(thread, options)
	r := Report{
		Evidence: newReading(thread, posts, options).evidence(), Disables: posts[0].form.disables,
	}
	r.Tests, r.Unplaced = linkFacts(posts, chooseTests(posts), options)
	for _, p := range posts {
		r.addFacts(p)
	}
	return r.Judge(Standing{})
}

func (r *Report) addFacts(p *post) {
	r.HasLog = r.HasLog || p.hasLog()
	for _, link := range p.links {
		if !slices.ContainsFunc(r.Links, link.same) {
			r.Links = append(r.Links, link)
		}
	}
	for _, c := range p.commands {
		specific := len(c.names)+len(c.seeds) > 0 || c.target != "" || strings.HasSuffix(c.text, "done")
		offered := specific || c.intro.hasWord("reproduce reproduces repro reproduction")
		known := slices.ContainsFunc(r.Posted, func(p Posted) bool { return p.Command == c.text })
		if offered && !known && c.outcome() != passes {
			r.Posted = append(r.Posted, Posted{Post: p.index, Command: c.text})
		}
	}
	first := len(r.Statements)
	for _, s := range p.sentences {
		for _, statement := range s.statements() {
			statement.Post = p.index
			if len(r.Statements)-first < maxLinksPerPost && !slices.Contains(r.Statements[first:], statement) {
				r.Statements = append(r.Statements, statement)
			}
		}
	}
}

// Mentions reports whether one post, seen without the rest of its thread,
// could make that thread matter. When it is false the thread need not be fetched.
func Mentions(title, body string, labels []string, options Options) bool {
	if labelled(labels, options) {
		return true
	}
	if strings.HasPrefix(strings.TrimSpace(body), Marker) {
		return false
	}
	thread := Thread{Title: title, Posts: []Post{{Body: body}}}
	evidence := newReading(thread, readPosts(thread, Options{}), Options{}).evidence()
	v := judge(evidence, Standing{})
	return v.Flaky || v.Unsure || v.Failing || ofChance.weigh(evidence).sum >= 0
}
