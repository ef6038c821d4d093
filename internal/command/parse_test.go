package command

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
)

var rightCommands = map[string]Command{
	"/flaky":                                  {Name: Track, Needs: Triage},
	"/flaky test=TestA":                       {Name: Track, Needs: Triage, Test: "TestA"},
	"  /FLAKY\u00a0Help \r\n":                 {Name: Help},
	"/flakey help":                            {Name: Help},
	"@flaketender status":                     {Name: Status},
	"/flaky not flaky":                        {Name: Not, Needs: Triage},
	"/flaky not a flake, it's a real bug":     {Name: Not, Needs: Triage},
	"/flaky repro 007":                        {Name: Repro, Seed: "007"},
	`/flaky repro test="cart adds an item"`:   {Name: Repro, Test: "cart adds an item"},
	"/flaky status TEST=“a b”":                {Name: Status, Test: "a b"},
	"/flaky test a.py::t[x=1  'y']":           {Name: Test, Needs: Triage, Test: "a.py::t[x=1  'y']"},
	"/flaky drop `Cart adds`":                 {Name: Drop, Needs: Triage, Test: "Cart adds"},
	"/flaky seed -12 GOOD":                    {Name: Seed, Needs: Triage, Seed: "-12", Good: true},
	"/flaky hold 14 days":                     {Name: Hold, Needs: Triage, Days: 14},
	"/flaky fixed-by #15.":                    {Name: FixedBy, Needs: Triage, Number: 15},
	"/flaky duplicate 3":                      {Name: Duplicate, Needs: Triage, Number: 3},
	"/flaky close WontFix":                    {Name: Close, Needs: Triage, Text: "wontfix"},
	"/flaky sweep pr=#4 500 seed=0xBEEF":      {Name: Sweep, Needs: Write, Runs: 500, Seed: "0xBEEF", PR: 4},
	"/flaky quarantine it's slow mode=gate":   {Name: Quarantine, Needs: Write, Text: "it's slow", Mode: "gate"},
	"/flaky bisect good=v1.2.0~3":             {Name: Bisect, Needs: Write, Text: "v1.2.0~3"},
	"/flaky rerun https://h/a/actions/runs/1": {Name: Rerun, Needs: Write, Text: "https://h/a/actions/runs/1"},
	"```\nlog\n```\n/flaky unpin <!-- x -->":  {Name: Unpin, Needs: Write},
	"> ```\n> log\n\n/flaky not":              {Name: Not, Needs: Triage},
}

func TestParseReadsArguments(t *testing.T) {
	for body, want := range rightCommands {
		if diff := cmp.Diff([]Command{want}, Parse(body)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", body, diff)
		}
	}
}

func TestParseIgnoresWhatIsOnlyShown(t *testing.T) {
	for _, body := range []string{
		"try /flaky close", "> /flaky close", "`/flaky close`", "    /flaky close",
		"\t/flaky close", "/flakyclose", "/flaky/path.go", "/flake8 src", "@flaketender thanks!",
		"```\n/flaky close\n```", "~~~\n```\n/flaky close", "````\n```\n/flaky close\n````", "- ```\n  /flaky close\n  ```",
		"<!--\n/flaky close\n-->", "<pre>\n/flaky close\n</pre>", "<blockquote>\n/flaky close\n</blockquote>",
	} {
		if got := Parse(body); got != nil {
			t.Errorf("%q gave %+v", body, got)
		}
	}
}

func TestWrongCommandGetsNearestForm(t *testing.T) {
	for body, want := range map[string]string{
		"/flaky quarentine":          "`/flaky quarantine [WHY]",
		"/flake quarantine":          "`/flaky quarantine [WHY]",
		"/flakey":                    "Did you mean `/flaky`?",
		"@flaketender close":         "`/flaky close",
		"/flaky not flaky any more":  "`/flaky not`",
		"/flaky pni":                 "`/flaky pin [SEED]`",
		"/flaky skip":                "`/flaky quarantine [WHY]",
		"/flaky fixed by #3":         "`/flaky fixed-by #N`",
		"/flaky dup #3":              "`/flaky duplicate #N`",
		"/flaky @everyone":           "`/flaky help`",
		"/flaky seed":                "`/flaky seed N [good]`",
		"/flaky seed bad":            "decimal or hex",
		"/flaky pin $(id)":           "decimal or hex",
		"/flaky hold 0":              "1 to 3650 days",
		"/flaky hold 2 weeks":        "in days",
		"/flaky test":                "`/flaky test ID`",
		"/flaky unpin test=a b":      "in quotes",
		"/flaky close it":            "`fixed`, `wontfix` or `gone`",
		"/flaky not sure about this": "`/flaky not`",
		"/flaky bisect good=--exec":  "commit, tag or branch",
		"/flaky quarantine mode=off": "`skip` or `gate`",
	} {
		if got := Parse(body); len(got) != 1 || !strings.Contains(got[0].Problem, want) {
			t.Errorf("%q gave %+v, want a problem with %q", body, got, want)
		}
	}
}

func TestCommandsPastTheCapAreRefusedOnce(t *testing.T) {
	got := Parse(strings.Repeat("/flaky status\n", 3*maxPerComment))
	if len(got) != maxPerComment+1 || got[maxPerComment-1].Problem != "" || got[maxPerComment].Problem == "" {
		t.Errorf("got %+v", got)
	}
}

func FuzzParse(f *testing.F) {
	for body := range rightCommands {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		commands := Parse(body)
		for _, c := range commands {
			entry, known := lookup(c.Name)
			if c.Problem == "" && (!known || c.Needs != entry.Needs) || c.Seed != "" && !flake.ValidSeed(c.Seed) {
				t.Errorf("unsafe command %+v", c)
			}
		}
		stored, err := json.Marshal(commands)
		var loaded []Command
		if err != nil || json.Unmarshal(stored, &loaded) != nil || !cmp.Equal(commands, loaded) {
			t.Errorf("%+v came back from JSON as %+v (%v)", commands, loaded, err)
		}
		quoted := Parse("> " + strings.ReplaceAll(body, "\n", "\n> "))
		if len(quoted) > 0 {
			t.Errorf("quoting left %+v", quoted)
		}
	})
}
