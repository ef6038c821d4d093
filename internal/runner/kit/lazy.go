package kit

import (
	"regexp"
	"sync"
)

// Lazy compiles a pattern when it is first used, so that start-up stays quick.
func Lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
