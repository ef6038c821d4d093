package exunit

import (
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	name   = "exunit"
	module = `[A-Z]\w*(?:\.[A-Z]\w*)*`
	// kinds are the words that ExUnit and its common libraries put before a test's title.
	kinds = `(?:test|doctest|property|feature)`
)

var (
	titled = kit.Lazy(`^(` + kinds + ` .+) \((` + module + `)\)$`)
	placed = kit.Lazy(`^((?:[A-Za-z]:)?[^\s:]+\.exs):(\d+)$`)
	kinded = kit.Lazy(`^(?:doctest|property|feature) `)
)

// named makes a test from its function's name. Only the usual kind, "test", is left out.
func named(function, module string) flake.Test {
	return flake.Test{Runner: name, Package: module, Name: strings.TrimPrefix(function, "test ")}
}

// function is the name that ExUnit gives a test: its kind, its describe block and its title.
func function(t flake.Test) string {
	title := strings.Join(kit.Titles(t), " ")
	if kinded().MatchString(title) {
		return title
	}
	return "test " + title
}

func id(t flake.Test) string {
	switch {
	case t.Name == "" || t.Package == "" && t.Line > 0:
		return t.File + ":" + strconv.Itoa(t.Line)
	case t.Package == "":
		return t.Name
	}
	return function(t) + " (" + t.Package + ")"
}

func parse(text string) (flake.Test, bool) {
	if m := placed().FindStringSubmatch(text); m != nil {
		return flake.Test{Runner: name, File: kit.GuessPath(m[1]), Line: kit.Number(m[2])}, true
	}
	if m := titled().FindStringSubmatch(text); m != nil {
		return named(m[1], m[2]), strings.HasSuffix(m[2], "Test") || strings.Contains(m[2], ".")
	}
	return flake.Test{}, false
}

func fromCase(c junit.Case) (flake.Test, bool) {
	module, signed := strings.CutPrefix(c.ClassName, "Elixir.")
	t := named(c.Name, module)
	t.File, t.Line = kit.GuessPath(c.File), c.Line
	if m := placed().FindStringSubmatch(c.File); m != nil {
		t.File, t.Line = kit.GuessPath(m[1]), kit.Number(m[2])
	}
	return t, signed
}
