package dotnet

import (
	"cmp"
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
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
		if kit.Contains(strings.ToLower(project), "test", "spec") {
			solution, _ := p.Nearest(project, "*.sln", "*.slnx")
			dirs = append(dirs, path.Dir(cmp.Or(solution, project)))
		}
	}
	return list.Distinct(dirs), err
}

func command(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	c := p.Launch(spec, ".", "dotnet", "test")
	project, found := p.Nearest(t.File, projectFiles...)
	if found = found && t.File != "" && !p.HasCommand(t.File); found {
		project = kit.OperandFrom(c.Dir, project)
		c.Add(project)
	}
	c.Flag("--filter", strings.Join(filter(spec), "|"))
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
