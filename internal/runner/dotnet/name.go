package dotnet

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	name       = "dotnet"
	identifier = `[\pL_][\pL\pN_]*`
)

var (
	// Namespace and classes, which may have a fixture's arguments; the method; its type arguments; its arguments.
	fullName = kit.Lazy(`^(?:((?:` + identifier + `[.+])*` + identifier + `)(?:\([^()]*\))?\.)?(` + identifier +
		`)(?:<[^()]*>)? ?(\(.*)?$`)
	testClass = kit.Lazy(`(?:Tests?|Facts|Fixture|Specs?|Should)(?:_\w+)?$|^Test\p{Lu}|^When_?\p{Lu}`)
	pascal    = kit.Lazy(`^(?:\p{Lu}[\pL\pN_]*[.+]){2,}\p{Lu}`)
)

func id(t flake.Test) string { return qualified(t) + t.Params }

// named reads a test's name, which is one piece of text if it is a display name.
func named(text string) flake.Test {
	text = strings.TrimSpace(text)
	m := fullName().FindStringSubmatch(text)
	if m == nil {
		return flake.Test{Runner: name, Name: text}
	}
	t := flake.Test{Runner: name, Name: m[2], Params: strings.TrimSuffix(m[3], "()")}
	if m[1] != "" {
		at := strings.LastIndexByte(m[1], '.')
		t.Package, t.Suite = m[1][:max(at, 0)], strings.Split(m[1][at+1:], "+")
	}
	return t
}

// class is the test's class as filters name it: "Shop.Tests.Outer+Inner".
func class(t flake.Test) string {
	if len(t.Suite) == 0 {
		return ""
	}
	return kit.Qualify(t.Package, ".", strings.Join(t.Suite, "+"))
}

func qualified(t flake.Test) string { return kit.Qualify(class(t), ".", t.Name) }

func parse(text string) (flake.Test, bool) {
	t := named(text)
	return t, t.Package != "" && pascal().MatchString(strings.TrimSpace(text))
}

func fromCase(c junit.Case) (flake.Test, bool) {
	text := c.Name
	if c.ClassName != "" && !strings.HasPrefix(text, c.ClassName+".") {
		text = c.ClassName + "." + text
	}
	t := named(text)
	if len(t.Suite) == 0 && c.ClassName != "" {
		t = named(c.ClassName + ".Method")
		t.Name = c.Name
	}
	assembly := slices.ContainsFunc(c.Suites, func(suite string) bool { return strings.HasSuffix(suite, ".dll") })
	namedAlike := c.File == "" && pascal().MatchString(text) && strings.Contains(text, "Test")
	return t, assembly || strings.HasSuffix(c.File, ".cs") || namedAlike
}
