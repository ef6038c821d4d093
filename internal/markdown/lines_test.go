package markdown

import (
	"fmt"
	"strings"
	"testing"
)

func TestLines(t *testing.T) {
	// Each line is shown as its block, ">" if quoted, and its text.
	for body, want := range map[string]string{
		"a\r\n> > b\n":                        "0 a|0>b",
		"```go\na\n```\nb\n~~~\n> c":          "1 a|0 b|2 > c",
		"````\n```\n````\na":                  "1 ```|0 a",
		"> ```\n> a\nb":                       "1>a|0 b",
		"1. ```\n   a\n   ```":                "1    a",
		"```FAIL: a b\nc```\nd":               "1 FAIL: a b|1 c```|1 d",
		"```a``` b":                           "0 ```a``` b",
		"a <!-- b\n```\nc --> d `<!--` e":     "0 a |0 |0  d `<!--` e",
		"a<pre><code>b\nc</code></pre>\nd":    "0 a|1 b|1 c|0 d",
		"`<pre>` <code>a</code>":              "0 `<pre>` <code>a</code>",
		"<blockquote>\na\n</blockquote>\nb\n": "0><blockquote>|0>a|0 </blockquote>|0 b",
	} {
		var got []string
		for _, line := range Lines(body) {
			got = append(got, fmt.Sprint(line.Block, map[bool]string{true: ">", false: " "}[line.Quoted], line.Text))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, want %q", body, strings.Join(got, "|"), want)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add("a <!-- b\n--> c\n> ```go\n> d\n<pre><code>e</code></pre>\n~~~\nf")
	f.Fuzz(func(t *testing.T, body string) {
		block := 0
		for _, line := range Lines(body) {
			if strings.Contains(line.Text, "\n") || len(line.Text) > len(body) || line.Block != 0 && line.Block < block {
				t.Errorf("got %+v after block %d", line, block)
			}
			block = max(block, line.Block)
		}
	})
}
