package sandbox

import (
	"fmt"
	"html/template"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

// entry is a post, or a line of the timeline if it has no Body.
type entry struct {
	By, Did, Date string
	Link          string
	Body          template.HTML
	Reactions     []string
}

var threadTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("thread").Parse(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}}</title>
<style>
:root { color-scheme: light dark }
body { background: Canvas; font: 15px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
article { border: 1px solid #8886; border-radius: 6px; margin: 1rem 0; padding: 0 1rem; overflow-wrap: anywhere }
header { margin: 0 -1rem; padding: .5rem 1rem; background: #8882 }
pre, code { background: #8882; border-radius: 4px; font-size: 13px }
pre { padding: .75rem; overflow-x: auto }
pre code { background: none }
.event { margin: .25rem 1rem; opacity: .8 }
</style>
<p>This is a simulated GitHub, and its pages can only be read.</p>
<h1>{{.Title}}</h1>
<p>{{.Summary}}</p>
{{range .Entries}}{{if .Body}}<article><header><b>{{.By}}</b> {{.Did}} on {{.Date}}</header>
{{- .Body}}{{range .Reactions}}<p>{{.}}</p>{{end}}</article>
{{else -}}
<p class="event"><b>{{.By}}</b> {{if .Link}}<a href="{{.Link}}">{{.Did}}</a>{{else}}{{.Did}}{{end}} on {{.Date}}</p>
{{end}}{{end}}`))
})

// threadPage shows an issue at its HTML address: as a page to a browser, else as its transcript. To all but a
// browser, any other path gives 501, so that an endpoint which is not modelled is never taken for "absent".
func (s *Sandbox) threadPage(w http.ResponseWriter, req *http.Request) {
	parts := strings.Split(req.URL.Path, "/")[1:]
	browser := strings.Contains(req.Header.Get("Accept"), "text/html")
	repo := s.Repo(strings.Join(parts[:min(2, len(parts))], "/"))
	var issue *Issue
	isThread := len(parts) == 4 && (parts[2] == "issues" || parts[2] == "pull")
	if isThread && repo != nil {
		number, _ := strconv.Atoi(parts[3])
		issue = repo.Issue(number)
	}
	switch {
	case browser && issue != nil:
		issue.page().write(w, http.StatusOK)
	case browser:
		view, status := repo.page(s.web + req.URL.Path)
		view.write(w, status)
	case issue != nil:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = fmt.Fprint(w, strings.ReplaceAll(issue.Transcript(), stableURL, s.web))
	case isThread:
		http.NotFound(w, req)
	default:
		http.Error(w, "The sandbox does not model "+req.Method+" "+req.URL.Path, http.StatusNotImplemented)
	}
}

func (v threadView) write(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	// A thread's images are not fetched.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.WriteHeader(status)
	_ = threadTemplate().Execute(w, v) // it fails only if the browser has gone
}

type threadView struct {
	Title, Summary string
	Entries        []entry
}

func (i *Issue) page() threadView {
	defer i.s.lock()()
	entries := []entry{{By: i.author, Did: "opened this", Date: i.created.Format(time.DateOnly), Body: rendered(i.body)}}
	for _, e := range i.timeline {
		next := entry{By: e.by, Did: i.describe(e), Date: e.at.Format(time.DateOnly)}
		if e.source != nil {
			next.Link = e.source.state().URL
		}
		if e.comment != nil {
			next.Body = rendered(e.comment.body)
			for _, r := range e.comment.reactions {
				next.Reactions = append(next.Reactions, r.by+" reacted with "+r.content)
			}
		}
		entries = append(entries, next)
	}
	return threadView{fmt.Sprintf("%s#%d: %s", i.Repo.fullName(), i.Number, i.title), i.summary(), entries}
}

var foldStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^<details><summary>([^<]+)</summary>$`)
})

// rendered leaves out raw HTML and unsafe links, so a fold becomes a heading.
func rendered(markdown string) template.HTML {
	var html strings.Builder
	source := []byte(foldStart().ReplaceAllString(markdown, "#### $1"))
	_ = goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(source, &html) // a Builder takes every write
	return template.HTML(html.String())
}
