package phpunit

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	randomOrder = kit.Lazy(`executionOrder\s*=\s*"[^"]*random|--order-by[= ]\S*random`)
	separators  = kit.Lazy(`[ _]+`)
)

var (
	configNames = []string{"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"}
	// rootFiles show the folder that a project's tests are run from.
	rootFiles = append([]string{"composer.json"}, configNames...)
)

func detect(p kit.Project) ([]string, error) {
	dirs, _, err := p.Folders(isTestFile, rootFiles...)
	return dirs, err
}

func seeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if s, ok := p.SourceSeeding(t, by, outline.ListFile); ok {
		return s
	}
	config, _ := p.Nearest(t.File, configNames...)
	composer, _ := p.Nearest(t.File, "composer.json")
	if by == "" && !randomOrder().MatchString(p.Text(config)+p.Text(composer)) {
		return kit.Seeding{HowToLog: "Run PHPUnit with `--order-by=random`, and keep the line `Random Seed:`."}
	}
	const howToLog = "Keep the line `Random Seed:` that PHPUnit prints before the tests."
	return kit.Seeding{Supported: true, Order: true, HowToLog: howToLog}
}

// filter is a pattern that matches these tests and no others.
func filter(tests []flake.Test) string {
	quote := func(text string) string { return strings.ReplaceAll(regexp.QuoteMeta(text), "/", `\/`) }
	var names []string
	for _, t := range tests {
		pattern := "::" + quote(t.Name)
		if strings.Contains(t.Name, " ") {
			pattern = "::(?i:(?:test_?)?" + separators().ReplaceAllString(quote(t.Name), "_?") + ")"
		}
		// A backslash is written as "." since shells and PHP each want it doubled.
		if class := strings.ReplaceAll(quote(className(t)), `\\`, "."); len(t.Suite) > 0 && (t.Resolved || t.Package != "") {
			pattern = "^" + class + pattern
		} else if len(t.Suite) > 0 {
			pattern = `\b` + class + pattern
		}
		if t.Params == "" {
			names = append(names, pattern+"( |$)")
		} else {
			names = append(names, pattern+" with data set "+quote(t.Params)+"$")
		}
	}
	return "/" + strings.Join(names, "|") + "/"
}

func command(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	dir, program := p.NearestDir(t.File, rootFiles...), "vendor/bin/phpunit"
	if composer, ok := p.Nearest(t.File, "composer.json"); ok && p.Contains(composer, "phpunit") {
		program = path.Join(kit.Rel(dir, path.Dir(composer)), program)
	} else if p.Tree != nil {
		program = "phpunit"
	}
	c := p.Launch(spec, dir, program)
	if chosen := spec.InOrder(); len(chosen) > 0 {
		c.Add("--filter=" + filter(chosen))
	}
	if spec.OwnSeed() != "" {
		// The seed alone does not turn shuffling on.
		c.Add("--order-by=random", "--random-order-seed="+spec.Seed.Value)
	}
	if spec.Scratch != "" {
		c.Reports = filepath.Join(spec.Scratch, "phpunit.xml")
		c.Add("--log-junit="+c.Reports, "--do-not-cache-result")
	}
	// PHPUnit 9 takes one path, and the order depends on all that it loads.
	switch files := spec.Files(c.Dir); {
	case len(files) == 1 && !spec.Whole:
		c.Add(files[0])
	case t.Resolved && !p.HasNear(t.File, configNames...):
		folder, _, _ := strings.Cut(kit.Rel(c.Dir, path.Dir(t.File)), "/")
		c.Add(kit.Operand(folder))
	}
	return c, nil
}
