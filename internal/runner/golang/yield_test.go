package golang

import (
	"go/parser"
	"go/token"
	"regexp"
	"strings"
	"testing"
)

const meeting = `package m

func f(c chan int) {
	a()
	go func() { b() }()
	a()
	a()
again:
	select {
	case <-c:
		mu.Unlock()
	}
	switch {
	case true: c <- 1; fallthrough
	default:
	}
}
`

var yieldCall = regexp.MustCompile(`flaketenderYield\(\d+\); `)

func TestYieldsStandWhereGoroutinesMeet(t *testing.T) {
	got, pkg, _ := addYields(meeting)
	want := strings.NewReplacer("go func() { b() }()\n\ta", "~go func() { ~b() }()\n\t~a", "again:", "~again:",
		"mu.", "~mu.", "switch", "~switch", "c <- 1; ", "~c <- 1; ~").Replace(meeting)
	if got = yieldCall.ReplaceAllString(got, "~"); got != want || pkg != "m" {
		t.Error(got)
	}
}

func FuzzAddYields(f *testing.F) {
	f.Add(meeting)
	f.Add(strings.ReplaceAll(meeting, "\n", "\r\n"))
	f.Fuzz(func(t *testing.T, source string) {
		got, _, ok := addYields(source)
		if !ok || yieldCall.MatchString(source) {
			return
		}
		_, err := parser.ParseFile(token.NewFileSet(), "", got, parser.SkipObjectResolution)
		if err != nil || yieldCall.ReplaceAllString(got, "") != source {
			t.Errorf("%v:\n%s", err, got)
		}
	})
}
