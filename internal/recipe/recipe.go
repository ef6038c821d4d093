// Package recipe names the ways to run a test that make its failure likelier. It is pure: sweep carries them out.
package recipe

import (
	"fmt"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/spell"
)

// Recipe is parts joined by "+", such as "crowd+pause". The empty Recipe is none at all.
type Recipe string

// The recipes that a search treats apart.
const (
	Plain Recipe = "plain"
	Seed  Recipe = "seed"
	Order Recipe = "order"
)

// Conditions are what a recipe does to a trial.
type Conditions struct {
	kit.Strain
	// Crowd runs many copies at once, and Load busy loops beside them.
	Crowd, Load bool
	// Pause is the longest that a trial is stopped for, or 0.
	Pause time.Duration
	// Order shuffles the tests, and Seed draws every seed that can be set.
	Order, Seed bool
	Clock       Clock
}

// Timing reports whether the conditions act by chance, on when things happen.
func (c Conditions) Timing() bool {
	return c.Crowd || c.Load || c.Waits() > 0 || c.Threads > 0 || c.Race
}

// NeedsSweep is true of conditions that no runner's own command line can give.
func (c Conditions) NeedsSweep() bool { return c.Crowd || c.Load || c.Waits() > 0 || c.Clock != "" }

// Waits is the longest that the conditions hold a trial up at a time.
func (c Conditions) Waits() time.Duration { return max(c.Pause, c.Yield) }

// part is one way to provoke.
type part struct {
	name string
	// example is a value, for a part that takes one.
	example string
	// apply is false for a value that the part does not take.
	apply func(c *Conditions, value string) bool
	// when ends the words "It fails …", and suspect the words "look for …".
	when, suspect string
}

func partNamed(name string) (part, bool) {
	return kit.First(parts, func(p part) bool { return p.name == name })
}

// Names lists the parts.
func Names() []string { return list.Map(parts, func(p part) string { return p.name }) }

// Parse checks a recipe as a person wrote it, and returns it in its one plain form.
func Parse(text string) (Recipe, error) {
	if text == "" {
		return "", nil
	}
	written := map[string]string{}
	for word := range strings.SplitSeq(text, "+") {
		name, value, _ := strings.Cut(word, "=")
		name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
		p, known := partNamed(name)
		switch {
		case !known:
			return "", unknownPart(name)
		case written[name] != "":
			return "", fmt.Errorf("the recipe has %s twice; give it once", name)
		case p.example == "" && value != "":
			return "", fmt.Errorf("%s takes no value; write it alone", name)
		case !p.apply(&Conditions{}, value):
			return "", fmt.Errorf("%.40q is no value for %s; write it as %s=%s", value, name, name, p.example)
		}
		written[name] = strings.TrimSuffix(name+"="+value, "=")
	}
	if len(written) > 1 {
		delete(written, string(Plain))
	}
	return Recipe(strings.Join(list.NonEmpty(list.Map(Names(), func(n string) string { return written[n] })), "+")), nil
}

func unknownPart(name string) error {
	if near, ok := spell.Nearest(name, Names()); ok {
		return fmt.Errorf("no recipe has a part %.40q; did you mean %s?", name, near)
	}
	return fmt.Errorf("no recipe has a part %.40q; join any of these with +: %s", name, strings.Join(Names(), ", "))
}

// Parts returns each part of a recipe that Parse has passed, as a recipe of its own.
func (r Recipe) Parts() []Recipe {
	return list.NonEmpty(list.Map(strings.Split(string(r), "+"), func(word string) Recipe { return Recipe(word) }))
}

// Name is that of a part, without its value.
func (r Recipe) Name() string {
	name, _, _ := strings.Cut(string(r), "=")
	return name
}

// Conditions returns what a recipe that Parse has passed does.
func (r Recipe) Conditions() (c Conditions) {
	for _, word := range r.Parts() {
		name, value, _ := strings.Cut(string(word), "=")
		if p, ok := partNamed(name); ok {
			p.apply(&c, value)
		}
	}
	return c
}

// Provokes is false of no recipe, and of the plain one.
func (r Recipe) Provokes() bool { return r != "" && r != Plain }

// When completes "It fails".
func (r Recipe) When() string {
	return strings.Join(list.NonEmpty(list.Map(r.Parts(), func(word Recipe) string {
		p, _ := partNamed(word.Name())
		return p.when
	})), " and ")
}

// Hint says what a failure under the recipe suggests. The line may be "".
func (r Recipe) Hint(line string) string {
	var last part
	for _, word := range r.Parts() {
		last, _ = partNamed(word.Name())
	}
	if line != "" {
		line = " near line " + line
	}
	return "It fails " + r.When() + ": look for " + last.suspect + line + "."
}
