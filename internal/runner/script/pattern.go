package script

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression on first use, which keeps start-up quick.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
