package config

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/flaketender/flaketender/internal/spell"
)

// decoder fills a Repo from a YAML tree. The library's own decoder cannot
// forgive letter case, suggest a key, or say on which line a value was.
type decoder struct {
	anchors map[string]ast.Node
	aliases int
	// lines maps each key that the file sets, such as "paths[0].dir", to its line.
	lines map[string]int
}

func newDecoder(root ast.Node) *decoder {
	d := &decoder{anchors: map[string]ast.Node{}, lines: map[string]int{}}
	for _, node := range ast.Filter(ast.AnchorType, root) {
		if anchor, ok := node.(*ast.AnchorNode); ok && anchor.Name != nil {
			d.anchors[anchor.Name.GetToken().Value] = anchor.Value
		}
	}
	return d
}

// refuseNewer comes first, since a newer file's keys would only be called unknown.
func refuseNewer(root ast.Node) error {
	mapping, ok := root.(*ast.MappingNode)
	if !ok {
		return nil
	}
	for _, pair := range mapping.Values {
		name, _ := scalarText(pair.Key)
		text, _ := scalarText(pair.Value)
		if n, err := strconv.Atoi(text); err == nil && n > version && fold(name) == "version" {
			return &Error{
				Line:    lineOf(pair.Key),
				Problem: fmt.Sprintf("the file is version %d, and this flaketender reads version %d", n, version),
				Mend:    fmt.Sprintf("upgrade flaketender, or write the file as version %d", version),
			}
		}
	}
	return nil
}

// resolve looks through anchors, tags and aliases. It returns nil for a null.
func (d *decoder) resolve(node ast.Node) (ast.Node, error) {
	for {
		switch n := node.(type) {
		case *ast.AnchorNode:
			node = n.Value
		case *ast.TagNode:
			node = n.Value
		case *ast.AliasNode:
			if d.aliases++; d.aliases > maxAliases {
				return nil, &Error{lineOf(n), fmt.Sprintf("aliases expand more than %d times", maxAliases), "write the values out"}
			}
			name := n.Value.GetToken().Value
			if node = d.anchors[name]; node == nil {
				return nil, &Error{lineOf(n), fmt.Sprintf("%.60q is read as an alias, and no anchor has that name", "*"+name),
					"put quotes around a value that starts with *"}
			}
		case *ast.NullNode:
			return nil, nil
		default:
			return node, nil
		}
	}
}

func (d *decoder) decode(node ast.Node, into reflect.Value, key string, tag reflect.StructTag) error {
	node, err := d.resolve(node)
	if node == nil {
		return err
	}
	switch into.Kind() {
	case reflect.Struct, reflect.Map:
		return d.decodeMapping(node, into, key, tag)
	case reflect.Slice:
		return d.decodeList(node, into, key)
	default:
		if want := setScalar(node, into, tag); want != "" {
			return wrongValue(node, key, want)
		}
		return nil
	}
}

// itemsOf takes a lone item as a list of one.
func itemsOf(node ast.Node) []ast.Node {
	if list, ok := node.(*ast.SequenceNode); ok {
		return list.Values
	}
	return []ast.Node{node}
}

func (d *decoder) decodeList(node ast.Node, into reflect.Value, key string) error {
	items := itemsOf(node)
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		itemKey := fmt.Sprintf("%s[%d]", key, i)
		d.lines[itemKey] = lineOf(item)
		if err := d.decode(item, into.Index(i), itemKey, ""); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodeMapping(node ast.Node, into reflect.Value, key string, tag reflect.StructTag) error {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return wrongValue(node, key, "indented `key: value` lines, with a space after each colon")
	}
	if into.Kind() == reflect.Map && into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	// Merged keys go first, so that the mapping's own keys win.
	for _, pair := range mapping.Values {
		if pair.Key.IsMergeKey() {
			if err := d.merge(pair.Value, into, key, tag); err != nil {
				return err
			}
		}
	}
	seen := map[string]bool{}
	for _, pair := range mapping.Values {
		if pair.Key.IsMergeKey() {
			continue
		}
		name, _ := scalarText(pair.Key)
		same := name
		if tag.Get("keys") != "exact" {
			same = fold(name)
			if into.Kind() == reflect.Map {
				name = strings.ToLower(name)
			}
		}
		if seen[same] {
			return &Error{lineOf(pair.Key), fmt.Sprintf("%.60q is set twice", name), "keep one of the two"}
		}
		seen[same] = true
		if err := d.decodePair(pair, name, into, key); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) merge(node ast.Node, into reflect.Value, key string, tag reflect.StructTag) error {
	for _, source := range slices.Backward(itemsOf(node)) {
		if err := d.decode(source, into, key, tag); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodePair(pair *ast.MappingValueNode, name string, into reflect.Value, parent string) error {
	if into.Kind() == reflect.Map {
		key := joinKey(parent, name)
		d.lines[key] = lineOf(pair.Key)
		value := reflect.New(into.Type().Elem()).Elem()
		err := d.decode(pair.Value, value, key, "")
		into.SetMapIndex(reflect.ValueOf(name), value)
		return err
	}
	for field := range into.Type().Fields() {
		if fold(keyOf(field)) == fold(name) {
			key := joinKey(parent, keyOf(field))
			d.lines[key] = lineOf(pair.Key)
			return d.decode(pair.Value, into.FieldByIndex(field.Index), key, field.Tag)
		}
	}
	return &Error{lineOf(pair.Key), fmt.Sprintf("unknown key %.80q", joinKey(parent, name)), suggestKey(name, into.Type())}
}

// suggestKey looks for a slip of spelling, and then for one of indentation.
func suggestKey(name string, section reflect.Type) string {
	var here []string
	for field := range section.Fields() {
		here = append(here, keyOf(field))
	}
	if near, ok := spell.Nearest(name, here); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	for top := range reflect.TypeFor[Repo]().Fields() {
		if fold(keyOf(top)) == fold(name) {
			return "it belongs at the top level, with no indentation"
		}
		other := top.Type
		if other.Kind() == reflect.Slice {
			other = other.Elem()
		}
		if other.Kind() != reflect.Struct {
			continue
		}
		for field := range other.Fields() {
			if fold(keyOf(field)) == fold(name) {
				return fmt.Sprintf("indent it under %q", keyOf(top))
			}
		}
	}
	return "the keys here are " + strings.Join(here, ", ")
}

func wrongValue(node ast.Node, key, want string) *Error {
	got := "a list or section"
	if text, ok := scalarText(node); ok {
		got = fmt.Sprintf("%.60q", text)
	}
	if key == "" {
		key = "the file"
	}
	return &Error{lineOf(node), fmt.Sprintf("%s cannot be %s", key, got), "write " + want}
}

func keyOf(field reflect.StructField) string { return field.Tag.Get("json") }

func joinKey(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// fold makes dry_run, dry-run, dryRun and DRY_RUN one key.
func fold(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
}
