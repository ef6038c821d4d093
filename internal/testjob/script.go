package testjob

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

// values gives what an Actions expression holds, or shell.Unknown.
type values func(expression string) string

func (v values) variable(name string) string { return v("env." + name) }

var placeholder = kit.Lazy(`\$\{E\d+_+\}`)

// read returns the commands of a step's script. A variable of the same length stands for each expression, so that
// offsets hold and the shell splits its value.
func (v values) read(script, dir string) []shell.Call {
	var held []string
	plain := expression().ReplaceAllStringFunc(script, func(whole string) string {
		name := fmt.Sprintf("${E%d_", len(held))
		held = append(held, v(code(whole)))
		return name + strings.Repeat("_", max(0, len(whole)-len(name)-1)) + "}"
	})
	// One in single quotes is not expanded.
	filled := func(word string) string {
		return placeholder().ReplaceAllStringFunc(word, func(name string) string {
			if n, err := strconv.Atoi(strings.Trim(name, "${E_}")); err == nil && n < len(held) {
				return held[n]
			}
			return name
		})
	}
	calls := shell.Read(plain, shell.Call{Dir: dir}, func(name string) string {
		if placeholder().MatchString("${" + name + "}") {
			return filled("${" + name + "}")
		}
		return v.variable(name)
	})
	for i, c := range calls {
		c.Words, c.Env, c.From = list.Map(c.Words, filled), list.Map(c.Env, filled), min(c.From, len(script))
		calls[i] = c
	}
	return calls
}

// shown writes a command for a note.
func shown(words string) string { return strings.ReplaceAll(words, shell.Unknown, "…") }
