package bazel

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	// BuildFiles are the names of the file that makes a folder a package.
	BuildFiles     = []string{"BUILD.bazel", "BUILD"}
	workspaceFiles = []string{"MODULE.bazel", "WORKSPACE.bazel", "WORKSPACE"}

	ruleHead = kit.Lazy(`(?m)^([\w.]+)\(`)
	keyword  = kit.Lazy(`^(\w+)\s*=`)
	quote    = kit.Lazy(`"[^"]*"|'[^']*'`)
)

// rule is one call in a BUILD file.
type rule struct {
	kind, label, pkg string
	// inputs and excluded hold the strings of its arguments: files, globs and labels.
	inputs, excluded []string
}

func (r rule) isTest() bool { return strings.HasSuffix(r.kind, "_test") }

// Builds reports whether a file is in a Bazel package, and the config gives no other command for it.
func Builds(p kit.Project, file string) bool {
	return p.HasNear(file, BuildFiles...) && !p.HasCommand(file)
}

// targetOf returns the label of the test rule that runs a test, or "" if the BUILD
// files do not show one. A test's sources may reach it through libraries.
func targetOf(p kit.Project, t flake.Test) (string, error) {
	if single(t.Target) {
		return t.Target, nil
	}
	if t.File == "" {
		return "", nil
	}
	root := p.NearestDir(t.File, workspaceFiles...)
	file := kit.Rel(root, t.File)
	var reached []string
	for from := t.File; ; {
		build, ok := p.Nearest(from, BuildFiles...)
		if !ok || strings.HasPrefix(kit.Rel(root, build), "../") {
			return "", nil
		}
		src, err := p.Open(build)
		if err != nil {
			return "", err
		}
		rules := parse(src, strings.TrimPrefix(kit.Rel(root, path.Dir(build))+"/", "./"))
		for range rules {
			takers := list.Filter(rules, func(r rule) bool { return r.takes(file, reached) })
			if test, ok := kit.First(takers, rule.isTest); ok {
				return test.label, nil
			}
			library, ok := kit.First(takers, func(r rule) bool { return !slices.Contains(reached, r.label) })
			if !ok {
				break
			}
			reached = append(reached, library.label)
		}
		if from = path.Dir(build); from == "." {
			return "", nil
		}
	}
}

// parse reads the rules of the package whose path, with its slash, is pkg.
func parse(src *kit.Source, pkg string) []rule {
	var rules []rule
	for _, m := range kit.Matches(ruleHead(), src.Code) {
		r := rule{kind: m.Text(1), pkg: pkg}
		for _, argument := range src.Split(kit.Span{From: m.To, To: src.Close(m.To - 1)}, ',') {
			text := argument.Of(src.Bare)
			switch key := keyword().FindStringSubmatch(text); {
			case key == nil:
			case key[1] == "name":
				r.label = r.absolute(":" + strings.Join(literals(text), ""))
			default:
				kept, excluded, _ := strings.Cut(text, "exclude =")
				r.inputs, r.excluded = append(r.inputs, literals(kept)...), append(r.excluded, literals(excluded)...)
			}
		}
		if single(r.label) {
			rules = append(rules, r)
		}
	}
	return rules
}

func literals(text string) []string {
	return list.Map(quote().FindAllString(text, -1), func(literal string) string { return literal[1 : len(literal)-1] })
}

// absolute writes a label in full.
func (r rule) absolute(label string) string {
	switch {
	case !strings.HasPrefix(label, "//"):
		return "//" + strings.TrimSuffix(r.pkg, "/") + ":" + strings.TrimPrefix(label, ":")
	case !strings.Contains(label, ":"):
		return label + ":" + path.Base(label)
	}
	return label
}

// takes reports whether a rule has a file, or one of the labels, among its inputs.
func (r rule) takes(file string, labels []string) bool {
	names := func(input string) bool {
		// A bad glob matches nothing.
		ok, _ := doublestar.Match(strings.TrimPrefix(input, ":"), strings.TrimPrefix(file, r.pkg))
		return ok
	}
	return slices.ContainsFunc(r.inputs, names) && !slices.ContainsFunc(r.excluded, names) ||
		slices.ContainsFunc(r.inputs, func(input string) bool { return slices.Contains(labels, r.absolute(input)) })
}
