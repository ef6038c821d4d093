package kit

import "slices"

// Map converts each item.
func Map[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Filter returns the items that fit, in a new slice.
func Filter[T any](items []T, fits func(T) bool) (kept []T) {
	for _, item := range items {
		if fits(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Prefer is Filter, but keeps every item if none fits.
func Prefer[T any](items []T, fits func(T) bool) []T {
	if kept := Filter(items, fits); len(kept) > 0 {
		return kept
	}
	return items
}

// Surest is Filter by the first of the rules that any item fits.
func Surest[T any](items []T, rules ...func(T) bool) []T {
	for _, fits := range rules {
		if kept := Filter(items, fits); len(kept) > 0 {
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

// Distinct drops repeats, and keeps the order.
func Distinct[T comparable](items []T) []T {
	seen := map[T]int{}
	return Filter(items, func(item T) bool {
		seen[item]++
		return seen[item] == 1
	})
}
