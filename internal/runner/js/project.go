package js

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/shell"
)

const (
	manifestName = "package.json"
	// maxManifests bounds the reads that Detect spends on a monorepo.
	maxManifests = 40
	// other stands for runners that use the same words, such as AVA.
	other = "other"
)

var importLine = kit.Lazy(`(?:from|require\(|import)\s*['"](@playwright/(?:test|experimental-ct-\w+)|vitest|` +
	`@jest/globals|node:test|bun:test|ava|tape?)['"]`)

var nodeMocks = kit.Lazy(`\{\s*mock\s*\}\s*(?:from|=\s*require\()\s*['"]node:test`)

// Node has no globals, so a file that does not import it has its words from a helper.
var importsWords = kit.Lazy(`\b(?:import|const)\s[^;=()]*\b(?:test|it)\b[^;=()]*(?:\bfrom|=\s*require)\b`)

// configNames lists a tool's config files, the usual one first.
func configNames(tool string) []string {
	switch tool {
	case node:
		return nil
	case jest, vitest, playwright:
		return scripts(tool + ".config")
	case mocha:
		return append(withExtensions(".mocharc", "js cjs json jsonc yml yaml"), "test/mocha.opts")
	case jasmine:
		return append(withExtensions("spec/support/jasmine", "mjs json js"), "jasmine.json")
	}
	return slices.Concat(scripts("karma.conf"), scripts(".config/karma.conf"), scripts("karma.config"))
}

func scripts(stem string) []string { return withExtensions(stem, "js ts mjs mts cjs cts json") }

func withExtensions(stem, extensions string) []string {
	return list.Map(strings.Fields(extensions), func(extension string) string { return stem + "." + extension })
}

// packageNames lists the dependencies that bring a tool in.
func packageNames(tool string) []string {
	switch tool {
	case jest:
		return []string{jest, "react-scripts"}
	case playwright:
		return []string{"@playwright/test"}
	case node:
		return []string{borp}
	}
	return []string{tool}
}

type manifest struct {
	PackageManager  string            `json:"packageManager"`
	Scripts         shell.Scripts     `json:"scripts"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
}

func manifestIn(p kit.Project, dir string) (m manifest) {
	_ = json.Unmarshal([]byte(p.Text(path.Join(dir, manifestName))), &m) // Whatever was read is still a hint.
	return m
}

func (m manifest) needs(name string) bool {
	return m.Dependencies[name] != "" || m.DevDependencies[name] != ""
}

func configIn(p kit.Project, dir, tool string) bool {
	return slices.ContainsFunc(configNames(tool), func(name string) bool { return p.Has(path.Join(dir, name)) })
}

// usedIn reports whether a folder has a tool's config, or a package that needs or starts it.
func usedIn(p kit.Project, dir, tool string) bool {
	if configIn(p, dir, tool) {
		return true
	}
	m := manifestIn(p, dir)
	_, starts := m.script(tool, "")
	return starts || slices.ContainsFunc(packageNames(tool), m.needs)
}

// nearestUse returns the closest folder around a file that uses a tool.
func nearestUse(p kit.Project, file, tool string) (dir string, ok bool) {
	for dir := range kit.Upwards(file) {
		if usedIn(p, dir, tool) {
			return dir, true
		}
	}
	return ".", false
}

// sharesProcess is true of the runners that load all files together, and that Karma can start.
func sharesProcess(runner string) bool { return runner == mocha || runner == jasmine }

// toolOf is what starts a test.
func toolOf(t flake.Test) string {
	if t.Wrapper == karma {
		return karma
	}
	return t.Runner
}

// rootOf is the folder to run a test in.
func rootOf(p kit.Project, t flake.Test) string {
	if dir := p.Settings(t.File).Dir; dir != "" {
		return path.Clean(dir)
	}
	dir, ok := nearestUse(p, t.File, toolOf(t))
	if !ok {
		return p.NearestDir(t.File, manifestName)
	}
	// Karma's config often sits in a test folder, below the package that runs it.
	if t.Wrapper == karma {
		return p.NearestDir(path.Join(dir, manifestName), manifestName)
	}
	return dir
}

// imported returns the runner that a file imports its words from, or "".
func imported(src *kit.Source) string {
	// Tests of any runner may take their mocks from Node.
	m := importLine().FindStringSubmatch(nodeMocks().ReplaceAllString(src.Bare, ""))
	switch {
	case m == nil:
		return ""
	case strings.HasPrefix(m[1], "@playwright"):
		return playwright
	case m[1] == "@jest/globals":
		return jest
	case m[1] == vitest:
		return vitest
	case m[1] == "node:test":
		return node
	}
	return other
}

// owned settles who runs a definition, since these runners' sources look
// alike: its imports, then the runner asked for if the project has it, then
// the one used nearest.
func owned(p kit.Project, src *kit.Source, t flake.Test) (flake.Test, bool) {
	switch by := imported(src); {
	case by == other:
		return t, false
	case by != "":
		t.Runner = by
	case t.Wrapper != "" || p.Settings(src.Path).Runner == t.Runner || fitness(p, src, t.Runner) > 0:
	default:
		for _, runner := range []string{jest, vitest, mocha, jasmine, playwright, node} {
			if fitness(p, src, runner) > fitness(p, src, t.Runner) {
				t.Runner = runner
			}
		}
	}
	alone := slices.Contains(p.Settings(src.Path).Command, t.Runner)
	if t.Wrapper == "" && !alone && sharesProcess(t.Runner) && useDepth(p, src.Path, karma) > 0 && !startsAlone(p, t) {
		t.Wrapper = karma
	}
	return t, true
}

// useDepth grows with how closely around a file the project uses a tool. It is 0 if it does not.
func useDepth(p kit.Project, file, tool string) int {
	if dir, ok := nearestUse(p, file, tool); ok {
		return len(strings.TrimPrefix(dir+"/", "./")) + 1
	}
	return 0
}

// fitness is useDepth, given how the file declares its tests, and that Karma runs Jasmine unless Mocha is as near.
func fitness(p kit.Project, src *kit.Source, runner string) int {
	depth := func(tool string) int { return useDepth(p, src.Path, tool) }
	switch {
	case runner == playwright && (!strings.Contains(src.Code, "test(") || strings.Contains(src.Code, " it(")):
		return 0
	case runner == node && !importsWords().MatchString(src.Code):
		return 0
	case runner == jasmine && depth(mocha) < depth(karma):
		return max(depth(jasmine), depth(karma))
	}
	return depth(runner)
}

// startsAlone reports whether a project with Karma also has config or a script for the runner itself.
func startsAlone(p kit.Project, t flake.Test) bool {
	dir, _ := nearestUse(p, t.File, t.Runner)
	configured := configIn(p, dir, t.Runner)
	_, scripted := manifestIn(p, dir).script(t.Runner, "")
	return configured || scripted
}

func detect(p kit.Project, runner string) ([]string, error) {
	manifests, err := p.Files(func(file string) bool {
		return path.Base(file) == manifestName && !slices.ContainsFunc(strings.Split(file, "/"), kit.Installed)
	})
	slices.SortStableFunc(manifests, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var dirs []string
	for _, file := range manifests[:min(len(manifests), maxManifests)] {
		dir := path.Dir(file)
		if usedIn(p, dir, runner) || runner == jasmine && manifestIn(p, dir).needs("karma-jasmine") {
			dirs = append(dirs, dir)
		}
	}
	return dirs, err
}
