package jvm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// usualWidth is that of google-java-format, and the least that ktlint's styles ask for.
const usualWidth = 100

var (
	checkstyleWidth = kit.Lazy(`(?s)"LineLength"\s*(?:/>|>.*?(?:"max"\s+value="(\d+)"|</module>))`)
	configuredWidth = kit.Lazy(`(?m)^\[(?:\*|[^\]\n]*\b(?:java|kt)\b[^\]\n]*)\][^\[]*?^max_line_length\s*=\s*(\d+)`)
)

func isKotlin(src *kit.Source) bool { return path.Ext(src.Path) == ".kt" }

var finalVariable = kit.Lazy(`(?m)[(,]\s*final |[;{}]\s+final [^(;{]*=`)

// finalIn is "final " for a file that says so of its parameters or variables, as a check may then demand.
func finalIn(src *kit.Source) string {
	if finalVariable().MatchString(src.Code) {
		return "final "
	}
	return ""
}

// lineWidth is the least that any of the project's checks may ask for.
func lineWidth(p kit.Project, file string) int {
	const checkstyleDefault = 80
	width := usualWidth
	if config, ok := p.Nearest(file, ".editorconfig"); ok {
		width = min(width, cmp.Or(kit.Number(kit.Group(configuredWidth(), p.Text(config))), width))
	}
	if configs, _ := p.Files(kit.Named("checkstyle.xml")); len(configs) > 0 {
		if m := checkstyleWidth().FindStringSubmatch(p.Text(configs[0])); m != nil {
			width = min(width, cmp.Or(kit.Number(m[1]), checkstyleDefault))
		}
	}
	return width
}

// rewritesImports reports whether the build may sort imports with a tool that drops their comments, and so our mark.
func rewritesImports(p kit.Project, file string) bool {
	builds := slices.Concat(gradleBuilds, []string{pomName})
	own, _ := p.Nearest(file, builds...)
	root, _ := p.Nearest(path.Join(p.OutermostDir(file, builds...), pomName), builds...)
	// Conventions that are kept apart from the build files may hold anything.
	hidden, _ := p.Files(func(f string) bool { return kit.Contains(f, "spotless", "buildSrc/", "build-logic/") })
	sorts := func(build string) bool { return p.Contains(build, "spotless", "impsort", "javaformat") }
	return len(hidden) > 0 || sorts(own) || root != own && sorts(root)
}

// nameFor returns what a file is to call a class, and imports it where that is sure to pass the project's checks.
func nameFor(p kit.Project, src *kit.Source, edit *kit.Edit, class string) string {
	dot := strings.LastIndexByte(class, '.')
	name := class[dot+1:]
	imported := importOf(src, name)
	if dot < 0 || imported == class || imported == "" && strings.Contains(src.Code, "import "+class[:dot]+".*") {
		return name
	}
	at, placed := importPlace(src, class)
	if imported != "" || !placed || rewritesImports(p, src.Path) {
		return class
	}
	statement := "import " + class
	if path.Ext(src.Path) == ".java" {
		statement += ";"
	}
	edit.Import(at, name, statement)
	return name
}

// importPlace returns where an import keeps the others in order. Only a neighbour from the same library shows that.
func importPlace(src *kit.Source, class string) (place int, ok bool) {
	closest := -1
	for _, m := range kit.Matches(importLine(), src.Code) {
		other, shared := m.Text(2), 0
		for shared < min(len(other), len(class)) && other[shared] == class[shared] {
			shared++
		}
		switch {
		case m.Text(1) != "":
		case other < class && shared >= closest:
			place, closest = src.NextLine(m.To), shared
		case shared > closest:
			place, closest = src.LineStart(m.Group(2).From), shared
		}
	}
	return place, strings.Count(class[:max(closest, 0)], ".") >= 2
}
