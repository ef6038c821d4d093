package runner

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// maxSampled bounds the files that Sample reads.
const maxSampled = 200

var notEveryday = kit.Lazy(`(?i)e2e|integration|example|fixture|testdata|bench|docs?/|vendor/|third`)

// Sample returns up to n of a project's tests, each from another file. Those that the config speaks of come first.
func Sample(p kit.Project, n int) (tests []flake.Test) {
	files, _ := p.Files(func(file string) bool { return OfFile(file) != "" }) // What cannot be listed is not sampled.
	rank := func(file string) (rank int) {
		named := list.AnyIn(strings.ToLower(path.Base(file)), "test", "spec")
		for _, worse := range []bool{notEveryday().MatchString(file), !named, p.Settings(file).Runner == ""} {
			if rank *= 2; worse {
				rank++
			}
		}
		return rank
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	for _, file := range list.First(files, maxSampled) {
		if test, ok := firstIn(p, file); ok {
			if tests = append(tests, test); len(tests) == n {
				break
			}
		}
	}
	return tests
}

func firstIn(p kit.Project, file string) (flake.Test, bool) {
	for _, r := range runners {
		if !mayDeclare(r, file) {
			continue
		}
		listed, _ := List(p, flake.Test{File: file, Runner: r.Name})
		if test, ok := kit.First(listed, func(t flake.Test) bool { return t.File == file }); ok {
			test.Runner = ""
			found, err := Resolve(p, test)
			return found, err == nil
		}
	}
	return flake.Test{}, false
}
