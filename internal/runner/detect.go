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

// establish leaves a test that was not found in the repository only what is no guess.
func establish(p kit.Project, t flake.Test) flake.Test {
	t.Runner = establishedRunner(p, t)
	// A file's name alone does not say where it is, and nor does a path that the repository lacks.
	placed := strings.Contains(t.File, "/") && len(sources(p)) == 0 || p.Has(p.RepoPath(t.File))
	if FactsOf(t.Runner).RunsAnySource && !placed {
		t.File = ""
	}
	return t
}

func establishedRunner(p kit.Project, t flake.Test) string {
	usual := cmp.Or(t.Runner, OfFile(t.File))
	switch configured := p.Settings(t.File).Runner; {
	case WrapsAny(t.Wrapper):
		return t.Runner
	case t.Runner == "" && configured != "":
		return configured
	case lacksLanguage(p, usual):
		return ""
	case t.Runner != "" && !FactsOf(t.Runner).Provisional:
		return t.Runner
	}
	uses, _ := Detect(p) // What was seen before a failure still helps.
	uses = list.Filter(uses, func(u Use) bool { return Kin(u.Runner, usual) })
	if kin := list.Distinct(list.Map(uses, func(u Use) string { return u.Runner })); len(kin) == 1 {
		return kin[0]
	}
	if FactsOf(usual).RunsAnySource {
		return usual
	}
	return ""
}

// sources lists the files in any runner's language. A tree that cannot answer has none.
func sources(p kit.Project) []string {
	files, _ := p.Files(func(file string) bool { return OfFile(file) != "" })
	return files
}

// lacksLanguage reports whether a repository has source files, and none that a runner's tests could be in.
func lacksLanguage(p kit.Project, name string) bool {
	r, known := Named(name)
	files := sources(p)
	return known && !r.Naming.Entries && r.Name != described.Name && len(files) > 0 &&
		!slices.ContainsFunc(files, func(file string) bool { return mayDeclare(r, file) })
}

// Stranger reports whether no source file goes by the name of a test, or of its file or class.
// Resolve also misses tests that are generated or inherited, so it takes both to show that a test is another project's.
func Stranger(p kit.Project, t flake.Test) bool {
	stem := func(file string) string {
		name, _, _ := strings.Cut(path.Base(kit.CleanPath(file)), ".")
		return name
	}
	names, files := slices.Concat(kit.Titles(t), strings.Split(t.Package, "."), []string{stem(t.File)}), sources(p)
	named := func(file string) bool { return slices.Contains(names, stem(file)) }
	return len(files) > 0 && !slices.ContainsFunc(files, named)
}
