package sandbox

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// stableURL stands for the sandbox's address, whose port changes, in transcripts.
const stableURL = "https://github.example"

const shortSHA = 7

// Transcript returns the thread as plain text, with each comment as it now
// reads. It holds no ids or times of day, so it suits golden files.
func (i *Issue) Transcript() string {
	defer i.s.lock()()
	var out strings.Builder
	fmt.Fprintf(&out, "%s#%d: %s\n%s\n", i.Repo.fullName(), i.Number, i.title, i.summary())
	fmt.Fprintf(&out, "\n%s %s opened\n%s", i.created.Format(time.DateOnly), i.author, quote(i.body))
	for _, e := range i.timeline {
		fmt.Fprintf(&out, "%s %s %s\n", e.at.Format(time.DateOnly), e.by, i.describe(e))
		if e.comment == nil {
			continue
		}
		out.WriteString(quote(e.comment.body))
		for _, r := range e.comment.reactions {
			fmt.Fprintf(&out, "  %s reacted %s\n", r.by, r.content)
		}
	}
	return strings.ReplaceAll(out.String(), i.s.web, stableURL)
}

// Transcript returns the transcripts of all issues and pull requests, in order.
func (r *Repo) Transcript() string {
	unlock := r.s.lock()
	threads := slices.Clone(r.issues)
	unlock()
	return strings.Join(convert(threads, (*Issue).Transcript), "\n========\n")
}

func (i *Issue) summary() string {
	state := i.state()
	parts := []string{i.stateName()}
	switch {
	case !i.present():
		parts[0] = "deleted or transferred"
	case i.pull != nil && i.pull.merge != nil:
		parts[0] = "merged"
	case state.DuplicateOf != 0:
		parts[0] += fmt.Sprintf(" as duplicate of #%d", state.DuplicateOf)
	case !state.Open && i.pull == nil:
		parts[0] += " as " + i.reason
	}
	if p := i.pull; p != nil {
		parts = append(parts, fmt.Sprintf("%s into %s", p.label(), p.base), "changes "+strings.Join(p.paths(), ", "))
	}
	if len(state.Labels) > 0 {
		parts = append(parts, "labels: "+strings.Join(state.Labels, ", "))
	}
	return strings.Join(parts, "; ")
}

func (i *Issue) describe(e event) string {
	switch {
	case e.source != nil && e.source.Repo == i.Repo:
		return fmt.Sprintf("mentioned this in #%d", e.source.Number)
	case e.source != nil:
		return fmt.Sprintf("mentioned this in %s#%d", e.source.Repo.fullName(), e.source.Number)
	case e.kind == "renamed":
		return fmt.Sprintf("renamed %q to %q", e.detail, e.title)
	}
	text := e.kind
	if e.detail != "" && e.kind == "closed" {
		text += " as"
	}
	if e.detail != "" {
		text += " " + e.detail
	}
	if e.commit != "" {
		text += " in commit " + e.commit[:shortSHA]
	}
	return text
}

func quote(body string) string {
	var out strings.Builder
	for line := range strings.Lines(body) {
		out.WriteString(strings.TrimRight("  | "+line, " \r\n") + "\n")
	}
	return out.String()
}
