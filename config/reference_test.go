package config

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/invopop/jsonschema"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/testenv"
)

func choices(field reflect.StructField) []string {
	if keyOf(field) == "runner" {
		return slices.Sorted(slices.Values(runner.Names()))
	}
	return strings.FieldsFunc(field.Tag.Get("enum"), func(r rune) bool { return r == ',' })
}

// descriptions holds the comment of each field in repo.go, by "Type.Field".
type descriptions map[string]string

func readDescriptions(t *testing.T) descriptions {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "repo.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	found, owner := descriptions{}, ""
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.TypeSpec:
			owner = n.Name.Name
		case *ast.Field:
			for _, name := range n.Names {
				found[owner+"."+name.Name] = strings.Join(strings.Fields(n.Doc.Text()), " ")
			}
		}
	}
	return found
}

func (d descriptions) of(section reflect.Value, field reflect.StructField) string {
	return d[section.Type().Name()+"."+field.Name]
}

func (d descriptions) schemaOf(value reflect.Value, withDefaults bool) *jsonschema.Schema {
	switch value.Kind() {
	case reflect.Struct:
		s := &jsonschema.Schema{
			Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema,
		}
		for field, fieldValue := range value.Fields() {
			property := d.schemaOf(fieldValue, withDefaults)
			property.Description = d.of(value, field)
			low, high, _ := strings.Cut(field.Tag.Get("range"), ",")
			property.Minimum, property.Maximum = json.Number(low), json.Number(high)
			for _, choice := range choices(field) {
				property.Enum = append(property.Enum, choice)
			}
			kind := fieldValue.Kind()
			if withDefaults && kind != reflect.Struct && (kind == reflect.Bool || !fieldValue.IsZero()) {
				property.Default = fieldValue.Interface()
			}
			s.Properties.Set(keyOf(field), property)
		}
		return s
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: d.schemaOf(reflect.Zero(value.Type().Elem()), false)}
	case reflect.Map:
		values := d.schemaOf(reflect.Zero(value.Type().Elem()), false)
		return &jsonschema.Schema{Type: "object", AdditionalProperties: values}
	default:
		types := map[reflect.Kind]string{
			reflect.Bool: "boolean", reflect.Int: "integer", reflect.Float64: "number", reflect.String: "string",
		}
		return &jsonschema.Schema{Type: types[value.Kind()]}
	}
}

func TestSchemaFollowsTheCode(t *testing.T) {
	schema := readDescriptions(t).schemaOf(reflect.ValueOf(Default()), true)
	schema.Version, schema.Title = "http://json-schema.org/draft-07/schema#", Path
	text, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	testenv.Golden(t, "flaketender.schema.json", string(text)+"\n")
}

func (d descriptions) writeKeyRows(t *testing.T, w *strings.Builder, prefix string, section reflect.Value) {
	t.Helper()
	for field, value := range section.Fields() {
		key := joinKey(prefix, keyOf(field))
		switch {
		case d.of(section, field) == "":
			t.Errorf("%s has no comment", key)
		case value.Kind() == reflect.Struct:
			d.writeKeyRows(t, w, key, value)
		case value.Type() == reflect.TypeFor[[]PathRule]():
			d.writeKeyRows(t, w, key+"[]", reflect.ValueOf(PathRule{}))
		default:
			shown, meaning := "", d.of(section, field)
			if text, _ := json.Marshal(value.Interface()); value.Kind() == reflect.Bool || !value.IsZero() {
				shown = "`" + strings.NewReplacer(`":`, `": `, `,"`, `, "`).Replace(string(text)) + "`"
			}
			if low, high, _ := strings.Cut(field.Tag.Get("range"), ","); low != high {
				meaning += fmt.Sprintf(" From %s to %s.", low, high)
			}
			if options := choices(field); len(options) > 0 {
				meaning += " One of `" + strings.Join(options, "`, `") + "`."
			}
			fmt.Fprintf(w, "| `%s` | %s | %s |\n", key, shown, meaning)
		}
	}
}

func TestDocsListEveryKey(t *testing.T) {
	const page, header = "../docs/config.md", "| Key | Default | Meaning |\n|---|---|---|\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, table, _ := strings.Cut(string(text), header)
	_, after, _ := strings.Cut(table, "\n\n")
	var rows strings.Builder
	readDescriptions(t).writeKeyRows(t, &rows, "", reflect.ValueOf(Default()))
	testenv.Golden(t, page, before+header+rows.String()+"\n"+after)
}

func TestDefaultsPassTheirOwnRules(t *testing.T) {
	text, err := json.Marshal(Default())
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(Default(), mustParse(t, string(text))); diff != "" {
		t.Error(diff)
	}
}

func TestTheExampleIsValid(t *testing.T) {
	repo, err := LoadFile("../examples/flaketender.yml")
	if err != nil {
		t.Fatal(err)
	}
	if got := repo.Project(nil).Settings("python/tests/test_a.py"); got.Runner != "pytest" || len(got.Command) != 3 {
		t.Errorf("its Python rule gives %+v", got)
	}
}
