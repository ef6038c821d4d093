package triage

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

var files = map[string]Thread{
	`{"title":"T é","body":"b","url":"https://github.com/o/n/issues/1","labels":[{"name":"bug"}],` + "\n" +
		`"comments":[{"author":{"login":"ann"},"body":"c","createdAt":"2025-01-02T03:04:05Z"}]}`: {
		Title: "T é", Repo: "o/n", Labels: []string{"bug"},
		Posts: []Post{{Body: "b"}, {Author: "ann", Body: "c", Time: time.Date(2025, 1, 2, 3, 4, 5, 0, time.UTC)}},
	},
	`{"title":"T","body":null,"user":{"login":"ann"},"labels":["bug"],"comments":2}`: {Title: "T", Labels: []string{"bug"},
		Posts: []Post{{Author: "ann"}}},
	"# T\n\n[ann]\n\nb\n[INFO]\n```\n[section]\n```\n\n[ci[bot]]\n\nc\n": {
		Title: "T", Posts: []Post{{Author: "ann", Body: "b\n[INFO]\n```\n[section]\n```"}, {Author: "ci[bot]", Body: "c"}},
	},
	"T\n\nb\n\n[ann]\nc": {Title: "T", Posts: []Post{{Body: "b"}, {Author: "ann", Body: "c"}}},
	"```json\n{\"title\":\"T\",\"body\":\"b\"}\n```\n":    {Title: "T", Posts: []Post{{Body: "b"}}},
	"$ gh issue view 1\n{\"title\":\"T\",\"body\":\"b\"}": {Title: "T", Posts: []Post{{Body: "b"}}},
	"Only a title\n":                    {Title: "Only a title", Posts: []Post{{}}},
	"--- FAIL: TestA (0.00s)\n\nFAIL\n": {Posts: []Post{{Body: "--- FAIL: TestA (0.00s)\n\nFAIL"}}},
}

func TestParseFileAsPeopleSaveIt(t *testing.T) {
	for text, want := range files {
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		for _, saved := range []string{text, "\ufeff" + windows, wide} {
			got, err := ParseFile([]byte(saved))
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%q: %v (-want +got):\n%s", saved, err, diff)
			}
		}
	}
}

func TestALogAloneIsAReportOfItsFailures(t *testing.T) {
	const failure = "--- FAIL: TestRefund (0.01s)\n    a_test.go:5: got 1\nFAIL\n"
	for text, want := range map[string]bool{
		failure:                        true,
		"-test.shuffle 71\n" + failure: true,
		"$ go test ./...\n" + failure:  true,
		"\nrunning 1 test\ntest pay::refunds ... FAILED\n": true,
		"Refunds are wrong on arm\n" + failure:             false,
		"--- PASS: TestRefund (0.01s)\nPASS\n":             false,
	} {
		thread, err := ParseFile([]byte(text))
		if r := Read(thread, Options{}); err != nil || r.Flaky != want {
			t.Errorf("%q: %v, %s", text, err, r.Reason)
		}
	}
}

func TestParseFileNamesWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		" \n": "empty",
		"PK\x03\x04\x14\x00\x00\x00\x08\xff\xfe\x81": "not text",
		"{\n\"title\": \"T\",\n}":                    "line 3",
		`{"title": 1}`:                               "title cannot be a JSON number",
		`{"title": "T", "comments": "none"}`:         "comments cannot be a JSON string",
		`{"number": 1}`:                              "no title and no body",
		`[{"title": "T"}]`:                           "a list",
		strings.Repeat("a", MaxFileBytes+1):          "at most 16 MiB",
	} {
		_, err := ParseFile([]byte(text))
		if err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(want)) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseFile(f *testing.F) {
	for text := range files {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if thread, err := ParseFile(data); err == nil && len(thread.Posts) == 0 {
			t.Error("a thread has at least its body")
		}
	})
}
