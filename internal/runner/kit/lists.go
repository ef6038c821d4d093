package kit

import (
	"slices"

	"github.com/flaketender/flaketender/internal/list"
)

// Prefer is Filter, but keeps every item if none fits.
func Prefer[T any](items []T, fits func(T) bool) []T {
	if kept := list.Filter(items, fits); len(kept) > 0 {
		return kept
	}
	return items
}

// Surest is Filter by the first of the rules that any item fits.
func Surest[T any](items []T, rules ...func(T) bool) []T {
	for _, fits := range rules {
		if kept := list.Filter(items, fits); len(kept) > 0 {
			return kept
		}
	}
	return nil
}

// First returns the first item that fits.
func First[T any](items []T, fits func(T) bool) (item T, ok bool) {
	if i := slices.IndexFunc(items, fits); i >= 0 {
		return items[i], true
	}
	return item, false
}

// Last returns the last item, or the zero value.
func Last[T any](items []T) (item T) {
	if len(items) == 0 {
		return item
	}
	return items[len(items)-1]
}
