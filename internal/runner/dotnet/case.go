package dotnet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	namedProperty = kit.Lazy(`^\w+\s*=[^=]`)
	argumentName  = kit.Lazy(`^@?\w+: +`)
	// What a row may write that a log leaves out: an enum's type, or a number's.
	qualifier    = kit.Lazy(`^(?:\w+\.)+(\p{Lu}\w*)$`)
	numberSuffix = kit.Lazy(`(?i)^(-?\d+(?:\.\d+)?)(?:[dfmu]|u?l)?$`)
	// A string or character with only the escapes that C# and Go share.
	quoted    = kit.Lazy(`^(?:"(?:[^"\\\pC\p{Zl}\p{Zp}]|\\["\\nrt])*"|'[^'\\\pC\p{Zl}\p{Zp}]')$`)
	isWord    = kit.Lazy(`^` + identifier + `$`)
	parameter = kit.Lazy(`([\w.]+)\??\s+(@?` + identifier + `)\s*(?:=.*)?$`)
	quotes    = map[string]byte{"string": '"', "char": '\''}
	suffixes  = map[string]string{
		"int": "", "long": "", "short": "", "byte": "", "sbyte": "", "uint": "", "ulong": "", "ushort": "",
		"double": "d", "float": "f", "decimal": "m",
	}
)

// arguments splits a case as it is logged: `(pence: 2, zone: "b")`.
func arguments(params string) []string {
	src := kit.NewSource("case.cs", []byte(params))
	if src.Close(0) != len(src.Code)-1 || params == "" {
		return nil
	}
	return list.Map(src.Split(kit.Span{From: 1, To: len(src.Code) - 1}, ','), func(s kit.Span) string {
		return argumentName().ReplaceAllString(s.Of(src.Text), "")
	})
}

// plain takes out what differs between a value as it is logged and as it is written.
func plain(value string) string {
	if number := kit.Group(numberSuffix(), value); number != "" {
		n, _ := strconv.ParseFloat(number, 64)
		if strings.Contains(number, ".") {
			return strconv.FormatFloat(n, 'f', -1, 64)
		}
		return number
	}
	if value == "True" || value == "False" {
		return strings.ToLower(value)
	}
	return qualifier().ReplaceAllString(value, "$1")
}

// row returns the one attribute that holds a case's arguments.
func (m method) row(params string) (attribute, bool) {
	logged := list.Map(arguments(params), plain)
	rows := list.Filter(m.attributes, func(a attribute) bool {
		values := list.Map(a.arguments, func(s kit.Span) string {
			return plain(argumentName().ReplaceAllString(s.Of(m.Bare), ""))
		})
		return a.isRow() && len(logged) > 0 && slices.Equal(slices.DeleteFunc(values, namedProperty().MatchString), logged)
	})
	if len(rows) != 1 {
		return attribute{}, false
	}
	return rows[0], true
}

// comparisons returns conditions that hold just when a method has a case's arguments. The case is untrusted text, so
// only literals of the simplest kinds get into them.
func (m method) comparisons(params string) ([]string, bool) {
	values, parameters := arguments(params), m.Split(m.parameters, ',')
	if len(values) != len(parameters) || len(values) == 0 {
		return nil, false
	}
	var all []string
	for i, value := range values {
		declared, ok := parameters[i].Match(parameter(), m.Code)
		if !ok {
			return nil, false
		}
		all = append(all, comparison(declared.Text(1), declared.Text(2), value))
	}
	return all, !slices.Contains(all, "")
}

func comparison(kind, name, value string) string {
	if written := literal(kind, value); written != "" {
		return name + " == " + written
	}
	// An enum's member. An object that prints only its type's name does not tell the cases apart.
	_, numeric := suffixes[kind]
	if !numeric && isWord().MatchString(value) && value != kit.Last(strings.Split(kind, ".")) {
		return `$"{` + name + `}" == "` + value + `"`
	}
	return ""
}

// literal writes a logged value as one of a built-in type, or gives "".
func literal(kind, value string) string {
	suffix, numeric := suffixes[kind]
	number := kit.Group(numberSuffix(), value)
	switch {
	case value == "null":
		return value
	case numeric && number != "" && strings.Count(number, ".") <= len(suffix):
		return number + suffix
	case kind == "bool" && slices.Contains([]string{"true", "false"}, plain(value)):
		return plain(value)
	case kind == "string" && isWord().MatchString(value):
		// Older versions of MSTest, and TUnit, write no quotes.
		return `"` + value + `"`
	// A log cuts a long string short.
	case value[0] == quotes[kind] && quoted().MatchString(value) && !kit.Contains(value, "...", "…", "···"):
		return value
	}
	return ""
}
