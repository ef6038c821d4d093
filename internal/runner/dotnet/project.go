package dotnet

import (
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// framework is the library that a test is written with.
type framework int

const (
	unknown framework = iota
	xunit
	nunit
	mstest
	tunit
)

// mode is how `dotnet test` reaches the tests.
type mode int

const (
	vstest mode = iota
	// bridge is VSTest's command line around Microsoft.Testing.Platform, which gets only what follows "--".
	bridge
	// platform is the command line of Microsoft.Testing.Platform itself, which global.json selects.
	platform
)

const globalJSON = "global.json"

var (
	platformRunner = kit.Lazy(`(?im)^[^/\n]*"runner"\s*:\s*"Microsoft\.Testing\.Platform"`)
	xmlComment     = kit.Lazy(`(?s)<!--.*?-->`)
	bridgeSetting  = kit.Lazy(`(?i)<TestingPlatformDotnetTestSupport\b[^>]*>\s*(true|false)`)
	// MSTest's SDK and TUnit turn the bridge on themselves.
	bridgeByDefault = kit.Lazy(`(?i)"MSTest\.Sdk[/"]|Include="TUnit(?:\.Engine)?"`)
	keepsVSTest     = kit.Lazy(`(?i)<UseVSTest>\s*true`)
	reference       = kit.Lazy(`(?i)(?:Include|Sdk|Name)="(xunit|nunit|mstest|tunit)\b`)
	xunitV3         = kit.Lazy(`(?i)Include="xunit\.v3`)
	usesTUnit       = kit.Lazy(`\busing TUnit\b`)
)

// buildText is a test's project file and those that MSBuild reads with it, the one that has the last word first.
func buildText(p kit.Project, file string) string {
	var text strings.Builder
	project, _ := p.Nearest(file, projectFiles...)
	text.WriteString(p.Text(project))
	// The nearest of each name usually imports the one above it.
	for dir := range kit.Upwards(file) {
		for _, name := range []string{"Directory.Build.targets", "Directory.Build.props"} {
			text.WriteString(p.Text(path.Join(dir, name)))
		}
	}
	return xmlComment().ReplaceAllString(text.String(), "")
}

// platformRoot returns the folder of the global.json above a file, if that selects Microsoft.Testing.Platform.
func platformRoot(p kit.Project, file string) (string, bool) {
	found, _ := p.Nearest(file, globalJSON)
	return path.Dir(found), platformRunner().MatchString(p.Text(found))
}

// modeOf goes by the folder that the command runs in, since the SDK looks for global.json from there.
func modeOf(p kit.Project, dir, build string) mode {
	setting := strings.ToLower(kit.Group(bridgeSetting(), build))
	switch _, selected := platformRoot(p, path.Join(dir, globalJSON)); {
	case selected:
		return platform
	case setting == "true", setting == "" && bridgeByDefault().MatchString(build) && !keepsVSTest().MatchString(build):
		return bridge
	}
	return vstest
}

func referenced(build string) framework {
	names := map[string]framework{"xunit": xunit, "nunit": nunit, "mstest": mstest, "tunit": tunit}
	return names[strings.ToLower(kit.Group(reference(), build))]
}

// framework goes by the test's attribute. NUnit and TUnit share theirs.
func (m method) framework(p kit.Project) framework {
	a, _ := m.attribute(testAttribute().MatchString)
	_, hasFact := m.attribute(isFact)
	switch {
	case strings.HasSuffix(a.name, "TestMethod"):
		return mstest
	case strings.Contains(m.Code, "NUnit.Framework"):
		return nunit
	case hasFact && (a.name != "Theory" || referenced(buildText(p, m.Path)) != nunit):
		return xunit
	case usesTUnit().MatchString(m.Code) || referenced(buildText(p, m.Path)) == tunit:
		return tunit
	}
	return nunit
}

func isFact(name string) bool { return kit.HasSuffix(name, "Fact", "Theory") }
