package config

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// scalarText returns a single value as it was written, without its quotes.
func scalarText(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.LiteralNode:
		return strings.TrimSpace(n.Value.Value), true
	case *ast.StringNode:
		return strings.TrimSpace(n.Value), true
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return n.GetToken().Value, true
	}
	return "", false
}

// setScalar stores a single value. If that does not fit, it returns what would.
func setScalar(node ast.Node, into reflect.Value, tag reflect.StructTag) (want string) {
	text, single := scalarText(node)
	switch into.Kind() {
	case reflect.Bool:
		on := slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(text))
		if !on && !slices.Contains([]string{"false", "no", "off"}, strings.ToLower(text)) {
			return "true or false"
		}
		into.SetBool(on)
	case reflect.Int, reflect.Float64:
		return setNumber(text, into, tag)
	default:
		if choices := tag.Get("enum"); choices != "" {
			text = strings.ToLower(text)
			if !slices.Contains(strings.Split(choices, ","), text) {
				return strings.ReplaceAll(choices, ",", " or ")
			}
		}
		if !single {
			return "one line of text, in quotes if it starts with [ or {"
		}
		into.SetString(text)
	}
	return ""
}

func setNumber(text string, into reflect.Value, tag reflect.StructTag) (want string) {
	low, high, _ := strings.Cut(tag.Get("range"), ",")
	whole := into.Kind() == reflect.Int
	n := number(text)
	if percent, ok := strings.CutSuffix(text, "%"); ok && !whole {
		n = number(strings.TrimSpace(percent)) / 100
	}
	inRange := n >= number(low) && n <= number(high)
	switch {
	case whole && inRange && n == math.Trunc(n):
		into.SetInt(int64(n))
	case whole:
		return fmt.Sprintf("a whole number from %s to %s", low, high)
	case inRange:
		into.SetFloat(n)
	default:
		return fmt.Sprintf("a number from %s to %s", low, high)
	}
	return ""
}

// number returns NaN, which is in no range, for text that is not a number.
func number(text string) float64 {
	n, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil {
		return math.NaN()
	}
	return n
}
