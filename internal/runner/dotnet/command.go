package dotnet

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	projectFiles = []string{"*.csproj", "*.fsproj", "*.vbproj"}
	operator     = kit.Lazy(`[\\()&|=!~]`)
)

// detect returns the folders of the solutions that have test projects, or else of those projects.
func detect(p kit.Project) ([]string, error) {
	projects, err := p.Files(kit.Named(projectFiles...))
	var dirs []string
	for _, project := range projects {
		if lower := strings.ToLower(project); !strings.Contains(lower, "test") && !strings.Contains(lower, "spec") {
			continue
		}
		if solution, ok := p.Nearest(project, "*.sln", "*.slnx"); ok {
			project = solution
		}
		if dir := path.Dir(project); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs, err
}

func command(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	c := p.Launch(t.File, ".", "dotnet", "test")
	c.Env = kit.SeedEnv(spec.Seed)
	project, found := p.Nearest(t.File, projectFiles...)
	if found = found && t.File != "" && len(p.Settings(t.File).Command) == 0; found {
		project = kit.Operand(kit.Rel(c.Dir, project))
		c.Add(project)
	}
	if terms := filter(spec); len(terms) > 0 {
		c.Add("--filter", strings.Join(terms, "|"))
	}
	if spec.Scratch != "" {
		c.Add("--logger", "console;verbosity=normal")
		// The log is read in English.
		c.Env = append(c.Env, "DOTNET_CLI_UI_LANGUAGE=en")
		if found {
			c.Before = [][]string{{"dotnet", "build", project}}
			c.Add("--no-build")
		}
	}
	// In a whole solution, this guard would fail each project that lacks the test.
	if found {
		c.Add("--", "RunConfiguration.TreatNoTestsAsError=true")
	}
	return c, nil
}

// filter returns the terms of which a test must match one.
func filter(spec kit.Spec) []string {
	chosen := spec.Chosen()
	if len(chosen) == 0 {
		if spec.Whole || len(spec.Test.Suite) == 0 {
			return nil
		}
		return []string{"FullyQualifiedName~" + escape(class(spec.Test)) + "."}
	}
	var terms []string
	for _, t := range chosen {
		full := escape(qualified(t))
		switch {
		case strings.Contains(t.Name, " "):
			terms = append(terms, "DisplayName~"+escape(t.Name))
		case t.Package == "" && !t.Resolved:
			terms = append(terms, "FullyQualifiedName~"+full)
		default:
			// NUnit alone puts a case's arguments in this name.
			terms = append(terms, "FullyQualifiedName="+full, "FullyQualifiedName~"+full+`\(`)
		}
	}
	return terms
}

// escape keeps a name from being read as operators, or by MSBuild as a list.
func escape(text string) string {
	return strings.NewReplacer(",", "%2C", ";", "%3B").Replace(operator().ReplaceAllString(text, `\$0`))
}
