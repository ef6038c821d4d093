package cpp

import (
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var gtestDialect = &junit.Dialect{
	Signs: []junit.Sign{{Element: "testsuites", Value: "AllTests"}},
	Follow: func(t *junit.Trail, r junit.Result, status string) {
		// A test that never started has the start of Unix time, in any zone. A suite's set-up
		// can skip its tests in the same way, but then others run after the failure.
		switch unreached := status == "skipped" && kit.HasPrefix(r.Properties["@timestamp"], "1970-01-01", "1969-12-31"); {
		case unreached && t.LastFailed:
			t.StoppedBy = "--gtest_fail_fast"
		case !unreached && status != "suppressed":
			*t = junit.Trail{LastFailed: r.Outcome == flake.Failed}
		}
	},
}

// catch2Dialect is doctest's too. Their totals count assertions.
var catch2Dialect = &junit.Dialect{
	Signs: []junit.Sign{
		{Element: "testsuite", Attribute: "hostname", Value: "tbd"}, {Element: "testsuite", Attribute: "doctest_version"},
	},
	Overcounts: func(_ junit.Case, _ bool, listed int) bool { return listed > 0 },
}

var ctestDialect = &junit.Dialect{
	CouldNotRun: []string{"Unable to find executable", "Required Files Missing", "Fixture dependency failed"},
}
