package python

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	tox = "tox"
	nox = "nox"
	// trialVariables are those that a sweep may set, beyond what tox passes on by itself.
	trialVariables = "*SEED*,FLAKETENDER_*,PYTHONPATH,PYTHONDONTWRITEBYTECODE,OMP_NUM_THREADS,TZ,TMP,TEMP," +
		"LD_PRELOAD,FAKETIME,GIT_CEILING_DIRECTORIES"
)

var (
	ownPassEnv    = kit.Lazy(`(?m)^\[((?:testenv:|env\.|tool\.tox\.env\.)[\w.-]+)\]`)
	toxPythonPath = kit.Lazy(`(?m)^(?:set_?env\s*=)?[ \t]*PYTHONPATH[ \t]*=[ \t]*"?([^"\r\n]*)`)
)

// launcherAt returns where among a command's words, before any "--", one of the programs is, or -1.
func launcherAt(words []string, programs ...string) int {
	for i, word := range words {
		if word == "--" {
			break
		}
		if slices.Contains(programs, kit.Stem(word)) && (i == 0 || !kit.HasPrefix(words[i-1], "--with", "--group")) {
			return i
		}
	}
	return -1
}

// toxConfig returns the file that tox reads, and its name for the settings that environments share.
func toxConfig(p kit.Project, dir string) (text, base string) {
	for _, config := range []struct{ file, sign, base string }{
		{"tox.ini", "", "testenv"}, {"setup.cfg", "[tox:tox]", "testenv"}, {"pyproject.toml", "legacy_tox_ini", "testenv"},
		{"pyproject.toml", "[tool.tox", "tool.tox.env_run_base"}, {"tox.toml", "", "env_run_base"},
	} {
		if text := p.Text(path.Join(dir, config.file)); text != "" && strings.Contains(text, config.sign) {
			return text, config.base
		}
	}
	return "", "testenv"
}

// throughLauncher has a finished command work where the config starts the runner through another program.
func throughLauncher(p kit.Project, c kit.Command, spec kit.Spec) (kit.Command, error) {
	own := c.Args[:max(0, slices.Index(c.Args, "--"))]
	if spec.Scratch != "" && launcherAt(c.Args, "coverage") >= 0 {
		// Trials would write one data file, and a fork would write to its parent's.
		c.Env, c.Forks = append(c.Env, "COVERAGE_FILE="+filepath.Join(spec.Scratch, "coverage")), nil
	}
	isTox := launcherAt(own, tox) >= 0
	if spec.Scratch != "" && (isTox || launcherAt(own, nox, "noxfile") >= 0) {
		install, reuse := "--install-only", "-R"
		if isTox {
			install, reuse = "--notest", "--skip-pkg-install"
		}
		// The environment is made once. Each run still clears folders in it, and is no child of ours to fork from.
		making := slices.DeleteFunc(slices.Clone(own), func(word string) bool { return isTox && word == "exec" })
		c.Before, c.Exclusive, c.Forks = [][]string{append(making, install)}, true, nil
		c.Args = slices.Insert(slices.Clone(c.Args), len(own), reuse)
	}
	if !isTox {
		return c, nil
	}
	return passThroughTox(p, c, spec)
}

// passThroughTox names the command's variables to tox, which drops those that it does not know.
func passThroughTox(p kit.Project, c kit.Command, spec kit.Spec) (kit.Command, error) {
	names := spec.Seed.Variable()
	if spec.Scratch != "" {
		names = trialVariables
	} else if len(c.Env) == 0 || names == "" {
		return c, nil
	}
	config, base := toxConfig(p, c.Dir)
	overrides := []string{base + ".pass_env+=" + names}
	// An environment that has its own list does not read the shared one.
	for _, m := range kit.Matches(ownPassEnv(), config) {
		if settings, _, _ := strings.Cut(config[m.To:], "\n["); kit.Contains(settings, "\npass_env", "\npassenv") {
			overrides = append(overrides, m.Text(1)+".pass_env+="+names)
		}
	}
	if ours, theirs := c.Paths["PYTHONPATH"], kit.Group(toxPythonPath(), config); ours != "" && theirs != "" {
		separator := string(os.PathListSeparator)
		theirs = strings.NewReplacer("{toxinidir}", ".", "{tox_root}", ".", "{:}", separator, "{/}", "/").Replace(theirs)
		if strings.ContainsAny(theirs, "{;") {
			return c, kit.Refusal("tox sets PYTHONPATH itself, which keeps out the plugin that this recipe needs")
		}
		overrides = append(overrides, base+".set_env+=PYTHONPATH="+ours+separator+strings.TrimSpace(theirs))
	}
	c.Env = append(c.Env, "TOX_OVERRIDE="+strings.Join(overrides, ";"))
	return c, nil
}
