package jvm

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	launcherName = "junit-platform-console-standalone"
	// debianLauncher is from the junit5 package, for a project that keeps no launcher of its own.
	debianLauncher = "/usr/share/java/" + launcherName + ".jar"
	// classesFolder is where a person's command compiles to.
	classesFolder = "out"
)

var (
	// From 1.10 the launcher has subcommands.
	hasSubcommands = kit.Lazy(`-(?:1\.[1-9]\d|[2-9])\.\d`)
	// A parameter's annotations, innermost type arguments and "final".
	typeNoise  = kit.Lazy(`@[\w.]+(?:\([^()]*\))?|<[^<>]*>|\bfinal\b`)
	inJavaLang = strings.Fields("String Object Integer Long Short Byte Double Float Boolean Character Class Number " +
		"CharSequence Runnable")
)

// consoleCommand compiles and runs a project that has no build tool, unless the config says how.
func consoleCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	c := p.Launch(spec, ".")
	scan := "--scan-class-path"
	if len(c.Args) == 0 {
		classes, err := compile(p, spec, &c)
		if err != nil {
			return c, err
		}
		scan += "=" + classes
	}
	chosen := selection(p, spec)
	// Only a full name can be selected, so the rest is found by scanning.
	if len(chosen) == 0 || !t.Resolved && t.Package == "" {
		c.Add(scan)
		if len(chosen) > 0 && len(t.Suite) > 0 && isIdentifier().MatchString(t.Suite[0]) {
			c.Add(`--include-classname=(.*\.)?` + strings.ReplaceAll(t.Suite[0], "$", `\$`) + `(\$.*)?`)
		}
		chosen = nil
	}
	for _, test := range chosen {
		if test.Name == "" {
			c.Add("--select-class=" + binaryName(test))
		} else {
			c.Add("--select-method=" + binaryName(test) + "#" + test.Name + signature(p, test))
		}
	}
	c.Add("--fail-if-no-tests")
	_, properties := seedProperties(p, spec)
	for _, property := range properties {
		c.Add("--config=" + property)
	}
	if spec.Scratch != "" {
		c.Add("--details=summary", "--reports-dir="+path.Join(spec.Scratch, "reports"))
		c.Reports = "reports/*.xml"
	}
	return c, nil
}

// compile fills in the commands for javac and java, and returns the folder of classes.
func compile(p kit.Project, spec kit.Spec, c *kit.Command) (string, error) {
	within := func(pattern string) ([]string, error) {
		files, err := p.Files(func(file string) bool {
			return kit.Named(pattern)(file) && !strings.HasPrefix(kit.Rel(c.Dir, file), "../")
		})
		return list.Map(files, func(file string) string { return kit.OperandFrom(c.Dir, file) }), err
	}
	sources, err := within("*.java")
	if err != nil {
		return "", err
	}
	jars, _ := within("*.jar") // The same listing has just succeeded.
	launcher, classes := launcherName+".jar", classesFolder
	if i := slices.IndexFunc(jars, kit.Named(launcherName+"*")); i >= 0 {
		launcher = jars[i]
		jars = slices.Delete(jars, i, i+1)
	} else if p.Tree != nil {
		launcher = debianLauncher
	}
	if spec.Scratch != "" {
		classes = path.Join(spec.Builds, "classes")
	}
	if len(sources) > 0 {
		classPath := strings.Join(append([]string{launcher}, jars...), ":")
		c.Before = [][]string{append([]string{"javac", "-d", classes, "-cp", classPath}, sources...)}
	}
	c.Add("java", "-jar", launcher)
	if hasSubcommands().MatchString(path.Base(launcher)) {
		c.Add("execute")
	}
	if file := propertiesFile(p, spec.Test); p.Has(file) {
		jars = append(jars, kit.Rel(c.Dir, path.Dir(file)))
	}
	for _, entry := range append([]string{classes}, jars...) {
		c.Add("--class-path=" + entry)
	}
	return classes, nil
}

// signature returns a Java method's parameter types in full, which the launcher needs to find it.
func signature(p kit.Project, t flake.Test) string {
	if !t.Resolved {
		return ""
	}
	m, err := outline.Only(p, t)
	if err != nil {
		return "" // The launcher will say that it found no such method.
	}
	if m.heritage != nil {
		m = m.heritage.origin
	}
	parameters := m.parameters.Of(m.Code)
	for typeNoise().MatchString(parameters) {
		parameters = typeNoise().ReplaceAllString(parameters, " ")
	}
	var types []string
	for parameter := range strings.SplitSeq(parameters, ",") {
		words := strings.Fields(strings.ReplaceAll(parameter, "...", "[] "))
		if len(words) < 2 {
			continue
		}
		name, array, _ := strings.Cut(strings.Join(words[:len(words)-1], ""), "[")
		if array != "" {
			array = "[" + array
		}
		types = append(types, fullType(m.Source, name)+array)
	}
	if len(types) == 0 {
		return ""
	}
	return "(" + strings.Join(types, ",") + ")"
}

func fullType(src *kit.Source, name string) string {
	classes := src.Blocks(classHead())
	local := flake.Test{Package: packageOf(src), Suite: strings.Split(name, ".")}
	if class, ok := kit.First(classes, func(class kit.Block) bool { return class.Name == name }); ok {
		_, local.Suite = kit.Around(classes, class.Body.From)
		return binaryName(local)
	}
	switch imported := importOf(src, name); {
	case !capitalised(name):
		return name
	case imported != "":
		local.Package, local.Suite = splitClass(imported)
	case slices.Contains(inJavaLang, name):
		local.Package = "java.lang"
	case name == "TestInfo" || name == "TestReporter" || name == "RepetitionInfo":
		local.Package = "org.junit.jupiter.api"
	}
	return binaryName(local)
}
