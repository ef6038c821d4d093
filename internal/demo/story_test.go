package demo

import (
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/testenv"
	"github.com/flaketender/flaketender/internal/testenv/browser"
)

// failOnWrite fails a test in which the server logs a warning.
type failOnWrite struct{ t *testing.T }

func (f failOnWrite) Write(line []byte) (int, error) {
	f.t.Errorf("the server logged: %s", line)
	return len(line), nil
}

// start returns a demo, and the text that it shows, which is logged if the test fails.
func start(t *testing.T) (*Demo, *strings.Builder) {
	t.Helper()
	manifest, err := os.ReadFile(filepath.Join(testenv.Root(), "app.yml"))
	if err != nil {
		t.Fatal(err)
	}
	shown := new(strings.Builder)
	log := slog.New(slog.NewTextHandler(failOnWrite{t}, &slog.HandlerOptions{Level: slog.LevelWarn}))
	d, err := Start(t.Context(), Options{Manifest: manifest, OnEvent: NewScreen(shown, 0, false).Show, Log: log})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Log(shown)
		}
	})
	return d, shown
}

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		_, rest, found := strings.Cut(text, part)
		if !found {
			t.Fatalf("%q is missing, or out of order", part)
		}
		text = rest
	}
}

func TestTheStoryGoesFromReportToClose(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	d, shown := start(t)
	if err := d.Story(t.Context()); err != nil {
		t.Fatal(err)
	}
	inOrder(t, shown.String(),
		"reporter opened issue #1", "labelled #1: flaky, test", "commented on #1",
		"SHOP_SEED=", "sweep of TestPrice", "the seed decides",
		"/flaky pin", "opened pull request #2", `+  t.Setenv("SHOP_SEED"`, "maintainer merged #2",
		"reporter opened issue #3", "sweep of TestReceipt", " passed, ",
		"opened pull request #4", "+  t.Skip(", "maintainer merged #4",
		"maintainer merged #5", "before the change and 0 of", `-  t.Setenv("SHOP_SEED"`,
		"closed #1 as completed", "closed #3 as completed",
		"ran flaketender reproduce --test TestDispatch",
	)
	for _, raw := range []string{"<!--", "<details", "<sub", "**", "```", "\x1b"} {
		if strings.Contains(shown.String(), raw) {
			t.Errorf("%q was shown", raw)
		}
	}
	original, err := sourceFiles("_shop")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"price_test.go", "receipt_test.go"} {
		if got := d.repos[0].Files("")[name]; got != original[name] {
			t.Errorf("the lifts left %s as:\n%s", name, got)
		}
	}

	if err := d.Sequel(t.Context()); err != nil {
		t.Fatal(err)
	}
	var open []bool
	for _, issue := range d.Outcome().Issues {
		open = append(open, issue.Open)
	}
	if want := []bool{false, false, true, true}; !slices.Equal(open, want) {
		t.Errorf("after the sequel the issues are open: %v, want %v", open, want)
	}

	t.Run("in a browser", func(t *testing.T) {
		tab := browser.Open(t)
		tab.Visit(d.server.URL() + "/repos/" + d.repos[0].FullName() + "/issues/1")
		tab.Shows("Sign in", "What makes it fail", "Before and after the fix")
		tab.Visit(d.URL())
		tab.Follow("#submit")
		tab.Shows("TestTax", "TestCharge")
		tab.Inspect("demo-repository")
		tab.Visit(d.Outcome().Issues[0].URL)
		tab.Shows("TestPrice is flaky", "Fixed by #5")
		tab.Inspect("demo-thread")
		tab.Visit(tab.Evaluate(`Array.from(document.links).find((a) => a.text === "Dashboard").href`))
		tab.Shows("TestPrice")
		tab.Inspect("demo-issue")
		links := tab.Evaluate(`Array.from(document.links, (a) => a.href).join(" ")`)
		if !strings.Contains(links, "/actions/runs/") {
			t.Errorf("no build is among the links: %s", links)
		}
		for link := range strings.FieldsSeq(links + " " + d.github.WebURL() + "/" + d.repos[0].FullName()) {
			if strings.HasPrefix(link, d.github.WebURL()) && tab.Visit(link) != http.StatusOK {
				t.Errorf("%s leads nowhere", link)
			}
		}
	})
}
