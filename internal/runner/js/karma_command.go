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
	_, angular := p.Nearest(t.File, "angular.json")
	words := []string{karma, "start"}
	if angular {
		words = []string{"ng", "test"}
	}
	c, s := launch(p, t, words...)
	config, configured := configOf(p, t)
	config = kit.Rel(c.Dir, config)

	var sweep karmaSweep
	if pattern := filter(spec); pattern != "" {
		// karma-jasmine wants slashes around a pattern, and karma-mocha none.
		if t.Runner == jasmine {
			pattern = "/" + pattern + "/"
		}
		sweep.Client.Args = []string{"--grep", pattern}
	}
	seed := ""
	if t.Runner == jasmine {
		seed = shuffleSeed(spec)
	}
	sweep.Client.Jasmine.Random, sweep.Client.Jasmine.Seed = seed != "", seed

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
	if configured && config != "karma.conf.js" && (spec.Scratch != "" || len(p.Settings(t.File).Command) == 0) {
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

// angularCommand can narrow a run only to a file: `ng test` passes none of Karma's options on.
func angularCommand(c kit.Command, spec kit.Spec, config, seed string) (kit.Command, error) {
	c.Add("--watch=false")
	if spec.Scope != flake.Suite || seed == "" {
		for _, file := range files(spec, c.Dir) {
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
