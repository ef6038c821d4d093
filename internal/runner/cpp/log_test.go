package cpp

import (
	"testing"

	"github.com/flaketender/flaketender/internal/runner/logtest"
)

func TestLogs(t *testing.T) { logtest.Golden(t, "testdata/*.log", GoogleTest(), Catch2(), CTest()) }
