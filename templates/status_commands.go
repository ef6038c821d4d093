package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
	"github.com/flaketender/flaketender/internal/proof"
)

// howToSee gives the best command for a test, or says why there is none.
func (w writer) howToSee(test issue.TestStatus) string {
	if !hasCommand(test) {
		return when(!w.over(test), w.noCommand(test))
	}
	lead := either(w.over(test) || fixStands(test), "To check it", "To see it")
	seeds := list.First(test.Repro.Replay, maxReplays)
	command := cmp.Or(
		reproduced(test.Reproduction),
		captioned(lead+", replay "+either(len(seeds) > 1, "the seeds", "a seed")+" that failed:", fence("sh", seeds...)),
		captioned(lead+", repeat the test. This stops at the first failure:", fence("sh", test.Repro.Repeat)),
	)
	inVain := test.Evidence.InVain.Runs > 0 && test.Evidence.Way == nil && !w.over(test)
	return paragraphs(command, sentences(
		pastMarks(test), when(reproduced(test.Reproduction) == "", plain(test.Repro.Caveat)),
		when(inVain, "The bot's last "+w.running(plural(test.Evidence.InVain.Runs, "run"))+" did not make it fail."),
	))
}

func hasCommand(test issue.TestStatus) bool {
	return reproduced(test.Reproduction)+fence("sh", test.Repro.Replay...)+fence("sh", test.Repro.Repeat) != ""
}

// setRunner says how to tell the bot of a runner.
const setRunner = "Give `runner` and `command` under `paths` in `" + config.Path + "`; " +
	"with `runner: custom`, any command will do."

func (w writer) noCommand(test issue.TestStatus) string {
	if test.Test.Runner != "" && test.Repro.Caveat != "" {
		return plain(test.Repro.Caveat)
	}
	logged := w.HasLog || mainFailure(test).Message != ""
	return sentences("There is no command for it yet, as its test runner is unknown.", setRunner,
		when(!logged, "The output of a failed run, pasted here, may also show the runner."))
}

// reproduced gives the command that a search found to work, with its rate.
func reproduced(found *proof.Reproduction) string {
	if found == nil || fence("sh", found.Command) == "" {
		return ""
	}
	plainly := when(found.Recipe.Provokes() && found.Plain.Runs > 0,
		fmt.Sprintf(", against %d of %d ordinary ones", found.Plain.Failed, found.Plain.Runs))
	tool := when(strings.HasPrefix(found.Command, "flaketender "), ", with the bot's command-line tool")
	return paragraphs(
		"This made it fail in "+rate(found.Failed, found.Runs)+plainly+tool+":", fence("sh", found.Command),
		sentences(plain(found.Hint), when(!found.Compared, "No log shows whether that is the failure that was reported.")),
	)
}

// pastMarks says what a pin or skip means for the test's commands.
func pastMarks(test issue.TestStatus) string {
	hidden := list.Filter(test.Remedies, func(r policy.Remedy) bool { return !r.Gate })
	if n := slices.IndexFunc(hidden, func(r policy.Remedy) bool { return !r.Liftable }); n >= 0 {
		return "Take the " + mark(hidden[n].Kind) + " out first, or this may pass."
	}
	return when(len(hidden) > 0, "The `flaketender` tool runs it without its "+marks(test)+", in a copy of your checkout.")
}

// otherCommands are those that howToSee leaves out.
func otherCommands(test issue.TestStatus) string {
	repro, found := test.Repro, reproduced(test.Reproduction) != ""
	return paragraphs(
		when(found, captioned("Replay the seeds that failed:", fence("sh", list.First(repro.Replay, maxReplays)...))),
		when(found || len(repro.Replay) > 0, captioned("Repeat it until it fails:", fence("sh", repro.Repeat))),
		captioned("Without `flaketender`, once you have taken the "+marks(test)+" out:", fence("sh", test.OwnCommand)),
		captioned("In PowerShell:", fence("powershell", repro.PowerShell...)),
	)
}

// seedAdvice is for a failure that a seed might explain, had one been logged.
func seedAdvice(test issue.TestStatus) string {
	unexplained := len(test.Seeds) == 0 && test.Finding.Cause != flake.ByChance && test.Reproduction == nil
	return when(unexplained && test.Repro.Repeat != "" && test.Repro.HowToLog != "",
		"No random seed was logged. "+test.Repro.HowToLog)
}
