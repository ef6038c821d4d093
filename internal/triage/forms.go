package triage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// form is the template with which another bot files its issues.
type form struct {
	// sign is text that only its issues have. It and test see "title: ", the title, a line break and the description.
	sign string
	// test finds the test, and id writes its groups as a name.
	test func() *regexp.Regexp
	id   string
	// language is the ending of a source file, where that settles the runner.
	language string
	// seedVariable sets the seed that its tests print.
	seedVariable string
	// flakes is true if it files only flaky tests, and counts if it files failures that recur.
	flakes, counts bool
	// disables is true if the test is skipped, or its failure ignored, for as long as the issue is open.
	disables bool
	// label is the bot's own for a flaky test, where the name does not show that.
	label string
}

// forms is searched in order, so that a bot's narrower form comes first.
var forms = []form{
	{ // watchflakes
		sign: "#!watchflakes", flakes: true, language: ".go",
		test: kit.Lazy(`pkg == "([^"]+)" && test == "(Test[^"]+)"`), id: "$1.$2",
	},
	{ // PyTorch
		sign: "title: DISABLED ", counts: true, disables: true, language: ".py", label: "module: flaky-tests",
		test: kit.Lazy("(?s)^title: DISABLED (\\w+) \\(\\w+\\.(\\w+)\\).*Test file path: `(?:test/)?([^`]+\\.py)`"),
		id:   "test/$3::$2::$1",
	},
	{sign: ".WorkItemExecution", counts: true, disables: true}, // .NET, for a whole assembly
	{ // .NET, whose builds pass in spite of a known error
		sign: "Build error leg or test failing:", counts: true, disables: true, language: ".cs",
		test: kit.Lazy(`leg or test failing: *(\w+(?:\.\w+){2,})\s`), id: "$1",
	},
	{sign: kibana, counts: true, language: ".js", test: kit.Lazy(`^title: Failing test: Jest .*? - (.+)`), id: "$1"},
	{sign: kibana, counts: true, test: kit.Lazy(`^title: Failing test: .*? - (.+)`), id: "$1"},
	{sign: "**Reproduction Line:**", counts: true}, // Elasticsearch, whose line is read as any posted command is
	{ // CockroachDB
		sign: "This test on roachdash", counts: true, language: ".go", seedVariable: "COCKROACH_RANDOM_SEED",
		test: kit.Lazy(`^title: (?:pkg/)?([\w/]+): (Test\w+) failed`), id: "pkg/$1.$2",
	},
	{sign: flakybot, language: ".go", test: kit.Lazy(`^title: [\w/]+: (Test\S+) failed\n`), id: "$1"},
	{sign: flakybot, language: ".py", test: kit.Lazy(`^title: ([\w.]+): (test_\S+) failed\n`), id: "$1.$2"},
	{sign: flakybot, test: kit.Lazy(`^title: ([\w.]+): (\w+) failed\n`), id: "$1.$2"},
	{sign: flakybot, test: kit.Lazy(`^title: (.+?): (.+) failed\n`), id: "$1 > $2"},
}

const (
	kibana = "A test failed on a tracked branch"
	// flakybot files every failure, and says in a comment when one turns out to be a flake.
	flakybot = "flakybot: quiet"
)

// readForm takes the test from a bot's template, in place of what the title seems to name.
func (p *post) readForm(title, body string) {
	text := "title: " + title + "\n" + body
	for _, f := range forms {
		if !strings.Contains(text, f.sign) {
			continue
		}
		if p.form = f; f.test == nil {
			return
		}
		if groups := f.test().FindStringSubmatchIndex(text); groups != nil {
			id := head(string(f.test().ExpandString(nil, f.id, text, groups)), maxNameBytes)
			p.mentions = slices.DeleteFunc(p.mentions, func(m mention) bool { return m.weight == namedInTitle })
			p.mentions = slices.Insert(p.mentions, 0, mention{text: id, weight: namedInTitle, runner: runner.OfFile(f.language)})
			return
		}
	}
}
