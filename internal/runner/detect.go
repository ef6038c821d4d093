package runner

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Use is a runner and a folder in which a project uses it.
type Use struct {
	Runner string `json:"runner"`
	Dir    string `json:"dir"`
}

// Detect lists the runners that a project uses.
func Detect(p kit.Project) ([]Use, error) {
	if p.Tree == nil {
		return nil, nil
	}
	var uses []Use
	for _, r := range runners {
		if r.Detect == nil {
			continue
		}
		dirs, err := r.Detect(p)
		if err != nil {
			return uses, err
		}
		for _, dir := range dirs {
			uses = append(uses, Use{r.Name, dir})
		}
	}
	return uses, nil
}

// useDepth grows with how closely around a test the project uses its runner. It is 0 if that is not known.
func useDepth(p kit.Project, t flake.Test) (depth int) {
	r, _ := Named(t.Runner)
	if r.Detect == nil {
		return 0
	}
	dirs := kit.Remember(p, "folders of "+r.Name, func() []string {
		dirs, _ := r.Detect(p) // What was seen before a failure still helps.
		return dirs
	})
	for _, dir := range dirs {
		if dir == "." || strings.HasPrefix(t.File, dir+"/") {
			depth = max(depth, len(dir))
		}
	}
	return depth
}

// OfFile is the commonest runner for a file's language.
func OfFile(file string) (name string) {
	longest := 0
	for _, r := range runners {
		for _, ending := range r.Sources {
			if len(ending) > longest && strings.HasSuffix(file, ending) {
				name, longest = r.Name, len(ending)
			}
		}
	}
	return name
}

// Kin reports whether two runners run the same sort of source.
func Kin(a, b string) bool {
	family := flake.NamingOf(a).Family
	return family != "" && family == flake.NamingOf(b).Family
}

// guessRunner names the likeliest runner for a test that came without one, or "".
func guessRunner(p kit.Project, t flake.Test) string {
	guess := OfFile(t.File)
	for _, r := range runners {
		if guess == "" && r.Typical != nil && r.Typical(t) {
			guess = r.Name
		}
	}
	uses, _ := Detect(p) // What was seen before a failure still helps.
	if alike, ok := kit.First(uses, func(u Use) bool { return Kin(u.Runner, guess) }); ok {
		return alike.Runner
	}
	if used := list.Distinct(list.Map(uses, func(u Use) string { return u.Runner })); len(used) == 1 && t.File == "" {
		return used[0]
	}
	return guess
}
