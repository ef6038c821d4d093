package cpp_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/runner/cpp"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

func TestLogs(t *testing.T) {
	runnertest.Golden(t, "testdata/*.log", cpp.GoogleTest(), cpp.Catch2(), cpp.CTest())
}
