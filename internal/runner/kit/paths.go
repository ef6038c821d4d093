package kit

import (
	"iter"
	"path"
	"slices"
	"strings"
)

// workspace matches the folder in which a CI service or a container keeps its checkout.
var workspace = Lazy(`(?i)^(?:` + strings.Join([]string{
	`/(?:home|users)/[^/]+/work/[^/]+/[^/]+`, `.*?/_(?:work|_w)/[^/]+/[^/]+`, `/a/[^/]+/[^/]+`, // Actions, Azure
	`/github/workspace`, `/home/circleci/[^/]+`, `/(?:home|users)/travis/build/[^/]+/[^/]+`,
	`.*?/buildkite[^/]*/builds/[^/]+/[^/]+/[^/]+`, `/builds/[^/]+/[^/]+`, // Buildkite, GitLab
	`.*?/(?:jenkins[^/]*|\.jenkins)/(?:[^/]+/)?workspace/[^/]+`, `.*?/buildagent/work/[^/]+`,
	`.*?/(?:execroot|[^/]+\.runfiles)/[^/]+`, `.*?/go/src/[^/]+\.[^/]+/[^/]+/[^/]+`,
	`/(?:work|projects|workspaces)/[^/]+`, `/usr/src/app`, `/(?:app|src|code|repo|workspace|workdir)`,
}, "|") + `)/`)

// inWorkspace drops a known workspace from the start of a clean path.
func inWorkspace(name string) string {
	if !path.IsAbs(name) {
		return name
	}
	return name[len(workspace().FindString(name)):]
}

// CleanPath gives a logged path forward slashes, and no drive, file:// or "./".
func CleanPath(logged string) string {
	name := strings.ReplaceAll(strings.TrimPrefix(logged, "file://"), `\`, "/")
	if rest := strings.TrimPrefix(name, "/"); len(rest) > 2 && rest[1] == ':' && rest[2] == '/' {
		name = rest[2:]
	}
	if name == "" {
		return ""
	}
	return path.Clean(name)
}

// GuessPath makes a logged path relative without a tree: it drops a known
// workspace prefix, or else all before the first folder that looks like a
// project's own. The result never leaves the repository.
func GuessPath(logged string) string {
	name := CleanPath(logged)
	if _, installed, found := strings.Cut(name, "site-packages/"); found {
		return installed
	}
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		name = "/~/" + rest
	}
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	if name == ".." {
		return ""
	}
	if !path.IsAbs(name) {
		return name
	}
	if inside := inWorkspace(name); inside != name {
		return inside
	}
	parts := strings.Split(name[1:], "/")
	own := []string{"test", "tests", "spec", "specs", "__tests__", "e2e", "src", "lib", "packages", "pkg", "internal"}
	first := slices.IndexFunc(parts[1:], func(part string) bool { return slices.Contains(own, part) })
	if first < 0 {
		return path.Base(name)
	}
	return path.Join(parts[first+1:]...)
}

// MatchPaths returns the files that a logged path could mean: those that share
// the longest run of trailing segments with it, and of them any that one of the
// two holds whole. Letter case counts only if some file matches with it.
func MatchPaths(files []string, logged string) []string {
	name := CleanPath(logged)
	if _, found := slices.BinarySearch(files, name); found {
		return []string{name}
	}
	// A checkout's folder may be called as one inside it is.
	if _, found := slices.BinarySearch(files, inWorkspace(name)); found {
		return []string{inWorkspace(name)}
	}
	if best := longestSuffix(files, name, func(a, b string) bool { return a == b }); len(best) > 0 {
		return best
	}
	return longestSuffix(files, name, strings.EqualFold)
}

func longestSuffix(files []string, name string, equal func(a, b string) bool) []string {
	want := strings.Split(name, "/")
	var best []string
	bestScore := 0
	for _, file := range files {
		if !equal(path.Base(file), want[len(want)-1]) {
			continue
		}
		have := strings.Split(file, "/")
		shared := 0
		for shared < min(len(have), len(want)) && equal(have[len(have)-1-shared], want[len(want)-1-shared]) {
			shared++
		}
		score := 2 * shared
		if shared == len(have) || shared == len(want) {
			score++
		}
		if score > bestScore {
			best, bestScore = nil, score
		}
		if score == bestScore {
			best = append(best, file)
		}
	}
	return best
}

// FilesCalled is MatchPaths among the files that match, which may be nil.
func (p Project) FilesCalled(logged string, match func(path string) bool) ([]string, error) {
	name := "/" + path.Base(CleanPath(logged))
	files, err := p.Files(func(file string) bool {
		called := strings.EqualFold(file[max(0, len(file)-len(name)):], name) || strings.EqualFold(file, name[1:])
		return called && (match == nil || match(file))
	})
	return MatchPaths(files, logged), err
}

// RepoPath turns a logged path into the repository's: the one file that it can mean, or else a guess.
func (p Project) RepoPath(logged string) string {
	// A tree that cannot answer leaves the guess.
	files, _ := p.Files(nil)
	if matches := MatchPaths(files, logged); len(matches) == 1 {
		return matches[0]
	}
	return GuessPath(logged)
}

// Rel returns a repository path as seen from dir, which may be "" or ".".
func Rel(dir, file string) string {
	up := ""
	for dir = path.Clean(dir); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if file == dir {
			return path.Clean(up + ".")
		}
		if rest, ok := strings.CutPrefix(file, dir+"/"); ok {
			return up + rest
		}
		up += "../"
	}
	return path.Clean(up + file)
}

// Upwards yields the folder of a file, and then each one above it, as far as ".".
func Upwards(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(strings.TrimLeft(file, "/")); yield(dir) && dir != "."; {
			dir = path.Dir(dir)
		}
	}
}

// Operand keeps a path from being read as an option or a response file.
func Operand(file string) string {
	if HasPrefix(file, "-", "@", "+") {
		return "./" + file
	}
	return file
}
