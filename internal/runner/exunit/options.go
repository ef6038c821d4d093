package exunit

import "github.com/flaketender/flaketender/internal/runner/kit"

var options = kit.Options{
	Keep: "--include= --no-start --timeout= --max-cases=", Drop: "-* --only= --exclude= --seed= --partitions=",
	Variables: "MIX_ENV", Paths: true, Starts: []kit.Starter{{Program: "mix", Verbs: "test coveralls", Then: "test"}},
}
