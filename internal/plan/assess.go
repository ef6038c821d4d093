package plan

import (
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/digest"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/runner"
)

// assess has the policy decide, and describes the result.
func (p *planner) assess() {
	p.assessed = p.s.Assess(p.cfg, p.s.Readable, p.now)
	p.Record = p.assessed.Record
	if dashboard := p.s.Repo.Dashboard; dashboard != "" {
		p.Record.Status.DashboardURL = dashboard + "/issues/" + strconv.Itoa(p.Record.Number)
	}
	for n := range p.Record.Subjects {
		s := &p.Record.Subjects[n]
		p.updateRepro(s, p.assessed.Failing[n])
		p.Record.Status.Tests[n].SetCommands(s.Repro, p.assessed.Failing[n])
	}
}

// updateRepro asks for a test's commands only when what they rest on has changed, as that may take API calls.
func (p *planner) updateRepro(s *issue.Subject, failing runner.Failing) {
	key := digest.Of(s.Runnable(), failing, s.Source.Commit, p.cfg.Paths)
	if key == s.ReproKey {
		return
	}
	q := gather.Repro{Test: s.Runnable(), Failing: failing, InSource: s.Source.Commit != ""}
	switch answer, asked := p.s.Repros.To(q); {
	case !asked:
		p.ask(q)
	case answer.Err == nil:
		s.Repro, s.ReproKey = answer.Value, key
	case s.ReproKey == "":
		s.Repro = answer.Value
	}
}

// readIfWriting lets stored facts serve for sweeps and for editing the comment,
// so that an unchanged issue costs no API call. Any other write needs a fresh reading.
func (p *planner) readIfWriting() {
	writes := slices.ContainsFunc(p.assessed.Decision.Actions, changesFacts) || p.commentMissing()
	commentGone := github.Absent(p.Outcomes[p.editKey()].Err)
	if p.s.Live == nil && (writes || commentGone || len(p.s.Failed) > 0) {
		p.ask(gather.Reading{})
	}
}

// paceFirstLook paces the first comments on old issues. One that must wait is put back as unread.
func (p *planner) paceFirstLook() {
	const key = "first-look"
	s, rec := p.s, &p.Record
	begun := s.Visit.Prompted || len(s.Commands)+len(s.Actions) > 0 || rec.Comment.ID != 0
	old := rec.Backlog && rec.Thread.Open && !s.Pace.Off
	if !old || begun || s.Live == nil {
		return
	}
	allowance := policy.BacklogAllowance(p.cfg)
	if !s.Pace.Allows(allowance) || p.Outcomes[key].NoRoom {
		rec.TrackedAt, rec.Thread.ReadAt = time.Time{}, time.Time{}
		p.lookAgainAt(policy.Tomorrow(p.now))
		return
	}
	p.Again = p.do(effect.Effect{Action: issue.Action{Key: key}, Allowances: []policy.Allowance{allowance}})
}

// answerFirst gives the labels and the comment before any linked log is read, or command carried out.
func (p *planner) answerFirst() {
	if p.Record.Comment.ID == 0 && p.s.Live != nil {
		before := len(p.Effects)
		p.addLabels()
		p.updateComment()
		p.Again = len(p.Effects) > before
	}
}

func (p *planner) followLinks() {
	if p.s.Live != nil && p.s.LinksDue(p.now) && !p.s.LinksFollowed && !p.halted() {
		p.ask(gather.Links{})
	}
}
