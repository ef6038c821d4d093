package testjob

import (
	"fmt"
	"slices"

	"github.com/goccy/go-yaml"
)

func get(m yaml.MapSlice, key string) any {
	for _, item := range m {
		if item.Key == key {
			return item.Value
		}
	}
	return nil
}

// section follows keys down to a mapping; it is nil if they lead to anything else.
func section(m yaml.MapSlice, keys ...string) yaml.MapSlice {
	for _, key := range keys {
		m, _ = get(m, key).(yaml.MapSlice)
	}
	return m
}

func text(m yaml.MapSlice, key string) string {
	s, _ := get(m, key).(string)
	return s
}

func mappings(list any) (found []yaml.MapSlice) {
	items, _ := list.([]any)
	for _, item := range items {
		if m, ok := item.(yaml.MapSlice); ok {
			found = append(found, m)
		}
	}
	return found
}

// with returns a copy in which the key has the value. Anchors share mappings, so none is changed in place.
func with(m yaml.MapSlice, key string, value any) yaml.MapSlice {
	m = slices.Clone(m)
	if i := slices.IndexFunc(m, func(item yaml.MapItem) bool { return item.Key == key }); i >= 0 {
		m[i].Value = value
		return m
	}
	return append(m, yaml.MapItem{Key: key, Value: value})
}

func without(m yaml.MapSlice, key string) yaml.MapSlice {
	return slices.DeleteFunc(slices.Clone(m), func(item yaml.MapItem) bool { return item.Key == key })
}

// overlaid returns base with the keys of top set over it.
func overlaid(base, top yaml.MapSlice) yaml.MapSlice {
	for _, item := range top {
		base = with(base, key(item), item.Value)
	}
	return base
}

func key(item yaml.MapItem) string { return fmt.Sprint(item.Key) }

// scalar writes a value as Actions gives it to a script.
func scalar(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}
