package golang

import (
	"bytes"

	"github.com/flaketender/flaketender/internal/junit"
)

// goDialect is that of gotestsum and go-junit-report.
var goDialect = &junit.Dialect{
	Signs:   []junit.Sign{{Element: "property", Value: "go.version"}},
	Retries: junit.AtTheEnd,
	Fatal:   []string{"No test result found"},
	Unbuilt: []string{"[build failed]", "[setup failed]"},
	Crashed: func(failure []byte) bool {
		has := func(text string) bool { return bytes.Contains(failure, []byte(text)) }
		starts := func(text string) bool { return bytes.HasPrefix(failure, []byte(text)) || has("\n"+text) }
		neverEnded := starts("=== RUN") && !has("--- FAIL")
		return neverEnded || (starts("panic: ") || starts("fatal error: ")) && starts("goroutine ")
	},
}

var ginkgoDialect = &junit.Dialect{
	Signs:     []junit.Sign{{Element: "property", Value: "SuiteSucceeded"}},
	RetrySign: "Failure recorded during attempt ", FatalStatus: "aborted", DryRun: "DryRun",
	Succeeded: "SuiteSucceeded", Fault: "SpecialSuiteFailureReason", FailedFast: "FailFast", FailFast: "--fail-fast",
}
