package sandbox

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"time"
)

// page is what a browser sees at an address that is no thread's: a run, or the list of threads. The Repo may be nil.
func (r *Repo) page(address string) (view threadView, status int) {
	missing := threadView{Title: "Not found", Summary: "The simulation has no page at this address."}
	if r == nil {
		return missing, http.StatusNotFound
	}
	defer r.s.lock()()
	for _, run := range r.runs {
		if strings.HasPrefix(address+"/", run.htmlURL()+"/") {
			return run.page(), http.StatusOK
		}
	}
	if address != r.htmlURL() {
		return missing, http.StatusNotFound
	}
	view.Title = r.fullName()
	for _, i := range r.issues {
		if i.present() {
			did, date := fmt.Sprintf("opened #%d: %s", i.Number, i.title), i.created.Format(time.DateOnly)
			view.Entries = append(view.Entries, entry{By: i.author, Did: did, Date: date, Link: i.state().URL})
		}
	}
	return view, http.StatusOK
}

func (run *Run) page() threadView {
	view := threadView{
		Title:   fmt.Sprintf("%s #%d: %s", run.Name, run.number, run.title),
		Summary: fmt.Sprintf("%.7s on %s: %s", run.Commit, run.Branch, cmp.Or(run.conclusion, "in progress")),
	}
	for _, j := range run.jobs {
		log := "<pre>" + template.HTMLEscapeString(cmp.Or(j.Log, "This job has no log.")) + "</pre>"
		view.Entries = append(view.Entries,
			entry{By: j.Name, Did: "ended in " + j.Conclusion, Date: j.finished.Format(time.DateOnly), Body: template.HTML(log)})
	}
	return view
}
