package js

import "github.com/flaketender/flaketender/internal/runner/kit"

// The options of any of these runners.
const (
	// keptOptions lists only those whose next word would be misread.
	keptOptions = "-c= -r= --config= --require= --helper= --file= --import= --loader= --experimental-loader= --env= " +
		"--environment= --testEnvironment= --env-file*= --root*= --dir= --exclude= --ignore= --setup*= --globalSetup= " +
		"--globalTeardown= --projects= --preset= --workspace= --opts= --package= --testMatch= --testRegex= " +
		"--testPathIgnorePatterns= --test-global-setup= --exit --globals --runInBand --forceExit --check-leaks " +
		"--expose-gc --enable-source-maps --recursive"
	droppedOptions = "--cov* --coverageDirectory= --coverage.* --no-cov* --collectCoverage* --collectCoverageFrom= " +
		"--check-coverage --test-coverage*= --experimental-test-coverage --reporter*= --test-reporter*= --output*= " +
		"--json --verbose --silent --ci --watch* --no-watch* --inspect* --debug --bail --fail-fast --max-failures= --run " +
		"--single-run --update* --passWithNoTests --pass-with-no-tests --forbid-* --retry= --retries= --repeat-each= " +
		"--shard= --test-shard= --seed= --showSeed --random* --shuffle* --sequence.seed= --sequence.shuffle* --grep*= " +
		"--fgrep= --invert --filter= --testNamePattern= --testPathPattern*= --runTestsByPath --findRelatedTests " +
		"--changed* --only* --last-failed --project= --selectProjects= --ignoreProjects= --test --test-only " +
		"--test-name-pattern= --test-skip-pattern= --testResultsProcessor= --pattern= --ui-*"
)

// optionsOf gives a runner's options, with those that it alone should drop.
func optionsOf(drop string, starts ...kit.Starter) kit.Options {
	return kit.Options{
		Keep: keptOptions, Drop: droppedOptions + " " + drop, Variables: "NODE_OPTIONS NODE_ENV", Paths: true, Starts: starts,
	}
}

// toolOptions is by the name of a tool.
var toolOptions = map[string]kit.Options{
	jest:       optionsOf("-t= -b -u -o -f"),
	vitest:     optionsOf("-t= -u -w --ui", kit.Starter{Program: vitest, Then: "run"}),
	mocha:      optionsOf("-R= -O= -b -g= -f= -i -w -c -C"),
	jasmine:    optionsOf("", kit.Starter{Program: karma, Then: "start"}),
	karma:      optionsOf(""),
	playwright: optionsOf("-g= -x -u --ui", kit.Starter{Program: playwright, Verbs: "test", Then: "test"}),
	node:       nodeOptions(),
	borp:       {Keep: "--expose-gc", Drop: "-* -p= --pattern= -r= --reporter= -i= --ignore=", Paths: true},
}

func nodeOptions() kit.Options {
	options := optionsOf("", kit.Starter{Program: "tsx", Verbs: "--test", Special: true},
		kit.Starter{Program: borp, Wraps: true})
	options.Placed = true
	return options
}
