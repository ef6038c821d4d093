package js

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// nodeCommand puts the files last, since Node takes any word after the first of them for another.
func nodeCommand(p kit.Project, spec kit.Spec) kit.Command {
	c, s := launch(p, spec, node)
	c.Add(slices.Concat(s.options, p.Settings(spec.Test.File).Args)...)
	if !slices.Contains(c.Args, "--test") && slices.ContainsFunc(c.Args, isNode) {
		c.Add("--test")
	}
	var titles []string
	for _, t := range spec.Chosen() {
		titles = append(titles, selectors(p, t)...)
	}
	pad := padding(p, spec.Test)
	for _, title := range list.Distinct(titles) {
		c.Option("--test-name-pattern", "^"+pad+wild(title)+pad+"$")
	}
	if file := reporter(&c, spec, node); file != "" {
		c.Add("--test-reporter=" + asImport(file))
	}
	paths := spec.Files(c.Dir)
	if len(paths) == 0 {
		paths = expanded(p, c.Dir, s.operands)
	}
	c.Add(paths...)
	return c
}

// selectors returns the titles that make a test run. Node 20 matches one title and not the chain of them, and a
// subtest runs only within the test that starts it.
func selectors(p kit.Project, t flake.Test) []string {
	titles := kit.Titles(t)
	if !t.Resolved || p.Tree == nil {
		return titles
	}
	c, err := calls.Open(p, t)
	if err != nil {
		return titles
	}
	at := len(titles) - 1
	for ; c != nil && c.subtest; c = c.parent {
		if _, shared := c.surroundings(); shared {
			return titles
		}
		at--
	}
	if c == nil || at < 0 {
		return titles
	}
	return titles[at : at+1]
}

// expanded does for a script's patterns what its shell would, since Node 20 takes none.
func expanded(p kit.Project, dir string, operands []string) (paths []string) {
	for _, operand := range operands {
		var files []string
		if p.Tree != nil && strings.Contains(operand, "*") && !strings.Contains(operand, "**") {
			files, _ = p.Files(func(file string) bool { return globs(slashed(operand), kit.Rel(dir, file)) })
		}
		if len(files) == 0 {
			paths = append(paths, operand)
		}
		paths = append(paths, list.Map(files, func(file string) string { return kit.OperandFrom(dir, file) })...)
	}
	return paths
}

// asImport writes a path as Node imports it, which would take a drive's letter for a protocol.
func asImport(file string) string {
	if len(file) > 1 && file[1] == ':' {
		return "file:///" + slashed(file)
	}
	return file
}

func globs(pattern, file string) bool {
	fits, _ := path.Match(pattern, file) // A bad pattern fits nothing.
	return fits
}
