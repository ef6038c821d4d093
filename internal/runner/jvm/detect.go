package jvm

import (
	"path"
	"slices"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// detectBuild returns the outermost folders that have one of a tool's build files.
func detectBuild(names ...string) func(kit.Project) ([]string, error) {
	return func(p kit.Project) ([]string, error) {
		files, err := p.Files(kit.Named(names...))
		dirs := list.Distinct(list.Map(files, func(file string) string { return p.OutermostDir(file, names...) }))
		return list.Filter(dirs, func(dir string) bool { return !kit.Contains(dir, "src/", "node_modules") }), err
	}
}

// detectConsole gives JUnit's launcher the tests that no build tool claims.
func detectConsole(p kit.Project) ([]string, error) {
	files, err := p.Files(func(f string) bool { return path.Ext(f) == ".java" && testClass().MatchString(kit.Stem(f)) })
	if len(files) == 0 || p.HasNear(files[0], slices.Concat(gradleFiles, bazel.BuildFiles, []string{pomName})...) {
		return nil, err
	}
	return []string{"."}, nil
}
