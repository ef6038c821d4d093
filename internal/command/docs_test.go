package command

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/testenv"
)

func TestDocsAgreeWithTheTable(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "commands.md"))
	if err != nil {
		t.Fatal(err)
	}
	page := string(data)
	wanted := []string{
		HelpTable(), fmt.Sprintf("up to %d commands", maxPerComment),
		fmt.Sprint("1 to ", maxDays), fmt.Sprint("1 to ", maxRuns),
	}
	for _, want := range wanted {
		if !strings.Contains(page, want) {
			t.Errorf("docs/commands.md lacks:\n%s", want)
		}
	}
	_, picking, _ := strings.Cut(page, "add `test=ID` to")
	picking, _, _ = strings.Cut(picking, "\n")
	for _, e := range Table {
		takes := e.Name != Track && slices.ContainsFunc(e.options, func(a argument) bool { return a.key == testArg.key })
		if takes != strings.Contains(picking, "`"+string(e.Name)+"`") {
			t.Errorf("docs/commands.md is wrong about test=ID for %s", e.Name)
		}
	}
	for line := range strings.Lines(page) {
		// An example is right, or the page shows its answer.
		if found := Parse(line); found != nil && !strings.Contains(page, found[0].Problem) {
			t.Errorf("%s: %s", strings.TrimSpace(line), found[0].Problem)
		}
	}
}
