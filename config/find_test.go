package config_test

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/flaketender/flaketender/config"
)

func TestTheConfigHasTwoNames(t *testing.T) {
	const yml, yaml = ".github/flaketender.yml", ".github/flaketender.yaml"
	for name, c := range map[string]struct {
		files        map[string]string
		path, label  string
		dryRun, both bool
	}{
		"none":  {label: "flaky"},
		".yaml": {files: map[string]string{yaml: "labels: {flaky: b}"}, path: yaml, label: "b"},
		"both": {
			files: map[string]string{yml: "labels: {flaky: a}", yaml: "labels: {flaky: b}"},
			path:  yml, label: "a", both: true,
		},
		"a dry run in the second": {
			files: map[string]string{yml: "", yaml: "dry_run: true"},
			path:  yml, label: "flaky", both: true, dryRun: true,
		},
	} {
		tree := fstest.MapFS{}
		for path, text := range c.files {
			tree[path] = &fstest.MapFile{Data: []byte(text)}
		}
		file, err := config.Find(func(path string) ([]byte, error) { return fs.ReadFile(tree, path) })
		cfg, parseErr := file.Parse()
		if err != nil || parseErr != nil {
			t.Fatal(name, err, parseErr)
		}
		if file.Path != c.path || (file.Ignored != "") != c.both ||
			cfg.Labels.Flaky != c.label || cfg.DryRun != c.dryRun {
			t.Errorf("%s: found %+v, with %+v", name, file, cfg)
		}
	}
}

func TestABadFileMayAskForADryRun(t *testing.T) {
	for text, want := range map[string]bool{
		"dry_run: true":                            true,
		"dry_run: false":                           false,
		"typo: 1\ndry_run: true":                   true,
		"typo: 1\nDry-Run:yes":                     true,
		"dry_run: ture":                            true,
		"dry_rn: true":                             true,
		"{typo: 1, dryRun: true":                   true,
		"d\x00r\x00y\x00_\x00r\x00u\x00n\x00:\x00": true,
		"dry_run: false\ndry_run: true":            true,
		"typo: 1\ndry_run: false":                  false,
		"typo: 1\n# dry_run: true":                 false,
		"typo: 1":                                  false,
	} {
		if got := config.MayAskForDryRun([]byte(text)); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}
