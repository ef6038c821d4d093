package ruby

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	testTask    = kit.Lazy(`\bTestTask\.(?:new|create)\b`)
	taskSetting = kit.Lazy(`\.(libs|pattern|test_files|test_globs)\b`)
	exclusion   = kit.Lazy(`\.exclude\b| - `)
	// pathLiteral leaves out whatever could mean more than a path, in Ruby code or as an option.
	pathLiteral = kit.Lazy(`["']([\w.*{][\w./*{},?-]*)["']|%w[\[(]([\w./*\s]*)[\])]`)
	globToRegex = strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*`, `[^/]*`, `\?`, `.`, `\{`, `(?:`, `,`, `|`, `\}`, `)`)
)

// suite is what a project's whole run loads: the folders on the load path, and the files that fit globs but not others.
type suite struct{ libs, globs, except []string }

// suiteOf is the Rakefile's test task that holds the test, or else what the names of its file and folder suggest.
func suiteOf(p kit.Project, dir string, t flake.Test) suite {
	file := kit.Rel(dir, t.File)
	folder, pattern := "test", "{*_test,test_*}.rb"
	if isSpecFile(file) {
		folder, pattern = "spec", "*_spec.rb"
	} else if strings.HasPrefix(path.Base(file), "spec_") {
		pattern = "spec_*.rb"
	}
	if first, _, nested := strings.Cut(file, "/"); nested && slices.Contains([]string{"test", "tests", "spec"}, first) {
		folder = first
	} else if !nested && t.Resolved {
		folder = "."
	}
	found := suite{libs: []string{"lib", folder}, globs: []string{path.Join(folder, "**", pattern)}}
	holds := func(s suite) bool { return fitsGlob(s.globs, file) && !fitsGlob(s.except, file) }
	if task, ok := kit.First(testTasks(p.Text(path.Join(dir, "Rakefile"))), holds); ok {
		more := list.Filter(task.libs, func(lib string) bool { return !slices.Contains(found.libs, lib) })
		found = suite{append(found.libs, more...), task.globs, task.except}
	}
	return found
}

func testTasks(rakefile string) (tasks []suite) {
	src := kit.NewSource("Rakefile.rb", []byte(rakefile))
	blocks := src.EndBlocks(func(word string, at int) bool { return opens(src, word, at) })
	for _, m := range kit.Matches(testTask(), src.Code) {
		_, open := src.Call(m.To)
		if block, ok := blocks.At(open); ok {
			tasks = append(tasks, readTask(src, kit.Span{From: block.Open, To: block.End}))
		}
	}
	return tasks
}

func readTask(src *kit.Source, block kit.Span) (task suite) {
	for _, m := range block.Matches(taskSetting(), src.Code) {
		value := src.Bare[m.To:src.Next(m.To, min(src.StatementEnd(m.To), block.To), ";")]
		if m.Text(1) == "libs" {
			task.libs = append(task.libs, paths(value)...)
			continue
		}
		parts := exclusion().Split(value, 2)
		task.globs = append(task.globs, paths(parts[0])...)
		task.except = append(task.except, paths(strings.Join(parts[1:], ""))...)
	}
	return task
}

func paths(code string) (found []string) {
	for _, m := range pathLiteral().FindAllStringSubmatch(code, -1) {
		found = append(found, list.Map(strings.Fields(m[1]+m[2]), path.Clean)...)
	}
	return found
}

func fitsGlob(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		fits, _ := regexp.MatchString("^"+globToRegex.Replace(regexp.QuoteMeta(glob))+"$", file) // A broken one fits none.
		return fits
	})
}

// loader is the Ruby code that loads the files.
func (s suite) loader() string {
	dir := func(globs []string) string { return `Dir["./` + strings.Join(globs, `", "./`) + `"]` }
	files := dir(s.globs)
	if len(s.except) > 0 {
		files = "(" + files + " - " + dir(s.except) + ")"
	}
	if len(s.globs) == 1 {
		files += ".sort" // Several are loaded in their own order, as Rake does.
	}
	return files + ".each { |file| require file }"
}
