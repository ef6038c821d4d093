package shell

import (
	"fmt"
	"strings"
	"testing"
)

func outside(name string) string {
	if name == "FLAGS" {
		return "-a -b"
	}
	return Unknown
}

var scripts = map[string]string{
	`A=1 run "$FLAGS" $FLAGS 'x y'`:                      `. [A=1] ["run" "-a -b" "-a" "-b" "x y"]`,
	"export A=1\nB=2\nnpx cross-env A=$B run ${C:-d} $C": `. [A=2] ["run" "d" "?"]`,
	"(cd a && one); cd b/c; cd ../../..; two \"$@\"":     `a [] ["one"] b/c [] ["two" "arg"]`,
	"if true; then $(which run) | tee; fi # three":       `. [] ["true"] . [] ["?/run"] . [] ["tee"]`,
	"if ($x) {\n  & run it\n}":                           `. [] ["run" "it"]`,
	"A=a" + strings.Repeat("; A=$A$A", 60) + "; B=1 x":   `. [B=1] ["x"]`,
	"run {1..999999999}":                                 `. [] ["run" "?"]`,
}

func TestRead(t *testing.T) {
	for script, want := range scripts {
		var got []string
		for _, c := range Read(script, Call{Dir: ".", Words: []string{"script", "arg"}}, outside) {
			got = append(got, fmt.Sprintf("%s %s %q", c.Dir, c.Env, c.Words))
		}
		if got := strings.ReplaceAll(strings.Join(got, " "), Unknown, "?"); got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, c := range Read(script, Call{Dir: "."}, outside) {
			if len(c.Words) == 0 || strings.HasPrefix(c.Dir, "..") || c.From > len(script) {
				t.Errorf("%+v", c)
			}
		}
	})
}
