// Package digest makes short names for plain data.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Of is safe in keys and branch names. Digests are stored, so the same values must always give the same one.
func Of(values ...any) string {
	const length = 8
	text, _ := json.Marshal(values) // Plain data always encodes.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:length])
}
