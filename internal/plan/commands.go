package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/effect"
	"github.com/flaketender/flaketender/internal/gather"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/templates"
)

// result is what a command comes to.
type result struct {
	// effects come first. If GitHub refuses one, that is the reply.
	effects []effect.Effect
	reply   string
	// state is CommandDone unless set.
	state issue.CommandState
}

// notYet is the state of a command that waits for an answer or for its effects.
const notYet = issue.CommandAccepted

func answer(reply string) result { return result{reply: reply} }
func refuse(reply string) result { return result{reply: reply, state: issue.CommandRefused} }

// lookUp returns the answer to a question, or else the result with which its command stops.
func lookUp[T any](p *planner, answers gather.Answers[T], q gather.Question) (_ T, stop *result) {
	found, asked := answers.To(q)
	switch {
	case !asked:
		p.ask(q)
	case found.Err == nil:
		return found.Value, nil
	case github.Refused(found.Err):
		return found.Value, new(refuse(templates.GitHubRefused(found.Err)))
	}
	return found.Value, &result{state: notYet}
}

// runCommands takes one comment at a time, in order, up to the first that has to wait.
func (p *planner) runCommands() {
	if p.waitsForWorkflow() {
		p.Err = errors.Join(p.Err, errors.New("a command waits until GitHub says whether the sweep workflow is there"))
	}
	for rest := p.s.Commands; len(rest) > 0 && !p.halted(); {
		comment := list.Filter(rest, func(c issue.Command) bool { return c.Comment == rest[0].Comment })
		if slices.ContainsFunc(comment, p.mustWait) {
			return
		}
		results := make([]result, len(comment))
		for n, c := range comment {
			if results[n] = p.resultOf(c); results[n].state == notYet {
				return
			}
		}
		p.acknowledge(comment, results)
		rest = rest[len(comment):]
	}
}

// mustWait is true of a command that rests on a look-up that failed.
func (p *planner) mustWait(c issue.Command) bool {
	unread := p.s.SourceUnread && handlers[c.Name].needs == foundTests
	return c.State == issue.CommandNew || c.Due() && unread || p.needsUnreadWorkflow(c)
}

// needsUnreadWorkflow keeps a failed look-up from being answered as a missing workflow.
func (p *planner) needsUnreadWorkflow(c issue.Command) bool {
	return c.Due() && handlers[c.Name].sweeps && p.s.Machines.WorkflowUnread
}

func (p *planner) waitsForWorkflow() bool {
	return slices.ContainsFunc(p.s.Commands, p.needsUnreadWorkflow)
}

// resultOf carries a command out, or says what came of it.
func (p *planner) resultOf(c issue.Command) result {
	if !c.Due() {
		return result{reply: templates.Refusal(c), state: c.State}
	}
	r, known := p.results[c.Key()]
	if !known {
		if r = p.carryOut(c); r.state == notYet {
			return r
		}
		r.state = cmp.Or(r.state, issue.CommandDone)
		p.results[c.Key()] = r
	}
	for _, e := range r.effects {
		switch outcome := p.Outcomes[e.Key]; {
		case !p.tried(e.Key):
			p.Again = p.do(r.effects...)
			return result{state: notYet}
		case outcome.NoRoom && c.Name == command.Rerun:
			return refuse(templates.RerunCap)
		case outcome.NoRoom:
			return refuse(templates.NoBudget)
		case outcome.Err != nil:
			return refuse(templates.GitHubRefused(outcome.Err))
		}
	}
	return r
}

// acknowledge answers a comment's new commands, and those that have stopped waiting.
func (p *planner) acknowledge(comment []issue.Command, results []result) {
	var write effect.Acknowledge
	var replies []string
	key := []string{"reply", strconv.FormatInt(comment[0].Comment, 10)}
	for n, c := range comment {
		r := results[n]
		switch {
		case !c.Judged && r.state == c.State:
			continue
		case !c.Judged:
			key = append(key, strconv.Itoa(c.N))
		case r.state != issue.CommandRefused:
			write.Reaction = cmp.Or(write.Reaction, "+1")
		case c.Refusal != issue.TooMany:
			write.Reaction = "confused"
		}
		c.State = r.state
		replies, write.Commands = append(replies, r.reply), append(write.Commands, c)
	}
	if write.Reply = templates.Reply(replies...); len(write.Commands) > 0 {
		reason := "A command from " + comment[0].Author + " needed an answer."
		p.do(newEffect(strings.Join(key, "-"), "reply", reason, write))
	}
}

// onCommand is an effect that a command leads to. Several are told apart by a suffix to the key.
func onCommand(c issue.Command, suffix, kind string, write effect.Write) effect.Effect {
	return newEffect(c.Key()+suffix, kind, fmt.Sprintf("%s asked with %s %s.", c.Author, command.Prefix, c.Name), write)
}
