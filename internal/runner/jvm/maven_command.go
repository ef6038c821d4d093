package jvm

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	isArtifact = kit.Lazy(`^:[\w.-]+$`)
	// The classes that Failsafe runs unless told otherwise.
	integration = kit.Lazy(`^IT\p{Lu}|IT(?:Case)?$`)
)

func mavenCommand(p kit.Project, spec kit.Spec) kit.Command {
	t := spec.Test
	root := mavenRoot(p, t.File)
	c := p.Launch(spec, root, wrapper(p, root, "mvnw", "mvn"))
	c.Exclusive = true
	goal, plugin, property := "test", "surefire", "test"
	failsafe := runsUnderFailsafe(p, t, root)
	if failsafe {
		goal, plugin, property = "verify", "failsafe", "it.test"
	}
	if !slices.Contains(c.Args, "test") && !slices.Contains(c.Args, "verify") {
		c.Add(goal)
	}
	module := mavenModule(p, t, c.Dir)
	if module != "" {
		c.Add("-pl", module, "-am")
	}
	if chosen := selection(p, spec); len(chosen) > 0 {
		c.Add("-D" + property + "=" + mavenFilter(chosen))
		if failsafe {
			c.Add("-Dtest=none")
		}
		// The modules that this one needs are built too, and do not have the test.
		if module != "" || failsafe {
			c.Add("-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false")
		}
		if module != "" && failsafe {
			c.Add("-Dfailsafe.failIfNoSpecifiedTests=false", "-Dit.failIfNoSpecifiedTests=false")
		}
	}
	_, properties := seedProperties(p, spec)
	c.Add(defines(properties)...)
	if spec.Scratch != "" {
		// Its reports cannot be sent elsewhere, but the plain format lists passes.
		c.Add("--batch-mode", "-D"+plugin+".reportFormat=plain", "-D"+plugin+".useFile=false")
		c.Add("-D" + plugin + ".rerunFailingTestsCount=0")
	}
	return c
}

func runsUnderFailsafe(p kit.Project, t flake.Test, root string) bool {
	if len(t.Suite) == 0 || !integration().MatchString(t.Suite[0]) {
		return false
	}
	pom, _ := p.Nearest(t.File, pomName)
	return p.Tree == nil || p.Contains(pom, "failsafe") || p.Contains(path.Join(root, pomName), "failsafe")
}

// mavenModule returns what -pl calls a test's module, or "" for the one in root.
func mavenModule(p kit.Project, t flake.Test, root string) string {
	pom, found := p.Nearest(t.File, pomName)
	if !found {
		return isArtifact().FindString(t.Target)
	}
	if dir := kit.Rel(root, path.Dir(pom)); dir != "." && !strings.HasPrefix(dir, "..") {
		return kit.Operand(dir)
	}
	return ""
}

// mavenRoot is the highest folder around a file whose pom gathers modules.
func mavenRoot(p kit.Project, file string) string {
	dir := p.NearestDir(file, pomName)
	for dir != "." {
		parent, ok := p.Nearest(dir, pomName)
		if !ok || !p.Contains(parent, "<module>") {
			break
		}
		dir = path.Dir(parent)
	}
	return dir
}

// patternSigns part or negate patterns, and cannot be escaped.
var patternSigns = strings.NewReplacer(",", "?", "+", "?", "#", "?", "!", "?", "%", "?")

func mavenFilter(tests []flake.Test) string {
	var patterns []string
	for _, t := range tests {
		name := patternSigns.Replace(t.Name)
		switch class := classPattern(t); {
		case name == "":
			patterns = append(patterns, class, class+"$*")
		case t.Params != "":
			// JUnit 4 puts the case in the method's name, and JUnit 5 does not.
			patterns = append(patterns, class+"#"+name+"+"+name+"[*]")
		default:
			patterns = append(patterns, class+"#"+name)
		}
	}
	return strings.Join(patterns, ",")
}
