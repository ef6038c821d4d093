package jvm

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const outcomesName = "outcomes.gradle"

//go:embed outcomes.gradle
var outcomesScript string

var (
	isTask    = kit.Lazy(`^` + taskPath + `$`)
	sourceSet = kit.Lazy(`(?:^|/)src/(\w*[tT]est\w*)/`)
	// Tasks that have "test" in their names and run none.
	aboutTests = kit.Lazy(`:(?:clean|assemble|install|lint|detekt|ktlint)\w*$|(?:Report|Verification)$`)
)

func gradleCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	root := gradleRoot(p, t.File)
	launcher := "./gradlew"
	if p.Tree != nil {
		launcher = wrapper(p, root, "gradlew", gradle)
	}
	c := p.Launch(spec, root, launcher)
	c.Exclusive, c.Detached = true, true
	chosen := selection(p, spec)

	// A config's command may name the task itself, as "./gradlew integrationTest" does.
	if tasks := namedTestTasks(c.Args); len(tasks) > 0 {
		for _, at := range slices.Backward(tasks) {
			c.Args = slices.Replace(c.Args, at, at+1, rerun(c.Args[at], chosen)...)
		}
	} else {
		project, task, folder := gradleTarget(p, t, c.Dir)
		if task == "androidTest" {
			return c, kit.Refusal("the test runs on an Android device, so describe how with runner: custom in the config")
		}
		c.Option("--project-dir", folder)
		c.Add(rerun(project+task, chosen)...)
	}
	c.Add("--no-build-cache")
	if by, properties := seedProperties(p, spec); by == byRandomized {
		c.Add(defines(properties)...)
	} else if len(properties) > 0 {
		// Gradle does not hand its own properties to the JVM that runs the tests.
		c.Env = append(c.Env, "JAVA_TOOL_OPTIONS="+strings.Join(defines(properties), " "))
	}
	if spec.Scratch != "" {
		if method := realName(p, t); method != t.Name {
			c.Add("-Dflaketender.displayed=" + method)
		}
		c.Files = map[string]string{outcomesName: outcomesScript}
		c.Add("--quiet", "--console=plain", "--init-script", path.Join(spec.Scratch, outcomesName))
	}
	return c, nil
}

// valueOptions take the next word, which is then no task to run.
var valueOptions = strings.Fields("-x --exclude-task -p --project-dir -I --init-script -g --gradle-user-home --tests " +
	"-P -D")

// namedTestTasks returns the places of the words in a command that run tests.
func namedTestTasks(args []string) (places []int) {
	for at := 1; at < len(args); at++ {
		task := ":" + strings.TrimPrefix(args[at], ":")
		isValue := slices.Contains(valueOptions, args[at-1])
		runsTests := testTask().MatchString(task) && !buildTask().MatchString(task) && !aboutTests().MatchString(task)
		if runsTests && !isValue && isTask().MatchString(task) {
			places = append(places, at)
		}
	}
	return places
}

// rerun cleans a task, which Gradle would take to be up to date, and runs it. A filter must follow its own task.
func rerun(task string, chosen []flake.Test) []string {
	at := strings.LastIndexByte(task, ':') + 1
	words := []string{task[:at] + "clean" + strings.ToUpper(task[at:at+1]) + task[at+1:], task}
	for _, test := range chosen {
		for _, pattern := range gradleFilter(test) {
			words = append(words, "--tests", pattern)
		}
	}
	return words
}

func gradleRoot(p kit.Project, file string) string {
	if p.HasNear(file, gradleSettings...) {
		return p.NearestDir(file, gradleSettings...)
	}
	return p.OutermostDir(file, gradleBuilds...)
}

// gradleTarget returns a test's project, as a prefix such as ":core:", and its
// task. A project that settings call something else is given by its folder.
func gradleTarget(p kit.Project, t flake.Test, root string) (project, task, folder string) {
	if isTask().MatchString(t.Target) {
		at := strings.LastIndexByte(t.Target, ':') + 1
		return t.Target[:at], t.Target[at:], ""
	}
	m := sourceSet().FindStringSubmatchIndex(t.File)
	module, task := p.NearestDir(t.File, gradleBuilds...), "test"
	if m != nil {
		module, task = path.Clean(t.File[:m[0]]), t.File[m[2]:m[3]]
	}
	build, _ := p.Nearest(t.File, gradleBuilds...)
	switch {
	case task == "commonTest":
		task = "jvmTest"
	case (task == "test" || task == "androidUnitTest") && p.Contains(build, "android {"):
		task = "testDebugUnitTest"
	}
	module = kit.Rel(root, module)
	name := strings.ReplaceAll(module, "/", ":")
	switch {
	case t.File == "" || strings.HasPrefix(module, ".."):
		return "", task, ""
	case module == ".":
		return ":", task, ""
	case isTask().MatchString(":"+name) && (p.Tree == nil || includesPlainly(p, t, name)):
		return ":" + name + ":", task, ""
	}
	return "", task, module
}

// includesPlainly reports whether the settings include a project under the name of its folder.
func includesPlainly(p kit.Project, t flake.Test, name string) bool {
	settings, _ := p.Nearest(t.File, gradleSettings...)
	return p.Contains(settings, name+`"`, name+`'`) && !p.Contains(settings, "projectDir", `.name = "$`)
}

func gradleFilter(t flake.Test) []string {
	class := classPattern(t)
	// Gradle matches a bare class name only if it is not nested.
	if t.Package == "" && len(t.Suite) > 1 && class != "*" {
		class = "*" + class
	}
	switch {
	case t.Name == "":
		return []string{class, class + "$*"}
	case strings.HasPrefix(t.Params, "{"):
		return []string{class + "." + t.Name + " " + t.Params}
	case t.Params != "":
		// JUnit 4 puts the case in the method's name, and JUnit 5 does not.
		return []string{class + "." + t.Name, class + "." + t.Name + "[*"}
	}
	return []string{class + "." + t.Name}
}
