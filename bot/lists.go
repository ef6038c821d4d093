package bot

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
)

// distinct drops repeats and keeps the order.
func distinct[T comparable](items []T) []T {
	return distinctBy(items, func(item T) T { return item })
}

// distinctBy keeps the first item with each key.
func distinctBy[T any, K comparable](items []T, key func(T) K) []T {
	seen := make(map[K]bool, len(items))
	return filter(items, func(item T) bool {
		k := key(item)
		fresh := !seen[k]
		seen[k] = true
		return fresh
	})
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

func containsTest(tests []flake.Test, test flake.Test) bool {
	return slices.ContainsFunc(tests, func(t flake.Test) bool { return flake.Same(t, test) })
}

// fingerprint is a short hash of plain data, safe in keys and branch names.
func fingerprint(values ...any) string {
	const length = 8
	text, _ := json.Marshal(values) //nolint:errchkjson // Plain data always encodes.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:length])
}

// nonEmpty drops repeats and empty strings.
func nonEmpty[T ~string](items []T) []T {
	return filter(distinct(items), func(item T) bool { return item != "" })
}
