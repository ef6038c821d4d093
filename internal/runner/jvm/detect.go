package jvm

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// detect returns the outermost folders that have a tool's build file. JUnit's
// launcher is for tests that no build tool claims.
func detect(p kit.Project, runner string) ([]string, error) {
	names := map[string][]string{gradle: slices.Concat(gradleSettings, gradleBuilds), maven: {pomName}}[runner]
	if runner == console {
		files, err := p.Files(func(file string) bool { return path.Ext(file) == ".java" && testClass().MatchString(stem(file)) })
		if len(files) == 0 {
			return nil, err
		}
		if _, built := p.Nearest(files[0], slices.Concat(gradleSettings, gradleBuilds, []string{pomName, "BUILD", "BUILD.bazel"})...); built {
			return nil, nil
		}
		return []string{"."}, nil
	}
	files, err := p.Files(kit.Named(names...))
	var dirs []string
	for _, file := range files {
		if dir := p.OutermostDir(file, names...); !slices.Contains(dirs, dir) && !strings.Contains(dir, "src/") && !strings.Contains(dir, "node_modules") {
			dirs = append(dirs, dir)
		}
	}
	return dirs, err
}
