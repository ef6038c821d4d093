package recipe

import "github.com/flaketender/flaketender/internal/flake"

// Candidate is a recipe that a search tries.
type Candidate struct {
	Recipe Recipe
	// Suite runs it with the other tests of its file, and Whole with those of the project.
	Suite, Whole bool
	// Share is its part of the time, beside the others'.
	Share float64
	// Opens is true of those that most often show a failure at once. A search starts with them.
	Opens bool
	// Enough is the number of passes after which it has nothing to show, or 0.
	Enough int
	// Shows holds the kinds of reported failure that point to it.
	Shows []flake.Kind
	// Words is a regular expression for what in a test's code points to it.
	Words string
}

const (
	dates  = `\bdate|Date|(?i:today|timezone|strftime|midnight|weekday|month|\butc|localtime)`
	draws  = `(?i)rand|faker|uuid|shuffle|\bset\(`
	sleeps = `(?i)sleep|setTimeout|delay|time\.After`
)

var (
	lateness = []flake.Kind{flake.Timeout, flake.Network}
	races    = []flake.Kind{flake.Race, flake.Crash}
)

// Candidates lists what a search tries, mildest first: by how many sound tests each breaks. bench/wild.md has
// the counts.
var Candidates = []Candidate{
	{Recipe: Plain, Share: 2, Opens: true, Words: draws},
	{Recipe: Seed, Share: 1, Enough: 300, Shows: []flake.Kind{flake.Tolerance}},
	{Recipe: Plain, Suite: true, Share: 1},
	{Recipe: Order, Suite: true, Share: 1, Enough: 60, Shows: []flake.Kind{flake.Order}},
	{Recipe: Order, Suite: true, Whole: true, Share: 1, Enough: 30, Shows: []flake.Kind{flake.Order}},
	{Recipe: "threads=1", Share: 0.5},
	{Recipe: "threads=16", Share: 0.5},
	{Recipe: "tz=Pacific/Kiritimati", Share: 1, Enough: 1, Words: dates},
	{Recipe: "tz=Pacific/Pago_Pago", Share: 1, Enough: 1, Words: dates},
	{Recipe: "tz=America/St_Johns", Share: 1, Enough: 1, Words: dates},
	{Recipe: "clock=midnight", Share: 0.5, Enough: 20, Words: dates},
	{Recipe: "clock=month-end", Share: 0.5, Enough: 3, Words: dates},
	{Recipe: "clock=year-end", Share: 0.5, Enough: 3, Words: dates},
	{Recipe: "clock=leap-day", Share: 0.5, Enough: 3, Words: dates},
	{Recipe: "clock=dst", Share: 0.5, Enough: 6, Words: dates},
	{Recipe: "race", Share: 2.5, Enough: 500, Shows: []flake.Kind{flake.Race}},
	{Recipe: "pause=20ms", Share: 1, Shows: lateness},
	{Recipe: "pause", Share: 2, Shows: lateness},
	{Recipe: "load", Share: 2, Shows: lateness},
	{Recipe: "crowd", Share: 8, Opens: true, Shows: races},
	{Recipe: "crowd+pause=20ms", Share: 2, Opens: true, Shows: lateness, Words: sleeps},
	{Recipe: "crowd+pause", Share: 3, Opens: true, Shows: lateness, Words: sleeps},
	{Recipe: "yield", Share: 4, Opens: true, Shows: races},
	{Recipe: "crowd+pause=2s", Share: 2, Shows: lateness},
	{Recipe: "crowd+yield", Share: 6, Opens: true, Shows: races},
	{Recipe: "crowd+yield=400ms", Share: 2, Shows: lateness, Words: sleeps},
}
