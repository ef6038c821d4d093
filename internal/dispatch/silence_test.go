package dispatch

import (
	"strings"
	"testing"
)

func TestFirstErrorOfALog(t *testing.T) {
	const step = "##[group]Run npm ci\nnpm ci\nshell: bash\n##[endgroup]\n"
	token := "ghp" + "_" + strings.Repeat("a1", 18)
	for log, want := range map[string]string{
		step + "a\nb\n\nc\n\x1b[31md " + token + "\n##[error]Process completed with exit code 1.\n" +
			"##[error]later": `: the step ` +
			`that starts "npm ci" said: b | c | d ***`,
		step + "a\n##[error]Set the variable.\n": `: the step that starts "npm ci" said: Set the variable.`,
		"##[error]The action x is not allowed\n": ": its set-up said: The action x is not allowed",
		step + "fine\n":                          "",
	} {
		stamped := "2026-01-02T03:04:05.0000000Z " + strings.ReplaceAll(log, "\n", "\r\n2026-01-02T03:04:05.0000000Z ")
		if got := firstError(strings.NewReader("\ufeff" + stamped)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
