package kit

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression on its first use, which keeps start-up quick.
func Pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}
