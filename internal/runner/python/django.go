package python

import (
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	startsDjango = kit.Lazy(`\b(?:django|django-admin(?:\.py)?|manage\.py)\W+test\b|django\.(?:core\.management|test)\b`)
	// djangoSettings finds the settings module in a project's own test command, variables or script.
	djangoSettings = kit.Lazy(`(?:\bdjango(?:-admin)? test\b.*--settings[= ]|DJANGO_SETTINGS_MODULE["'\] ]*[=,]["' ]*)` +
		`(\w[\w.]*)`)
	scriptName   = kit.Lazy(`[\w./-]+\.py\b`)
	parallelFlag = kit.Lazy(`--parallel(?:[^-]|$)`)
	xmlRunner    = kit.Lazy(`(?:--testrunner|TEST_RUNNER)\W+xmlrunner\.`)
)

// djangoWords returns what starts the tests of a Django project or app, or nil if it is neither.
func djangoWords(p kit.Project, file string) []string {
	dir := projectDir(p, file)
	if p.Has(path.Join(dir, "manage.py")) {
		return []string{"python3", "manage.py", "test"}
	}
	config, _ := toxConfig(p, dir)
	script := p.Text(path.Join(dir, "runtests.py"))
	settings := kit.Group(djangoSettings(), config+"\n"+p.Text(path.Join(dir, "Makefile"))+"\n"+script)
	for _, name := range []string{"test_settings.py", "settings.py"} {
		if near, ok := p.Nearest(file, name); settings == "" && ok && p.Contains(near, "\nINSTALLED_APPS") {
			settings = fileModule(kit.Rel(dir, near))
		}
	}
	switch {
	case settings != "":
		return []string{"python3", "-m", "django", "test", "--settings=" + settings}
	case startsDjango().MatchString(script) && strings.Contains(script, "sys.argv"):
		return []string{"python3", "runtests.py"}
	}
	return nil
}

// launchText is a command along with the config and the scripts that it goes through.
func launchText(p kit.Project, c kit.Command) string {
	text := strings.Join(c.Args, " ")
	if own, _ := kit.CutAtDashes(c.Args); launcherAt(own, tox) >= 0 && !slices.Contains(own, "exec") {
		config, _ := toxConfig(p, c.Dir)
		text += "\n" + config
	} else if launcherAt(own, nox) >= 0 {
		text += " noxfile.py\n" + p.Text(path.Join(c.Dir, "noxfile.py"))
	}
	for _, script := range scriptName().FindAllString(text, maxManifests) {
		text += "\n" + p.Text(path.Join(c.Dir, strings.TrimPrefix(script, "/")))
	}
	return text
}

// djangoOptions returns what goes before the labels, if a command ends up in Django's runner and not in unittest's.
func djangoOptions(p kit.Project, c kit.Command, spec kit.Spec) (options []string, isDjango bool) {
	text := launchText(p, c)
	if !startsDjango().MatchString(text) {
		return nil, false
	}
	// A bare --parallel would take a label for its number, and workers would change the order.
	if parallelFlag().MatchString(text) {
		options = append(options, "--parallel=1")
	}
	if spec.Scratch == "" {
		return options, true
	}
	// The XML runner ignores --verbosity, so it names no test that passes, and it writes into the checkout.
	settings, _ := p.Files(kit.Own(func(file string) bool {
		return strings.Contains(file, "settings") && path.Ext(file) == ".py"
	}))
	setsIt := func(file string) bool { return xmlRunner().MatchString(p.Text(file)) }
	if xmlRunner().MatchString(text) || slices.ContainsFunc(settings, setsIt) {
		options = append(options, "--testrunner=django.test.runner.DiscoverRunner")
	}
	return options, true
}
