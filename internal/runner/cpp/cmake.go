package cpp

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	cmakeLists = "CMakeLists.txt"
	// buildFolder is where a pasted command builds. A sweep builds in its scratch folder.
	buildFolder = "build"
)

var (
	cmakeCall   = kit.Lazy(`(?m)^[ \t]*(\w+)[ \t]*\(`)
	cmakeWord   = kit.Lazy(`"[^"]*"|[^\s"]+`)
	plainTarget = kit.Lazy(`^\w[\w.+-]*$`)
	outputDir   = kit.Lazy(`(?:RUNTIME_OUTPUT_DIRECTORY|EXECUTABLE_OUTPUT_PATH)\s+"?\$\{(?:CMAKE|PROJECT)` +
		`_BINARY_DIR\}([\w/.-]*)`)
)

// call is one command of a CMake file.
type call struct {
	kit.Span
	// name is in lower case, and args are without their quotes.
	name  string
	args  []string
	spans []kit.Span
}

func cmakeCalls(src *kit.Source) (calls []call) {
	end := 0
	for _, m := range kit.Matches(cmakeCall(), src.Code) {
		if m.From < end {
			continue
		}
		if end = src.Close(m.To - 1); end < 0 {
			break
		}
		c := call{Span: kit.Span{From: m.Group(1).From, To: end + 1}, name: strings.ToLower(m.Text(1))}
		for _, word := range (kit.Span{From: m.To, To: end}).Matches(cmakeWord(), src.Bare) {
			c.args, c.spans = append(c.args, strings.Trim(word.Text(0), `"`)), append(c.spans, word.Span)
		}
		calls = append(calls, c)
	}
	return calls
}

// entry returns the name and program of the test that a call adds, if it adds one.
func (c call) entry() (name, program string) {
	const shortest = 2
	switch command := slices.Index(c.args, "COMMAND"); {
	case c.name != "add_test" || len(c.args) < shortest:
		return "", ""
	case c.args[0] == "NAME" && command > 0 && command+1 < len(c.args):
		name, program = c.args[1], c.args[command+1]
	default:
		name, program = c.args[0], c.args[1]
	}
	return name, strings.TrimSuffix(strings.TrimPrefix(program, "$<TARGET_FILE:"), ">")
}

// program is the executable that CMake builds from a source file.
type program struct {
	// target is its name, lists the file that defines it, and path its place in the build folder.
	target, lists, path string
}

func programOf(p kit.Project, t flake.Test) (program, bool) {
	const maxLevels = 3
	root, from := p.OutermostDir(t.File, cmakeLists), t.File
	for range maxLevels {
		lists, ok := p.Nearest(from, cmakeLists)
		if !ok || t.File == "" {
			break
		}
		from = path.Dir(lists)
		text := p.Text(lists)
		if target := targetOf(kit.NewSource(lists, []byte(text)), t); target != "" {
			dir := kit.Rel(root, from)
			if m := outputDir().FindStringSubmatch(text + p.Text(path.Join(root, cmakeLists))); m != nil {
				dir = "." + m[1]
			}
			return program{target, lists, path.Join(dir, target)}, true
		}
	}
	return program{}, false
}

// targetOf finds the executable that lists a test's file, or else the only one, or the one that its log named.
func targetOf(src *kit.Source, t flake.Test) string {
	var targets []string
	project := ""
	for _, c := range cmakeCalls(src) {
		if len(c.args) == 0 {
			continue
		}
		target := strings.ReplaceAll(c.args[0], "${PROJECT_NAME}", project)
		switch {
		case c.name == "project":
			project = target
		case c.name != "add_executable" && c.name != "target_sources" || !plainTarget().MatchString(target):
		case slices.ContainsFunc(c.args[1:], func(arg string) bool { return path.Base(arg) == path.Base(t.File) }):
			return target
		case slices.ContainsFunc(c.args[1:], func(arg string) bool { return strings.HasSuffix(arg, "}") }):
			targets = append(targets, target) // Its sources are in a variable.
		}
	}
	switch {
	case slices.Contains(targets, t.Target):
		return t.Target
	case len(targets) == 1:
		return targets[0]
	}
	return ""
}

// build starts a command that first builds one target, or all for "". It returns the build folder too.
func build(p kit.Project, spec kit.Spec, target string) (kit.Command, string) {
	c := p.Launch(spec, p.OutermostDir(spec.Test.File, cmakeLists))
	folder := buildFolder
	if spec.Scratch != "" {
		folder = filepath.Join(spec.Builds, buildFolder)
	}
	compile := []string{"cmake", "--build", folder}
	if target != "" {
		compile = append(compile, "--target", target)
	}
	c.Before = [][]string{{"cmake", "-S", ".", "-B", folder}, compile}
	return c, folder
}

// direct starts a test's own program: the config's command, or what CMake builds.
func direct(p kit.Project, spec kit.Spec) (kit.Command, bool) {
	if c := p.Launch(spec, "."); len(c.Args) > 0 {
		return c, path.Base(c.Args[0]) != ctestName
	}
	built, ok := programOf(p, spec.Test)
	if !ok {
		return kit.Command{}, false
	}
	c, folder := build(p, spec, built.target)
	c.Add(path.Join(filepath.ToSlash(folder), built.path))
	return c, true
}

// detectWith finds the CMake projects that mention any of the words, in their top or test folders.
func detectWith(words ...string) func(kit.Project) ([]string, error) {
	const maxRead = 6
	return func(p kit.Project) (dirs []string, err error) {
		files, err := p.Files(func(file string) bool {
			dir := path.Dir(file)
			topOrTests := !strings.Contains(dir, "/") || strings.Contains(path.Base(dir), "test")
			return path.Base(file) == cmakeLists && !strings.Contains(dir, "third") && topOrTests
		})
		slices.SortStableFunc(files, func(a, b string) int { return len(a) - len(b) })
		for _, file := range files[:min(len(files), maxRead)] {
			root := p.OutermostDir(file, cmakeLists)
			if !slices.Contains(dirs, root) && kit.Contains(strings.ToLower(p.Text(file)), words...) {
				dirs = append(dirs, root)
			}
		}
		return dirs, err
	}
}
