package jvm

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	propertiesName  = "junit-platform.properties"
	jupiterSeed     = "junit.jupiter.execution.order.random.seed"
	jupiterShuffle  = "junit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random"
	surefireSeed    = "surefire.runOrder.random.seed"
	randomizedSeed  = "tests.seed"
	surefireShuffle = "surefire.runOrder=random"
)

var (
	seedProperty  = kit.Lazy(`(?m)^[ \t]*` + regexp.QuoteMeta(jupiterSeed) + `[ \t]*[=:][ \t]*(-?\d+)`)
	seedElement   = kit.Lazy(`<(?:` + regexp.QuoteMeta(surefireSeed) + `|runOrderRandomSeed)>\s*(-?\d+)\s*</[\w.]+>`)
	pomProperties = kit.Lazy(`(?m)^(?:\t| {1,4})<properties>[ \t\r]*$`)
	decimal       = kit.Lazy(`^-?\d{1,18}$`)
)

func seeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if s, ok := p.SourceSeeding(t, by, listTests); ok {
		return s
	}
	switch mechanism(p, t, by) {
	case byRandomized:
		const howToLog = "Include the `reproduce with` line of the log, which holds `-Dtests.seed`."
		return kit.Seeding{By: byRandomized, Supported: true, Values: true, Alone: true, HowToLog: howToLog}
	case bySurefire:
		const howToLog = "Include the line `To reproduce ordering use flag`, which Surefire logs from 3.0.0-M6."
		return kit.Seeding{By: bySurefire, Supported: true, Order: true, HowToLog: howToLog}
	}
	return kit.Seeding{
		Supported: shuffles(p, t), Order: true,
		HowToLog: "JUnit logs the seed of a random order only at `CONFIG` level. Set `" + jupiterSeed +
			"` to a fresh number in CI, and print it.",
	}
}

// mechanism returns what takes a test's seed: the one named, or else the project's. It is "" for JUnit's own.
func mechanism(p kit.Project, t flake.Test, by string) string {
	pom, _ := p.Nearest(t.File, pomName)
	switch {
	case by != "":
		return by
	case randomizedBase().MatchString(p.Text(t.File)) || p.Contains(t.File, "randomizedtesting"):
		return byRandomized
	case t.Runner == maven && p.Contains(pom, "runOrder>random<"):
		return bySurefire
	}
	return ""
}

// shuffles reports whether the project has JUnit run classes or methods in random order.
func shuffles(p kit.Project, t flake.Test) bool {
	return p.Contains(propertiesFile(p, t), "Orderer$Random") || p.Contains(t.File, "Orderer.Random")
}

// seedProperties returns the system properties that set a run's seed.
func seedProperties(p kit.Project, spec kit.Spec) (by string, properties []string) {
	seed := spec.Seed
	if spec.OwnSeed() == "" {
		return "", nil
	}
	by = mechanism(p, spec.Test, seed.By)
	switch {
	case by == byRandomized, !decimal().MatchString(seed.Value) && strings.ContainsAny(seed.Value, "abcdefABCDEF"):
		return byRandomized, []string{randomizedSeed + "=" + seed.Value}
	case by == bySurefire:
		return by, []string{surefireShuffle, surefireSeed + "=" + seed.Value}
	case shuffles(p, spec.Test):
		return by, []string{jupiterSeed + "=" + seed.Value}
	}
	return by, []string{jupiterShuffle, jupiterSeed + "=" + seed.Value}
}

// propertiesFile is where JUnit's settings for a test are, or would go.
func propertiesFile(p kit.Project, t flake.Test) string {
	if m := sourceSet().FindStringIndex(t.File); m != nil {
		return t.File[:m[1]] + "resources/" + propertiesName
	}
	file, _ := p.Nearest(t.File, propertiesName, "resources/"+propertiesName)
	root := strings.TrimSuffix(path.Dir(t.File), strings.ReplaceAll(t.Package, ".", "/"))
	return cmp.Or(file, path.Join(root, propertiesName))
}

func pin(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	line, patterned := p.PinLine(t, seed)
	by := seeding(p, t, seed.By).By
	switch {
	case patterned && by != bySurefire && (by != "" || !shuffles(p, t)):
		m, err := outline.Editable(p, t)
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(line, "@") {
			return m.Pin(seed, note).Above(m.From, line).Changes()
		}
		return m.Pin(seed, note).Body(m.Body, line).Changes()
	case flake.ValidSeedVariable(by):
		return nil, kit.Refusal("a test on the JVM cannot set " + by + " for itself; give a pin pattern in the config")
	case by == byRandomized:
		return pinClass(p, t, seed, note)
	case !decimal().MatchString(seed.Value):
		return nil, kit.Refusal("the seed of a random order must be a decimal number")
	case by == bySurefire:
		return pinPom(p, t, seed, note)
	case !shuffles(p, t):
		return nil, kit.Refusal("nothing shows that JUnit shuffles these tests, so a seed would change nothing; " +
			"give a pin pattern in the config, or quarantine the test")
	}
	src, err := p.OpenOrNew(propertiesFile(p, t))
	if err != nil {
		return nil, err
	}
	// The last setting of a key wins.
	return src.Pin(seed, note).Insert(len(src.Text), "", jupiterSeed+"="+seed.Value).Changes()
}

// pinClass fixes randomizedtesting's master seed. On a method the same number would give other values.
func pinClass(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	src, err := p.Open(t.File)
	if err != nil {
		return nil, err
	}
	class, ok := classOf(src, t)
	if !ok {
		return nil, kit.Refusal("the test's class is no longer in " + t.File)
	}
	d := classDeclaration(src, class)
	if _, pinned := d.annotation("Seed"); pinned {
		return nil, kit.Refusal(class.Name + " already has a @Seed")
	}
	const annotation = "com.carrotsearch.randomizedtesting.annotations.Seed"
	edit := src.Pin(seed, note)
	return annotate(src, edit, d.from, "@"+nameFor(p, src, edit, annotation)+"("+strconv.Quote(seed.Value)+")")
}

func pinPom(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	src, err := p.OpenNearest(t.File, pomName)
	if src == nil {
		return nil, cmp.Or(err, kit.Refusef("the test has no pom.xml to pin Surefire's seed in"))
	}
	at := pomProperties().FindStringIndex(src.Bare)
	if at == nil || seedElement().MatchString(src.Bare) {
		return nil, kit.Refusef("%s has a seed already, or no <properties> of its own; set %s by hand",
			src.Path, surefireSeed)
	}
	element := "<" + surefireSeed + ">" + seed.Value + "</" + surefireSeed + ">"
	return src.Pin(seed, note).Insert(src.NextLine(at[0]), strings.Repeat(src.Indent(at[0]), 2), element).Changes()
}

func theirSeeds(src *kit.Source, d declaration) []kit.Mark {
	a, ok := d.annotation("Seed")
	if seed, _, _ := src.StringAt(src.SkipSpace(a.arguments.From)); ok && flake.ValidSeed(seed) {
		return src.TheirPin(a.Span, seed, false, src.Cut(a.Span))
	}
	return nil
}

// orderPins finds fixed shuffle seeds in JUnit's properties and in the pom.
func orderPins(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	pom, _ := p.Nearest(t.File, pomName)
	var found []kit.Mark
	for _, file := range []string{propertiesFile(p, t), pom} {
		if !p.Has(file) {
			continue
		}
		src, err := p.Open(file)
		if err != nil {
			return nil, err
		}
		pattern := seedProperty()
		if file == pom {
			pattern = seedElement()
		}
		found = append(found, src.Marks(src.Whole())...)
		for _, m := range kit.Matches(pattern, src.Bare) {
			found = append(found, src.TheirPin(m.Group(1), m.Text(1), true, src.Cut(m.Span))...)
		}
	}
	return kit.SuiteWide(found), nil
}
