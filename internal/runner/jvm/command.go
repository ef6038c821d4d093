package jvm

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func command(p kit.Project, spec kit.Spec) (kit.Command, error) {
	switch spec.Test.Runner {
	case gradle:
		return gradleCommand(p, spec)
	case maven:
		return mavenCommand(p, spec), nil
	}
	return consoleCommand(p, spec)
}

// selection returns what to run: methods, or for a suite the test's class with no Name, or nothing for all.
func selection(p kit.Project, spec kit.Spec) []flake.Test {
	t := spec.Test
	switch {
	case len(spec.Chosen()) > 0:
		t.Name = realName(p, t)
		return append(slices.Clone(spec.With), t)
	case spec.Whole || len(t.Suite) == 0:
		return nil
	}
	return []flake.Test{{Package: t.Package, Suite: t.Suite[:1]}}
}

// realName is a test's method, which filters need. Under Gradle its Name may be its display name.
func realName(p kit.Project, t flake.Test) string {
	if t.Resolved && t.Runner == gradle {
		if m, err := outline.Only(p, t); err == nil {
			return m.name
		}
	}
	return t.Name
}

// wrapper returns a build tool's wrapper script as seen from dir, or else its plain name.
func wrapper(p kit.Project, dir, script, plain string) string {
	file, ok := p.Nearest(dir+"/"+script, script)
	if !ok {
		return plain
	}
	if file = kit.Rel(dir, file); !strings.HasPrefix(file, "../") {
		return "./" + file
	}
	return file
}

func defines(properties []string) []string {
	return list.Map(properties, func(property string) string { return "-D" + property })
}

// classPattern matches a class whose package, or whose name, may be unknown.
func classPattern(t flake.Test) string {
	if !isClass().MatchString(binaryName(t)) {
		return "*"
	}
	return binaryName(t)
}
