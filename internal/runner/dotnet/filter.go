package dotnet

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	operator = kit.Lazy(`[\\()&|=!~]`)
	isName   = kit.Lazy(`^[\pL_][\pL\pN_.+]*$`)
)

// selected returns what to run: methods, or for a suite the test's class with no Name, or nothing for all.
func selected(spec kit.Spec) []flake.Test {
	t := spec.Test
	if chosen := spec.Chosen(); len(chosen) > 0 || spec.Whole || len(t.Suite) == 0 {
		return chosen
	}
	t.Name = ""
	return []flake.Test{t}
}

// filter returns the options that pick tests. MSTest and NUnit keep VSTest's on the newer platform.
func filter(tests []flake.Test, how mode, with framework) ([]string, error) {
	switch {
	case len(tests) == 0:
		return nil, nil
	case how == vstest, with != xunit && with != tunit:
		return []string{"--filter", strings.Join(slices.Concat(list.Map(tests, vstestTerms)...), "|")}, nil
	case slices.ContainsFunc(tests, func(t flake.Test) bool { return !isName().MatchString(qualified(t)) }):
		return nil, kit.Refusal("the test is known by its display name, and its framework filters by the method's")
	case with == tunit:
		return []string{"--treenode-filter", treeFilter(tests)}, nil
	case tests[0].Name == "":
		return []string{"--filter-class", wildcard(tests[0]) + class(tests[0])}, nil
	}
	methods := list.Map(tests, func(t flake.Test) string { return wildcard(t) + qualified(t) })
	return append([]string{"--filter-method"}, methods...), nil
}

// wildcard stands for the start of a name that may be only its end.
func wildcard(t flake.Test) string {
	if t.Package == "" && !t.Resolved {
		return "*"
	}
	return ""
}

// vstestTerms returns the terms of which a test must match one.
func vstestTerms(t flake.Test) []string {
	full := escape(qualified(t))
	switch {
	case strings.Contains(t.Name, " "):
		return []string{"DisplayName~" + escape(t.Name)}
	case t.Name == "", wildcard(t) != "":
		return []string{"FullyQualifiedName~" + full}
	}
	// NUnit alone puts a case's arguments in this name.
	return []string{"FullyQualifiedName=" + full, "FullyQualifiedName~" + full + `\(`}
}

// escape keeps a name from being read as operators, or by MSBuild as a list.
func escape(text string) string {
	return strings.NewReplacer(",", "%2C", ";", "%3B").Replace(operator().ReplaceAllString(text, `\$0`))
}

// treeFilter is "/assembly/namespace/class/method". A choice can be made only within a part, so several tests may
// bring along a namesake in another's class.
func treeFilter(tests []flake.Test) string {
	part := func(of func(flake.Test) string) string {
		switch names := list.Distinct(list.Map(tests, of)); {
		case slices.Contains(names, ""):
			return "/*"
		case len(names) > 1:
			return "/(" + strings.Join(names, ")|(") + ")"
		default:
			return "/" + names[0]
		}
	}
	return "/*" + part(func(t flake.Test) string { return t.Package }) +
		part(func(t flake.Test) string { return strings.Join(t.Suite, "+") }) +
		part(func(t flake.Test) string { return t.Name })
}
