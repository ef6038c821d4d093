package triage

import (
	"strings"
	"testing"
)

// threadOf reads "title // body // comment // ...". The mark ¶ is a line break, and ´ a backtick.
func threadOf(text string) Thread {
	parts := strings.Split(strings.NewReplacer("¶", "\n", "´", "`").Replace(text), " // ")
	thread := Thread{Title: parts[0], Repo: "acme/shop"}
	for _, body := range parts[1:] {
		thread.Posts = append(thread.Posts, Post{Author: "someone", Body: body})
	}
	return thread
}

const (
	goLog     = "´´´¶--- FAIL: TestRefund (0.01s)¶    refund_test.go:9: got 1, want 2¶FAIL¶´´´¶"
	buildLink = "https://github.com/acme/shop/actions/runs/41/job/7"
)

// lines splits a list of samples. A line that starts with a tab continues the one before.
func lines(text string) []string {
	return strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\n\t", ""), "\n")
}

// The bot fetches a thread only when Mentions says so, so it must not miss the post that tips one.
func TestMentionsSeesEveryPostThatMakesAThreadFlaky(t *testing.T) {
	for _, own := range writtenThreads(t) {
		whole := own.thread
		whole.Posts = append(whole.Posts, Post{})
		was := false
		for i, post := range whole.Posts {
			part := whole
			part.Posts = whole.Posts[:i+1]
			is := Read(part, Options{}).Flaky
			if is && !was && !Mentions(whole.Title, post.Body, nil, Options{}) {
				t.Errorf("%s: post %d", own.name, i)
			}
			was = is
		}
	}
	for _, body := range []string{"Please add dark mode.", Marker + "status --> flaky test", "> the test is flaky"} {
		if Mentions("Dark mode", body, []string{"bug"}, Options{}) {
			t.Errorf("%q mentions nothing", body)
		}
	}
}

func TestLabels(t *testing.T) {
	for name, want := range map[string]bool{
		"flaky": true, "Flaky-Test": true, "kind/flake": true, "T: Flaky Tests": true, "ci_flake": true,
		"sporadic test failure": true, "own label": true,
		"flake8": false, "nix flake": false, "flakes": false, "not-flaky": false, "unstable": false,
		"intermittent": false, "test": false,
	} {
		got := Read(Thread{Title: "Refunds", Labels: []string{name}}, Options{FlakyLabels: []string{"Own Label"}}).Flaky
		if got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}

func TestHardEvidenceIsNotOverruledByWords(t *testing.T) {
	for _, text := range []string{
		"Flaky connection tests", "Flaky network test", "[CI] Flaky load tests on Windows",
		"Flaky retry test // Hi, it would be nice to have an option for the download in my project.",
		"Add a wait to flaky TestRefund // Any ideas? I am using version 2.",
		"TestRefund fails // In my project:¶´´´¶--- FAIL: TestRefund (0.01s)¶FAIL¶5s: 90 runs so far, 3 failures (3.33%)¶´´´",
	} {
		if r := Read(threadOf(text), Options{}); !r.Flaky {
			t.Errorf("%s: %s", text, r.Reason)
		}
	}
}

func TestTheRepositoryOutweighsTheWording(t *testing.T) {
	for _, c := range []struct {
		text  string
		known Standing
		want  bool
	}{
		{"Random failure // Hi, test_refund sometimes fails.", Standing{}, false},
		{"Random failure // Hi, test_refund sometimes fails.", Standing{Has: true}, true},
		{"Random failure // test_refund sometimes fails.", Standing{}, true},
		{"Random failure // test_refund sometimes fails.", Standing{Lacks: true}, false},
		{"TestRefund fails // " + goLog, Standing{Has: true}, false},
		{"TestRefund fails // " + goLog, Standing{Has: true, Flaked: true}, true},
		{"Flaky TestRefund // " + goLog + " // This is not flaky.", Standing{Has: true}, false},
	} {
		if r := Read(threadOf(c.text), Options{}).Judge(c.known); r.Flaky != c.want {
			t.Errorf("%s, %+v: %s", c.text, c.known, r.Reason)
		}
	}
}

func TestANameThatMayBeNoTestsIsMarked(t *testing.T) {
	for text, want := range map[string]bool{
		"Flaky test // The test \"the cart adds an item\" fails in ´cart_test.go´.": true,
		"Flakey checkout_spec test // Under rspec.":                                 true,
		"Flaky TestCartCache // Seen with ´mvn test´.":                              true,
		"Flaky TestRefund // It is in ´pay_test.go´.":                               false,
		"Flaky test: ´Cart [It] should add an item´":                                false,
	} {
		if r := Read(threadOf(text), Options{}); len(r.Tests) != 1 || r.Tests[0].Guessed != want {
			t.Errorf("%s: got %+v", text, r.Tests)
		}
	}
}
