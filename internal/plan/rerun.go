package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/triage"
	"github.com/flaketender/flaketender/templates"
)

// authorReruns is how many re-runs a day a pull request's author may ask for without write access.
const authorReruns = 3

// rerun re-runs the failed jobs of the run that the command names. With none, it takes
// those on a pull request's head, or the last run that an issue's thread links to.
func (p *planner) rerun(c issue.Command, _ []int) (r result) {
	pull := p.s.Pull
	onlyAuthor := pull != nil && c.Role < github.RoleWrite
	if onlyAuthor {
		place := onCommand(c, "-place", "", nil)
		place.Holder = c.Key()
		place.Allowances = []policy.Allowance{{Name: fmt.Sprint("rerun/", pull.Number), Limit: authorReruns}}
		r.effects = append(r.effects, place)
	}
	var runs []github.Run
	if q := p.runsToRerun(c); q != (gather.Runs{}) {
		var stop *result
		if runs, stop = lookUp(p, p.s.Runs, q); stop != nil {
			return *stop
		}
	}
	r.reply, r.state = templates.NoFailedRun, issue.CommandRefused
	for _, run := range runs {
		e := onCommand(c, fmt.Sprint("-", run.ID), "rerun", effect.Rerun{Run: run})
		failed := github.Unsuccessful(run.Conclusion) && run.Workflow != p.cfg.Sweep.Workflow
		if allowed := !onlyAuthor || run.HeadSHA == pull.HeadSHA; allowed && (failed || p.s.Actions.Has(e.Key)) {
			r = result{effects: append(r.effects, e)}
		}
	}
	return r
}

func (p *planner) runsToRerun(c issue.Command) gather.Runs {
	links := p.Record.Thread.Report.Links
	if c.Text != "" {
		links = triage.Read(triage.Thread{Posts: []triage.Post{{Body: c.Text}}}, triage.Options{}).Links
	} else if p.s.Pull != nil {
		return gather.Runs{Commit: p.s.Pull.HeadSHA}
	}
	for _, link := range slices.Backward(links) {
		if link.Kind == triage.ActionsLink && link.Run != 0 && strings.EqualFold(link.Repo, p.s.Repo.FullName) {
			return gather.Runs{ID: link.Run}
		}
	}
	return gather.Runs{}
}
