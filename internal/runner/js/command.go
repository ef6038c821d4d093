package js

import (
	"embed"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	reportName = "report.xml"
	// longestFilter is under Linux's limit for one argument, 128 KiB.
	longestFilter = 120 << 10
)

//go:embed reporters
var reporters embed.FS

func command(p kit.Project, spec kit.Spec) (c kit.Command, err error) {
	if len(filter(p, spec)) > longestFilter {
		return c, kit.Refusal("so many tests do not fit in one filter")
	}
	switch toolOf(spec.Test) {
	case jest:
		c = jestCommand(p, spec)
	case vitest:
		c = vitestCommand(p, spec)
	case mocha:
		c = mochaCommand(p, spec)
	case jasmine:
		c = jasmineCommand(p, spec)
	case playwright:
		c = playwrightCommand(p, spec)
	case node:
		c = nodeCommand(p, spec)
	case karma:
		c, err = karmaCommand(p, spec)
	}
	if spec.Scratch != "" {
		c.Reports = reportName
	}
	return c, err
}

// filter is the pattern for the chosen tests' full titles, or "".
func filter(p kit.Project, spec kit.Spec) string {
	pad := padding(p, spec.Test)
	return strings.Join(list.Map(spec.Chosen(), func(t flake.Test) string { return titlePattern(t, pad) }), "|")
}

// padding is the pattern for the white space that a test's name may have lost at its ends, or "".
func padding(p kit.Project, t flake.Test) string {
	if t.Resolved && p.Tree != nil {
		if c, err := calls.Open(p, t); err == nil && c.mayBePadded() {
			return `\s*`
		}
	}
	return ""
}

func titlePattern(t flake.Test, pad string) string {
	start, after := "(^| )", ""
	// Only a test with its file, as logs give it, is known to have all its titles.
	if t.Resolved || t.File != "" && (len(t.Suite) > 0 || t.Runner == jasmine) {
		start = "^"
	}
	switch {
	case t.Runner == playwright:
		// Its titles start with the project and the file, and each may end in tags.
		start, after = " ", `( @\S+)*`
		if t.Resolved {
			start = regexp.QuoteMeta(path.Base(t.File)) + " "
		}
	case t.Params == anyVariant:
		after = `( \S+ \{.*\})?`
	}
	var pattern strings.Builder
	pattern.WriteString(start + pad)
	for _, title := range t.Suite {
		pattern.WriteString(wild(title) + after + " ")
	}
	if t.Runner != playwright {
		after = ""
	}
	name := wild(t.Name)
	// What is left of Vitest's separator before an empty title is not in the name that it matches.
	if group, cut := strings.CutSuffix(name, " >"); cut && t.Runner == vitest && pad != "" {
		name = group + "( >)?"
	}
	return pattern.String() + name + pad + after + "$"
}

var wildcards = strings.NewReplacer(anyVariant, ".*", "\n", `\n`, "\r", `\r`, "\t", `\t`, "\x00", `\x00`)

// wild escapes a title, but for the parts that are generated.
func wild(title string) string { return wildcards.Replace(regexp.QuoteMeta(title)) }

// reporter has the sweep write one of our reporters, and returns its path.
func reporter(c *kit.Command, spec kit.Spec, tool string) string {
	if spec.Scratch == "" {
		return ""
	}
	c.Files = map[string]string{}
	for _, name := range []string{"junit.cjs", tool + ".cjs"} {
		content, _ := reporters.ReadFile("reporters/" + name) // It is embedded.
		c.Files[name] = string(content)
	}
	return path.Join(spec.Scratch, tool+".cjs")
}

// asPatterns escapes paths for a runner that reads them as patterns. A dot matches itself, so it is left readable.
func asPatterns(files []string) []string {
	return list.Map(files, func(file string) string { return strings.ReplaceAll(regexp.QuoteMeta(file), `\.`, ".") })
}

func jestCommand(p kit.Project, spec kit.Spec) kit.Command {
	words := []string{jest}
	if manifestIn(p, rootOf(p, spec.Test)).needs("react-scripts") {
		words = []string{"react-scripts", "test", "--watchAll=false"}
	}
	c, s := launch(p, spec, words...)
	c.Add(s.options...)
	if paths := spec.Files(c.Dir); len(paths) > 0 && spec.Test.Resolved {
		c.Add("--runTestsByPath")
		c.Add(paths...)
	} else {
		c.Add(asPatterns(paths)...)
	}
	c.Flag("-t", filter(p, spec))
	if seed := spec.OwnSeed(); seed != "" {
		c.Add("--randomize", "--seed="+seed)
	}
	if file := reporter(&c, spec, jest); file != "" {
		// A coverage threshold would fail any run of one test.
		if mayCover(p, spec.Test) {
			c.Add("--coverage=false")
		}
		c.Add("--reporters=default", "--reporters="+file)
	}
	return c
}

// Jest's setting, or a config that takes its settings from another.
var coverageSign = kit.Lazy(`collectCoverage\b|\.\.\.\s*[\w(]|preset["']?\s*:\s*["'][.@<]`)

// mayCover reports whether Jest could collect coverage without a sweep asking for it.
func mayCover(p kit.Project, t flake.Test) bool {
	config, _ := configOf(p, t)
	text, own := p.Text(config), p.Settings(t.File)
	return p.Tree == nil || len(own.Command) > 0 || strings.Contains(strings.Join(own.Args, " "), "overage") ||
		localImport().MatchString(text) || coverageSign().MatchString(text+p.Text(path.Join(rootOf(p, t), manifestName)))
}

func vitestCommand(p kit.Project, spec kit.Spec) kit.Command {
	c, s := launch(p, spec, vitest, "run")
	c.Add(s.options...)
	c.Add(spec.Files(c.Dir)...)
	c.Flag("-t", filter(p, spec))
	if seed := spec.OwnSeed(); seed != "" {
		c.Add("--sequence.shuffle.tests", "--sequence.seed="+seed)
	}
	if spec.Scratch != "" {
		c.Add("--retry=0", "--coverage.enabled=false", "--reporter=junit")
		c.Option("--outputFile.junit", path.Join(spec.Scratch, reportName))
	}
	return c
}

func mochaCommand(p kit.Project, spec kit.Spec) kit.Command {
	c, s := launch(p, spec, mocha)
	c.Add(s.options...)
	paths := spec.Files(c.Dir)
	if len(paths) == 0 {
		paths = s.operands
	}
	c.Add(paths...)
	c.Flag("-g", filter(p, spec))
	c.Option("--reporter", reporter(&c, spec, mocha))
	return c
}

func jasmineCommand(p kit.Project, spec kit.Spec) kit.Command {
	c, s := launch(p, spec, jasmine)
	// Jasmine takes an option's value only after "=", so the script has them so already.
	c.Add(s.options...)
	_, configured := configOf(p, spec.Test)
	seed, paths := spec.OwnSeed(), spec.Files(c.Dir)
	// A seed's order depends on every spec that is loaded, and a test may be compiled before it runs.
	whole := seed != "" || !spec.Test.Resolved || filter(p, spec) != "" && !strings.HasSuffix(spec.Test.File, "js")
	findsSpecs := configured || p.Tree == nil || len(s.operands) > 0
	if len(paths) == 0 || whole && findsSpecs {
		paths = s.operands
	}
	c.Add(paths...)
	c.Option("--filter", filter(p, spec))
	if seed != "" {
		c.Add("--random=true", "--seed="+seed)
	}
	c.Option("--reporter", reporter(&c, spec, jasmine))
	return c
}

func playwrightCommand(p kit.Project, spec kit.Spec) kit.Command {
	c, s := launch(p, spec, playwright, "test")
	c.Add(s.options...)
	seed := spec.OwnSeed()
	// Its seed orders the files.
	if seed == "" || len(spec.Chosen()) > 0 {
		c.Add(asPatterns(spec.Files(c.Dir))...)
	}
	c.Flag("-g", filter(p, spec))
	c.Option("--project", spec.Test.Params)
	c.Option("--shuffle", seed)
	c.Add("--retries=0")
	if c.Repeats = spec.Repeat > 1; c.Repeats {
		c.Add("--repeat-each="+strconv.Itoa(spec.Repeat), "--max-failures=1")
	}
	if spec.Scratch != "" {
		c.Env = append(c.Env, "PLAYWRIGHT_JUNIT_OUTPUT_NAME="+path.Join(spec.Scratch, reportName))
		c.Add("--reporter=junit", "--output="+path.Join(spec.Scratch, "results"))
	}
	return c
}
