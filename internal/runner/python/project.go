package python

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxManifests bounds the files read to learn what a project depends on.
const maxManifests = 4

var (
	mentionsPytest = kit.Lazy(`\bpy\.?test\b`)
	mentionsNose   = kit.Lazy(`\b(?:nosetests|nose|pynose)\b`)
)

// rootFiles show the folder that a project's tests are run from.
var rootFiles = []string{
	"pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py", "manage.py",
}

func projectDir(p kit.Project, file string) string { return p.WorkDir(file, rootFiles...) }

// manifests returns the text of the files in which a project's folder lists its tools.
func manifests(p kit.Project, dir string) string {
	var text strings.Builder
	reads := 0
	for _, name := range []string{
		"pyproject.toml", "pytest.ini", "*test*requirements*.txt", "requirements*test*.txt", "requirements*dev*.txt",
		"dev-requirements.txt", "tox.ini", "setup.cfg", "requirements.txt", "setup.py", "Pipfile", "environment.yml",
		"requirements/test*.txt", "requirements/dev*.txt",
	} {
		if file, ok := p.Nearest(path.Join(dir, "x"), name); ok && (reads < maxManifests || kit.ReadsAreFree(p.Tree)) {
			text.WriteString(p.Text(file) + "\n")
			reads++
		}
	}
	return text.String()
}

// runnerIn tells which runner a folder uses: by file names, then by its manifests, then by how a test is written.
func runnerIn(p kit.Project, dir string, tests []string) string {
	near := func(names ...string) bool {
		return p.HasNear(tests[0], names...) || p.HasNear(kit.Last(tests), names...)
	}
	if near("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml") {
		return pytestName
	}
	switch text := manifests(p, dir); {
	case mentionsPytest().MatchString(text):
		return pytestName
	case mentionsNose().MatchString(text) || near(".noserc", "nose.cfg"):
		return noseName
	}
	switch text := p.Text(tests[0]); {
	case strings.Contains(text, "import pytest"):
	case kit.Contains(text, "import nose", "from nose"):
		return noseName
	case strings.Contains(text, "TestCase") && !strings.Contains(text, "\ndef test"):
		return unittestName
	}
	return pytestName
}

func detector(runner string) func(kit.Project) ([]string, error) {
	return func(p kit.Project) ([]string, error) {
		dirs, tests, err := p.Folders(isTestFile, rootFiles...)
		return slices.DeleteFunc(dirs, func(dir string) bool { return runnerIn(p, dir, tests[dir]) != runner }), err
	}
}

// launch starts a command in the project's environment, if a lock file shows which tool makes that.
func launch(p kit.Project, spec kit.Spec, file string, words ...string) kit.Command {
	spec.Test.File = file
	tools := map[string]string{"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
	if lock, ok := p.Nearest(file, "uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"); ok {
		words = append([]string{tools[path.Base(lock)], "run", strings.TrimSuffix(words[0], "3")}, words[1:]...)
	}
	c := p.Launch(spec, projectDir(p, file), words...)
	if launcherAt(c.Args, tox, nox) >= 0 && !slices.Contains(c.Args, "--") {
		c.Add("--")
	}
	return c
}

// importRoot is the folder that holds a file's outermost package.
func importRoot(p kit.Project, file string) string {
	dir := path.Dir(file)
	for dir != "." && dir != "/" && p.Has(dir+"/__init__.py") {
		dir = path.Dir(dir)
	}
	return dir
}

// importsFromProject reports whether a file can be imported by its path from
// the project's folder. If not, its import root must be put on the path.
func importsFromProject(p kit.Project, file string) bool {
	dir, root := projectDir(p, file), importRoot(p, file)
	name := fileModule(kit.Rel(dir, file))
	switch {
	case root == dir || p.Tree == nil && identifier().FindString(name) == name:
		return true
	case root != path.Dir(file) || identifier().FindString(name) != name || strings.HasPrefix(name, "test."):
		return false // A folder named "test" with no __init__.py loses to the standard library's.
	}
	return !slices.ContainsFunc(outlineOf(p, file).bindings(), func(b binding) bool {
		first, _, _ := strings.Cut(strings.TrimPrefix(b.from+"."+b.name, "."), ".")
		return p.Has(path.Join(root, first+".py")) || p.Has(path.Join(root, first, "__init__.py"))
	})
}

// importName is the dotted name under which unittest is told to load a file.
func importName(p kit.Project, file string) string {
	if importsFromProject(p, file) {
		return fileModule(kit.Rel(projectDir(p, file), file))
	}
	return fileModule(kit.Rel(importRoot(p, file), file))
}
