package flake

import (
	"regexp"
	"strings"
)

// Seed is a random seed and what sets it.
type Seed struct {
	// Value is kept as written, since jasmine orders "3" and "03" differently.
	Value string `json:"seed"`
	// By is a variable such as MXNET_TEST_SEED, or a runner's lower-case name
	// for one of its mechanisms. Empty means the runner's usual one.
	By string `json:"seed_by,omitempty"`
}

var (
	seedValue    = regexp.MustCompile(`^(?:-?[0-9]{1,64}|(?:0[xX])?[0-9a-fA-F]{1,64})$`)
	seedVariable = regexp.MustCompile(`^[A-Z_][A-Z0-9_]{0,63}$`)
)

// ValidSeed reports whether value is signed decimal or hex, and so safe in a command.
func ValidSeed(value string) bool { return seedValue.MatchString(value) }

// ValidSeedVariable reports whether a name learnt from untrusted text may be
// set in a command. Requiring SEED keeps out PATH, LD_PRELOAD and their like.
func ValidSeedVariable(name string) bool {
	return strings.Contains(name, "SEED") && seedVariable.MatchString(name)
}

// Variable returns the environment variable that sets the seed, or "".
func (s Seed) Variable() string {
	if ValidSeedVariable(s.By) {
		return s.By
	}
	return ""
}
