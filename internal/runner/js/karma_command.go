package js

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// karmaSweep is what reporters/karma.cjs lays over the project's config.
type karmaSweep struct {
	Config string `json:"config"`
	Client struct {
		Args    []string `json:"args,omitempty"`
		Jasmine struct {
			Random bool   `json:"random,omitempty"`
			Seed   string `json:"seed,omitempty"`
		} `json:"jasmine,omitzero"`
	} `json:"client"`
}

// karmaCommand sets the client's options itself, since `--grep` reaches the
// browser only if the project's config forwards it.
func karmaCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	t := spec.Test
	angular := p.HasNear(t.File, "angular.json")
	words := []string{karma, "start"}
	if angular {
		words = []string{"ng", "test"}
	}
	c, s := launch(p, spec, words...)
	config, configured := configOf(p, t)
	config = kit.Rel(c.Dir, config)
	sweep := clientOptions(p, spec)
	seed := sweep.Client.Jasmine.Seed
	if spec.Scratch != "" {
		if !configured {
			return c, kit.Refusal("a sweep under Karma needs the project's karma.conf.js, and there is none")
		}
		sweep.Config, config = config, reporter(&c, spec, karma)
		text, err := json.Marshal(sweep)
		if err != nil {
			return c, err
		}
		c.Files["karma.json"] = string(text)
	}
	if angular {
		return angularCommand(c, spec, config, seed)
	}
	if configured && config != "karma.conf.js" && (spec.Scratch != "" || !p.HasCommand(t.File)) {
		c.Add(kit.Operand(config))
	}
	c.Add(s.options...)
	c.Add("--single-run")
	if spec.Scratch == "" {
		for _, arg := range sweep.Client.Args {
			c.Add("--client.args=" + arg)
		}
		if seed != "" {
			c.Add("--client.jasmine.random=true", "--client.jasmine.seed="+seed)
		}
	}
	return c, nil
}

// clientOptions returns what picks the tests in the browser, and their order.
func clientOptions(p kit.Project, spec kit.Spec) (sweep karmaSweep) {
	pattern, slash := filter(p, spec), ""
	if spec.Test.Runner == jasmine {
		slash = "/" // karma-jasmine wants them around a pattern, and karma-mocha does not.
		sweep.Client.Jasmine.Random, sweep.Client.Jasmine.Seed = spec.OwnSeed() != "", spec.OwnSeed()
	}
	if pattern != "" {
		sweep.Client.Args = []string{"--grep", slash + pattern + slash}
	}
	return sweep
}

// angularCommand can narrow a run only to a file: `ng test` passes none of Karma's options on.
func angularCommand(c kit.Command, spec kit.Spec, config, seed string) (kit.Command, error) {
	c.Add("--watch=false")
	if spec.Scope != flake.Suite || seed == "" {
		for _, file := range spec.Files(c.Dir) {
			c.Add("--include=" + file)
		}
	}
	switch {
	case spec.Scratch != "":
		c.Add("--karma-config=" + config)
	case seed != "":
		file := cmp.Or(strings.TrimPrefix(path.Base(config), "."), "karma.conf.js")
		return c, kit.Refusal("ng test takes no seed, so set client.jasmine.seed to " + seed + " in " + file)
	}
	return c, nil
}
