// Package list holds the few operations on slices that the standard library lacks. None changes its input.
package list

import (
	"slices"
	"strings"
)

// Filter returns the items that keep admits, or nil if there are none.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Map returns what each item turns into, or nil if there are none.
func Map[T, U any](items []T, turn func(T) U) []U {
	var turned []U
	for _, item := range items {
		turned = append(turned, turn(item))
	}
	return turned
}

// Distinct drops repeats and keeps the order.
func Distinct[T comparable](items []T) []T {
	return DistinctBy(items, func(item T) T { return item })
}

// DistinctBy keeps the first item with each key.
func DistinctBy[T any, K comparable](items []T, key func(T) K) []T {
	seen := make(map[K]bool, len(items))
	return Filter(items, func(item T) bool {
		k := key(item)
		fresh := !seen[k]
		seen[k] = true
		return fresh
	})
}

// NonEmpty drops repeats and empty strings.
func NonEmpty[T ~string](items []T) []T {
	return Filter(Distinct(items), func(item T) bool { return item != "" })
}

// First returns at most n items.
func First[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// ContainsFold reports whether a name is among names, in any letter case.
func ContainsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// AnyIn reports whether text holds one of some parts.
func AnyIn(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
