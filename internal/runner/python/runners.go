package python

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/bazel"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// family adds what follows from the language, whichever runner is in use.
func family(r kit.Runner) kit.Runner {
	r.Detect, r.Locate, r.List, r.Seeding = detector(r.Name), locate, tests.ListFile, seeding
	r.Quarantine, r.Pin, r.Marks = quarantine, pin, tests.Marks(marks)
	command := r.Command
	r.Command = func(p kit.Project, spec kit.Spec) (kit.Command, error) {
		spec.Test = qualified(spec.Test)
		spec.Seed = attributed(p, spec.Test, spec.Seed)
		c, err := command(p, spec)
		if err != nil {
			return c, err
		}
		return throughLauncher(p, c, spec)
	}
	return r
}

// Pytest returns the pytest runner.
func Pytest() kit.Runner {
	return family(kit.Runner{
		Name: pytestName, Facts: pytestFacts, ID: pytestID, Parse: parsePytest, FromCase: pytestCase,
		Log: pytestLog, Command: pytestCommand,
	})
}

// Unittest returns the runner of Python's standard library, which Django's builds on.
func Unittest() kit.Runner {
	return family(kit.Runner{
		Name: unittestName, Facts: unittestFacts, ID: unittestID, Parse: parseUnittest, FromCase: unittestCase,
		Log: textLog(unittestName), Command: unittestCommand,
	})
}

// Nose returns the nose runner.
func Nose() kit.Runner {
	return family(kit.Runner{
		Name: noseName, Facts: noseFacts, ID: noseID, Parse: parseNose, FromCase: noseCase,
		Log: textLog(noseName), Command: noseCommand,
	})
}

const install = `if [ -f uv.lock ]; then pip install uv && uv sync; exit; fi
if [ -f poetry.lock ]; then pip install poetry && poetry install; exit; fi
for file in requirements*.txt; do if [ -f "$file" ]; then pip install -r "$file"; fi; done
if [ -f setup.py ] || grep -qs '^\[project\]' pyproject.toml; then pip install -e '.[test,dev]'; fi
pip install pytest
`

// declare adds the facts that follow from the language.
func declare(name string, f kit.Facts) kit.Facts {
	f.Naming.Family, f.Naming.Titles, f.Naming.ModuleExt = "python", flake.Whole, ".py"
	f.Isolation, f.Seeds.PinsValues = kit.OneProcess, true
	f.Setup = []kit.Setup{{Action: "actions/setup-python@v6", With: []string{"python-version", "3.x"}, Script: install}}
	f.Runtime = kit.Runtime{Threads: []string{"OMP_NUM_THREADS=%d"}, HashSeed: "PYTHONHASHSEED"}
	f.Bazel.Select = bazel.Filter(" ", dottedTitles)
	return kit.Declare(name, f)
}

var pytestFacts = declare(pytestName, kit.Facts{
	Options: pytestOptions,
	Naming:  flake.Naming{WritesSuite: true},
	Sources: []string{".py"}, ExactIDs: true, RunsAnySource: true,
	Programs: []kit.Program{
		{Name: "pytest", Selectors: []string{"-k"}, AlsoCalled: "pytest-3", ProjectSeed: byOption},
		{Name: "py.test", Selectors: []string{"-k"}},
	},
	Seeds: kit.Seeds{Plugin: &kit.Plugin{
		By: "randomly", Sign: "pytest_randomly", Args: []string{"-VV"}, Env: []string{"PYTHONDONTWRITEBYTECODE=1"},
	}},
	Bazel: kit.UnderBazel{Verbose: "-v", Seed: func(seed flake.Seed) []string {
		return []string{seedFlag(seed) + "=" + seed.Value}
	}},
	Dialect: pytestDialect,
	Thread: kit.Thread{
		Words: []string{"pytest"}, TestWords: []string{"pytest"},
		LanguageSigns: []string{"\nE   "}, FrameworkSigns: []string{"_pytest/"},
		Frames: []kit.Frame{
			{Sign: "[doctest] ", Pattern: kit.Lazy(`^_+ \[doctest\] ([\w.]+) _+$`)},
			{Sign: "Falsifying example: ", Pattern: kit.Lazy(`^(?:E +)?Falsifying example: (test\w+)\(`)},
			{Sign: "crashed while running", Pattern: kit.Lazy(`^worker '\w+' crashed while running '([^']+::[^']+)'`)},
		},
	},
})

var unittestFacts = declare(unittestName, kit.Facts{
	Options:  unittestOptions,
	Programs: []kit.Program{{Name: "unittest", Selectors: []string{"-k"}}},
	Bazel:    kit.UnderBazel{Verbose: "-v"},
})

var noseFacts = declare(noseName, kit.Facts{
	Options:  noseOptions,
	Programs: []kit.Program{{Name: "nosetests", AlsoCalled: "nosetests3"}, {Name: "nose"}},
	Thread: kit.Thread{
		Words: []string{"nosetests"}, LanguageSigns: []string{"/nose/", "nosetests"},
		// People write "file.py:name" whatever runs it.
		Doubt: func(t flake.Test, hint string) bool { return t.File != "" && hint != noseName },
	},
})
