package bot

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/flaketender/flaketender/internal/command"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/message"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// A person's commands past these counts an hour, in one repository, get no answer at all.
	commandsPerHour         = 100
	strangerCommandsPerHour = 10
)

// order is a stored command and what is to be said about it.
type order struct {
	store.Command
	// answer is the reply to a refused command; one that is refused with none is ignored.
	answer message.Message
	// unanswered is true until its comment has had its reaction and any reply.
	unanswered bool
}

func (o order) dismisses() bool { return o.Name == command.Not && o.State == store.CommandAccepted }

func (o order) key() string {
	return "command-" + strconv.FormatInt(o.Comment, 10) + "-" + strconv.Itoa(o.N)
}

// action is the record of what a command led to.
func (o order) action(number int, kind string) store.Action {
	return store.Action{Number: number, Key: o.key(), Kind: kind, Reason: o.Author + " asked with " + command.Prefix + " " + string(o.Name) + "."}
}

// outcome is what came of carrying out a command.
type outcome struct {
	answer message.Message
	// state is CommandDone unless set.
	state store.CommandState
}

func answer(m message.Message) (outcome, error) { return outcome{answer: m}, nil }

func refuse(m message.Message) (outcome, error) {
	return outcome{answer: m, state: store.CommandRefused}, nil
}

func (r *repository) orders(ctx context.Context, number int) ([]order, error) {
	commands, err := r.store.Commands(ctx, r.ID, number)
	orders := make([]order, len(commands))
	for n, c := range commands {
		orders[n] = order{Command: c, unanswered: c.State == store.CommandNew}
	}
	return orders, err
}

func (i *issue) loadCommands(ctx context.Context) (err error) {
	i.commands, err = i.orders(ctx, i.rec.Number)
	return err
}

// admit accepts or refuses a new command by its author's rights, which GitHub is asked for.
// exempt may accept one whose author lacks them.
func (r *repository) admit(ctx context.Context, o *order, roles map[string]github.Role, exempt bool) error {
	earlier, err := r.store.CommandsBefore(ctx, r.ID, o.Command, time.Hour)
	if err != nil {
		return err
	}
	role, known := roles[o.Author]
	if !known && earlier < commandsPerHour && (o.Needs > command.Anyone || earlier >= strangerCommandsPerHour) {
		if role, err = r.role(ctx, o.Author, 0); err != nil {
			return err
		}
		roles[o.Author] = role
	}
	needed := map[command.Role]github.Role{command.Triage: github.RoleTriage, command.Write: github.RoleWrite}[o.Needs]
	o.State = store.CommandRefused
	switch {
	case earlier >= commandsPerHour, earlier >= strangerCommandsPerHour && role < github.RoleTriage:
	case o.Problem != "":
		o.answer = message.Mistyped{Problem: o.Problem}
	case role < needed && !exempt:
		o.answer = message.Denied{Command: o.Command.Command}
	default:
		o.State = store.CommandAccepted
	}
	return nil
}

// admitCommands judges the new commands in order, and stops at one that cannot be judged yet.
func (i *issue) admitCommands(ctx context.Context) {
	roles := map[string]github.Role{}
	for n := range i.commands {
		o := &i.commands[n]
		if o.State != store.CommandNew {
			continue
		}
		err := i.admit(ctx, o, roles, false)
		if err == nil && o.State == store.CommandAccepted {
			o.answer, err = i.checkNumber(ctx, *o)
		}
		if !i.note(err) {
			o.State = store.CommandNew
			return
		}
		if o.answer != nil {
			o.State = store.CommandRefused
		}
	}
}

// checkNumber says what is wrong with the #N of a command, before it becomes a fact.
func (i *issue) checkNumber(ctx context.Context, o order) (message.Message, error) {
	switch o.Name {
	case command.FixedBy:
		_, err := i.gh.Pull(ctx, o.Number)
		if absent(err) {
			return message.NoSuchPull{Number: o.Number}, nil
		}
		return nil, err
	case command.Duplicate:
		original, err := i.gh.Issue(ctx, o.Number)
		if absent(err) {
			return message.NoSuchIssue{Number: o.Number}, nil
		}
		rec, _, recErr := i.store.Issue(ctx, i.ID, o.Number)
		if original.IsPull || o.Number == i.rec.Number || rec.Status.DuplicateOf != 0 {
			return message.OwnDuplicate, nil
		}
		return nil, errors.Join(err, recErr)
	default:
		return nil, nil
	}
}

// obey carries out the issue's commands in order, up to the first comment that waits on a failed look-up.
func (i *issue) obey(ctx context.Context) error {
	ready := i.commands
	if n := slices.IndexFunc(ready, i.mustWait); n >= 0 {
		if i.needsUnreadWorkflow(ready[n]) {
			i.note(errWorkflowUnread)
		}
		ready = ready[:slices.IndexFunc(ready, func(o order) bool { return o.Comment == ready[n].Comment })]
	}
	return i.answerCommands(ctx, i.rec.Number, ready, i.carryOut)
}

func (i *issue) mustWait(o order) bool {
	due := o.State == store.CommandAccepted || o.State == store.CommandWaiting
	return o.State == store.CommandNew || due && (i.sourceUnread && handlers[o.Name].needs == foundTests || i.needsUnreadWorkflow(o))
}

var errWorkflowUnread = errors.New("a command waits until GitHub says whether the sweep workflow is there")

// needsUnreadWorkflow keeps a failed look-up from being answered as a missing workflow.
func (i *issue) needsUnreadWorkflow(o order) bool {
	return i.setup.Partial && !i.setup.HasWorkflow && slices.Contains([]command.Name{command.Sweep, command.Bisect, command.Pin}, o.Name)
}

// answerCommands takes one comment at a time: its commands, then one reaction
// and at most one reply. Only then are they stored as answered, so each step must bear repeating.
func (r *repository) answerCommands(ctx context.Context, number int, orders []order, carryOut func(context.Context, order) (outcome, error)) error {
	for len(orders) > 0 {
		end := slices.IndexFunc(orders, func(o order) bool { return o.Comment != orders[0].Comment })
		if end < 0 {
			end = len(orders)
		}
		if err := r.answerComment(ctx, number, orders[:end], carryOut); err != nil {
			return err
		}
		orders = orders[end:]
	}
	return nil
}

func (r *repository) answerComment(ctx context.Context, number int, orders []order, carryOut func(context.Context, order) (outcome, error)) error {
	var answers message.Several
	var changed []store.Command
	reaction, key := "", "reply-"+strconv.FormatInt(orders[0].Comment, 10)
	for _, o := range orders {
		was := o.State
		if was == store.CommandAccepted || was == store.CommandWaiting {
			result, err := explained(carryOut(ctx, o))
			if err != nil {
				return err
			}
			o.State, o.answer = result.state, result.answer
		}
		if !o.unanswered && o.State == was {
			continue
		}
		switch {
		case !o.unanswered:
			key += "-" + strconv.Itoa(o.N)
		case o.State != store.CommandRefused && reaction == "":
			reaction = "+1"
		case o.State == store.CommandRefused && o.answer != nil:
			reaction = "confused"
		}
		answers, changed = append(answers, o.answer), append(changed, o.Command)
	}
	if len(changed) == 0 {
		return nil
	}
	if err := r.acknowledge(ctx, orders[0], store.Action{Number: number, Key: key}, reaction, answers); err != nil && !refused(err) {
		return err
	}
	return r.store.SetCommandStates(ctx, r.ID, number, changed...)
}

// explained turns GitHub's refusal of a command's write into its answer.
func explained(result outcome, err error) (outcome, error) {
	if missing, ok := errors.AsType[*github.MissingPermission](err); ok && missing.Name != "" {
		return refuse(message.MissingPermission{Name: missing.Name})
	}
	if err != nil && refused(err) {
		return refuse(message.GitHubRefused{Reason: err.Error()})
	}
	if result.state == "" {
		result.state = store.CommandDone
	}
	return result, err
}

func (r *repository) acknowledge(ctx context.Context, o order, reply store.Action, reaction string, answers message.Several) error {
	may, err := r.mayWrite()
	if err != nil {
		return err
	}
	if reaction != "" && may {
		if err := unlessAbsent(r.gh.React(ctx, o.Comment, reaction)); err != nil && !refused(err) {
			return err
		}
	}
	reply.Kind, reply.Reason = "reply", "A command from "+o.Author+" needed an answer."
	return r.say(ctx, reply, answers)
}
