package shell

import (
	"io"
	"slices"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A script could double a variable line by line, or count to millions in braces.
const maxValue, maxWords = 8 << 10, 10000

func (r *reader) fields(word *syntax.Word) (fields []string) {
	for field, err := range expand.FieldsSeq(r.config(word), word) {
		if r.expanded++; err != nil || r.expanded > maxWords {
			return []string{Unknown}
		}
		fields = append(fields, field)
	}
	return fields
}

func (r *reader) config(word *syntax.Word) *expand.Config {
	v := variables{reader: r}
	syntax.Walk(word, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Exp != nil && p.Param != nil {
			v.defaulted = append(v.defaulted, p.Param.Value)
		}
		return true
	})
	return &expand.Config{
		Env: v, CmdSubst: substitute, ProcSubst: func(*syntax.ProcSubst) (string, error) { return Unknown, nil },
	}
}

// substitute ends in a command's last word, so that $(which jest) still shows its program.
func substitute(w io.Writer, s *syntax.CmdSubst) error {
	text := Unknown
	if len(s.Stmts) == 1 {
		if c, ok := s.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(c.Args) > 1 {
			text += "/" + c.Args[len(c.Args)-1].Lit()
		}
	}
	_, err := io.WriteString(w, text)
	return err
}

// variables is the script's, for one word. A variable that the word has a default for is unset, not unknown.
type variables struct {
	*reader
	defaulted []string
}

func (variables) Each(func(string, expand.Variable) bool) {}

func (v variables) Get(name string) expand.Variable {
	if name == "@" || name == "*" {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, v.Words[min(1, len(v.Words)):]...)}
	}
	value, isSet := v.set[name]
	if !isSet {
		value = v.outside(name)
	}
	if name == "IFS" || !Known(value) && slices.Contains(v.defaulted, name) {
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}
