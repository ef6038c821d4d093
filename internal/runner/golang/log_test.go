package golang

import (
	"testing"

	"github.com/flaketender/flaketender/internal/runner/logtest"
)

func TestLogs(t *testing.T) { logtest.Golden(t, "testdata/*.log", Go(), Ginkgo()) }
