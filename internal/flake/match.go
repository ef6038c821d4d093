package flake

// Match is whether two names that could be one test are, once the repository has been asked.
type Match string

// The matches. Only an Identical test's pass is evidence, and only its failure is excused.
const (
	Different Match = "different"
	// Unsure is a name that fits this test and another.
	Unsure    Match = "unsure"
	Identical Match = "identical"
)
