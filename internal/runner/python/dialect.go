package python

import "github.com/flaketender/flaketender/internal/junit"

var pytestDialect = &junit.Dialect{
	Signs: []junit.Sign{
		{Element: "testsuites", Value: "pytest tests"}, {Element: "testsuite", Value: pytestName},
		{Element: "testsuite", Order: "name errors failures skipped tests time timestamp hostname"},
	},
	// It counts subtests. A report that it wrote itself names the host.
	Overcounts: func(s junit.Case, _ bool, listed int) bool { return listed > 0 && s.Properties["@hostname"] != "" },
	Retries:    junit.AsPasses, Faults: []string{"collection failure", "internal error"}, LeavesStub: true,
}
