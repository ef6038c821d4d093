package plan

import (
	"fmt"

	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/policy"
)

// tendPulls labels the bot's new pull requests and asks for their review, and deletes the branches of those that
// have ended. Nothing waits on either.
func (p *planner) tendPulls() {
	if p.s.Live == nil || !p.mayDecide() {
		return
	}
	for _, pr := range p.Record.PRs {
		tend := func(kind, reason string, write effect.Write) {
			p.do(optional(newEffect(fmt.Sprint(kind, "-", pr.Number), kind, fmt.Sprintf(reason, pr.Number), write)))
		}
		switch open := pr.State == policy.PROpen; {
		case open && pr.Unannounced:
			tend("announce_pull", "The config gives #%d labels or reviewers.", effect.Announce{Number: pr.Number})
		case !open && pr.Branch != "":
			tend("delete_branch", "#%d has been merged or closed.", effect.DeleteBranch{Number: pr.Number})
		}
	}
}
