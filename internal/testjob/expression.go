package testjob

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// A string inside may hold braces, as in format('{{{0}}}', x).
var expression = kit.Lazy(`(?s)\$\{\{((?:'[^']*'|[^'])*?)\}\}`)

// code is what stands between an expression's braces.
func code(whole string) string { return strings.TrimSpace(whole[len("${{") : len(whole)-len("}}")]) }

// expressions joins the code of all the expressions in a value.
func expressions(value any) string {
	var code strings.Builder
	switch v := value.(type) {
	case string:
		for _, match := range expression().FindAllStringSubmatch(v, -1) {
			code.WriteString(match[1] + "\n")
		}
	case []any:
		for _, item := range v {
			code.WriteString(expressions(item))
		}
	case []yaml.MapSlice:
		for _, item := range v {
			code.WriteString(expressions(item))
		}
	case yaml.MapSlice:
		for _, item := range v {
			// A condition is an expression even without the braces.
			if condition, ok := item.Value.(string); ok && item.Key == "if" {
				code.WriteString(condition + "\n")
			} else {
				code.WriteString(expressions(item.Value))
			}
		}
	}
	return code.String()
}

// literal writes a value in the expression language.
func literal(value any) string {
	switch v := value.(type) {
	case nil:
		return "''"
	case bool, uint64, int64, float64:
		return fmt.Sprint(v)
	}
	return "'" + strings.ReplaceAll(fmt.Sprint(value), "'", "''") + "'"
}

// asExpression turns text that may hold expressions into one expression.
func asExpression(s string) string {
	places := expression().FindAllStringIndex(s, -1)
	switch {
	case len(places) == 0:
		return literal(s)
	case places[0][1]-places[0][0] == len(s):
		return "(" + code(s) + ")"
	}
	braces := strings.NewReplacer("{", "{{", "}", "}}")
	var pattern, args strings.Builder
	at := 0
	for n, place := range places {
		fmt.Fprintf(&pattern, "%s{%d}", braces.Replace(s[at:place[0]]), n)
		args.WriteString(", " + code(s[place[0]:place[1]]))
		at = place[1]
	}
	return fmt.Sprintf("format(%s%s)", literal(pattern.String()+braces.Replace(s[at:])), args.String())
}
