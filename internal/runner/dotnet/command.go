package dotnet

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	projectFiles = []string{"*.csproj", "*.fsproj", "*.vbproj"}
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
	t, dir := spec.Test, "."
	if root, ok := platformRoot(p, t.File); ok {
		dir = root
	}
	c := p.Launch(spec, dir, "dotnet", "test")
	c.Args = kit.JoinArgs(c.Args, p.Settings(t.File).Args)
	// What follows "--" is for the test program, or is VSTest's settings.
	var passed []string
	if at := slices.Index(c.Args, "--"); at > 0 && slices.Contains(c.Args[:at], "test") {
		c.Args, passed = c.Args[:at:at], slices.Clone(c.Args[at+1:])
	}
	build := buildText(p, t.File)
	how, with := modeOf(p, c.Dir, build), referenced(build)
	if m, err := outline.Open(p, t); err == nil && how != vstest {
		with = m.declaration().framework(p)
	}
	picks, err := filter(selected(spec), how, with)
	own := addProject(p, spec, how, &c)
	if spec.Scratch != "" {
		// The log is read in English.
		c.Env = append(c.Env, "DOTNET_CLI_UI_LANGUAGE=en")
	}
	switch how {
	case vstest:
		c.Add(picks...)
		passed = append(passed, vstestOptions(spec, own, &c)...)
	case bridge:
		if passed = slices.Concat(passed, picks, platformOptions(spec, own)); spec.Scratch != "" {
			// MSBuild would keep the program's output to itself.
			c.Add("-p:TestingPlatformCaptureOutput=false")
		}
	case platform:
		c.Add(slices.Concat(picks, platformOptions(spec, own))...)
	}
	if len(passed) > 0 {
		c.Add(append([]string{"--"}, passed...)...)
	}
	return c, err
}

// addProject narrows the command to the test's project, unless the config says what to run. A sweep builds it once.
func addProject(p kit.Project, spec kit.Spec, how mode, c *kit.Command) bool {
	file := spec.Test.File
	project, found := p.Nearest(file, projectFiles...)
	if !found || file == "" || p.HasCommand(file) {
		return false
	}
	if project = kit.OperandFrom(c.Dir, project); how == platform {
		c.Add("--project")
	}
	c.Add(project)
	if spec.Scratch != "" {
		c.Before = [][]string{append([]string{"dotnet", "build", project}, buildOptions(p.Settings(file).Args)...)}
		c.Add("--no-build")
	}
	return true
}

// vstestOptions adds VSTest's options, and returns its settings.
func vstestOptions(spec kit.Spec, oneProject bool, c *kit.Command) []string {
	if spec.Scratch != "" {
		c.Add("--logger", "console;verbosity=normal")
	}
	// In a whole solution, this guard would fail each project that lacks the test.
	if oneProject {
		return []string{"RunConfiguration.TreatNoTestsAsError=true"}
	}
	return nil
}

func platformOptions(spec kit.Spec, oneProject bool) (options []string) {
	// The platform fails a project that runs no test, as most of a solution's will.
	if !oneProject && len(selected(spec)) > 0 {
		options = []string{"--ignore-exit-code", "8"}
	}
	// Only this level lists passes. A report would need a package that the project may not have.
	if spec.Scratch != "" {
		options = append(options, "--output", "Detailed", "--no-ansi", "--no-progress")
	}
	return options
}
