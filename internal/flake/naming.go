package flake

// Naming is how a runner names its tests, which is all that Same and Merge need to know of it.
type Naming struct {
	// Family is shared by the runners that can run the same source.
	Family string
	Titles Titles
	// Separator parts titles in the runner's logs, but may also stand inside one.
	Separator string
	// WritesSuite is true if a name that has a file always has its classes or groups too.
	WritesSuite bool
	// ModuleExt is set where a source file is a module, whose name a person writes as they would a class's.
	ModuleExt string
	// Subtests is true where a test's Suite holds tests, which are reported too and fail along with it.
	Subtests bool
	// Searched is true if its source is only searched for a name, so that finding a test tells nothing of its Suite.
	Searched bool
	// Entries is true of a runner that only starts programs, whose tests are its family's.
	Entries bool
	// Unnumbered is set where a name has a counter, which shifts as tests are added above. It takes that off.
	Unnumbered func(name string) string
}

// Titles is what a runner's names are made of.
type Titles int

// The kinds of Titles.
const (
	// Whole names are never run together.
	Whole Titles = iota + 1
	// Joined titles may come with those of their groups, and only spaces between.
	Joined
	// LooselyJoined titles are Joined, and even a name with a Suite may hold more groups.
	LooselyJoined
)

var namings = map[string]Naming{}

// DeclareNaming records a runner's Naming. Only a runner's package may call it, as it is initialised.
func DeclareNaming(runner string, n Naming) { namings[runner] = n }

// IsRunner reports whether a runner of that name has been declared.
func IsRunner(name string) bool {
	_, declared := namings[name]
	return declared
}

// NamingOf returns what a runner declared. An unknown runner is a family of its own, and "" may be any.
func NamingOf(runner string) Naming {
	if n, declared := namings[runner]; declared {
		return n
	}
	if runner == "" {
		return Naming{Titles: Joined}
	}
	return Naming{Family: runner, Titles: Whole}
}

// isModule reports whether a test is in a file that is a module.
func isModule(t Test, ext string) bool {
	for _, n := range namings {
		if n.ModuleExt != "" && (n.ModuleExt == ext || n.Family == NamingOf(t.Runner).Family) {
			return true
		}
	}
	return false
}
