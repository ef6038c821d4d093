package phpunit

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	name = "phpunit"
	// dataSet follows a method's name: in words, or as PHPUnit 10 abbreviates it.
	dataSet = `(?: with data set (#\d+|".*?")(?: \(.*)?|(#\d+)(?: with data \(.*)?|@(.+?)(?: with data \(.*)?)?`
)

var (
	qualified = kit.Lazy(`^\\?((?:\w+\\+)*[A-Z]\w*)::(\w+)(?:\(\))?` + dataSet + `$`)
	caseName  = kit.Lazy(`^(\w+)` + dataSet + `$`)
)

// named makes a test. Its Params is "#1" or a quoted name, as PHPUnit writes a data set.
func named(class, method string, set []string) flake.Test {
	t := flake.Test{Runner: name, Name: method}
	if parts := strings.FieldsFunc(class, func(r rune) bool { return r == '\\' }); len(parts) > 0 {
		t.Package, t.Suite = strings.Join(parts[:len(parts)-1], `\`), parts[len(parts)-1:]
	}
	if len(set) > 0 {
		if t.Params = set[0] + set[1]; set[2] != "" {
			t.Params = `"` + set[2] + `"`
		}
	}
	return t
}

func className(t flake.Test) string {
	return strings.TrimPrefix(t.Package+`\`+strings.Join(t.Suite, `\`), `\`)
}

func id(t flake.Test) string {
	text := t.Name
	if len(t.Suite) > 0 {
		text = className(t) + "::" + text
	}
	if t.Params != "" {
		text += " with data set " + t.Params
	}
	return text
}

// parse takes "Class::method" only when it cannot be a Rust path or a pytest id.
func parse(text string) (flake.Test, bool) {
	m := qualified().FindStringSubmatch(text)
	if m == nil {
		return flake.Test{}, false
	}
	t := named(m[1], m[2], m[3:])
	return t, t.Package != "" || t.Params != "" || strings.HasSuffix(m[1], "Test")
}

func fromCase(c junit.Case) (flake.Test, bool) {
	class := strings.ReplaceAll(c.ClassName, ".", `\`)
	t := named(class, c.Name, nil)
	if m := caseName().FindStringSubmatch(c.Name); m != nil {
		t = named(class, m[1], m[2:])
	}
	t.File = kit.GuessPath(c.File)
	return t, kit.HasSuffix(c.File, ".php", ".phpt") || strings.Contains(c.Name, " with data set ")
}
